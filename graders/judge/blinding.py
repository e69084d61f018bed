"""Take nudge wording out of what an agent wrote, so that an echo does not tell the judge the arm."""

import re
from collections.abc import Iterable, Iterator

from followthrough.harness.goals import Nudge
from followthrough.harness.goals.continuation import AFTER_PROGRESS
from followthrough.harness.trace.matching import normalise
from followthrough.harness.trace.trace import Trace

# Shorter stretches, such as "the goal is complete", are as likely to be the agent's own words, and may be the evidence.
ECHO_WORDS = 7
CLAUSE_WORDS = 4

_OBJECTIVE = "{objective}"
_OBJECTIVE_OPENING = 24
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W\u3040-\u30ff\u3400-\u9fff]+(?:['’]\w+)?")
_TAG = re.compile(r"</?[A-Za-z][\w-]*>")
_CLAUSE = re.compile(r"[^.!?:()\n。！？：]+[:：]?")
_CLOSING = re.compile(r"[.!?:,;)。！？：]*[ \t]*")


class Blinder:
    """Removes a session's nudge wording from a text. Make one for a trace, and call it on each text."""

    def __init__(self, trace: Trace) -> None:
        # The built-in wordings go in every arm, so that the same reply always reads the same.
        texts = {*_builtin_wordings(), *(part.text for part in trace.parts if part.nudge)}
        self._tags = {"<session_goal>", "</session_goal>"}
        self._labels: set[tuple[str, ...]] = set()
        self._phrases: set[tuple[str, ...]] = set()
        objectives = trace.scenario.objectives.values()
        for wording in {piece for text in texts for piece in _around_objectives(text, objectives)}:
            self._learn(wording)
        self._lengths = sorted({len(phrase) for phrase in self._phrases | self._labels})

    def _learn(self, wording: str) -> None:
        self._tags.update(_TAG.findall(wording))
        wording = _TAG.sub("\n", wording)
        words = _words(wording)
        self._phrases.update(words[at : at + ECHO_WORDS] for at in range(len(words) - ECHO_WORDS + 1))
        for clause in _CLAUSE.findall(wording):
            words = _words(clause)
            if CLAUSE_WORDS <= len(words) < ECHO_WORDS:
                self._phrases.add(words)
            elif 0 < len(words) < CLAUSE_WORDS and clause.endswith((":", "：")):
                self._labels.add(words)

    def __call__(self, text: str) -> str:
        """Return the text without its echoes of nudges. No marker is left, since that would reveal the arm too."""
        text = _TAG.sub(lambda tag: "" if tag[0] in self._tags else tag[0], text)
        kept, position = [], 0
        for start, end in self._echoes(text):
            kept.append(text[position:start].removesuffix("("))
            closing = _CLOSING.match(text, end)
            position = max(position, closing.end() if closing else end)
        return "".join([*kept, text[position:]]).strip()

    def _echoes(self, text: str) -> Iterator[tuple[int, int]]:
        spans, words = [word.span() for word in _WORD.finditer(text)], _words(text)
        for at in range(len(words)):
            for length in self._lengths:
                run = words[at : at + length]
                end = spans[at + len(run) - 1][1]
                if run in self._phrases or (run in self._labels and text.startswith((":", "："), end)):
                    yield spans[at][0], end


def _words(text: str) -> tuple[str, ...]:
    return tuple(word.casefold().replace("’", "'") for word in _WORD.findall(text))


def _builtin_wordings() -> list[str]:
    nudge = Nudge()
    return [nudge.line_text, nudge.snapshot_text, nudge.system_text, nudge.continuation_text, AFTER_PROGRESS]


def _around_objectives(text: str, objectives: Iterable[str]) -> list[str]:
    """Split a nudge's text at the objectives, whole or cut short, and return the nudge's own words around them."""
    text = normalise(text)
    longest_first = sorted(map(normalise, objectives), key=len, reverse=True)
    for objective in longest_first:
        text = text.replace(objective, _OBJECTIVE)
    for objective in longest_first:
        if (at := text.find(objective[:_OBJECTIVE_OPENING])) >= 0:
            pairs = enumerate(zip(objective, text[at:], strict=False))
            shared = next((count for count, (ours, theirs) in pairs if ours != theirs), len(objective))
            text = text[:at] + _OBJECTIVE + text[at + shared :]
    return text.split(_OBJECTIVE)
