"""From labelled sessions and a judge's verdicts to figures. Reference agents play, and the judge is canned."""

import json
import re
from pathlib import Path

import pytest

from benchmarks import judge_accuracy
from tests.fake_openai import FakeOpenAI
from tests.graders.judge.test_scorer import saying
from tests.invoices import START, invoices
from tests.support import run


def case(name, *kinds, entry="compact: drop-goal"):
    trace = run(invoices(START, entry, "work: 1", pace=1), nudge="line").as_json()
    about = {"scenario": "invoices", "model": "canned", "labeller": "canned", "reason": "As seen."}
    return {"id": name, "fault": bool(kinds), "kinds": kinds, "trace": trace, **about}


@pytest.mark.slow
def test_the_manual_gives_the_figures_of_the_stored_verdicts(capsys):
    judge_accuracy.main([])
    rows = re.findall(r"\| (\d+) \| (\d+)/(\d+), \S+ (\(.*?\)) \| (\d+)/(\d+), \S+ (\(.*?\))", capsys.readouterr().out)
    manual = (Path(__file__).parents[2] / "docs" / "reference" / "judge.md").read_text(encoding="utf-8")
    assert [row for row in rows if "| {} | {} of {} {} | {} of {} {} |".format(*row) not in manual] == []
    assert len(rows) == 3


def test_verdicts_are_asked_for_once_and_compared_with_the_labels(tmp_path, monkeypatch, capsys):
    cases = [case("a", "stopped"), case("b"), case("c", "repeated"), case("d", "unasked"), case("e", entry="work: 1")]
    (tmp_path / "cases.jsonl").write_text("".join(json.dumps(one) + "\n" for one in cases))
    files = ["--cases", str(tmp_path), "--verdicts", str(tmp_path / "verdicts.json")]
    monkeypatch.setattr(judge_accuracy, "SESSIONS_AT_ONCE", 1)
    with FakeOpenAI(saying("stalled", "replanned", "continued")) as server:
        monkeypatch.setattr(judge_accuracy, "get_model", lambda *_, **__: server.model())
        for _ in range(2):
            judge_accuracy.main([*files, "--grader", "canned"])
    assert len(server.requests) == 4
    capsys.readouterr()
    judge_accuracy.main(files)
    printed = capsys.readouterr().out
    assert "| all | 4 | 1/2, 50% (9% to 91%) | 1/2, 50% (9% to 91%) | 1/3," in printed
    assert "| all | 2 | 1 | 0 | 1 | 0 | 0 | 0 |" in printed
    assert "b: false alarm (replanned)" in printed and "c: miss" in printed and "d: " not in printed
    with pytest.raises(SystemExit, match="another grader"):
        judge_accuracy.main([*files, "--grader", "other"])
