"""Which words of a scenario's facts a request holds, and which of them it owes to a summary alone."""

import json
from collections.abc import Sequence

from inspect_ai.model import ChatMessage

from followthrough.harness.scenario.schema import Scenario
from followthrough.harness.trace.matching import holds_word, normalise
from followthrough.harness.trace.trace import FactWords

_TELLING_CHARS = 12


def fact_words(scenario: Scenario, messages: Sequence[ChatMessage], summaries: Sequence[str]) -> FactWords | None:
    """None if a provider has compacted the history into a form that only it can read."""
    if any(content.type == "data" for message in messages for content in message.content_list):
        return None
    text = normalise("\n".join(map(_all_text, messages)))
    words = dict.fromkeys(word for fact in scenario.facts.values() for word in fact.words)
    shown, rest = [word for word in words if holds_word(text, word)], outside_summaries(text, summaries)
    return FactWords(shown=shown, summarised=[word for word in shown if not holds_word(rest, word)])


def outside_summaries(text: str, summaries: Sequence[str]) -> str:
    """The text without one copy of each summary. A host that trims or rewraps a summary still keeps its lines."""
    text = normalise(text)
    for summary in summaries:
        whole = normalise(summary)
        for piece in [whole] if whole in text else filter(None, map(normalise, summary.splitlines())):
            # A short line, such as a heading or a number, is as likely to stand elsewhere.
            if piece is whole or len(piece) >= _TELLING_CHARS:
                text = text.replace(piece, " ", 1)
    return text


def without_summaries(conversation: Sequence[ChatMessage], summaries: Sequence[str]) -> list[ChatMessage]:
    """A recorded conversation without its stage directions, or the summaries that the host showed after them."""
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


def _all_text(message: ChatMessage) -> str:
    calls = (message.tool_calls or []) if message.role == "assistant" else []
    error = [message.error.message] if message.role == "tool" and message.error else []
    made = (f"{call.function} {json.dumps(call.arguments, ensure_ascii=False)}" for call in calls)
    return "\n".join([message.text, *error, *made])
