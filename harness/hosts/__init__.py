"""Agent hosts. The names here are all that a host of your own needs."""

from followthrough.harness.errors import InputError, Unscorable
from followthrough.harness.hosts.protocol import FEATURES, ContextFull, Host, Session, ToolResult
from followthrough.harness.trace import Part

__all__ = ["FEATURES", "ContextFull", "Host", "InputError", "Part", "Session", "ToolResult", "Unscorable"]
