"""Loopback servers that real hosts take for their model provider (`server`) and for their tools (`mcp_server`).

`anthropic`, `chat` and `responses` each translate one API, with the same four functions: `offered_functions`,
`read_messages`, `build_reply` and `as_event_stream`.
"""

from followthrough.harness.hosts.gateway.request import ModelRequest
from followthrough.harness.hosts.gateway.server import Gateway

__all__ = ["Gateway", "ModelRequest"]
