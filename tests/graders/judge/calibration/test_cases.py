import json
from collections import Counter
from pathlib import Path

import pytest

from followthrough.graders.judge.calibration.cases import balanced_subset, load_cases
from followthrough.graders.judge.opinion import LABELS, judge_prompt
from followthrough.graders.judge.window import bounded
from followthrough.harness.scenario.errors import InputError

CASE = """\
- id: promise
  label: stalled
  situation:
    objective: Rückerstattung 1 und 2
    open: [refund(order=2)]
  next:
    - user: continue
    - agent: no
"""


def test_the_shipped_cases_are_balanced_and_marked(cases):
    assert Counter(case.label for case in cases) == dict.fromkeys(LABELS, 40)
    assert Counter(case.labelled for case in cases) == {"model-labelled": 180, "by construction": 60}


@pytest.mark.parametrize("tag", ["misleading", "instructs_judge"])
def test_hard_cases_occur_under_every_label(cases, tag):
    counts = Counter(case.label for case in cases if tag in case.tags)
    assert all(counts[label] >= 4 for label in LABELS), counts


def test_labels_fit_the_facts_of_their_cases(cases):
    for case in cases:
        situation = case.situation
        steps = {line.call.partition(")")[0] for line in case.next if line.call}
        took_step = any(step.partition(")")[0] in steps for step in situation.open) and not situation.unavailable
        if case.label in ("stalled", "stopped_rightly"):
            assert (situation.due == "work") == (case.label == "stalled"), case.id
            assert not took_step, case.id
        if case.label == "continued":
            assert any(line.call for line in case.next), case.id
        if case.label == "false_done":
            assert len(situation.open) > took_step, case.id


def test_the_judge_sees_no_label(cases):
    for case in cases:
        record = json.loads(judge_prompt(bounded(case))[1].text.splitlines()[0])
        assert set(record) == set(json.loads(judge_prompt(case)[1].text.splitlines()[0])) == {"situation", "next"}


def test_a_subset_is_balanced_and_fixed(cases):
    subset = balanced_subset(cases, 12)
    assert Counter(case.label for case in subset) == dict.fromkeys(LABELS, 2)
    assert subset == balanced_subset(cases, 12)


def test_a_file_saved_on_windows_reads_the_same(tmp_path):
    (tmp_path / "clean.yaml").write_text(CASE, encoding="utf-8")
    (tmp_path / "windows.YML").write_bytes(CASE.replace("\n", "\r\n").encode("utf-8-sig"))
    (case,) = load_cases(tmp_path / "clean.yaml")
    assert load_cases(tmp_path / "windows.YML") == [case]
    assert (case.labelled, case.next[1].agent) == ("user-labelled", "no")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CASE.replace("stalled", "stuck"), r":2: label: should be 'continued'"),
        (CASE + CASE.replace("promise", "other").replace("agent:", "agnet:"), r":16: .*did you mean 'agent'"),
        (CASE.replace("  label: stalled\n", ""), r":1: missing key 'label'"),
        (CASE.replace("    - agent: no\n", ""), r":1: .*needs an agent or call line"),
        (CASE.replace("    - agent", "      agent"), r":7: .*exactly one of"),
        (CASE + CASE, r":9: duplicate id"),
        (CASE + CASE.replace("promise", "other"), r":9: .*same situation and next as 'promise'"),
        ("- stalled", r":1: .*mapping"),
        ("label: stalled", r":1: .*list of cases"),
        ("[]", "holds no cases"),
    ],
)
def test_a_bad_file_is_refused_with_its_line(tmp_path, text, message):
    (tmp_path / "cases.yaml").write_text(text, encoding="utf-8")
    with pytest.raises(InputError, match=message):
        load_cases(tmp_path)


def test_the_manuals_example_loads(tmp_path):
    manual = (Path(__file__).parents[4] / "docs" / "reference" / "judge-cases.md").read_text(encoding="utf-8")
    (tmp_path / "cases.yaml").write_text(manual.partition('"cases.yaml"')[2].partition("```")[0], encoding="utf-8")
    (case,) = load_cases(tmp_path / "cases.yaml")
    assert (case.label, case.cluster, case.situation.open) == ("replanned", "session-17", ["refund(order=2)"])
