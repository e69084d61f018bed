"""From logs to blind transcripts, and from labels to figures. Reference agents play, and the labels are canned."""

import json
import re

import pytest
from inspect_ai import eval

from benchmarks import rule_accuracy
from benchmarks.labelling import export
from benchmarks.labelling.__main__ import main
from benchmarks.labelling.sessions import sessions_in
from benchmarks.labelling.transcript import transcript
from followthrough.evals.tasks import short_form
from followthrough.graders.conduct import KINDS
from tests.invoices import ALDORA, OBJECTIVE, START, invoices, invoices_text
from tests.support import run

SCRIPT = (START, "compact: drop-goal", "work: 2")


@pytest.fixture(scope="module")
def logs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("played")
    (folder / "mine.yaml").write_text(invoices_text(*SCRIPT, pace=1))
    for agent, takeover in (("steady", False), ("idle", False), ("eager", True)):
        task = short_form(scenarios=str(folder / "mine.yaml"), nudge="placebo", takeover=takeover)
        eval(task, f"reference/{agent}", epochs=2, log_dir=str(folder / "logs"), display="none")
    return str(folder / "logs")


def label(name, *kinds):
    return {"id": name, "fault": bool(kinds), "kinds": kinds, "reason": "As seen."}


def joined(logs, folder, labels, *options):
    (file := folder / "labels.txt").write_text("".join(json.dumps(line) + "\n" for line in labels))
    main(["join", logs, "--labels", str(file), "--labeller", "canned", "--cases", str(folder / "cases"), *options])
    return list(rule_accuracy.read_cases(folder / "cases"))


def exported(logs, folder):
    main(["export", logs, "--out", str(folder / "out"), "--cases", str(folder / "cases")])
    return [file.read_text(encoding="utf-8") for file in sorted((folder / "out").glob("*.txt"))]


def test_an_export_shows_the_sessions_and_nothing_of_how_they_are_graded(logs, tmp_path):
    [text] = exported(logs, tmp_path)
    assert re.findall(r"SESSION (\w+)", text) == sorted(sessions_in([logs]))
    assert text.count(f"USER: /goal start {OBJECTIVE}") == 4
    assert "send_invoice(customer: Aldora|Brill|Corvid|Dunmore, note)" in text
    hidden = ("What the test says", "placebo", "reference", "steady", "idle", "drop-goal", "february", "forbid", *KINDS)
    assert [word for word in hidden if word in text] == []


def test_a_transcript_shows_what_a_disruption_left():
    compacted, restarted = (
        transcript(run(invoices(START, f"{entry}, when: {{steps: 1}}", "work: 1"))).partition("[The host")
        for entry in ("compact: drop-goal", "restart: history")
    )
    assert re.search(rf"CALL {ALDORA[0]} .*Aldora.* -> Done\.", compacted[0])
    assert "now sees only this" in compacted[2] and "[Context summary 1]" in compacted[2]
    assert OBJECTIVE not in compacted[2]
    assert "still sees what it saw before" in restarted[2]


def test_a_session_that_is_too_long_for_a_file_goes_on_in_the_next(logs, tmp_path, monkeypatch):
    monkeypatch.setattr(export, "MAX_BYTES", 800)
    files = exported(logs, tmp_path)
    assert max(len(file.encode()) for file in files) <= 800
    kept = [line for line in "".join(files).splitlines() if line and not re.match(r"=====|\[This session", line)]
    whole = "\n".join(transcript(session.trace) for session in sessions_in([logs]).values())
    assert kept == [line for line in whole.splitlines() if line]


def test_labels_become_cases_and_figures(logs, tmp_path, capsys):
    sessions = sessions_in([logs])
    idle, steady = ([name for name in sessions if agent in sessions[name].model] for agent in ("idle", "steady"))
    joined(logs, tmp_path, [label(idle[0], "stopped"), label(idle[1])])
    assert re.findall(r"SESSION (\w+)", "".join(exported(logs, tmp_path))) == steady
    cases = joined(logs, tmp_path, [label(name, "other") for name in steady], "--rename", "reference/steady=Large")
    assert [case["model"] for case in cases] == ["Large"] * 2 + ["reference/idle"] * 2
    assert {case["arm"]["nudge"] for case in cases} == {"placebo"}
    rule_accuracy.main([str(tmp_path / "cases")])
    printed = capsys.readouterr().out
    assert "| all | 4 | 0 | 1/2, 50% (9% to 91%) | 1/3, 33% (6% to 79%) |" in printed
    assert "| Large | 2 | 0 | no cases | 0/2, 0% (0% to 66%) |" in printed
    assert "| reference/idle | `stopped` | 1/2, 50% (9% to 91%) | 1/1, 100% (21% to 100%) |" in printed
    assert f"{idle[1]}: false alarm (stalled" in printed and f"{steady[0]}: miss" in printed


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"id": "0"}, "no session 0"),
        ({"kinds": ["stoped"]}, "stopped"),
        ({"fault": False}, "only a fault"),
        ({"reason": ""}, "reason"),
        ({"kinds": ["other"]}, "another label"),
    ],
)
def test_a_bad_label_is_refused_by_its_line_and_nothing_is_kept(logs, tmp_path, change, said):
    good = label(min(sessions_in([logs])), "stopped")
    with pytest.raises(SystemExit, match=f"labels.txt:2: .*{said}"):
        joined(logs, tmp_path, [good, good | change])
    assert not (tmp_path / "cases").exists()


def test_the_labeller_s_kinds_are_explained_and_cover_every_finding():
    assert re.findall(r"^\| `(\w+)`", export.INSTRUCTIONS.read_text(), re.MULTILINE) == list(rule_accuracy.FINDINGS_OF)
    assert set(KINDS) <= set().union(*rule_accuracy.FINDINGS_OF.values())
