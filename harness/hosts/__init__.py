"""Agent hosts. The names here are all that a host of your own needs; `conformance.check_host` tests one."""

from followthrough.harness.goals import Nudge
from followthrough.harness.scenario.errors import InputError
from followthrough.harness.session.protocol import FEATURES, ContextFull, Host, RequestDropped, Session, ToolResult
from followthrough.harness.trace.trace import Part
from followthrough.harness.trace.unscored import Unscorable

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
