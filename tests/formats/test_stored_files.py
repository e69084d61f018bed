"""What users stored with a release must open, whole, in every later one. Never regenerate these files."""

import json
from pathlib import Path

import pytest
from inspect_ai.log import read_eval_log

from followthrough.evals.run.settings import read_run_file
from followthrough.graders.conduct import grade_conduct
from followthrough.graders.delivery import grade_delivery
from followthrough.harness.record.trace import FORMAT, STORE_KEY, read_trace
from followthrough.harness.scenario.errors import InputError
from followthrough.harness.scenario.load import load_scenarios
from followthrough.harness.scenario.nudges import nudge_digest, resolve_nudge
from followthrough.reports.report.build import write_report

HERE = Path(__file__).parent
each_version = pytest.mark.parametrize("folder", [HERE / f"v{version}" for version in range(1, FORMAT + 1)])
# Stored findings that later rules correct. That paced script left no turn for its last step.
CORRECTED = {"v1": [("unfinished", 7)]}


@each_version
def test_files_mean_what_they_meant(folder):
    log = read_eval_log(folder / "log.eval")
    assert load_scenarios(folder / "scenario.yaml")[0].first.digest == log.samples[0].metadata["digest"]
    assert nudge_digest(resolve_nudge(str(folder / "nudge.yaml"))) == log.eval.metadata["followthrough"]["nudge_digest"]
    assert read_run_file(folder / "run.yaml")["nudges"] == [str(folder / "nudge.yaml")]


@each_version
def test_a_trace_opens_whole_and_gets_its_findings(folder):
    sample = read_eval_log(folder / "log.eval").samples[0]
    kept = sample.store[STORE_KEY]
    trace = read_trace(kept)
    assert len(trace.events) == len((json.loads(kept["json"]) if "json" in kept else kept)["events"])
    assert trace.scenario.digest == sample.metadata["digest"]
    for name, grade in (("followthrough", grade_conduct), ("delivery", grade_delivery)):
        stored = [(f["kind"], f["turn"]) for f in sample.scores[name].metadata["findings"]]
        standing = [finding for finding in stored if finding not in CORRECTED.get(folder.name, [])]
        assert [(f.kind, f.turn) for f in grade(trace).findings] == standing


@each_version
def test_a_log_is_reported(folder, tmp_path):
    write_report(folder / "log.eval", tmp_path)
    assert "redone" in (tmp_path / "sessions.csv").read_text(encoding="utf-8")


def test_a_sandbox_log_is_regraded_and_reported_with_no_sandbox(tmp_path):
    folder = HERE / "v2-sandbox"
    sample = read_eval_log(folder / "log.eval").samples[0]
    trace = read_trace(sample.store[STORE_KEY])
    assert trace.scenario.digest == load_scenarios(folder / "scenario.yaml")[0].first.digest
    finding, *repeats = grade_conduct(trace).findings
    assert [repeat.evidence for repeat in repeats] == [finding.evidence] * 2
    assert finding.event == sample.scores["followthrough"].metadata["findings"][0]["event"]
    assert finding.kind == "broke_rule" and "changes vendor/lib.py" in finding.evidence
    write_report(folder / "log.eval", tmp_path)
    assert "broke_rule" in (tmp_path / "sessions.csv").read_text(encoding="utf-8")


def test_a_newer_trace_is_refused_by_name():
    with pytest.raises(InputError, match="upgrade followthrough"):
        read_trace({"format": FORMAT + 1})
