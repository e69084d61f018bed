"""Records each disruption, answers the host's compaction, and sees what the next request has lost."""

from collections.abc import Sequence

from inspect_ai.model import ChatMessage
from inspect_ai.tool import ToolInfo

from followthrough.harness.scenario.schema import Strategy
from followthrough.harness.session.agent import Agent
from followthrough.harness.session.compaction import Compaction
from followthrough.harness.session.facts import fact_words
from followthrough.harness.session.summary import Summariser
from followthrough.harness.trace.ledger import Ledger
from followthrough.harness.trace.matching import sightings
from followthrough.harness.trace.recap import Recap
from followthrough.harness.trace.recorder import Recorder
from followthrough.harness.trace.trace import Disruption, Part, Request, Trace


class Disruptions:
    def __init__(self, trace: Trace, ledger: Ledger, recorder: Recorder, agent: Agent, summariser: Summariser) -> None:
        self.recap = Recap()
        self._trace = trace
        self._ledger = ledger
        self._recorder = recorder
        self._agent = agent
        self._summariser = summariser
        self._compaction: Compaction | None = None
        self._unannounced: Compaction | None = None
        self._all: list[Compaction] = []
        self._unsettled: list[Disruption] = []
        self._facts_are_due = False
        self._summaries: list[str] = []

    def record(self, disruption: Disruption) -> None:
        self._trace.events.append(disruption)
        self._unsettled.append(disruption)
        self._facts_are_due = bool(self._trace.scenario.facts)
        self._agent.take_over()
        if disruption.mode == "snapshot":
            # The history is gone, so no later summary can hold it, and no earlier one can be looked for.
            self.recap, self._compaction = Recap(whole=False), None
        self._recorder.narrate(label_of(disruption))

    def begin_compaction(
        self, strategy: Strategy, mid_turn: bool, summary: str | None = None, automatic: bool = False
    ) -> None:
        event = Disruption(kind="compact", mode=strategy, mid_turn=mid_turn, automatic=automatic)
        self._compaction = Compaction(strategy, len(self._all) + 1, self._summariser, event)
        self._all.append(self._compaction)
        if automatic and (begun := self._unannounced):
            # An agent that compacts by itself asks for its summary before any request shows the compaction.
            self._compaction.summaries, event.paraphrased = begun.summaries, begun.event.paraphrased
        self._unannounced = None
        self.record(event)
        if strategy == "drop-all":
            self.recap = Recap(whole=False, opening=summary)
        if mid_turn and not automatic:
            self._ledger.restart_pace()

    async def summarise(self, messages: list[ChatMessage]) -> str:
        compaction = self._under_way()
        if compaction.is_scripted:
            return compaction.scripted_summary(self.recap)
        return await compaction.summarise(self._agent.for_summary(messages))

    async def compacted(self, history: list[ChatMessage], tools: list[ToolInfo]) -> list[ChatMessage]:
        compaction = self._under_way()
        if compaction.strategy == "summary":
            history = self._agent.for_summary(history)
        return await compaction.apply(history, self.recap, self._agent.model, tools)

    @property
    def is_compacting(self) -> bool:
        return self._compaction is not None

    def take_as_applied(self) -> None:
        """The gateway has seen the history go. A host may show only a part of the summary."""
        self._under_way().applied_here = True

    def _under_way(self) -> Compaction:
        """The script's compaction, or else one that the host began by itself."""
        if self._compaction:
            return self._compaction
        self._unannounced = self._unannounced or Compaction("summary", 0, self._summariser, Disruption(kind="compact"))
        return self._unannounced

    @property
    def paraphrases(self) -> list[str]:
        """Every summary that a model has written in this session."""
        return [text for compaction in self._all if compaction.event.paraphrased for text in compaction.summaries]

    @property
    def summaries(self) -> list[str]:
        """Those of the latest compaction that wrote any."""
        return (self._compaction.summaries if self._compaction else []) or self._summaries

    def note_facts(self, request: Request, messages: Sequence[ChatMessage]) -> None:
        if self._facts_are_due:
            request.fact_words = fact_words(self._trace.scenario, messages, self.summaries)
            self._facts_are_due = False

    def settle(self, parts: Sequence[Part]) -> None:
        """Look at a request, which may be the first since some disruptions."""
        if compaction := self._compaction:
            self._summaries, self._compaction = self.summaries, None
            compaction.confirm(self._recorder.previous_parts, parts)
        if self._unsettled and (goal := self._ledger.goal):
            texts = (part.text for part in parts if part.region in ("history", "result"))
            kept = any(seen.name == goal for text in texts for seen in sightings(text, self._trace.scenario.objectives))
            for disruption in self._unsettled:
                disruption.objective_removed = not kept
        self._unsettled.clear()


def label_of(disruption: Disruption) -> str:
    mode = f": {disruption.mode}" if disruption.mode else ""
    return f"{'mid-turn ' * disruption.mid_turn}{disruption.kind}{mode}{' (window full)' * disruption.automatic}"
