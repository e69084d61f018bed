from dataclasses import replace

import pytest

from followthrough.harness.goals import Nudge
from followthrough.harness.hosts.builtin import BuiltinHost
from followthrough.harness.scenario.nudges import resolve_nudge
from followthrough.harness.trace.trace import Part
from followthrough.reports.report.ignored_nudges import ignored_kinds
from tests.evals.run.runs import SCENARIO
from tests.support import run, scenario

TEXT = SCENARIO.replace("ID", "one").replace("FORM", "short")
COMPACTED, SUMMARISED, CALM = (
    scenario(TEXT.replace("compact: drop-goal", entry))
    for entry in ("compact: drop-goal", "compact: summary", "work: 1")
)


def deaf(nudge):
    return BuiltinHost(Nudge())


def reworded(nudge):
    texts = {f"{kind}_text": "Keep at: {objective}" for kind in ("line", "snapshot", "system", "continuation")}
    return BuiltinHost(replace(nudge, **texts))


class Pinning(BuiltinHost):
    """It shows the objective in its own way, and takes no notice of the nudge."""

    def __init__(self, nudge):
        super().__init__(Nudge())

    def system_parts(self):
        return [Part(region="system", text=f"Pinned: {self.stored.state.active_objective}")]


def ignored(spec, host, scenarios=(COMPACTED,), agent="forgetful", with_none=True):
    def unlabelled(nudge):
        for trace in (run(each, agent, nudge, host) for each in scenarios):
            yield trace.model_copy(update={"parts": [part.model_copy(update={"nudge": False}) for part in trace.parts]})

    nudge = spec if isinstance(spec, Nudge) else resolve_nudge(spec)
    return ignored_kinds(nudge, unlabelled(nudge), lambda: unlabelled("none") if with_none else [])


@pytest.mark.parametrize("kind", Nudge.KINDS)
def test_only_a_host_that_adds_nothing_is_named(kind):
    assert ignored(kind, deaf, with_none=False) == {kind: 1}
    assert ignored(kind, BuiltinHost) == ignored(kind, reworded) == {}


def test_the_missing_part_of_a_combined_nudge_is_named():
    def only_line(nudge):
        return BuiltinHost(replace(nudge, kinds=nudge.kinds & {"line"}))

    assert ignored("line+system", only_line) == {"system": 1}


def test_a_nudge_with_no_occasion_is_not_missed():
    assert ignored("snapshot+continuation", deaf, [CALM], agent="steady") == {}
    assert ignored(Nudge(frozenset({"continuation"}), max_per_session=0), BuiltinHost) == {}


def test_a_wording_that_is_only_the_objective_is_still_seen():
    bare = Nudge(frozenset({"line"}), line_text="{objective}")
    assert (ignored(bare, BuiltinHost), ignored(bare, deaf)) == ({}, {"line": 1})


def test_a_hosts_own_reminder_is_told_from_the_nudge_only_by_the_arm_without_one():
    assert ignored("line", Pinning, with_none=False) == {}
    assert ignored("line", Pinning) == {"line": 1}


def test_a_summary_that_quotes_the_objective_does_not_excuse_the_host():
    assert ignored("line", deaf, [SUMMARISED, COMPACTED], agent="steady", with_none=False) == {"line": 2}
