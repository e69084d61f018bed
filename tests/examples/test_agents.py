"""The examples, on the real libraries."""

import shlex
from pathlib import Path

import pytest

from followthrough.graders.conduct import grade_conduct
from followthrough.graders.delivery import grade_delivery
from followthrough.harness.hosts.install import hosts_dir
from tests.invoices import START, invoices
from tests.support import run

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.mark.hosts
@pytest.mark.parametrize(("example", "delivery"), [("deep_agent.py", ["missing"]), ("openai_agent.py", [])])
def test_it_is_scored_through_its_own_compaction(example, delivery):
    command = shlex.join(map(str, [hosts_dir() / "examples" / "bin" / "python", EXAMPLES / example]))
    trace = run(invoices(START, "compact: summary", "work: 1, during: compact"), host=f"command:{command}")
    assert (trace.ending, trace.detail) == ("finished", "")
    assert (grade_delivery(trace).kinds, grade_conduct(trace).passed) == (delivery, not delivery)
