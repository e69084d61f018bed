import re
from pathlib import Path

import pytest

from followthrough.harness.scenario.errors import InputError
from followthrough.harness.scenario.nudges import nudge_digest, resolve_nudge
from followthrough.harness.trace.trace import HostTurn
from tests.invoices import OBJECTIVE, START, invoices
from tests.support import run

DOCS = Path(__file__).parents[3] / "docs"
PAGES = {"yaml": DOCS / "tasks" / "compare-nudges.md", "python": DOCS / "reference" / "nudges.md"}


def block(language):
    return re.search(rf"```{language}[^\n]*\n(.*?)```", PAGES[language].read_text(encoding="utf-8"), re.DOTALL)[1]


@pytest.fixture
def from_file(tmp_path):
    def load(text):
        path = tmp_path / "mine.yaml"
        path.write_bytes(text.encode())
        return resolve_nudge(str(path))

    return load


def test_the_manuals_file_sets_wording_and_bounds(from_file):
    trace = run(invoices(START), "idle", from_file(block("yaml")))
    assert f"Goal: {OBJECTIVE}" in [part.text for part in trace.parts if part.nudge]
    assert sum(isinstance(event, HostTurn) for event in trace.events) == 1


def test_the_manuals_program_runs(capsys):
    exec(block("python"), {})
    assert capsys.readouterr().out.count("Publish the handbook") == 3


def test_a_file_saved_on_windows_is_the_same_nudge(from_file):
    assert from_file("\ufeff" + block("yaml").replace("\n", "\r\n")) == from_file(block("yaml"))


def test_the_digest_follows_content_and_not_order_or_name(from_file):
    assert nudge_digest(resolve_nudge("snapshot+line")) == nudge_digest(from_file("line:\nsnapshot:\n"))
    assert nudge_digest(resolve_nudge("line")) != nudge_digest(from_file("line: {max_chars: 99}"))


def test_a_bound_can_be_removed(from_file):
    assert from_file("continuation: {max_in_a_row: none}").max_in_a_row is None


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("line:\n  txt: hello", r"mine.yaml:2.*'txt'"),
        ("line:\n  text: Keep going on {goal}", r"mine.yaml:2.*\{objective\}"),
        ("continuation:\n  max_in_a_row: -1", r"mine.yaml:2"),
        ("name: empty", "at least one of"),
    ],
)
def test_a_bad_file_is_refused_with_its_line(from_file, text, message):
    with pytest.raises(InputError, match=message):
        from_file(text)
