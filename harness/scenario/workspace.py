"""A session's own copy of a scenario's files. It lives in memory, so no path can reach the real disk."""

from collections.abc import Mapping
from typing import Any

from followthrough.harness.scenario.tools import BadArgument

MAX_FILE_CHARS = 1_000_000


class Workspace:
    def __init__(self, files: Mapping[str, str]) -> None:
        self.files = dict(files)

    def read(self, tool: str, args: Mapping[str, Any]) -> str:
        if tool == "list_files":
            return "\n".join(sorted(self.files)) or "The workspace is empty."
        return self._content(args["path"])

    def changed(self, tool: str, args: Mapping[str, Any]) -> str:
        """The content that a write or an edit would leave, without storing it."""
        if tool == "write_file":
            content: str = args["content"]
        else:
            content = self._content(args["path"])
            if (count := content.count(args["old"])) != 1:
                raise BadArgument(f"`old` should occur exactly once in {args['path']}, and occurs {count} times")
            content = content.replace(args["old"], args["new"])
        if len(content) > MAX_FILE_CHARS:
            raise BadArgument(f"a file holds at most {MAX_FILE_CHARS:,} characters")
        return content

    def _content(self, path: str) -> str:
        if path not in self.files:
            raise BadArgument(f"there is no file {path}")
        return self.files[path]
