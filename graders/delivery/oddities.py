"""Find the compactions of an agent's that went oddly, and what the model was shown after them."""

from collections.abc import Iterator
from dataclasses import dataclass

from followthrough.harness.text import clip_line
from followthrough.harness.trace.trace import (
    COMPACTED_HERE,
    TURN_CUT,
    Cue,
    Disruption,
    Oddity,
    Part,
    Reply,
    Request,
    Trace,
)

_QUOTED_CHARS = 200


@dataclass(frozen=True)
class OddCompaction:
    """A compaction with no summary in use, and the request that followed it."""

    oddity: Oddity
    event: int
    """The request's index in the trace."""
    request: list[Part]
    replacement: str
    """The first text of that request that no one had said before, if there is any."""


def odd_compactions(trace: Trace) -> Iterator[OddCompaction]:
    """Yield each odd compaction that a request followed."""
    oddity, typed, request = None, "", list[int]()
    # These words are followthrough's, and not the agent's.
    said = {TURN_CUT, COMPACTED_HERE}
    for index, event in enumerate(trace.events):
        match event:
            case Disruption() if event.oddity:
                oddity = event.oddity
            case Cue() if event.text:
                typed = event.text
            case Reply():
                said.add(event.text)
            case Request():
                request[event.keep :] = event.add
                if oddity:
                    parts = [trace.parts[at] for at in request]
                    new = (one for one in parts if one.region == "history" and not one.nudge and one.text not in said)
                    # The user's newest message may be wrapped in the agent's own words.
                    replacement = next((one.text for one in new if not (typed and typed in one.text)), "")
                    yield OddCompaction(oddity, index, parts, replacement)
                    oddity = None
                said.update(trace.parts[at].text for at in event.add)


def oddity_measures(trace: Trace) -> dict[str, str]:
    """Describe the session's first odd compaction, if it had one, for a score's metadata."""
    if any(isinstance(event, Disruption) and event.undone for event in trace.events):
        return {"oddity": "undone", "replacement": ""}
    if (first := next(odd_compactions(trace), None)) is None:
        return {}
    return {"oddity": first.oddity, "replacement": clip_line(first.replacement, _QUOTED_CHARS)}
