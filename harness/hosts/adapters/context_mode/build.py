"""A build of context-mode, and how to run its scripts."""

from dataclasses import dataclass
from pathlib import Path

from inspect_ai.tool import ToolInfo

from followthrough.harness.hosts.install import find_node
from followthrough.harness.hosts.wire.process import Scratch
from followthrough.harness.scenario.errors import InputError

# Each flavour's folder of hooks, and the name that context-mode gives its platform.
_FLAVOURS = {None: ("hooks", "claude-code"), "codex-hooks": ("hooks/codex", "codex")}
_REQUIRED_EVENTS = ("SessionStart", "UserPromptSubmit", "PostToolUse", "PreCompact")
_OFFLINE = Path(__file__).with_name("offline.js")


@dataclass
class Build:
    node: Path
    hooks: Path
    server: Path
    platform: str
    search_tool: ToolInfo | None = None
    """As the build's server describes it. Sessions share it, to save a server start each."""

    @classmethod
    def at(cls, package: Path, flavour: str | None) -> "Build":
        folder, platform = _FLAVOURS[flavour]
        # Not start.mjs, which installs packages and edits the user's settings.
        build = cls(find_node(), package / folder, package / "server.bundle.mjs", platform)
        for file in (*map(build.script, _REQUIRED_EVENTS), build.server):
            if not file.is_file():
                raise InputError(
                    f"{package} is no build of context-mode: it lacks {file.relative_to(package)}; "
                    "name the folder that holds package.json, after `npm run build`"
                )
        return build

    def script(self, event: str) -> Path:
        return self.hooks / f"{event.lower()}.mjs"

    def command(self, script: Path) -> list[str]:
        return [str(self.node), "--require", str(_OFFLINE), str(script)]

    def environment(self, scratch: Scratch, session_id: str) -> dict[str, str]:
        """The PATH stays empty: with npm on it, every hook call would try to install a native module."""
        return scratch.environment() | {
            "CLAUDE_PROJECT_DIR": str(scratch.work),
            "CLAUDE_SESSION_ID": session_id,
            "CONTEXT_MODE_PROJECT_DIR": str(scratch.work),
            "CONTEXT_MODE_PLATFORM": self.platform,
            "CONTEXT_MODE_SESSION_SUFFIX": "",
            "CONTEXT_MODE_MCP_SENTINEL_DIR": str(scratch.tmp),
        }
