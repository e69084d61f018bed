"""The variables that an agent is started with, and how their values are kept out of logs, reports and requests."""

import json
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from uuid import uuid4

from followthrough.harness.hosts.gateway import Gateway
from followthrough.harness.hosts.gateway.mcp_server import McpToolServer
from followthrough.harness.privacy.known_secrets import known_keys
from followthrough.harness.privacy.masking import MASK, marked_secrets, masked, secret_spans
from followthrough.harness.scenario.errors import InputError

_RESERVED_NAMES = re.compile(r"HOME|(OPENAI|ANTHROPIC)_(BASE_URL|API_KEY)|FOLLOWTHROUGH_(MCP_URL|SESSION)")


def session_variables(gateway: Gateway, mcp: McpToolServer) -> dict[str, str]:
    """Return the variables that point an agent at this session's gateway and tools."""
    return {
        "OPENAI_BASE_URL": gateway.url,
        "OPENAI_API_KEY": gateway.token,
        "OPENAI_MODEL": gateway.model_name,
        "ANTHROPIC_BASE_URL": gateway.url.removesuffix("/v1"),
        "ANTHROPIC_API_KEY": gateway.token,
        "GOOGLE_GEMINI_BASE_URL": gateway.url.removesuffix("/v1"),
        "GEMINI_API_KEY": gateway.token,
        "FOLLOWTHROUGH_MODEL": gateway.model_name,
        "FOLLOWTHROUGH_MCP_URL": mcp.url_with_token,
        "FOLLOWTHROUGH_SESSION": str(uuid4()),
    }


def parse_host_env(host_env: Sequence[str]) -> dict[str, str]:
    """Parse the `--host-env` options. Each is NAME=VALUE, or NAME to pass on this process's value."""
    chosen: dict[str, str] = {}
    for given in host_env:
        name, equals, value = given.partition("=")
        if not re.fullmatch(r"[A-Za-z_]\w*", name):
            raise InputError(f"--host-env takes NAME or NAME=VALUE, and {name!r} is not a variable's name")
        if _RESERVED_NAMES.fullmatch(name):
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


# Values shorter than these lengths are not masked, since a value such as 1 is part of ordinary text as well.
_SHORTEST = 4
_SHORTEST_IN_REQUESTS = 8


class AgentSecrets:
    """Hides the secrets that a user gave an agent, in its requests and in its output."""

    def __init__(self, given: Mapping[str, str], settings: Iterable[str], files: Iterable[str]) -> None:
        """Learn what to hide.

        Args:
            given: The variables from `--host-env`. Output shows none of their values, secret or not.
            settings: The agent's command, and each of its variables as NAME=VALUE.
            files: The profile's files. They may be meant for the model, so their secrets are hidden only in output.
        """
        found = _secrets_in(settings)
        self._in_requests = _spellings({value: MASK for value in found if len(value) >= _SHORTEST_IN_REQUESTS})
        named = {value: f"[value of {name}]" for name, value in given.items()}
        self._in_output = _spellings(dict.fromkeys([*found, *_secrets_in(files)], MASK) | named)

    def hidden_in_request(self, body: str) -> str:
        """Mask the secrets in a request's body. A tool's result or the agent's prompt may repeat them."""
        return _replaced(body, self._in_requests)

    def hidden_in_output(self, output: str) -> str:
        """Mask the secrets in the end of an agent's output, which may begin in the middle of one."""
        output = _replaced(output, self._in_output)
        for value, mask in self._in_output.items():
            ends = (value[start:] for start in range(1, len(value) - _SHORTEST + 1))
            if end := next(filter(output.startswith, ends), None):
                output = mask + output.removeprefix(end)
        return masked(output)


def without_marked_secrets(text: str) -> str:
    """Mask only the values that a name such as `token` marks, so that commands can still be told apart.

    `AgentProgram.build` hashes the result, so renewing a token does not make a new build.
    """
    return _replaced(text, {text[start:end]: MASK for start, end in marked_secrets(text)})


def _secrets_in(texts: Iterable[str]) -> list[str]:
    values = (text[start:end] for text in texts for start, end in secret_spans(text))
    return [value for value in values if "${" not in value]


def _spellings(masks: Mapping[str, str]) -> dict[str, str]:
    """Each value as it is, and as JSON and Python escape it. The longest come first, since one may hold another."""
    spelled = {
        spelling: mask
        for value, mask in masks.items()
        for spelling in (value, json.dumps(value)[1:-1], json.dumps(value, ensure_ascii=False)[1:-1], repr(value)[1:-1])
        if len(value) >= _SHORTEST
    }
    return dict(sorted(spelled.items(), key=lambda item: -len(item[0])))


def _replaced(text: str, masks: Mapping[str, str]) -> str:
    for value, mask in masks.items():
        text = text.replace(value, mask)
    return text
