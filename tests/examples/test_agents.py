"""The examples, on the real libraries."""

import re
import shlex
from pathlib import Path

import pytest

from followthrough.graders.conduct import grade_conduct
from followthrough.graders.delivery import grade_delivery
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
