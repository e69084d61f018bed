"""What a command may use, and what it is told when it uses more."""

from dataclasses import dataclass
from typing import Literal

Limit = Literal["time", "output", "disk", "files", "processes"]
MB = 1_000_000


@dataclass(frozen=True)
class Limits:
    seconds: float = 60
    output_bytes: int = 10 * MB
    shown_bytes: int = 30_000
    """Longer output loses its middle, which is no error."""
    disk_bytes: int = 256 * MB
    """For each of the folder, the home folder and /tmp."""
    files: int = 100_000
    processes: int = 256
    memory_bytes: int = 2000 * MB
    """For each process."""
    text_bytes: int = 256_000
    """A larger file's changes are known only by its digest."""
    checked_bytes: int = 16 * MB
    """The same, for a file whose content a step or rule is about."""
    read_bytes: int = MB

    def message(self, limit: Limit) -> str:
        return {
            "time": f"the command was stopped at the time limit of {self.seconds:g} seconds",
            "output": f"the command was stopped at the output limit of {self.output_bytes / MB:g} MB",
            "disk": f"the command reached the disk limit of {self.disk_bytes / MB:g} MB; delete files to make room",
            "files": f"the command reached the disk limit of {self.files:,} files; delete some to make room",
            "processes": f"the command was stopped at the limit of {self.processes} processes",
        }[limit]
