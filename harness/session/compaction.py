"""One compaction: its summary or its new history, and the check that the host really applied it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from inspect_ai.model import ChatMessage, ChatMessageUser, CompactionEdit, Model, ModelOutput
from inspect_ai.tool import ToolInfo

from followthrough.harness.models.inspect_internals import is_added_prompt
from followthrough.harness.models.model_call import ask
from followthrough.harness.models.provider_rules import without_signed_thinking
from followthrough.harness.scenario.schema import SCRIPTED_STRATEGIES, Strategy
from followthrough.harness.session.summary import HEADING, Summariser, is_reference
from followthrough.harness.trace.matching import normalise
from followthrough.harness.trace.recap import PARTIAL_RECORD, Recap
from followthrough.harness.trace.trace import Disruption, Part
from followthrough.harness.trace.unscored import Unscorable
from followthrough.harness.worlds.simulated import NOT_RUN

MID_TURN = "The context was compacted in the middle of your turn."
COMPACTED_HERE = "(The context is compacted at this point.)"

_PROBE_CHARS = 60
_TRIMMED_SHARE = 0.2


@dataclass
class Compaction:
    strategy: Strategy
    number: int
    """Tells this summary from an earlier one that a refusing host would still be showing."""
    summariser: Summariser
    event: Disruption
    summaries: list[str] = field(default_factory=list)
    applied_here: bool = False

    @property
    def is_scripted(self) -> bool:
        return self.strategy in SCRIPTED_STRATEGIES

    def scripted_summary(self, recap: Recap) -> str:
        self.summaries.append(f"[Context summary {self.number}]\n{recap.text()}")
        return self.summaries[-1]

    async def summarise(self, messages: Sequence[ChatMessage]) -> str:
        """Send a request for a summary. Raises `Unscorable` if the answer is empty, refused or cut off."""
        self.summaries.append(await self.summariser.answer(messages))
        self.event.paraphrased = not self.summariser.is_reference
        return self.summaries[-1]

    async def apply(
        self, history: list[ChatMessage], recap: Recap, model: Model, tools: list[ToolInfo]
    ) -> list[ChatMessage]:
        if self.is_scripted:
            return _in_place_of(history, self.scripted_summary(recap))
        self.applied_here = True
        if not history:
            return []
        if self.strategy == "edit":
            return await _edited(history, model, tools)
        if self.strategy == "trim":
            return _trimmed(history)
        if self.strategy == "summary":
            summary, self.event.summary_cut = await self.summariser.summarise(history)
            self.summaries.append(summary)
            self.event.paraphrased = not self.summariser.is_reference
            instructions = [message for message in history if message.role == "system"]
            return [*instructions, *_in_place_of(history, f"{HEADING}\n\n{summary}")]
        compacted = await _natively_compacted(history, model, tools)
        self.event.paraphrased = not is_reference(model)
        old = {message.text for message in history}
        self.summaries += [message.text for message in compacted if message.text not in old]
        return compacted

    def confirm(self, before: Sequence[Part], after: Sequence[Part]) -> None:
        """Raise unless the first request after the compaction shows it. What hosts say of it is not reliable."""
        if self.applied_here or self.strategy in ("trim", "edit", "native"):
            return
        if self.summaries:
            probes = [normalise(summary)[:_PROBE_CHARS] for summary in self.summaries]
            applied = any(probe in normalise(part.text) for part in after for probe in probes)
        else:
            opening = [part for part in before if part.region == "history" and not part.nudge][:1]
            applied = not any(part in after for part in opening)
        if not applied:
            raise Unscorable("compaction_refused", f"the host kept its history after a {self.strategy} compaction")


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
