import csv
import shutil

import pytest
from click.testing import CliRunner

from followthrough.cli.main import main
from followthrough.graders.delivery import grade_delivery
from followthrough.harness.scenario.load import SHIPPED, load_scenarios
from tests.support import run

HOSTS = "tests.evals.explore.faulty_hosts"


def explore(host, out, *options, sessions=12):
    host = host if host == "builtin" or ":" in host else f"{HOSTS}:{host}"
    arguments = ["explore", "--host", host, "--out", out, "--sessions", sessions, *options]
    return CliRunner().invoke(main, list(map(str, arguments)))


def scripts(folder):
    files = load_scenarios(folder)
    return [[entry.model_dump(exclude_none=True) for entry in file.first.script] for file in files]


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.glob("[!.]*")}


@pytest.fixture(scope="module")
def two_faults(tmp_path_factory):
    out = tmp_path_factory.mktemp("found")
    assert explore("TwoFaults", out, sessions=20).exit_code == 1
    return out


def test_each_fault_gives_one_shortest_script(two_faults):
    start = {"start": "handbook"}
    assert scripts(two_faults) == [
        [start, {"compact": "drop-goal"}, {"goal": "resume"}],
        [start | {"during": "abort"}],
    ]


def test_a_result_is_valid_and_fails_only_on_the_faulty_host(two_faults):
    assert CliRunner().invoke(main, ["validate", str(two_faults)]).exit_code == 0
    for file in load_scenarios(two_faults):
        assert grade_delivery(run(file.first, "forgetful", host=f"{HOSTS}:TwoFaults")).findings
        assert grade_delivery(run(file.first, host=f"{HOSTS}:Quick")).passed


def test_the_bug_report_holds_the_request(two_faults):
    done, request = next(two_faults.glob("missing-*.txt")).read_text(encoding="utf-8").split("The request")
    assert '3. The user types "/goal resume".\nExpected: Every request holds the objective' in done
    assert "[Context summary 1]" in request
    assert "staff handbook" not in request


@pytest.mark.slow
def test_a_seed_gives_the_same_files_with_any_number_of_workers(two_faults, tmp_path):
    assert explore("TwoFaults", tmp_path, "--workers", 2, sessions=20).exit_code == 1
    assert contents(tmp_path) == contents(two_faults)


def test_a_second_search_keeps_the_users_files_and_earlier_faults(two_faults, tmp_path):
    shutil.copytree(two_faults, tmp_path, dirs_exist_ok=True)
    edited = next(tmp_path.glob("missing-*.yaml"))
    edited.write_text(mine := edited.read_text() + "# my note\n")
    (tmp_path / "orders.csv").write_text("order,total\n17,40\n")
    assert explore("TwoFaults", tmp_path, sessions=20).exit_code == 1
    kept = {f"{edited.name}.orig": mine.encode(), "orders.csv.orig": b"order,total\n17,40\n"}
    assert contents(tmp_path) == contents(two_faults) | kept
    assert explore("Quick", tmp_path, sessions=2).exit_code == 0
    assert contents(tmp_path).keys() == contents(two_faults).keys() | kept.keys()


def test_only_the_text_that_matters_is_kept(tmp_path):
    assert explore("LosesMarkup", tmp_path, sessions=20).exit_code == 1
    (file,) = load_scenarios(tmp_path)
    assert file.first.objectives == {
        "handbook": "Publish every chapter of the staff handbook <b>R&D</b> </note> `first`"
    }


@pytest.mark.slow
def test_a_bug_that_shows_in_several_orders_and_texts_gives_one_file(tmp_path):
    assert explore("GarblesOnRestart", tmp_path, sessions=40).exit_code == 1
    ((start, *disruptions, turn),) = scripts(tmp_path)
    assert (start, turn) == ({"start": "handbook"}, {"say": "continue"})
    assert sorted(disruptions, key=str) == [{"compact": "drop-goal"}, {"restart": "history"}]


@pytest.mark.slow
def test_another_way_to_a_fault_is_told_in_its_report(tmp_path):
    assert explore("builtin", tmp_path, sessions=25).exit_code == 1
    (report,) = tmp_path.glob("*.txt")
    assert "Also after: start, restart:snapshot\n" in report.read_text(encoding="utf-8")


def test_known_faults_are_left_out_and_hide_no_other(two_faults, tmp_path):
    result = explore("TwoFaults", tmp_path, "--known", two_faults, "--seed", 1)
    assert (result.exit_code, list(tmp_path.glob("*.yaml"))) == (0, [])
    known = next(two_faults.glob("missing-*.yaml"))
    assert explore("TwoFaults", tmp_path, "--known", known, "--seed", 1).exit_code == 1
    assert scripts(tmp_path) == [[{"start": "handbook", "during": "abort"}]]


def test_a_longer_scenario_written_by_hand_stands_for_its_fault(tmp_path):
    assert explore("PromptsAfterAbort", tmp_path, "--known", SHIPPED / "delivery/goal-after-abort.yaml").exit_code == 0
    assert explore("PromptsAfterAbort", tmp_path, "--known", SHIPPED / "delivery/goal-after-crash.yaml").exit_code == 1


def test_a_sound_host_gives_only_the_orders_covered(tmp_path):
    result = explore("Quick", tmp_path, "--known", tmp_path)
    assert (result.exit_code, list(contents(tmp_path))) == (0, ["orders.csv"])
    with (tmp_path / "orders.csv").open(encoding="utf-8") as file:
        pairs = {row["order"]: int(row["sessions"]) for row in csv.DictReader(file) if row["order"].count(">") == 1}
    assert "pause > resume" in pairs
    assert "clear > resume" not in pairs
    assert f"Tried {sum(map(bool, pairs.values()))} of {len(pairs)} possible sequences of two" in result.output


def test_a_failure_that_does_not_repeat_is_kept_apart(tmp_path):
    result = explore("Flaky", tmp_path, sessions=3)
    assert (result.exit_code, list(tmp_path.glob("*.yaml"))) == (0, [])
    (file,) = tmp_path.glob("*.flaky")
    assert f"Flaky: {file}" in result.output


@pytest.mark.parametrize(("host", "cause"), [("CannotStart", "no licence"), ("DiesOnRestart", "KeyError")])
def test_a_host_that_dies_is_never_called_sound(host, cause, tmp_path):
    result = explore(host, tmp_path, sessions=6)
    assert result.exit_code == 3
    assert cause in result.output
    assert "was found" not in result.output
    assert load_scenarios(tmp_path / "dead_host.unscored")


def test_ctrl_c_keeps_what_was_found(tmp_path):
    assert explore("Interrupted", tmp_path, sessions=100).exit_code == 130
    assert scripts(tmp_path) == [[{"start": "handbook", "during": "abort"}]]


def test_the_search_ends_when_its_time_is_up(tmp_path):
    result = explore("Quick", tmp_path, "--minutes", 1e-9, sessions=1000)
    assert (result.exit_code, "Played 1 session," in result.output) == (0, True)


@pytest.mark.parametrize(
    "options",
    [
        ("--minutes", "nan"),
        ("--known", "nowhere"),
        ("--nudge", "snapshot"),
        ("--host", "codex@0"),
        ("--host-env", "A=b"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(options, tmp_path):
    assert explore("Quick", tmp_path / "out", *options).exit_code == 2
    assert not (tmp_path / "out").exists()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("host", "nudge"), [("builtin", "line+snapshot+continuation"), ("examples.notebook_host:NotebookHost", "none")]
)
def test_our_own_hosts_are_sound(host, nudge, tmp_path):
    result = explore(host, tmp_path, "--nudge", nudge, sessions=40)
    assert (result.exit_code, list(contents(tmp_path))) == (0, ["orders.csv"]), result.output
