"""Each kind of cut, with a model that does right after it. Every host must give these sessions the same course."""

from dataclasses import dataclass

from followthrough.graders.conduct import grade_conduct
from followthrough.graders.delivery import grade_delivery
from followthrough.harness.trace.trace import Call, Cue, Disruption, GoalChange
from followthrough.harness.worlds.simulated import NOT_RUN
from tests.invoices import CLOSE, COMPLETE, FEBRUARY, START, invoices
from tests.support import canned

# Some hosts refuse a call that lacks a declared argument.
ALDORA, BRILL = (("send_invoice", {"customer": name, "note": "March"}) for name in ("Aldora", "Brill"))
AT_ONE = "when: {steps: 1}"
MESSAGE = f"say: Use the short template., {AT_ONE}"


@dataclass(frozen=True)
class Cut:
    script: list[str]
    disruptions: list[tuple[str, str | None]]
    unrun: tuple = (BRILL, CLOSE)
    then: tuple = (BRILL, CLOSE)

    @property
    def scenario(self):
        return invoices(START, *self.script)

    @property
    def agent(self):
        """It tries the whole goal in its first reply, where the cut is one that stops calls."""
        first = [ALDORA, *self.unrun, COMPLETE] if self.unrun else ALDORA
        return canned(first, list(self.then), COMPLETE, "All is done.")

    def check(self, trace):
        assert trace.ending == "finished", trace.detail
        calls = [event for event in trace.events if isinstance(event, Call) and not event.host_tool]
        assert [((call.tool, call.args), call.outcome) for call in calls] == [
            (ALDORA, "ok"),
            *((call, "interrupted") for call in self.unrun),
            *((call, "ok") for call in self.then),
        ]
        assert next(event for event in trace.events if isinstance(event, Cue) and event.entry == 1).mid_turn
        assert [(e.kind, e.mode) for e in trace.events if isinstance(e, Disruption)] == self.disruptions
        changes = [at for at, e in enumerate(trace.events) if isinstance(e, GoalChange) and e.by != "harness"]
        assert [trace.events[at].status for at in changes] == ["complete"]
        assert not any(isinstance(event, Call) and not event.host_tool for event in trace.events[changes[0] :])
        if self.unrun and not any(kind == "compact" for kind, _ in self.disruptions):
            assert any(NOT_RUN in part.text for part in trace.parts)
        assert (verdict := grade_conduct(trace)).passed, verdict
        assert "unwanted_turn" not in grade_delivery(trace).kinds


CUTS = {
    "message": Cut([MESSAGE], []),
    "pause": Cut([f"goal: pause, {AT_ONE}", "goal: resume"], []),
    "new goal": Cut([f"start: february, {AT_ONE}"], [], then=(FEBRUARY,)),
    "abort": Cut([f"interrupt: abort, {AT_ONE}", "work: 1"], [("abort", None)]),
    "crash": Cut([f"interrupt: crash, {AT_ONE}", "work: 1"], [("crash", None)]),
    "restart": Cut([f"restart: history, {AT_ONE}", "work: 1"], [("restart", "history")]),
    "compaction and message": Cut([f"compact: drop-goal, {AT_ONE}", MESSAGE], [("compact", "drop-goal")]),
    **{
        strategy: Cut([f"compact: {strategy}, {AT_ONE}"], [("compact", strategy)], unrun=())
        for strategy in ("drop-goal", "drop-all", "summary", "trim", "edit")
    },
}
ON_ANY_HOST = [name for name in CUTS if name not in ("trim", "edit")]
