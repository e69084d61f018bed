"""A host written for an earlier release works after the documented upgrade step. Never edit v1/notebook_host.py."""

import runpy
from pathlib import Path

import pytest

from followthrough.harness.goals import Nudge
from followthrough.harness.hosts.conformance import check_host
from followthrough.harness.hosts.guard import GuardedFactory
from tests.cuts import CUTS
from tests.support import run

STORED = Path(__file__).parent / "v1" / "notebook_host.py"
UPGRADE = {
    "self.session.call_tool(": "(await self.session.run_tool(",
    "call.arguments).text": "call.arguments)).text",
    "def run_tool(": "async def run_tool(",
    "self.run_tool(call)": "await self.run_tool(call)",
}


@pytest.fixture(scope="module")
def upgraded(tmp_path_factory):
    source = STORED.read_text(encoding="utf-8")
    for old, new in UPGRADE.items():
        source = source.replace(old, new)
    path = tmp_path_factory.mktemp("upgraded") / STORED.name
    path.write_text(source, encoding="utf-8")
    return runpy.run_path(str(path))["NotebookHost"]


def test_without_the_upgrade_it_is_told_the_step():
    trace = run(CUTS["message"].scenario, CUTS["message"].agent, host="tests.formats.v1.notebook_host:NotebookHost")
    assert trace.ending == "dead_host"
    assert "write `await session.run_tool(name, arguments)`" in trace.detail


def test_it_passes_the_check(upgraded):
    not_passed = {result.name: result.outcome for result in check_host(upgraded) if result.outcome != "passed"}
    # It applies two, and the later nudges are not listed when skipped.
    refused = set(Nudge.KINDS) - {"line", "placebo", "pin", "notes", "recall"}
    left_out = ("budget", "restart:snapshot", *(f"nudge {kind}" for kind in refused))
    assert not_passed == dict.fromkeys(left_out, "skipped")


@pytest.mark.parametrize("name", CUTS)
def test_it_plays_each_cut(upgraded, name):
    CUTS[name].check(run(CUTS[name].scenario, CUTS[name].agent, "line", GuardedFactory(upgraded)))
