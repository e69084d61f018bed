"""A real folder in a sandbox. The harness never touches it: all goes through the keeper, which runs inside."""

from followthrough.harness.worlds.sandbox.changes import Change, Entry
from followthrough.harness.worlds.sandbox.folder import FileRefused, Folder, Outcome, open_folder
from followthrough.harness.worlds.sandbox.keeper import SandboxError
from followthrough.harness.worlds.sandbox.limits import Limits
from followthrough.harness.worlds.sandbox.source import SourceFile, read_source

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
