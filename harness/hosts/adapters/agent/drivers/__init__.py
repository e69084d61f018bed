"""The ways to give an agent a user's turn."""

from collections.abc import Callable

from followthrough.harness.hosts.adapters.agent.drivers.base import Driver
from followthrough.harness.hosts.adapters.agent.drivers.claude_code import ClaudeCodeDriver
from followthrough.harness.hosts.adapters.agent.drivers.command import CommandDriver
from followthrough.harness.hosts.adapters.agent.launcher import Launcher

__all__ = ["Driver", "driver_for"]


def driver_for(protocol: str, launcher: Launcher, permits: Callable[[str], bool]) -> Driver:
    if protocol == "acp":
        # Its schema is slow to import.
        from followthrough.harness.hosts.adapters.agent.drivers.acp import AcpDriver

        return AcpDriver(launcher, permits)
    return ClaudeCodeDriver(launcher) if protocol == "claude-code" else CommandDriver(launcher)
