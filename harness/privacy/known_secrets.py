"""Find secrets that are known beforehand: this process's API keys, and tokens in the formats of known services.

Kingfisher finds the tokens. Its validators would call those services, so they are never used.
It was chosen over CredSweeper and detect-secrets because it raises no false alarms in source code, and at some 200
times their speed it can read a whole repository. None of them finds most passwords in commands and prose, so `masking`
has its own rules for those.
"""

import os
import re
import threading
from functools import cache
from typing import TYPE_CHECKING

from platformdirs import user_cache_path

_KEY_VARIABLE = re.compile(r"(API_KEY|_TOKEN|SECRET(_ACCESS_KEY)?)$")
# Local servers take placeholders such as "x" or "ollama", which are ordinary text as well.
_SHORTEST_KEY = 8


def known_keys(*given: str | None) -> list[str]:
    """Return the given keys and those in the environment, longest first since one may contain another."""
    values = [*given, *(value for name, value in os.environ.items() if _KEY_VARIABLE.search(name))]
    keys = {value.strip() for value in values if value}
    return sorted((key for key in keys if len(key) >= _SHORTEST_KEY), key=len, reverse=True)


if TYPE_CHECKING:
    from kingfisher_sdk import Scanner

_LOADING = threading.Lock()


def known_secrets(text: str) -> list[tuple[int, int]]:
    """Return the start and end of each secret whose format some service defines."""
    data = text.encode(errors="replace")
    places = [finding.to_dict()["location"] for finding in _scanner().scan(data) if finding.visible]

    def characters(offset: int) -> int:
        return len(data[:offset].decode(errors="ignore"))

    return [(characters(place["start_offset"]), characters(place["end_offset"])) for place in places]


def holds_known_secret(data: bytes) -> bool:
    """Whether a file's content, text or not, holds a secret whose format some service defines."""
    return any(finding.visible for finding in _scanner().scan(data))


def prepare_scanner() -> None:
    """Start loading the rules beside other work. The first time on a machine they are compiled, which takes seconds."""
    threading.Thread(target=_scanner).start()


def _scanner() -> "Scanner":
    with _LOADING:
        return _load_scanner()


@cache
def _load_scanner() -> "Scanner":
    from kingfisher_sdk import Rules, Scanner

    # The less certain rules go by a name beside the value, as ours do, and would slow the first start.
    return Scanner(Rules(confidence="high", cache_dir=user_cache_path("followthrough") / "secret-rules"))
