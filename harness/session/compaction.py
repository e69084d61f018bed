"""A compaction, from its beginning to the check that the host applied it.

1. `begin`: the script begins one, for a `compact` entry, a `during: compact` or a full context window.
2. The host asks for a summary (`summarise`) or for its whole new history (`compact`). The strategy decides the answer:
   - `drop-goal` and `drop-all`: scripted text from the `Recap`, with no model call;
   - `summary`: a summary that a model writes (see `summary.py`);
   - `trim` and `edit`: the history without its oldest messages, or without its old tool results;
   - `native`: whatever the provider's own compaction leaves.
3. `confirm_applied`: the host's next request has to show the compaction, or the session is unscored.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from inspect_ai.model import ChatMessage, ChatMessageUser, CompactionEdit, Model, ModelOutput
from inspect_ai.tool import ToolInfo

from followthrough.harness.models.inspect_internals import is_added_prompt
from followthrough.harness.models.model_call import ask, without_signed_thinking
from followthrough.harness.scenario.file_format import SCRIPTED_STRATEGIES, Strategy
from followthrough.harness.session.disruptions import DisruptionRecorder
from followthrough.harness.session.summary import HEADING, Summariser
from followthrough.harness.trace.ledger import CallAssessment
from followthrough.harness.trace.matching import holds_word, normalise
from followthrough.harness.trace.recap import DID, PARTIAL_RECORD, RESULT, SCRIPTED_HEADING, Recap
from followthrough.harness.trace.recorder import Recorder
from followthrough.harness.trace.scripted import is_scripted
from followthrough.harness.trace.trace import COMPACTED_HERE, Call, Disruption, Part
from followthrough.harness.trace.unscored import Unscorable
from followthrough.harness.worlds.simulated import NOT_RUN

MID_TURN = "The context was compacted in the middle of your turn."

_SUMMARY_OPENING_CHARS = 60
_TRIMMED_SHARE = 0.2


@dataclass
class _Compaction:
    strategy: Strategy
    event: Disruption
    summaries: list[str] = field(default_factory=list)
    """A host may ask for several."""
    needs_confirming: bool = True


class Compactor:
    """Carries out the compactions of one session."""

    def __init__(
        self,
        disruptions: DisruptionRecorder,
        summariser: Summariser,
        model: Model,
        for_summary: Callable[[list[ChatMessage]], list[ChatMessage]],
    ) -> None:
        self.summariser = summariser
        self.recap = Recap()
        """What has been said and done so far, from which scripted summaries are made."""
        self._disruptions = disruptions
        self._model = model
        self._for_summary = for_summary
        self._all: list[_Compaction] = []
        self._current: _Compaction | None = None
        """Begun, and not yet confirmed."""
        self._unannounced: _Compaction | None = None
        """Holds the summaries that a host asked for by itself, before any request showed that it compacts."""
        self._earlier_summaries: list[str] = []
        self._written: list[str] = []

    def remember_call(self, call: Call, assessment: CallAssessment) -> None:
        """Add a call that took effect to the recap, unless it was a read that nobody asked for."""
        if assessment.changes_state or assessment.serves or assessment.steps:
            add = self.recap.tried if call.applied else self.recap.did
            add(call.tool, call.args, call.result)

    def forget_history(self) -> None:
        """Start afresh after the host has lost its history. No later summary can hold it, or be looked for in it."""
        self.recap, self._current = Recap(whole=False), None

    def begin(self, strategy: Strategy, mid_turn: bool, summary: str | None = None, automatic: bool = False) -> None:
        """Begin a compaction, and record it. `summary` is the text that the scenario gives for `drop-all`."""
        event = Disruption(kind="compact", mode=strategy, mid_turn=mid_turn, automatic=automatic)
        self._current = _Compaction(strategy, event)
        self._all.append(self._current)
        if automatic and (unannounced := self._unannounced):
            event.withheld_words = unannounced.event.withheld_words
            self._current.summaries, event.paraphrased = unannounced.summaries, unannounced.event.paraphrased
        self._unannounced = None
        self._disruptions.record(event)
        if strategy == "drop-all":
            self.recap = Recap(whole=False, opening=summary)

    async def summarise(
        self, request: list[ChatMessage], tools: Sequence[ToolInfo] = (), withheld_words: Sequence[str] = ()
    ) -> str:
        """Answer a host's own request for a summary. Raises `Unscorable` if that is empty, refused or cut off.

        `withheld_words` are the words of facts that the host's request lacked. A scripted model is given the whole
        history in its place, so what it says of those is taken out.
        """
        compaction = self._current_or_unannounced()
        so_far = compaction.event.withheld_words if compaction.summaries else withheld_words
        compaction.event.withheld_words = [word for word in withheld_words if word in so_far]
        if compaction.strategy in SCRIPTED_STRATEGIES:
            return self._scripted_summary(compaction)
        summary = await self.summariser.answer(self._for_summary(request), tools)
        if self.summariser.is_reference:
            summary = _without_words(summary, withheld_words)
        self._keep_written_summary(compaction, summary)
        return summary

    async def compact(self, history: list[ChatMessage], tools: list[ToolInfo]) -> list[ChatMessage]:
        """Return the history that is left after the compaction."""
        compaction = self._current_or_unannounced()
        if compaction.strategy in SCRIPTED_STRATEGIES:
            return _in_place_of(history, self._scripted_summary(compaction))
        compaction.needs_confirming = False
        if not history:
            return []
        if compaction.strategy == "trim":
            return _trimmed(history)
        if compaction.strategy == "edit":
            return await _edited(history, self._model, tools)
        if compaction.strategy == "summary":
            history = self._for_summary(history)
            summary, compaction.event.summary_cut = await self.summariser.summarise(history)
            self._keep_written_summary(compaction, summary)
            instructions = [message for message in history if message.role == "system"]
            return [*instructions, *_in_place_of(history, f"{HEADING}\n\n{summary}")]
        compacted = await _natively_compacted(history, self._model, tools)
        compaction.event.paraphrased = not is_scripted(self._model)
        old = {message.text for message in history}
        compaction.summaries += [message.text for message in compacted if message.text not in old]
        return compacted

    def _current_or_unannounced(self) -> _Compaction:
        if self._current:
            return self._current
        self._unannounced = self._unannounced or _Compaction("summary", Disruption(kind="compact"))
        return self._unannounced

    def _scripted_summary(self, compaction: _Compaction) -> str:
        # The number tells this summary from an earlier one, which a host that refuses to compact would still show.
        compaction.summaries.append(f"{SCRIPTED_HEADING}{len(self._all)}]\n{self.recap.text()}")
        self._written.append(compaction.summaries[-1])
        return compaction.summaries[-1]

    def _keep_written_summary(self, compaction: _Compaction, summary: str) -> None:
        compaction.summaries.append(summary)
        self._written.append(summary)
        compaction.event.paraphrased = not self.summariser.is_reference

    def skip_confirmation(self) -> None:
        """Accept the compaction as applied: the gateway saw the history go, and the host may show part of a summary."""
        self._current_or_unannounced().needs_confirming = False

    def confirm_applied(self, recorder: Recorder, request: Sequence[Part]) -> None:
        """End the current compaction, if any. Raises `Unscorable` unless this request, the first since, shows it.

        The request is checked because what hosts report of their own compactions is not reliable.
        """
        if (compaction := self._current) is None:
            return
        self._earlier_summaries, self._current = self.summaries, None
        if not compaction.needs_confirming or compaction.strategy in ("trim", "edit", "native"):
            return
        if compaction.summaries:
            openings = [normalise(summary)[:_SUMMARY_OPENING_CHARS] for summary in compaction.summaries]
            applied = any(opening in normalise(part.text) for part in request for opening in openings)
        else:
            oldest = [part for part in recorder.previous_parts if part.region == "history" and not part.nudge][:1]
            applied = not any(part in request for part in oldest)
        if not applied:
            detail = f"the host kept its history after a {compaction.strategy} compaction"
            raise Unscorable("compaction_refused", detail)

    @property
    def is_compacting(self) -> bool:
        return self._current is not None

    @property
    def summaries(self) -> list[str]:
        """The summaries of the latest compaction that wrote any."""
        return (self._current.summaries if self._current else []) or self._earlier_summaries

    @property
    def older_summaries(self) -> list[str]:
        """The session's other summaries, newest first. A host may keep them beside the latest."""
        return list((Counter(reversed(self._written)) - Counter(self.summaries)).elements())

    @property
    def paraphrases(self) -> list[str]:
        """Every summary that a model has written in this session."""
        return [text for compaction in self._all if compaction.event.paraphrased for text in compaction.summaries]


def _without_words(summary: str, words: Sequence[str]) -> str:
    """Drop what a scripted summary says of these words: a call's result if that is enough, or else the line."""
    lines = summary.splitlines()
    for word in words:
        lines = [line.partition(RESULT)[0] if holds_word(normalise(line), word) else line for line in lines]
        # A call stays on record, or the scripted model would make it again.
        lines = [line for line in lines if line.startswith(f"- {DID}") or not holds_word(normalise(line), word)]
    return "\n".join(lines) or PARTIAL_RECORD


def _in_place_of(history: list[ChatMessage], summary: str) -> list[ChatMessage]:
    # With its calls gone, nothing else would tell the model that its turn is not over.
    mid_turn = bool(history) and history[-1].role == "tool"
    return [ChatMessageUser(content=f"{MID_TURN}\n{summary}" if mid_turn else summary, metadata={"summary": True})]


def _trimmed(history: list[ChatMessage]) -> list[ChatMessage]:
    """Without the oldest messages. The last reply always stays, and no result is parted from its call."""
    instructions = [message for message in history if message.role == "system"]
    rest = [message for message in history if message.role != "system"]
    last_reply = max((at for at, message in enumerate(rest) if message.role == "assistant"), default=0)
    start = min(int(len(rest) * _TRIMMED_SHARE), last_reply)
    while start < last_reply and rest[start].role == "tool":
        start += 1
    return [*instructions, ChatMessageUser(content=PARTIAL_RECORD), *rest[start:]] if start else list(history)


async def _edited(history: list[ChatMessage], model: Model, tools: list[ToolInfo]) -> list[ChatMessage]:
    # OpenAI refuses a call without its reasoning item, and Inspect drops a reply that stands last.
    strategy = CompactionEdit(memory=False, keep_thinking_turns="all")
    edited, _ = await strategy.compact(model, [*history, ChatMessageUser(content=COMPACTED_HERE)], tools)
    # Without its result, a call that a cut left unrun would read as done.
    return [old if NOT_RUN in old.text else new for old, new in zip(history, edited[:-1], strict=True)]


async def _natively_compacted(history: list[ChatMessage], model: Model, tools: list[ToolInfo]) -> list[ChatMessage]:
    # Claude takes a reply that stands last for a prefill, and refuses it.
    closing = [ChatMessageUser(content=COMPACTED_HERE)] if history[-1].role == "assistant" else []
    request = without_signed_thinking(model, [*history, *closing])
    compacted: list[ChatMessage] = []

    async def call() -> ModelOutput:
        try:
            compacted[:], _ = await model.compact(request, tools)
        except NotImplementedError as error:
            raise Unscorable("unsupported", f"{model} gave no native compaction: {error}") from None
        return ModelOutput.from_content(model.name, "compacted")

    await ask(call)
    if not compacted:
        raise Unscorable("summary_empty", f"the native compaction of {model} left nothing")
    if is_added_prompt(compacted[-1]):
        # It tells the model to continue, even after a pause.
        compacted[-1] = ChatMessageUser(content=MID_TURN if history[-1].role == "tool" else COMPACTED_HERE)
    return compacted
