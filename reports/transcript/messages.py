"""Say who wrote each part of a request. A trace stores only the parts' texts, so they are matched with its events."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Literal, NamedTuple

from followthrough.harness.trace.matching import normalise
from followthrough.harness.trace.trace import COMPACTED_HERE, TURN_CUT, Part

Source = Literal[
    "system", "user", "reply", "result", "prompt", "summary", "restored", "nudge", "stamp", "host", "harness"
]
"""`prompt` begins a turn of the host's own, and `host` is its other text. `harness` is a line of followthrough's.

A `stamp` is a time or a tag that belongs to the message beside it, so it is not counted as a message.
"""

DISTINCTIVE_CHARS = 24
"""Two texts that share fewer characters than this may do so by chance."""

_LONGEST_STAMP = 60
_ENOUGH_OF_A_START = 100
_LEADING_TIME = re.compile(r"\A\[[^\]\n]*\d:\d\d[^\]\n]*\]\s*")
_LONE_TAG = re.compile(r"</?\w+>")


class Message(NamedTuple):
    """A part of a request, or something said or done that no request has held yet."""

    source: Source
    text: str
    turn: int
    event: int | None = None
    """The index in the trace of the cue, reply or call that it comes from."""


def unattributed(part: Part, turn: int) -> Message:
    """Describe a part that no event explains, by its region alone."""
    source: Source = "host"
    if part.nudge:
        source = "nudge"
    elif part.region == "system" or part.region == "result":
        source = part.region
    elif part.region == "snapshot":
        source = "stamp" if _LONE_TAG.fullmatch(part.text) else "restored"
    elif part.region == "envelope" and len(part.text) <= _LONGEST_STAMP:
        source = "stamp"
    elif part.text in (TURN_CUT, COMPACTED_HERE):
        source = "harness"
    return Message(source, part.text, turn)


def attribute(parts: Mapping[int, Part], unsent: Sequence[Message]) -> dict[int, Message]:
    """Find the part that shows each unsent message, and return the messages by that part's place in the request."""
    found: dict[int, Message] = {}
    free, left = dict(parts), list(unsent)
    tests: tuple[Callable[[str, str], bool], ...] = (str.__eq__, _holds, begin_alike)
    for test in tests:
        for message in [each for each in left if each.text]:
            at = next((at for at, part in free.items() if _fits(message, part) and test(part.text, message.text)), None)
            if at is not None:
                found[at] = message
                left.remove(message)
                del free[at]
    # The results of the host's own tools are not in the trace, but they come in the order of their calls.
    calls = [message for message in left if message.source == "result" and not message.text]
    results = [at for at, part in free.items() if part.region == "result"]
    if len(calls) == len(results):
        found.update(zip(results, calls, strict=True))
    prompts = [message for message in left if message.source == "prompt"]
    said = [at for at, part in free.items() if part.nudge and part.region != "system"]
    return found | dict(zip(reversed(said), prompts, strict=False))


def _fits(message: Message, part: Part) -> bool:
    # Some agents give the model a result as a user's message.
    return not part.nudge and part.region != "system" and (message.source == "result" or part.region != "result")


def _holds(text: str, piece: str) -> bool:
    return piece in text or normalise(piece) in normalise(text)


def begin_alike(one: str, other: str) -> bool:
    """Whether two texts have the same start, as a message and its shortened copy do. A time before them is no sign."""
    one, other = (_LEADING_TIME.sub("", text[:_ENOUGH_OF_A_START]) for text in (one, other))
    return len(one) >= DISTINCTIVE_CHARS and other.startswith(one[:DISTINCTIVE_CHARS])
