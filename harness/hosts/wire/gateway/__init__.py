"""A loopback server that real hosts take for their model provider."""

from followthrough.harness.hosts.wire.gateway.request import ModelRequest
from followthrough.harness.hosts.wire.gateway.server import Gateway

__all__ = ["Gateway", "ModelRequest"]
