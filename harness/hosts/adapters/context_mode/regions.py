"""Label what context-mode's hooks added to the history.

The host stores what a hook prints as an ordinary message, so it would be labelled `history`. The rules of delivery
need to tell it apart. What the `SessionStart` hook printed gets the region `snapshot`, and what another hook printed
in this turn gets the region `envelope`.
"""

import re
from collections.abc import Iterator

from followthrough.harness.trace.recorder import part
from followthrough.harness.trace.trace import Part

# Sections are graded apart, so that "/clear" in the advice on tools is not read as a change to the goal.
_SECTION_EDGE = re.compile(r"(?=<session_(?:knowledge|state|resume|goal)\b)|(?<=</session_goal>)")


class HookRegions:
    """Labels the text that hooks printed with its region.

    A snapshot is history once a newer one is printed, and another hook's text once its turn is over.
    """

    def __init__(self) -> None:
        self._snapshot: str | None = None
        self._envelope: list[str] = []

    def snapshot(self, text: str) -> None:
        """Remember what the `SessionStart` hook printed, in place of the previous snapshot."""
        self._snapshot = text

    def envelope(self, text: str) -> None:
        """Remember what another hook printed, until the user next speaks."""
        self._envelope.append(text)

    def user_spoke(self) -> None:
        self._envelope.clear()

    def relabel(self, parts: list[Part]) -> list[Part]:
        """Relabel the latest copy of each text that a hook printed. Earlier copies stay history."""
        snapshot, envelope = self._snapshot, list(self._envelope)
        labelled: list[Part] = []
        for given in reversed(parts):
            if given.region == "history" and given.text == snapshot:
                labelled += reversed([*_sections(given.text)])
                snapshot = None
            elif given.region == "history" and given.text in envelope:
                labelled.append(part("envelope", given.text, nudge=True))
                envelope.remove(given.text)
            else:
                labelled.append(given)
        return labelled[::-1]


def _sections(snapshot: str) -> Iterator[Part]:
    for text in filter(None, _SECTION_EDGE.split(snapshot)):
        yield part("snapshot", text, text.startswith("<session_goal>"))
