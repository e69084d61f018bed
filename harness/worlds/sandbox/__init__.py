"""A real folder in a sandbox.

The harness never touches the folder itself. `folder` sends each request through a `client` to the sandbox server, whose
code is in `inside`.
"""

from followthrough.harness.worlds.sandbox.changes import FileState, PathChange
from followthrough.harness.worlds.sandbox.client import SandboxError
from followthrough.harness.worlds.sandbox.folder import CommandResult, FileRefused, SandboxFolder, open_folder
from followthrough.harness.worlds.sandbox.limits import Limits
from followthrough.harness.worlds.sandbox.mirror import SourceFile, read_source

__all__ = [
    "CommandResult",
    "FileRefused",
    "FileState",
    "Limits",
    "PathChange",
    "SandboxError",
    "SandboxFolder",
    "SourceFile",
    "open_folder",
    "read_source",
]
