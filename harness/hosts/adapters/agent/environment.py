"""The variables that an agent is started with."""

import os
import re
from collections.abc import Sequence
from uuid import uuid4

from followthrough.harness.hosts.gateway import Gateway
from followthrough.harness.hosts.gateway.server import MODEL
from followthrough.harness.hosts.wire.mcp_tools import McpTools
from followthrough.harness.privacy.environment import known_keys
from followthrough.harness.scenario.errors import InputError

_OURS = re.compile(r"HOME|(OPENAI|ANTHROPIC)_(BASE_URL|API_KEY)|FOLLOWTHROUGH_(MCP_URL|SESSION)")


def session_variables(gateway: Gateway, mcp: McpTools) -> dict[str, str]:
    return {
        "OPENAI_BASE_URL": gateway.url,
        "OPENAI_API_KEY": gateway.token,
        "OPENAI_MODEL": MODEL,
        "ANTHROPIC_BASE_URL": gateway.url.removesuffix("/v1"),
        "ANTHROPIC_API_KEY": gateway.token,
        "FOLLOWTHROUGH_MCP_URL": mcp.url_with_token,
        "FOLLOWTHROUGH_SESSION": str(uuid4()),
    }


def chosen_variables(host_env: Sequence[str]) -> dict[str, str]:
    """Each is NAME=VALUE, or NAME for the value that it has here."""
    chosen: dict[str, str] = {}
    for given in host_env:
        name, equals, value = given.partition("=")
        if not re.fullmatch(r"[A-Za-z_]\w*", name):
            raise InputError(f"--host-env takes NAME or NAME=VALUE, and {name!r} is not a variable's name")
        if _OURS.fullmatch(name):
            raise InputError(f"--host-env {name}: followthrough sets this itself, for each session")
        if not equals and name not in os.environ:
            raise InputError(f"--host-env {name}: it is not set here; set it, or write {name}=VALUE")
        value = value if equals else os.environ[name]
        if chosen.setdefault(name, value) != value:
            raise InputError(f"--host-env {name} was given more than once, and takes one value")
        if any(key in chosen[name] for key in known_keys()):
            advice = f"write '{name}=${{OPENAI_API_KEY}}' for the gateway's key, or give a dummy value"
            raise InputError(f"--host-env {name}: a host is given no real key; {advice}")
    return chosen
