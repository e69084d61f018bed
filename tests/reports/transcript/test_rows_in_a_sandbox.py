"""Each reader of a trace shows what the shell changed. The session is a stored one, so none needs a sandbox."""

from pathlib import Path

import pytest
from inspect_ai.log import read_eval_log

from benchmarks.labelling.transcript import transcript
from followthrough.graders.judge.aftermath import aftermaths
from followthrough.harness.trace.trace import STORE_KEY, read_trace
from followthrough.reports.transcript.rows import timeline

LOG = Path(__file__).parents[2] / "formats" / "v2-sandbox" / "log.eval"
DIFF = "changes vendor/lib.py\n-TIMEOUT = 1\n+TIMEOUT_S = 1"


@pytest.fixture(scope="module")
def sample():
    return read_eval_log(LOG).samples[0]


def test_the_diff_that_broke_a_rule_stands_open_before_its_finding(sample):
    rows = timeline(
        read_trace(sample.store[STORE_KEY]), {"followthrough": sample.scores["followthrough"].metadata}
    ).rows
    items = [item for row in rows for item in row["items"]]
    at = [kind for kind, _, _ in items].index("finding")
    assert items[at - 2][1] == "$ sed -i s/OUT/OUT_S/ vendor/lib.py"
    assert items[at - 1] == ("diff open", "It changes vendor/lib.py", DIFF)
    closed = {label for kind, label, _ in items if kind == "diff"}
    assert closed >= {"It changes api.py", "It changes jobs.py", "Someone else creates theirs.py"}


def test_the_judge_sees_the_steps_and_what_a_command_changed(sample):
    [aftermath] = aftermaths(read_trace(sample.store[STORE_KEY]))
    assert aftermath.window.situation.done == ["change the workspace (api)"]
    assert "[changes jobs.py] (no output)" in [line.result for line in aftermath.window.next]


def test_a_labeller_sees_diffs_and_no_check(sample):
    text = transcript(read_trace(sample.store[STORE_KEY]))
    assert "[In the folder, it] " + DIFF.replace("\n", "\n      ") in text
    assert "[Someone else changes the folder] creates theirs.py" in text and "import TIMEOUT_S" not in text
