"""Agent hosts. The names here are all that a host of your own needs; `conformance.check_host` tests one."""

from followthrough.harness.errors import InputError, Unscorable
from followthrough.harness.goals import Nudge
from followthrough.harness.hosts.protocol import FEATURES, ContextFull, Host, RequestDropped, Session, ToolResult
from followthrough.harness.trace import Part

__all__ = [
    "FEATURES",
    "ContextFull",
    "Host",
    "InputError",
    "Nudge",
    "Part",
    "RequestDropped",
    "Session",
    "ToolResult",
    "Unscorable",
]
