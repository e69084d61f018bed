"""Find the tokens and keys of known services with Kingfisher. Its validators call them, and are never used."""

import threading
from functools import cache
from typing import TYPE_CHECKING

from platformdirs import user_cache_path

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
