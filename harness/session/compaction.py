"""One compaction: its summary or its new history, and the check that the host really applied it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from inspect_ai.model import (
    ChatMessage,
    ChatMessageUser,
    CompactionEdit,
    CompactionNative,
    CompactionSummary,
    CompactionTrim,
    Model,
    ModelOutput,
)
from inspect_ai.tool import ToolInfo

from followthrough.harness.models.model_call import ask, asking
from followthrough.harness.record.matching import normalise
from followthrough.harness.record.recap import PARTIAL_RECORD, Recap
from followthrough.harness.record.trace import Part
from followthrough.harness.record.unscored import Unscorable
from followthrough.harness.scenario.schema import SCRIPTED_STRATEGIES, Strategy

_PROBE_CHARS = 60


@dataclass
class Compaction:
    strategy: Strategy
    number: int
    """Tells this summary from an earlier one that a refusing host would still be showing."""
    summaries: list[str] = field(default_factory=list)
    applied_here: bool = False

    @property
    def is_scripted(self) -> bool:
        return self.strategy in SCRIPTED_STRATEGIES

    def scripted_summary(self, recap: Recap) -> str:
        self.summaries.append(f"[Context summary {self.number}]\n{recap.text()}")
        return self.summaries[-1]

    async def apply(
        self, history: list[ChatMessage], recap: Recap, model: Model, tools: list[ToolInfo]
    ) -> list[ChatMessage]:
        if self.is_scripted:
            return [ChatMessageUser(content=self.scripted_summary(recap), metadata={"summary": True})]
        self.applied_here = True
        if not history:
            return []
        if self.strategy == "edit":
            return (await CompactionEdit(memory=False).compact(model, history, tools))[0]
        # Inspect keeps the input, or else the first user message, verbatim. That would leak the goal to every arm.
        decoy = ChatMessageUser(content="The session's transcript follows.", source="input")
        if self.strategy == "trim":
            kept = (await CompactionTrim(memory=False).compact(model, [decoy, *history], tools))[0][1:]
            return kept if kept[:1] == history[:1] else [ChatMessageUser(content=PARTIAL_RECORD), *kept]
        if self.strategy == "summary":
            return (await _through_model(CompactionSummary(memory=False), model, [decoy, *history], tools))[1:]
        return await _through_model(CompactionNative(), model, history, tools)

    def confirm(self, before: Sequence[Part], after: Sequence[Part]) -> None:
        """Raise unless the first request after the compaction shows it. What hosts say of it is not reliable."""
        if self.applied_here or self.strategy in ("trim", "edit", "native"):
            return
        if self.summaries:
            probes = [normalise(summary)[:_PROBE_CHARS] for summary in self.summaries]
            applied = any(probe in normalise(part.text) for part in after for probe in probes)
        else:
            opening = [part for part in before if part.region == "history"][:1]
            applied = not any(part in after for part in opening)
        if not applied:
            raise Unscorable("compaction_refused", f"the host kept its history after a {self.strategy} compaction")


async def _through_model(
    strategy: CompactionSummary | CompactionNative, model: Model, messages: list[ChatMessage], tools: list[ToolInfo]
) -> list[ChatMessage]:
    compacted: list[ChatMessage] | None = None

    async def call() -> ModelOutput:
        nonlocal compacted
        try:
            compacted, _ = await strategy.compact(asking(model), messages, tools)
        except NotImplementedError:
            compacted = None
        return ModelOutput.from_content(model.name, "compacted")

    await ask(call)
    if compacted is None:
        raise Unscorable("unsupported", f"{model} has no native compaction")
    return compacted
