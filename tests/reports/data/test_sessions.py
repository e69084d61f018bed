import shutil

import fsspec
import pytest
from inspect_ai.log import EvalResults, ProvenanceData, invalidate_samples, read_eval_log, write_eval_log
from inspect_ai.model import ModelUsage
from inspect_ai.scorer import Score
from inspect_ai.util import EarlyStop, EarlyStoppingSummary

from followthrough.harness.scenario.errors import InputError
from followthrough.reports.data.sessions import load_sessions
from tests.reports.made_logs import Session, unscored, write_log


def outcomes(sessions):
    rows = sessions.table[["sample", "passed", "reason"]].itertuples(index=False)
    return [(sample, reason or passed) for sample, passed, reason in rows]


@pytest.mark.parametrize("suffix", ["eval", "json"])
def test_every_planned_session_has_a_row(tmp_path, suffix):
    died = Session(error="Unscorable('dead_host: exit 1')")
    given = {"a": 1, "b": "redone", "c": unscored("outage"), "d": died, "e": Session(error="KeyError()"), "f": None}
    write_log(tmp_path, given, status="error", suffix=suffix)
    sessions = load_sessions(tmp_path)
    assert [outcome for _, outcome in outcomes(sessions)] == [1, 0, "outage", "dead_host", "error", "not_run"]
    assert list(sessions.table["kinds"]) == ["", "redone", "", "", "", ""]


def test_sessions_that_the_budget_stopped_say_so(tmp_path):
    def stop(log):
        stops = EarlyStoppingSummary(manager="budget", early_stops=[EarlyStop(id="b.v0", epoch=1)], metadata={})
        log.results = EvalResults(early_stopping=stops)

    write_log(tmp_path, {"a": 1, "b": None}, edit=stop)
    assert outcomes(load_sessions(tmp_path)) == [("a.v0", 1), ("b.v0", "budget")]


def test_a_retry_and_a_copy_count_once(tmp_path):
    first = write_log(tmp_path, {"a": 0, "b": unscored("outage"), "c": 1}, task_id="t", status="error")
    write_log(tmp_path, {"a": 0, "b": 1, "c": None}, task_id="t", day=2)
    shutil.copy(first, tmp_path / "copy.eval")
    sessions = load_sessions([tmp_path, first])
    assert outcomes(sessions) == [("a.v0", 0), ("b.v0", 1), ("c.v0", 1)]
    assert sessions.notes == []


def test_shards_and_their_merged_log_count_once(tmp_path):
    write_log(tmp_path / "arm.shards" / "1", {"a": 1}, run="r")
    write_log(tmp_path / "arm.shards" / "2", {"b": 0}, run="r")
    write_log(tmp_path, {"a": 1, "b": 0}, run="r")
    sessions = load_sessions(tmp_path)
    assert (outcomes(sessions), sessions.notes) == ([("a.v0", 1), ("b.v0", 0)], [])


def test_a_missing_shard_is_noticed(tmp_path):
    def as_shard(log):
        log.eval.dataset.samples, log.eval.config.sample_id = 3, log.eval.dataset.sample_ids

    write_log(tmp_path, {"a": 1}, run="r", edit=as_shard)
    write_log(tmp_path, {"b": 1}, run="r", edit=as_shard)
    assert "1 of 3 planned samples are in no log" in load_sessions(tmp_path).notes[0]
    write_log(tmp_path, {"c": 1}, run="r", edit=as_shard, status="started")
    sessions = load_sessions(tmp_path)
    assert (outcomes(sessions)[-1], sessions.notes) == (("c.v0", "unfinished_log"), [])


def test_a_later_run_replaces_every_epoch_and_says_so(tmp_path):
    write_log(tmp_path, {"a": unscored("outage")}, day=2)
    write_log(tmp_path, {"a": [1, 1], "b": [1, 0]}, day=1)
    sessions = load_sessions(tmp_path)
    assert outcomes(sessions) == [("a.v0", "outage"), ("b.v0", 1), ("b.v0", 0)]
    assert "2 sessions that a later run played again" in sessions.notes[0]


def test_other_seeds_are_more_data(tmp_path):
    write_log(tmp_path, {"a": 1}, seed=0)
    write_log(tmp_path, {"a": 0}, seed=1)
    assert outcomes(load_sessions(tmp_path)) == [("a.v0", 1), ("a.v0", 0)]


def test_the_latest_grading_counts(tmp_path):
    def regrade(log):
        log.samples[0].scores["followthrough1"] = Score(value=0, metadata={"kinds": "stale", "grader_version": 2})

    write_log(tmp_path, {"a": 1}, task_id="t")
    write_log(tmp_path, {"a": 1}, task_id="t", edit=regrade)
    assert load_sessions(tmp_path).table[["passed", "kinds", "version"]].values.tolist() == [[0, "stale", "2"]]


def test_an_invalidated_sample_is_unscored_even_beside_an_older_copy(tmp_path):
    log = read_eval_log(write_log(tmp_path, {"a": 1, "b": 1}))
    log = invalidate_samples(log, [log.samples[0].uuid], ProvenanceData(author="test"))
    write_eval_log(log, tmp_path / "edited.eval")
    assert outcomes(load_sessions(tmp_path)) == [("a.v0", "invalidated"), ("b.v0", 1)]


def test_corrupt_unfinished_and_foreign_logs_are_named_and_skipped(tmp_path):
    good = write_log(tmp_path, {"a": 1})
    (tmp_path / "empty.eval").touch()
    (tmp_path / "cut.eval").write_bytes(good.read_bytes()[:-200])
    expected = {
        tmp_path / "empty.eval": "corrupt",
        tmp_path / "cut.eval": "corrupt",
        write_log(tmp_path, {"a": 0}, status="started", day=2): "unfinished",
        write_log(tmp_path, {"a": 0}, status="cancelled", nudge="line"): "unfinished",
        write_log(tmp_path, {"a": 0}, edit=lambda log: log.eval.metadata.clear()): "not",
    }
    sessions = load_sessions(tmp_path)
    assert outcomes(sessions) == [("a.v0", 1)]
    assert {each.log: each.reason.split()[0] for each in sessions.skipped} == {str(p): r for p, r in expected.items()}


def test_whatever_changes_behaviour_makes_another_arm(tmp_path):
    def warmer(log):
        log.eval.model_generate_config.temperature = 1.0

    write_log(tmp_path, {"a": 1}, model="x/m", model_args={"rate": 0.5, "api_key": "secret"})
    write_log(tmp_path, {"a": 1}, model="x/m", edit=warmer)
    write_log(tmp_path, {"a": 1}, model="x/m", actions="json")
    write_log(tmp_path, {"a": 1}, model="x/m", actions="json", nudge_digest="reworded")
    table = load_sessions(tmp_path).table
    assert set(table["model"]) == {"x/m (rate=0.5)", "x/m (temperature=1.0)", "x/m (actions=json)"}
    assert table["arm"].nunique() == 4
    assert set(table["tier"]) == {"live"}


def test_cost_leaves_out_the_judge(tmp_path):
    def bill_judge(log):
        log.samples[0].role_usage = {"grader": ModelUsage(total_cost=0.25)}

    write_log(tmp_path, {"a": Session(usage={"x/m": ModelUsage(total_cost=1.0)}), "b": 1}, edit=bill_judge)
    assert load_sessions(tmp_path).table["cost"].fillna(-1).tolist() == [0.75, -1]


@pytest.mark.parametrize("name", ["night 1 [a]", "ログ#1", "100%25"])
def test_folder_names_are_taken_as_they_are(tmp_path, name):
    write_log(tmp_path / "made", {"a": 1}).parent.rename(tmp_path / name)
    assert outcomes(load_sessions(tmp_path / name)) == [("a.v0", 1)]


def test_logs_need_not_be_local(tmp_path):
    url = f"memory://{tmp_path.name}"
    with fsspec.open(f"{url}/night/one.eval", "wb") as remote:
        remote.write(write_log(tmp_path, {"a": 0}).read_bytes())
    assert outcomes(load_sessions(url)) == [("a.v0", 0)]


@pytest.mark.parametrize("location", ["no-such-folder", "nonsense://bucket/logs"])
def test_a_location_that_does_not_exist_is_bad_input(location):
    with pytest.raises(InputError, match=location):
        load_sessions(location)
