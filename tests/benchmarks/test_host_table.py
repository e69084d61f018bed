import pytest
from inspect_ai import eval
from inspect_ai.log import read_eval_log, write_eval_log

from benchmarks.host_table import main
from followthrough.evals.tasks import delivery


@pytest.fixture(scope="module")
def logs(tmp_path_factory):
    folder = str(tmp_path_factory.mktemp("logs"))
    hosts = ("builtin", "examples.notebook_host:NotebookHost")
    tasks = [delivery(host=host, tags="snapshot") for host in hosts]
    return folder, eval(tasks, model="reference/steady", epochs=2, log_dir=folder, display="none")[0].location


def test_the_table_tells_failed_passed_and_unscored_apart(logs, capsys):
    assert main([logs[0]]) == 0
    table, notes = capsys.readouterr()
    assert "| snapshot-after-compaction | **missing** | pass |" in table
    assert "| snapshot-after-resume | **missing** | *unsupported* |" in table
    assert "builtin (reference/steady): 2 sessions x 2; repeats differ in: none" in notes


def test_a_repeat_with_a_finding_in_another_turn_is_noticed(logs, tmp_path, capsys):
    log = read_eval_log(logs[1])
    log.samples[0].scores["delivery"].metadata["findings"][0]["turn"] += 1
    write_eval_log(log, tmp_path / "changed.eval")
    assert main([str(tmp_path)]) == 1
    assert f"repeats differ in: {log.samples[0].id}" in capsys.readouterr().err


def test_logs_of_different_scenarios_are_not_mixed(logs, tmp_path, capsys):
    log = read_eval_log(logs[1])
    log.samples[0].metadata["digest"] = "another"
    write_eval_log(log, tmp_path / "changed.eval")
    with pytest.raises(SystemExit):
        main([str(tmp_path)])
    assert "differs between these logs" in capsys.readouterr().err
