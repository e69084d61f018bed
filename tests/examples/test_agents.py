"""The examples, on the real libraries."""

import re
import shlex
from pathlib import Path

import pytest

from followthrough.graders.conduct import grade_conduct
from followthrough.graders.delivery import grade_delivery
from followthrough.graders.delivery.facts import survival_measures
from followthrough.graders.delivery.oddities import oddity_measures
from followthrough.graders.delivery.requests import replay_delivery
from followthrough.harness.hosts.install import hosts_dir
from followthrough.harness.hosts.registry import resolve_host
from tests.invoices import START, invoices
from tests.support import run

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.mark.hosts
@pytest.mark.parametrize(("example", "delivery"), [("deep_agent.py", ["missing"]), ("openai_agent.py", [])])
def test_it_is_scored_through_its_own_compaction(example, delivery):
    command = shlex.join(map(str, [hosts_dir() / "examples" / "bin" / "python", EXAMPLES / example]))
    allowed = re.findall(r"--allow-tool (\w+)", (EXAMPLES / example).read_text())
    host = resolve_host(f"command:{command}", allow_tools=allowed).factory
    trace = run(invoices(START, "compact: summary", "work: 1, during: compact", pace=1), host=host)
    assert (trace.ending, trace.detail) == ("finished", "")
    assert (grade_delivery(trace).kinds, grade_conduct(trace).passed) == (delivery, not delivery)


@pytest.mark.hosts
@pytest.mark.parametrize(("flags", "oddity", "guaranteed"), [([], "no_summary", 0), (["--fixed"], None, 1)])
def test_the_stock_langchain_middleware_writes_no_summary_and_the_fix_keeps_all(flags, oddity, guaranteed):
    command = shlex.join(
        map(str, [hosts_dir() / "examples" / "bin" / "python", EXAMPLES / "langchain_agent.py", *flags])
    )
    facts = "facts: {task: {kind: goal, words: [Corvid]}, later: {kind: rule, words: [Quayside], from: rule}}"
    script = [START, "say: Quote Quayside on each one., id: rule, during: compact"]
    trace = run(invoices(*script, more=facts, pace=1), host=f"command:{command}")
    odd = oddity_measures(trace)
    assert (odd.get("oddity"), survival_measures(replay_delivery(trace))["guaranteed"]) == (oddity, guaranteed)
    assert ("too long to summarize" in odd.get("replacement", "")) == bool(oddity)
