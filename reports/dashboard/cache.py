"""What one build leaves for the next. Deleting it costs time and changes nothing else."""

from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from followthrough.harness.hosts.digest import code_digest
from followthrough.reports.dashboard.history import Night
from followthrough.reports.dashboard.runs import Entry

CACHE_FILE = ".dashboard-cache"


@dataclass(frozen=True)
class Cache:
    code: str = field(default_factory=lambda: code_digest([Path(__file__).parents[1]]))
    logs: dict[str, Entry] = field(default_factory=dict)
    reports: dict[str, str] = field(default_factory=dict)
    """For each night's folder, a digest of the logs that its report was made from."""
    nights: dict[str, Night] = field(default_factory=dict)
    """Keyed by a digest of the night's logs, of all earlier nights', of the acceptances so far and of the policy."""


_FORMAT = TypeAdapter(Cache)


def read_cache(out: Path) -> Cache:
    empty = Cache()
    try:
        cache = _FORMAT.validate_json((out / CACHE_FILE).read_bytes())
    except (OSError, ValidationError):
        return empty
    return cache if cache.code == empty.code else empty


def write_cache(cache: Cache, folder: Path) -> None:
    (folder / CACHE_FILE).write_bytes(_FORMAT.dump_json(cache))


def digest(*parts: object) -> str:
    return sha256(repr(parts).encode()).hexdigest()[:16]
