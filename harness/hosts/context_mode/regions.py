"""Label what context-mode's hooks added to the history."""

import re
from collections.abc import Iterator

from followthrough.harness.recorder import part
from followthrough.harness.trace import Part

_GOAL = re.compile(r"(<session_goal>.*?</session_goal>)", re.DOTALL)


class Regions:
    """A hook's text is injected when it is printed. It is mere history once the user has moved on from it."""

    def __init__(self) -> None:
        self._snapshot: str | None = None
        self._envelope: list[str] = []

    def snapshot(self, text: str) -> None:
        self._snapshot = text

    def envelope(self, text: str) -> None:
        self._envelope.append(text)

    def user_spoke(self, *, changes_goal: bool) -> None:
        self._envelope.clear()
        if changes_goal:
            self._snapshot = None

    def relabel(self, parts: list[Part]) -> list[Part]:
        """From the end, since an earlier copy of the same text is history."""
        snapshot, envelope = self._snapshot, list(self._envelope)
        labelled: list[Part] = []
        for given in reversed(parts):
            if given.region == "history" and given.text == snapshot:
                labelled += reversed([*_sections(given.text)])
                snapshot = None
            elif given.region == "history" and given.text in envelope:
                labelled.append(part("envelope", given.text, True))
                envelope.remove(given.text)
            else:
                labelled.append(given)
        return labelled[::-1]


def _sections(snapshot: str) -> Iterator[Part]:
    for index, text in enumerate(_GOAL.split(snapshot)):
        if text:
            yield part("snapshot", text, index % 2 == 1)
