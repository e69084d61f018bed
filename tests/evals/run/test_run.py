import json
import re
import shutil
import zipfile
from pathlib import Path

import pytest
from inspect_ai.log import list_eval_logs, read_eval_log

from tests.evals.run.runs import TWO_ARMS, clerk, figures, only_run, run, scores, sessions, write_scenarios
from tests.fake_openai import BAD_KEY, KEY, MODEL, FakeOpenAI


def tokens(folder):
    return sum(usage.total_tokens for one in sessions(folder).values() for usage in one.model_usage.values())


def test_each_run_gets_a_fresh_folder_with_the_same_scores_on_every_form_that_the_files_have():
    write_scenarios(two="delivery")
    first, _ = run(*TWO_ARMS), run(*TWO_ARMS, "--out", "there")
    one, other = Path("logs").iterdir()
    assert first.exit_code == 0
    assert "Scenarios: 1 short, 1 host check" in first.stdout
    assert Path(re.search(r"Report: (.*)", first.stdout)[1]).is_file()
    assert Path("there/index.html").is_file()
    assert scores(one) == scores(other)
    passed = {key: session.scores["followthrough"].value for key, session in sessions(one).items()}
    assert (len(passed), passed["none", "one.v0", 1], passed["line", "one.v0", 1]) == (4, 0, 1)
    header = read_eval_log(list_eval_logs(str(one))[0], header_only=True)
    assert header.eval.metadata["followthrough_run"]["id"] == one.name
    assert run(*TWO_ARMS, "--run-id", one.name).exit_code == 2
    assert "holds 2 runs" in run("--resume", "logs").stderr


def test_a_budget_leaves_pairs_and_a_partial_report_and_a_larger_one_plays_only_the_rest():
    result = run(*TWO_ARMS, "--variants", 4, "--token-budget", 100)
    early = sessions(folder := only_run())
    assert result.exit_code == 0
    assert "2 of 8 sessions were played" in result.stderr
    assert f"budget is spent: {tokens(folder):,} tokens" in result.stderr
    assert set(early) == {("none", "one.v0", 1), ("line", "one.v0", 1)}
    assert [(arm["sessions"], arm["scored"]) for arm in figures(folder)["arms"]] == [(4, 1), (4, 1)]

    assert "2 of 8 sessions were played" in run("--resume", folder).stderr
    assert run("--resume", "logs", "--token-budget", "1M").exit_code == 0
    late = sessions(folder)
    assert len(late) == 8
    assert all(late[key].uuid == session.uuid for key, session in early.items())
    assert len(list(folder.glob("*.eval"))) == 2


def test_resuming_refuses_whatever_would_change_a_score():
    Path("wording.yaml").write_text("line: {text: 'Mind: {objective}'}")
    Path("resumed_host.py").write_text("from followthrough.harness.hosts.builtin import BuiltinHost as make\n")
    run("--scenarios", "mine", "--nudge", "wording.yaml", "--host", "resumed_host:make", "--token-budget", 1)
    stored = {path: path.read_bytes() for path in only_run().glob("*.*")}
    for file, old, new, cause in [
        ("mine/one.yaml", "Send an", "Post an", "the short scenarios have changed"),
        ("mine/one.yaml", "short", "long", "the scenarios have changed"),
        ("wording.yaml", "Mind", "Note", "the nudge 'wording' has changed"),
        ("resumed_host.py", "\n", "\nVERSION = 2\n", "the host 'resumed_host:make' has changed"),
    ]:
        text = Path(file).read_text()
        Path(file).write_text(text.replace(old, new))
        result = run("--resume", "logs")
        Path(file).write_text(text)
        assert result.exit_code == 2
        assert cause in result.stderr
    for flag, value in [("--nudge", "line"), ("--host", "builtin"), ("--epochs", 2), ("--temperature", 1)]:
        assert f"{flag} has changed" in run("--resume", "logs", flag, value).stderr
    assert "--model has changed" in run("--resume", "logs", "-M", "seed=1").stderr
    (only_run() / "torn.eval").write_bytes(b"PK")
    assert "torn.eval cannot be read" in run("--resume", "logs").stderr
    (only_run() / "torn.eval").unlink()
    assert stored == {path: path.read_bytes() for path in only_run().glob("*.*")}


def test_a_refused_key_is_explained_stored_nowhere_and_resumed():
    with FakeOpenAI(clerk, faults=lambda request: BAD_KEY if request.number >= 4 else None) as server:
        live = ["--model", MODEL, "--model-base-url", server.url, "-M", f"api_key={KEY}"]
        result = run(*TWO_ARMS, *live, "--max-tasks", 1, "--nudge", "system", "--retry-attempts", 0)
        early = sessions(folder := only_run())
        assert result.exit_code == 3
        assert "1 of 3 sessions were played" in result.stderr
        assert "2 ended by outage: the provider answered HTTP 401 (check the API key)" in result.stderr
        assert result.stderr.count(f"A session of {MODEL} was cut short") == 1
        assert sorted(arm["scored"] for arm in figures(folder)["arms"]) == [0, 0, 1]
        assert KEY not in result.output
        for file in (path for path in folder.rglob("*") if path.is_file()):
            is_log = zipfile.is_zipfile(file)
            assert KEY not in (read_eval_log(file).model_dump_json() if is_log else file.read_text()), file

        server.faults = None
        assert "did not store the model's api_key" in run("--resume", folder).stderr
        assert run("--resume", folder, "-M", f"api_key={KEY}").exit_code == 0
    assert len(late := sessions(folder)) == 3
    assert all(late[key].uuid == session.uuid for key, session in early.items())


def test_three_shards_from_separate_machines_merge_to_the_scores_of_one_process():
    write_scenarios(two="long")
    arguments = [*TWO_ARMS, "--variants", 2, "--epochs", 2]
    run(*arguments)
    for shard in (1, 3):
        assert run(*arguments, "--shard", f"{shard}/3", "--log-dir", f"jobs/{shard}").exit_code == 0
    partial = run("--merge", "jobs")
    assert partial.exit_code == 3
    assert "missing from this folder: shard 2 of 3" in partial.stderr

    run(*arguments, "--shard", "2/3", "--log-dir", "jobs/2")
    shutil.rmtree("mine")
    assert run("--merge", "jobs").exit_code == 0
    merged = only_run("jobs/1")
    assert len(list_eval_logs("jobs")) == 4
    assert all(read_eval_log(log, header_only=True).eval.shards for log in merged.glob("*.eval"))
    assert len(scores(merged)) == 16
    assert scores(merged) == scores(only_run())
    assert figures(merged) == figures(only_run())


def test_shards_share_a_folder_and_can_be_resumed_but_never_merge_with_another_plan():
    arguments = ["--scenarios", "mine", "--nudge", "none", "--variants", 4]
    run(*arguments, "--shard", "1/2", "--token-budget", 2)
    run(*arguments, "--shard", "2/2")
    early = sessions(folder := only_run())
    assert len(early) == 3
    assert run("--resume", folder, "--token-budget", "1M").exit_code == 0
    assert len(late := sessions(folder)) == 4
    assert all(late[key].uuid == session.uuid for key, session in early.items())
    assert len(list_eval_logs(str(folder))) == 1

    run(*arguments, "--shard", "2/2", "--seed", 1)
    assert "not the shards of one run" in run("--merge", "logs").stderr


def estimated(output, label):
    figures = re.search(rf"{re.escape(label)}: ([\d,]+) calls, ([\d,]+) tokens \(([\d,]+) in.*cost (.*)", output)
    return [int(figure.replace(",", "")) for figure in figures.groups()[:3]], figures[4]


@pytest.mark.parametrize("extra", [[], ["--takeover"]])
def test_the_dry_run_foretells_a_reference_run(extra):
    (calls, total, _), _ = estimated(run(*TWO_ARMS, "--epochs", 2, *extra, "--dry-run").stdout, "reference/forgetful")
    assert not Path("logs").exists()
    run(*TWO_ARMS, "--epochs", 2, *extra)
    samples = [sample for log in only_run().glob("*.eval") for sample in read_eval_log(log).samples]
    assert calls == sum(event.event == "model" for sample in samples for event in sample.events)
    assert total == tokens(only_run())


def test_the_dry_run_prices_a_live_model_and_its_judge_with_no_key():
    price = {"input": 2000, "output": 0, "input_cache_write": 0, "input_cache_read": 0}
    Path("prices.yaml").write_text(json.dumps({"openai-api/keyless/priced": price}))
    models = ["--model", "openai-api/keyless/priced", "--grader", "openai-api/keyless/judge"]
    output = run(*TWO_ARMS, *models, "--variants", 3, "--model-cost-config", "prices.yaml", "--dry-run").stdout
    (_, _, read), cost = estimated(output, "keyless/priced")
    (judged, _, _), unknown = estimated(output, "(judge)")
    assert "Sessions:  6" in output
    assert float(cost.removeprefix("$")) == pytest.approx(read * 0.002, abs=0.01)
    assert (judged, unknown, estimated(output, "Total")[1]) == (6, "unknown", "unknown")


def test_a_host_that_ignores_its_nudge_is_warned_of():
    Path("deaf_host.py").write_text(
        "from followthrough.harness.goals import Nudge\n"
        "from followthrough.harness.hosts.builtin import BuiltinHost\n"
        "def make(nudge): return BuiltinHost(Nudge())\n"
    )
    Path("wording.yaml").write_text("line: {text: 'Bear in mind: {objective}'}")
    hosts = ["--host", "deaf_host:make", "--host", "followthrough.harness.hosts.builtin:BuiltinHost"]
    result = run("--scenarios", "mine", "--nudge", "wording.yaml", *hosts)
    assert result.stdout.count("ignores the nudge") == 1
    assert "The host deaf_host:make ignores the nudge wording" in result.stdout
    assert [arm["ignored_nudges"] for arm in figures(only_run())["arms"]] == [["line"], []]


def test_tool_events_are_logged_on_request_and_change_no_score():
    for log_dir, flags, expected in (("logs", ["--tool-events"], True), ("plain", [], False)):
        assert run(*TWO_ARMS, "--log-dir", log_dir, *flags).exit_code == 0
        log = read_eval_log(next(only_run(log_dir).glob("*.eval")))
        assert any(event.event == "tool" for event in log.samples[0].events) == expected
    assert scores("logs") == scores("plain")


def test_the_session_that_spends_the_budget_is_played_in_an_arm_that_starts_later():
    result = run(*TWO_ARMS, "--variants", 4, "--token-budget", 100, "--max-tasks", 1)
    assert "2 of 8 sessions were played" in result.stderr
