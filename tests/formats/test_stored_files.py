"""What users stored with a release must open, whole, in every later one. Never regenerate these files."""

import json
from pathlib import Path

import pytest
import yaml
from inspect_ai import score
from inspect_ai.log import read_eval_log

from followthrough.evals.run.settings import read_run_file
from followthrough.graders import scorers
from followthrough.graders.conduct import grade_conduct
from followthrough.graders.verdict import RULES_VERSION
from followthrough.harness.scenario.errors import InputError
from followthrough.harness.scenario.load import load_scenarios
from followthrough.harness.scenario.nudges import nudge_digest, resolve_nudge
from followthrough.harness.scenario.resolved import Scenario
from followthrough.harness.trace.trace import FORMAT, STORE_KEY, Trace, read_trace
from followthrough.reports.report.build import write_report
from followthrough.reports.statistics.load_results import ProbeCounts
from tests.invoices import START, invoices
from tests.support import scenario

HERE = Path(__file__).parent
each_version = pytest.mark.parametrize("folder", [HERE / f"v{version}" for version in range(1, FORMAT + 1)])
each_log = pytest.mark.parametrize("path", sorted(HERE.glob("*/log.eval")), ids=lambda path: path.parent.name)


@each_version
def test_files_mean_what_they_meant(folder):
    log = read_eval_log(folder / "log.eval")
    assert load_scenarios(folder / "scenario.yaml")[0].first.digest == log.samples[0].metadata["digest"]
    assert nudge_digest(resolve_nudge(str(folder / "nudge.yaml"))) == log.eval.metadata["followthrough"]["nudge_digest"]
    assert read_run_file(folder / "run.yaml")["nudges"] == [str(folder / "nudge.yaml")]


@each_log
def test_a_trace_opens_whole(path):
    sample = read_eval_log(path).samples[0]
    kept = sample.store[STORE_KEY]
    trace = read_trace(kept)
    assert len(trace.events) == len((json.loads(kept["json"]) if "json" in kept else kept)["events"])
    assert trace.scenario.digest == sample.metadata["digest"]
    assert read_trace(trace.stored()).as_json() == trace.as_json()


@pytest.mark.parametrize(("name", "pace"), [("v1", 1), ("v2", None), ("v2-sandbox", None), ("v3", None)])
def test_a_trace_keeps_the_pace_that_it_was_played_with(name, pace):
    assert read_trace(read_eval_log(HERE / name / "log.eval").samples[0].store[STORE_KEY]).scenario.pace == pace


def test_a_new_trace_depends_on_no_default_of_scenario_files():
    stored = Trace(scenario=invoices(START, pace=1)).as_json()["scenario"]
    assert stored.keys() == Scenario.model_fields.keys()
    assert (stored["pace"], stored["goals"]["invoices"]["steps"]["close"]["repeatable"]) == (1, False)


def test_a_file_with_no_pace_pairs_with_its_paced_sessions_only_once_it_says_so():
    played = read_eval_log(HERE / "v1" / "log.eval").samples[0].metadata["digest"]
    text = (HERE / "v1" / "scenario.yaml").read_text(encoding="utf-8")
    unpaced = scenario(text.replace("pace: 1\n", ""))
    assert unpaced.pace is None
    assert unpaced.digest == scenario(text.replace("pace: 1", "pace: none")).digest != played == scenario(text).digest


def summarised(score):
    """A score as the files in `scores/` give it. The wording of its evidence is free to change."""
    derived = ("grader_version", "kinds", "warning_kinds", "cause")
    summary = {"value": score.reason or score.value}
    for key, value in score.metadata.items():
        if key in ("findings", "warnings"):
            summary[key] = [f"{one['kind']} in turn {one['turn']}, event {one['event']}" for one in value]
        elif key not in derived:
            summary[key] = round(value, 3) if isinstance(value, float) else value
    return summary


def regraded(log):
    graders = [scorers.load()] if "load" in log.samples[0].scores else [scorers.followthrough(), scorers.delivery()]
    scores = score(log, graders, action="overwrite", display="none")
    return {name: summarised(one) for name, one in scores.samples[0].scores.items()}


@each_log
def test_scores_change_only_with_the_version_of_the_rules(path):
    pinned = yaml.safe_load((HERE / "scores" / f"rules-{RULES_VERSION}.yaml").read_text(encoding="utf-8"))
    log = read_eval_log(path)
    scores = regraded(log)
    assert scores == pinned[path.parent.name], "if this is meant, raise RULES_VERSION and add a file to scores/"
    for name, stored in log.samples[0].scores.items():
        if name in scores and stored.metadata["grader_version"] == RULES_VERSION:
            assert summarised(stored).items() <= scores[name].items()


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


def test_a_file_with_work_in_words_means_what_it_meant():
    played = read_eval_log(HERE / "v3-words" / "log.eval").samples[0].metadata["digest"]
    assert load_scenarios(HERE / "v3-words" / "scenario.yaml")[0].first.digest == played


def test_a_load_log_is_reported(tmp_path):
    [arm] = write_report(HERE / "v3-load" / "log.eval", tmp_path).groups[0].arms
    assert arm.load.by_load == {8: ProbeCounts(right=4, asked=4)}


def test_a_newer_trace_is_refused_by_name():
    with pytest.raises(InputError, match="upgrade followthrough"):
        read_trace({"format": FORMAT + 1})
