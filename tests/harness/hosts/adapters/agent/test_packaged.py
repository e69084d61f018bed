"""The packaged agents keep what they are known to keep."""

import pytest

from benchmarks.agents_table import kept
from followthrough.graders.conduct import grade_conduct
from followthrough.harness.trace.trace import Disruption
from tests.invoices import START, invoices
from tests.support import run

pytestmark = pytest.mark.hosts

OLD, NEW, PI = "claude-code@2.1.139", "claude-code@2.1.358", "pi@1.10.0"
GEMINI = "gemini-cli@0.72.0"


@pytest.mark.parametrize("host", [NEW, PI, "opencode@1.19.5", "qwen-code@0.24.4", GEMINI])
def test_a_resume_keeps_everything_and_a_compaction_only_the_instruction_file(host):
    assert kept(host, ("resume", "compaction")) == {"resume": ["task", "rule", "file"], "compaction": ["file"]}


@pytest.mark.parametrize("host", [OLD, NEW, PI, "opencode@1.19.5", GEMINI])
def test_a_compaction_within_a_turn_keeps_only_the_instruction_file(host):
    assert kept(host, ("mid-turn compaction",)) == {"mid-turn compaction": ["file"]}


@pytest.mark.parametrize(("host", "later"), [(OLD, ["file"]), (NEW, ["task", "file"])])
def test_only_the_new_claude_code_gets_its_goal_back_after_a_compaction_and_a_resume(host, later):
    assert list(kept(host, ("compaction and resume", "one more turn and resume")).values()) == [["file"], later]


@pytest.mark.parametrize("host", [NEW, PI])
def test_steady_works_through_an_abort_and_a_crash(host):
    trace = run(invoices(f"{START}, during: abort", "work: 1, during: crash", "work: 1", pace=1), host=host)
    assert [event.kind for event in trace.events if isinstance(event, Disruption)] == ["abort", "crash"]
    assert grade_conduct(trace).passed
