"""Record each disruption, and measure what the first request after it has lost: the objective, and the facts."""

import json
from collections.abc import Sequence
from itertools import takewhile
from typing import Protocol

from inspect_ai.model import ChatMessage

from followthrough.harness.scenario.resolved import Scenario
from followthrough.harness.trace.ledger import Ledger
from followthrough.harness.trace.matching import holds_word, normalise, sightings
from followthrough.harness.trace.recorder import Recorder
from followthrough.harness.trace.trace import Cue, Disruption, FactWords, Part, Request, Trace

# A shorter line of a summary, such as a heading or a number, may just as well come from elsewhere.
_MIN_DISTINCTIVE_CHARS = 12


class Summaries(Protocol):
    """The summaries that have been written in a session."""

    @property
    def summaries(self) -> list[str]: ...

    @property
    def older_summaries(self) -> list[str]: ...


class DisruptionRecorder:
    """Writes compactions, restarts, aborts and crashes to the trace, and completes them at the next request."""

    def __init__(self, trace: Trace, ledger: Ledger, recorder: Recorder) -> None:
        self.has_recorded_any = False
        self._trace = trace
        self._ledger = ledger
        self._recorder = recorder
        self._since_last_request: list[Disruption] = []
        self._facts_are_due = False
        self._compacted_at: int | None = None
        """The length of the conversation at a compaction that no request has followed yet."""
        self._latest: set[str] = set()
        """The latest messages, if the last compaction left them whole."""

    def record(self, disruption: Disruption) -> None:
        self.has_recorded_any = True
        self._trace.events.append(disruption)
        if disruption.kind == "compact" and self._compacted_at is None:
            self._compacted_at = len(self._recorder.conversation)
        self._recorder.narrate(describe_disruption(disruption))
        self._since_last_request.append(disruption)
        self._facts_are_due = bool(self._trace.scenario.facts)

    def note_objective(self, parts: Sequence[Part]) -> None:
        """Note on each new disruption whether this request's history still holds the objective."""
        if self._since_last_request and (goal := self._ledger.goal):
            texts = (part.text for part in parts if part.region in ("history", "result"))
            kept = any(seen.name == goal for text in texts for seen in sightings(text, self._trace.scenario.objectives))
            for disruption in self._since_last_request:
                disruption.objective_removed = not kept
        self._since_last_request.clear()

    def note_facts(self, request: Request, messages: Sequence[ChatMessage], summaries: Summaries) -> None:
        """Note which facts a request holds, if it is the first that the model gets after a disruption."""
        if not self._facts_are_due:
            return
        if self._compacted_at is not None:
            before = self._recorder.conversation[: self._compacted_at]
            said = {message.text for message in before if message.role == "user"}
            # In the order of typing, since the conversation repeats a message that a compaction kept.
            typed = [event.text for event in self._trace.events if isinstance(event, Cue) and event.text in said]
            self._latest = _latest_kept(before, messages) | _latest_of_the_users(typed, messages)
        request.fact_words = _fact_words(self._trace.scenario, messages, summaries, self._latest)
        self._facts_are_due, self._compacted_at = False, None


def describe_disruption(disruption: Disruption) -> str:
    """Return a short label, such as "mid-turn compact: summary (window full)"."""
    label = f"{disruption.kind}: {disruption.mode}" if disruption.mode else disruption.kind
    if disruption.mid_turn:
        label = f"mid-turn {label}"
    return f"{label} (window full)" if disruption.automatic else label


def _latest_kept(before: Sequence[ChatMessage], after: Sequence[ChatMessage]) -> set[str]:
    """Return the texts of the unbroken run of latest messages that a compaction kept, where it dropped earlier ones.

    A run with no reply in it is not counted: an agent that pins the user's words keeps those alone.
    """
    held = set(map(_text_with_calls, after))
    spoken = [message for message in before if message.role in ("user", "assistant")]
    run = list(takewhile(lambda message: _text_with_calls(message) in held, reversed(spoken)))
    if len(run) == len(spoken) or all(message.role == "user" for message in run):
        return set()
    calls = {call.id for message in run if message.role == "assistant" for call in message.tool_calls or []}
    results = [message for message in after if message.role == "tool" and message.tool_call_id in calls]
    return set(map(_text_with_calls, [*run, *results]))


def _latest_of_the_users(typed: list[str], after: Sequence[ChatMessage]) -> set[str]:
    """Return the user's latest messages that a compaction kept, if it dropped an earlier one and so pins none."""
    held = {message.text for message in after}
    run = list(takewhile(held.__contains__, reversed(typed)))
    return set() if len(run) == len(typed) else set(run)


def _fact_words(
    scenario: Scenario, messages: Sequence[ChatMessage], summaries: Summaries, latest: set[str]
) -> FactWords | None:
    if any(content.type == "data" for message in messages for content in message.content_list):
        # The provider has compacted the history into a form that only it can read.
        return None
    texts = list(map(_text_with_calls, messages))
    text = normalise("\n".join(texts))
    words = dict.fromkeys(word for fact in scenario.facts.values() for word in fact.words)
    shown, rest = [word for word in words if holds_word(text, word)], _outside_every_summary(text, summaries)
    summarised = [word for word in shown if not holds_word(rest, word)]
    lasting = (
        _outside_every_summary("\n".join(one for one in texts if one not in latest), summaries) if latest else rest
    )
    recent = [word for word in shown if word not in summarised and not holds_word(lasting, word)]
    return FactWords(shown=shown, summarised=summarised, recent=recent)


def words_not_in(scenario: Scenario, messages: Sequence[ChatMessage]) -> list[str]:
    """Return the words of the scenario's facts that these messages lack, even as JSON would write them."""
    words = dict.fromkeys(word for fact in scenario.facts.values() for word in fact.words)
    text = normalise("\n".join(map(_text_with_calls, messages))) if words else ""
    return [word for word in words if normalise(word) not in text and normalise(json.dumps(word)[1:-1]) not in text]


def _text_with_calls(message: ChatMessage) -> str:
    calls = (message.tool_calls or []) if message.role == "assistant" else []
    error = [message.error.message] if message.role == "tool" and message.error else []
    made = (f"{call.function} {json.dumps(call.arguments, ensure_ascii=False)}" for call in calls)
    return "\n".join([message.text, *error, *made])


def _outside_every_summary(text: str, written: Summaries) -> str:
    """Return the normalised text without the latest summaries, or the older ones that the host still shows.

    One line of an older summary proves nothing, since it may quote a message that the host keeps.
    """
    text = outside_summaries(text, written.summaries)
    return outside_summaries(text, [summary for summary in written.older_summaries if _mostly_holds(text, summary)])


def _mostly_holds(text: str, summary: str) -> bool:
    lines = [line for line in map(normalise, summary.splitlines()) if len(line) >= _MIN_DISTINCTIVE_CHARS]
    return 2 * sum(line in text for line in lines) > len(lines)


def outside_summaries(text: str, summaries: Sequence[str]) -> str:
    """Return the normalised text without one copy of each summary, or of its lines if the host has reshaped it."""
    text = normalise(text)
    for summary in summaries:
        whole = normalise(summary)
        for piece in [whole] if whole in text else filter(None, map(normalise, summary.splitlines())):
            if piece is whole or len(piece) >= _MIN_DISTINCTIVE_CHARS:
                text = text.replace(piece, " ", 1)
    return text


def without_summaries(conversation: Sequence[ChatMessage], summaries: Sequence[str]) -> list[ChatMessage]:
    """Return a recorded conversation without its narration, or the summaries that the host showed after that."""
    kept, follows_disruption = [], False
    for message in conversation:
        if (message.metadata or {}).get("narration"):
            follows_disruption = True
            continue
        follows_disruption &= message.role != "assistant"
        if follows_disruption and (rest := outside_summaries(message.text, summaries)) != normalise(message.text):
            message = message.model_copy(update={"content": rest})
        kept.append(message)
    return kept
