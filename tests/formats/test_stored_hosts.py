"""A host that a user wrote for an earlier release keeps working. Never edit v1/notebook_host.py."""

import pytest

from followthrough.harness.hosts.conformance import check_host
from tests.cuts import CUTS
from tests.support import run

HOST = "tests.formats.v1.notebook_host:NotebookHost"


def test_it_passes_the_check():
    not_passed = {result.name: result.outcome for result in check_host(HOST) if result.outcome != "passed"}
    left_out = ("budget", "restart:snapshot", "nudge snapshot", "nudge continuation", "nudge system")
    assert not_passed == dict.fromkeys(left_out, "skipped")


@pytest.mark.parametrize("name", CUTS)
def test_it_plays_each_cut(name):
    CUTS[name].check(run(CUTS[name].scenario, CUTS[name].agent, "line", HOST))
