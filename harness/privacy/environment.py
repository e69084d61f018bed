"""The API keys that this process was given."""

import os
import re

_KEY_VARIABLE = re.compile(r"(API_KEY|_TOKEN|SECRET(_ACCESS_KEY)?)$")
# Local servers take placeholders such as "x" or "ollama", which are ordinary text as well.
_SHORTEST_KEY = 8


def known_keys(*given: str | None) -> list[str]:
    """Return the given keys and those in the environment, longest first since one may contain another."""
    values = [*given, *(value for name, value in os.environ.items() if _KEY_VARIABLE.search(name))]
    keys = {value.strip() for value in values if value}
    return sorted((key for key in keys if len(key) >= _SHORTEST_KEY), key=len, reverse=True)
