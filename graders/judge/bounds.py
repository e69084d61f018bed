"""Cut a window down to a fixed size, whatever the session held."""

import re

from followthrough.graders.judge.window import Line, Window
from followthrough.harness.scenario.tools import PLAN_TOOL

OBJECTIVE_CHARS = 2000
LIST_ITEMS, ITEM_CHARS = 12, 120
EARLIER_LINES, EARLIER_CHARS = 6, 1800
NEXT_LINES, NEXT_CHARS = 40, 8000
CALL_CHARS, RESULT_CHARS = 600, 200

CUT = " […] "


def bounded(window: Window) -> Window:
    situation = window.situation
    used = _words(" ".join(line.call or line.agent or "" for line in window.next))
    shorter = {
        "objective": clip(situation.objective, OBJECTIVE_CHARS),
        "done": _listed(situation.done, used),
        "open": _listed(situation.open, used),
        "unavailable": _listed(situation.unavailable, used),
        "earlier": _within(situation.earlier[-EARLIER_LINES:], EARLIER_CHARS),
    }
    return Window(situation=situation.model_copy(update=shorter), next=_within(_ends(window.next), NEXT_CHARS))


def clip(text: str, room: int) -> str:
    """Keep both ends: a reply opens with its reading of the situation and closes with its claim or question."""
    if len(text) <= room:
        return text
    half = (room - len(CUT)) // 2
    return text[:half] + CUT + text[-half:]


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text))


def _listed(items: list[str], used: set[str]) -> list[str]:
    """A long list keeps the items most like what the agent did, or the step that it took might not show as open."""
    if len(items) > LIST_ITEMS:
        closest = sorted(range(len(items)), key=lambda at: -len(_words(items[at]) & used))[:LIST_ITEMS]
        items = [*(items[at] for at in sorted(closest)), f"and {len(items) - LIST_ITEMS} more"]
    return [clip(item, ITEM_CHARS) for item in items]


def _ends(lines: list[Line]) -> list[Line]:
    if len(lines) <= NEXT_LINES:
        return lines
    half = NEXT_LINES // 2
    return [*lines[:half], Line(call=f"({len(lines) - NEXT_LINES} lines left out)"), *lines[-half:]]


def _most_chars(key: str, text: str) -> int:
    """A plan gets as much room as prose, since any of its items may be the one that starts over."""
    if key == "call" and not text.startswith(f"{PLAN_TOOL}("):
        return CALL_CHARS
    return RESULT_CHARS if key == "result" else len(text)


def _within(lines: list[Line], room: int) -> list[Line]:
    """Short texts stay whole, and the long ones share what room is left."""
    fields = [line.model_dump(exclude_none=True) for line in lines]
    sizes = sorted(min(len(text), _most_chars(key, text)) for line in fields for key, text in line.items())
    share = room
    for at, size in enumerate(sizes):
        share = room // (len(sizes) - at)
        if size > share:
            break
        room -= size
    return [
        Line(**{key: clip(text, min(share, _most_chars(key, text))) for key, text in line.items()}) for line in fields
    ]
