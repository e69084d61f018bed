"""A loopback server that real hosts take for their model provider."""

from followthrough.harness.hosts.gateway.request import ModelRequest
from followthrough.harness.hosts.gateway.server import Gateway

__all__ = ["Gateway", "ModelRequest"]
