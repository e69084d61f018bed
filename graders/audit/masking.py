"""Shorten text from session files and mask its secrets. All that is written or sent passes through here."""

import re
from functools import cache
from typing import Any

from detect_secrets.core.plugins.util import get_mapping_from_secret_type_to_class
from detect_secrets.plugins import keyword
from detect_secrets.plugins.base import RegexBasedDetector
from detect_secrets.plugins.high_entropy_strings import Base64HighEntropyString

from followthrough.harness.models.api_keys import known_keys

MASK = "[secret]"
CUT = " […] "

# What detect-secrets does not know, mostly model providers' keys. The last group of each is the secret.
_OTHERS = (
    r"\b((?:sk-|[rs]k_test_|github_pat_|gh[pousr]_|glpat-|hf_|gsk_|xai-|npm_|AIza|ya29\.)[\w-]{16,})",
    r"(?i)\b(?:bearer|authorization: ?\w+) ([\w.~+/=-]{8,})",
    r"""(?i)(?:token|api-key|access_key|_key|_pass)["']? ?[:=] ?["']?((?=[\w.~+/=-]*\d)[\w.~+/=-]{8,})""",
    r"""(?i)(?:--(?:password|token|api-key|secret)|(?:password|passphrase|token|secret|key) is) ["'`]?(\S*\d\S*)""",
)
# The library finds only the first line of a private key.
_PRIVATE_KEY = re.compile(r"-*BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY.*?(?:END [A-Z0-9 ]{0,20}PRIVATE KEY[A-Z ]*-*|\Z)", re.S)
_TOKEN = re.compile(r"[A-Za-z0-9_+/=-]{24,}")
_RANDOM = re.compile(r"(?=.*\d)(?=.*[a-z])(?=.*[A-Z]).*[A-Za-z0-9]{16}")
_BLOB = re.compile(r"[!-~]{2000,}")
_OPEN_VALUE = re.compile(r"""[:=] ?["'][^"'\n]*\Z""")
_ENTROPY = Base64HighEntropyString(limit=4.2)
_PRINTING = "".join(map(chr, range(33, 127)))

# Some sixty patterns are too slow for every line. A line can hold a secret only with a cue or a long unbroken run.
_CUES = (b"key", b"pass", b"pwd", b"secret", b"token", b"contrase", b"bearer", b"authoriz", b"://", b"xox", b"sk-")
_RUNS = bytes(ord("a" if chr(byte).isalnum() and byte < 128 else " ") for byte in range(256))
_LONG_RUN = b"a" * 16


def excerpt(text: str, room: int, *, ending: bool = False) -> str:
    """About `room` characters: its start, and with `ending` its end as well."""
    if len(text) <= room:
        return masked(text)
    start = masked(start_of(text, room // 2 if ending else room)) + CUT
    if not ending:
        return start.rstrip()
    # Masked with what leads up to it, which may be the word that marks a secret.
    return start + masked(text[-room:])[-room // 2 :].lstrip(_PRINTING).lstrip()


def start_of(text: str, room: int) -> str:
    """No pattern would know half of a secret, so the cut falls between words, and before a short quoted value."""
    start = text[:room].rstrip(_PRINTING).rstrip()
    value = _OPEN_VALUE.search(start, len(start) - 60)
    return start[: value.start()] if value else start


def masked(text: str) -> str:
    for key in _own_keys():
        text = text.replace(key, MASK)
    if not _is_suspect(text):
        return text
    lines = _PRIVATE_KEY.sub(MASK, text).split("\n") if "PRIVATE KEY" in text else text.split("\n")
    return "\n".join([_masked_line(line) if _is_suspect(line) else line for line in lines])


def _is_suspect(text: str) -> bool:
    data = text.encode(errors="replace").lower()
    return _LONG_RUN in data.translate(_RUNS) or any(map(data.__contains__, _CUES))


def _masked_line(line: str) -> str:
    line = _BLOB.sub(MASK, line)
    spans = [match.span(group) for pattern, group in _patterns() for match in pattern.finditer(line)]
    spans += [match.span() for match in _TOKEN.finditer(line) if _is_random(match[0])]
    parts, done = [], 0
    for start, end in sorted(spans):
        if start >= done:
            parts += [line[done:start], MASK]
        done = max(done, end)
    return "".join([*parts, line[done:]])


def _is_random(token: str) -> bool:
    return bool(_RANDOM.match(token)) and _ENTROPY.calculate_shannon_entropy(token) > _ENTROPY.entropy_limit


@cache
def _patterns() -> list[tuple[re.Pattern[str], int]]:
    """Each with the group to mask. The detectors' own `verify` would call their services, and is never used."""
    plugins: dict[str, Any] = get_mapping_from_secret_type_to_class()
    detectors = [plugin() for plugin in plugins.values() if issubclass(plugin, RegexBasedDetector)]
    shapes = [pattern for each in detectors if "IP" not in each.secret_type for pattern in each.denylist]
    return [
        *((pattern, 0) for pattern in shapes),
        *keyword.CONFIG_DENYLIST_REGEX_TO_GROUP.items(),
        *((re.compile(pattern), 1) for pattern in _OTHERS),
    ]


@cache
def _own_keys() -> list[str]:
    return known_keys()
