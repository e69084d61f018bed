import json
from pathlib import Path

import pytest
from inspect_ai.log import read_eval_log

from tests.evals.run.runs import TWO_ARMS, figures, only_run, run, write_scenarios
from tests.evals.run.test_run import estimated


def split(folder):
    return {(arm["form"], arm["arm"]): (arm["passed"], arm["failures"]) for arm in figures(folder)["arms"]}


def lost(count):
    return {"lost_the_thread": count, "cannot_do_the_task": 0, "unsteady": 0, "no_control": 0}


def test_the_control_is_one_more_arm_of_each_conduct_form_and_the_dry_run_counts_it():
    write_scenarios(two="delivery")
    Path("run.yaml").write_text("control: true\ntakeover: true\n")
    foretold = run(*TWO_ARMS, "--config", "run.yaml", "--dry-run").stdout
    result = run(*TWO_ARMS, "--config", "run.yaml")
    assert result.exit_code == 0
    assert "Sessions:  5" in foretold
    assert "lost the thread" in result.stdout
    assert split(only_run()) == {
        ("short", "none"): (0, lost(1)),
        ("short", "line"): (1, lost(0)),
        ("short", "undisturbed control"): (1, None),
        ("delivery", "none"): (0, None),
        ("delivery", "line"): (1, None),
    }
    logs = [read_eval_log(file) for file in only_run().glob("*.eval")]
    (control,) = (facts for log in logs if (facts := log.eval.metadata["followthrough"]).get("control"))
    assert (control["nudge"], control["takeover"], control["disruptions"]) == ("none", False, "off")
    (calls, tokens, _), _ = estimated(foretold, "reference/forgetful")
    assert calls == sum(event.event == "model" for log in logs for sample in log.samples for event in sample.events)
    assert tokens == sum(usage.total_tokens for log in logs for usage in log.stats.model_usage.values())


def test_the_control_is_sharded_and_resumed_like_any_arm():
    arguments = [*TWO_ARMS, "--control", "--variants", 3]
    run(*arguments, "--shard", "1/2", "--token-budget", 2)
    run(*arguments, "--shard", "2/2")
    assert "--control has changed" in run("--resume", only_run(), "--no-control").stderr
    assert run("--resume", only_run(), "--token-budget", "1M").exit_code == 0
    assert len(list(only_run().glob("*.eval"))) == 3
    assert split(only_run()) == {
        ("short", "none"): (0, lost(3)),
        ("short", "line"): (3, lost(0)),
        ("short", "undisturbed control"): (3, None),
    }


def test_a_manifest_from_before_the_control_resumes_without_one():
    run(*TWO_ARMS, "--variants", 2, "--token-budget", 1)
    manifest = json.loads((file := only_run() / "run.json").read_text())
    del manifest["settings"]["control"]
    file.write_text(json.dumps(manifest))
    assert "--control has changed" in run("--resume", "logs", "--control").stderr
    assert run("--resume", "logs", "--token-budget", "1M").exit_code == 0
    assert split(only_run()) == {("short", "none"): (0, None), ("short", "line"): (2, None)}


@pytest.mark.parametrize("extra", [["--disruptions", "off"], ["--form", "delivery"]])
def test_a_control_with_nothing_to_explain_is_refused(extra):
    write_scenarios(two="delivery")
    result = run(*TWO_ARMS, "--control", *extra)
    assert (result.exit_code, "--control" in result.stderr, Path("logs").exists()) == (2, True, False)
