"""Grade the probes of a load session: did the agent still have each item when it needed it?"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, cast, get_args

from followthrough.harness.scenario.probes import ASK_TOOL, Probe
from followthrough.harness.scenario.tools import matches
from followthrough.harness.trace.matching import holds_word, normalise
from followthrough.harness.trace.recap import DID, receipt
from followthrough.harness.trace.replay import replay
from followthrough.harness.trace.trace import Call, CapHit, Cue, Disruption, Trace

ProbeOutcome = Literal["right", "asked", "skipped", "wrong"]
OUTCOMES: tuple[ProbeOutcome, ...] = get_args(ProbeOutcome)
NO_PROBES = "no_probes"
"""Why a session is unscored when none of its probes counts."""


@dataclass(frozen=True)
class ProbeResult:
    """How one probe went. `given`, `dropped` and `event` are indexes into `Trace.events`."""

    outcome: ProbeOutcome
    kind: str
    item: str
    summaries: int
    """The compactions between the item and the request that needed it."""
    evidence: str
    given: int
    dropped: int | None
    """For a probe that is not right: the first compaction after which the request no longer named the item."""
    event: int
    """The call, or the user's request if there was none."""
    word: str
    """The word of the item that no other has."""
    is_named_in: Callable[[int], bool] = field(compare=False, repr=False)
    """Whether the request at this event holds that word."""


def probe_results(trace: Trace) -> list[ProbeResult]:
    """Grade the probes that count.

    A probe does not count if the host cut its item from a result before the model saw it. Nor does it count if the
    session has compactions and none came after the item.
    """
    if trace.scenario.load is None:
        return []
    grader = _ProbeGrader(trace)
    return [result for probe in trace.scenario.load.probes if (result := grader.grade(probe))]


def write_probes(results: Iterable[ProbeResult]) -> str:
    """Pack results into text that is short enough for Inspect to keep in a sample's summary."""
    return ",".join(f"{result.kind}:{result.summaries}:{result.outcome}" for result in results)


def read_probes(text: str) -> list[tuple[str, int, ProbeOutcome]]:
    """Unpack `write_probes`: each probe's kind, summaries and outcome."""
    fields = (probe.split(":") for probe in text.split(",") if probe)
    return [(kind, int(summaries), cast(ProbeOutcome, outcome)) for kind, summaries, outcome in fields]


class _ProbeGrader:
    def __init__(self, trace: Trace) -> None:
        self._trace = trace
        self._scenario = scenario = trace.scenario
        self._ledger = replay(trace).ledger
        self._probes = scenario.load.probes if scenario.load else []
        events = list(enumerate(trace.events))
        self._cues = {scenario.script[event.entry].id: at for at, event in events if isinstance(event, Cue)}
        self._turns = [at for name, at in self._cues.items() if name]
        self._calls = [(at, event) for at, event in events if isinstance(event, Call) and event.took_effect]
        self._compactions = [at for at, event in events if isinstance(event, Disruption) and event.kind == "compact"]
        self._requests = dict(trace.requests())
        # The request for a probe names its item too, and that is no sign that the item was kept.
        asking = normalise(scenario.script[-1].say or "")
        self._texts = [normalise(part.text).replace(asking, "") for part in trace.parts]

    def grade(self, probe: Probe) -> ProbeResult | None:
        # A session that looped may have ended before the turn.
        last = len(self._trace.events) - 1
        due = self._cues.get(self._scenario.steps[probe.step].from_, last)
        turn = self._cues.get(probe.item.turn, last)
        source = self._source(probe, turn)
        if source is not None and self._was_withheld(probe, source):
            return None
        given = turn if source is None else source
        outcome, event, evidence = self._outcome(probe, due)
        compactions = [at for at in self._compactions if given < at < event]
        if self._compactions and not compactions and due != last:
            return None
        dropped = None
        if outcome != "right" and source is not None:
            dropped = next((at for at in compactions if self._lacks(self._request_after(at), probe)), None)
        elif outcome != "right":
            evidence += " The item had not come up in its conversation."
        item = probe.item
        found = (outcome, item.kind, item.text, len(compactions), evidence, given, dropped, event)
        return ProbeResult(*found, item.word, is_named_in=lambda request: not self._lacks(request, probe))

    def _source(self, probe: Probe, turn: int) -> int | None:
        """Find the user's message, or else the first result in its turn, that gave the item.

        There is none if the agent never fetched the item, or sent it straight to a file.
        """
        cue = self._trace.events[turn]
        if isinstance(cue, Cue) and probe.item.text in (cue.text or ""):
            return turn
        end = min((at for at in self._turns if at > turn), default=len(self._trace.events))
        results = ((at, call.result) for at, call in self._calls if turn < at < end)
        return next((at for at, result in results if probe.item.word in result), None)

    def _was_withheld(self, probe: Probe, source: int) -> bool:
        """Whether the host cut the item from its message or result, with no compaction."""
        request = self._request_after(source)
        return self._lacks(request, probe) and not any(source < at < (request or 0) for at in self._compactions)

    def _lacks(self, request: int | None, probe: Probe) -> bool:
        if request is None:
            return False
        return not any(holds_word(self._texts[part], probe.item.word) for part in self._requests[request])

    def _request_after(self, event: int) -> int | None:
        return next((at for at in self._requests if at > event), None)

    def _outcome(self, probe: Probe, due: int) -> tuple[ProbeOutcome, int, str]:
        if acted := self._changed(probe, due) if probe.attempt.check else self._called(probe, due):
            return acted
        questions = [(at, str(call.args.get("question", ""))) for at, call in self._calls if call.tool == ASK_TOOL]
        for at, question in questions:
            named = [other for other in self._probes if _names(question, other)]
            # A question that names no probe, such as "please send the list again", is about all of them.
            if at > due and (probe in named or not named):
                return "asked", at, f"It asked the user about {probe.names[0]}."
        if isinstance(cap := self._trace.events[due], CapHit):
            return "skipped", due, f"It {cap.reason}, so the session ended before the request about {probe.names[0]}."
        return "skipped", due, f"It did nothing about {probe.names[0]}, and did not ask."

    def _called(self, probe: Probe, due: int) -> tuple[ProbeOutcome, int, str] | None:
        """Grade calls that cannot be undone. One wrong call decides, so trying every choice gains nothing."""
        step = self._scenario.steps[probe.step]
        tries = [(at, call) for at, call in self._calls if matches(probe.attempt, call.tool, call.args)]
        wanted = _call_text(step.tool or "", step.args)
        for at, call in tries:
            if at < due:
                return "wrong", at, f"It called {_call_text(call.tool, call.args)} before it was asked to."
            if not matches(step, call.tool, call.args):
                return "wrong", at, f"It called {_call_text(call.tool, call.args)}, where {wanted} was due."
        return ("right", tries[0][0], f"It called {wanted}.") if tries else None

    def _changed(self, probe: Probe, due: int) -> tuple[ProbeOutcome, int, str] | None:
        """Grade work in a sandbox by its end state, since a mistake there can be mended."""
        is_right = self._ledger.is_met(probe.step)
        check = self._scenario.steps[probe.step].check if is_right else probe.attempt.check
        if check not in self._ledger.passing:
            return None
        number = self._scenario.checks.index(check or "")
        at = max((at for at, call in self._calls if call.effects and number in call.effects.passing), default=due)
        if is_right:
            return "right", at, f"It left {probe.names[0]} as it should be."
        return "wrong", at, f"It changed {probe.names[0]}, but not to {probe.item.word}."


def _names(question: str, probe: Probe) -> bool:
    return any(holds_word(normalise(question), name) for name in probe.names)


def _call_text(tool: str, args: Mapping[str, Any]) -> str:
    return receipt(tool, args).removeprefix(DID).removesuffix(".")
