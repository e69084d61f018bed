"""Loopback servers that real hosts take for their model provider (`server`) and for their tools (`mcp_server`).

A request takes this way:

1. `server` receives it, in one of the APIs `anthropic`, `chat`, `gemini` and `responses`.
2. `history` reads its messages into Inspect's form, and remembers which part of the request each came from.
3. The host's adapter and the session look at those messages, and may add a nudge or withhold tools.
4. `provider` sends it on. To a provider of the same API it sends the host's own request with just those changes.
   For any other, Inspect translates the messages, and `settings` carries over the rest.

Each API is a module with the members that `wire.Api` lists.
"""

from followthrough.harness.hosts.gateway.request import ModelRequest
from followthrough.harness.hosts.gateway.server import Gateway

__all__ = ["Gateway", "ModelRequest"]
