"""Agent hosts. The names here are all that a host of your own needs; `conformance.check_host` tests one."""

from followthrough.harness.goals import Nudge
from followthrough.harness.hosts.protocol import FEATURES, ContextFull, Host, RequestDropped, Session, ToolResult
from followthrough.harness.record.trace import Part
from followthrough.harness.record.unscored import Unscorable
from followthrough.harness.scenario.errors import InputError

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
