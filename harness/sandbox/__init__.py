"""A real folder in a sandbox. The harness never touches it: all goes through the keeper, which runs inside."""

from followthrough.harness.sandbox.changes import Change, Entry
from followthrough.harness.sandbox.folder import FileRefused, Folder, Outcome, open_folder
from followthrough.harness.sandbox.keeper import SandboxError
from followthrough.harness.sandbox.limits import Limits
from followthrough.harness.sandbox.source import SourceFile, read_source

__all__ = [
    "Change",
    "Entry",
    "FileRefused",
    "Folder",
    "Limits",
    "Outcome",
    "SandboxError",
    "SourceFile",
    "open_folder",
    "read_source",
]
