"""Which logs the gate holds to which, when folders overlap or logs are lost."""

import shutil

import pytest

from tests.reports.gate.folders import Folders, write_run
from tests.reports.made_logs import write_log


@pytest.fixture
def logs(tmp_path):
    return Folders(tmp_path / "my logs")


def truncate(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    return path


@pytest.mark.parametrize("change", [{}, {"host": "codex@2"}, {"model": "reference/other"}])
def test_folders_that_overlap_never_compare_a_run_with_itself(logs, change):
    write_log(logs.base, {"a": 1}, host="codex@1")
    write_log(logs.new, {"a": 0}, day=2, **({"host": "codex@1"} | change))
    assert logs.gate("--allow-missing", baseline=logs.root)[0] == 1
    assert logs.gate("--allow-missing", logs=logs.root)[0] == 1
    assert logs.gate("--allow-missing", logs=logs.root, baseline=logs.root)[0] == (3 if change else 1)


def test_a_later_run_in_the_same_folder_is_no_baseline(logs):
    write_log(logs.write([1], [0]).root / "later", {"s00": 0}, day=3)
    assert logs.gate(baseline=logs.root)[0] == 1


def test_a_run_is_its_own_baseline_only_when_named_so_or_copied(logs, tmp_path):
    write_run(logs.new, {"none": [0], "line": [1]}, day=2)
    (tmp_path / "latest").symlink_to(logs.new)
    code, output = logs.gate("--allow-missing", logs=tmp_path / "latest", baseline=logs.root)
    assert (code, "no run from before" in output) == (3, True)
    code, output = logs.gate(baseline=logs.new)
    assert (code, "compared with itself" in output) == (0, True)
    assert logs.gate(baseline=shutil.copytree(logs.new, tmp_path / "copy"))[0] == 0


def test_a_run_id_that_is_used_again_is_another_run(logs):
    for day, (folder, outcome) in enumerate(((logs.root / "first", 0), (logs.base, 1), (logs.new, 0)), 1):
        write_run(folder, {"none": [outcome]}, day=day, run="nightly")
    assert logs.gate(baseline=logs.root)[0] == 1


@pytest.mark.parametrize(("later", "code"), [({"outcomes": {"s00": None}}, 3), ({"host": "codex@2"}, 1)])
def test_an_older_run_of_the_same_id_does_not_answer_for_the_newest(logs, later, code):
    logs.write([1], [1], run="nightly", host="codex@1")
    write_log(logs.new, day=3, run="nightly", **({"outcomes": {"s00": 0}, "host": "codex@1"} | later))
    assert logs.gate()[0] == code


def test_shards_that_started_apart_are_one_run(logs):
    write_run(logs.base, {"none": [1, 1]}, day=1)
    write_run(logs.new, {"none": [1, 1]}, day=2, shards=2)
    assert logs.gate(baseline=logs.root)[0] == 0
    assert logs.gate(baseline=logs.new)[0] == 0


@pytest.mark.parametrize("name", [None, "renamed.eval"])
def test_a_truncated_newest_log_is_not_answered_by_an_older_run(logs, name):
    newest = truncate(write_log(logs.write([1], [1]).new, {"s00": 0}, day=3))
    newest = newest.rename(newest.with_name(name or newest.name))
    code, output = logs.gate("--allow-missing")
    assert (code, f"cannot be read: {newest.name}" in output) == (3, True)


def test_a_truncated_newest_baseline_is_not_answered_by_an_older_one(logs):
    write_log(logs.base, {"a": 0})
    truncate(write_log(logs.base, {"a": 1}, day=2))
    write_log(logs.new, {"a": 0}, day=3)
    assert logs.gate()[0] == 3


def test_an_unfinished_new_version_is_not_answered_by_the_old_one(logs):
    write_log(logs.write([1], [1], host="codex@1").new, {"s00": 0}, host="codex@2", day=3, status="started")
    assert logs.gate()[0] == 3


def test_a_damaged_older_run_matters_only_if_something_is_missing(logs):
    write_log(logs.base, {"s00": 1})
    truncate(write_run(logs.new / "older", {"none": [1]}, day=2)[0])
    truncate(write_log(logs.new, {"a": 0}, nudge="line", day=2))
    write_run(logs.new / "newer", {"none": [1]}, day=3)
    assert logs.gate()[0] == 0
    write_log(logs.base, {"a": 1}, nudge="line")
    assert logs.gate("--allow-missing")[0] == 3


def test_a_deleted_log_is_not_a_removed_arm(logs):
    write_run(logs.base, {"none": [1], "line": [1]}, day=1)
    kept, deleted = write_run(logs.new, {"none": [1], "line": [0]}, day=2)
    deleted.unlink()
    code, output = logs.gate("--allow-missing")
    assert (code, "Run new has no readable log of line" in output) == (3, True)
    assert logs.gate("--allow-missing", logs=kept)[0] == 0


def test_arms_of_one_run_that_share_a_label_do_not_pass(logs):
    write_log(logs.base, {"a": 1})
    for author, outcome in (("first", 0), ("second", 1)):

        def name_cell(log, author=author):
            log.eval.metadata["followthrough_cell"] = author

        write_log(logs.new, {"a": outcome}, run="new", day=2, model_args={"author": author}, edit=name_cell)
    code, output = logs.gate()
    assert (code, "stands for several arms" in output) == (3, True)
