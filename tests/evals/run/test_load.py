"""`followthrough run` on the form `load`, and its defaults for a live model."""

import re
from pathlib import Path

import pytest
from inspect_ai.log import read_eval_log, read_eval_log_sample_summaries
from inspect_ai.model import ModelInfo, set_model_info

from followthrough.evals.load import DEFAULT_LOADS
from followthrough.evals.run.plan import make_plan
from followthrough.evals.run.settings import Settings, combine_settings, read_run_file
from followthrough.reports.data.sessions import load_sessions
from tests.evals.run.runs import only_run, run
from tests.evals.run.test_run import estimated
from tests.fake_openai import MODEL, OVERFLOW, FakeOpenAI

LIVE = {"models": ["openai/any"]}
ONE_FAMILY = ["--tags", "standing"]


def played(settings):
    return {form: settings.nudges_of(form) for form in settings.forms} or settings.nudges


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (LIVE, {"load": ["none", "notes"], "short": ["none"]}),
        (LIVE | {"nudges": ["pin+recall"]}, {"load": ["pin+recall"], "short": ["pin+recall"]}),
        (LIVE | {"nudges": ["none", "system"]}, ["none", "system"]),
        (LIVE | {"takeover": True}, ["none", "line"]),
        (LIVE | {"hosts": ["command:cat"]}, ["none"]),
        (LIVE | {"load": ["8"]}, {"load": ["none", "notes"]}),
        (LIVE | {"load": ["8"], "forms": ["long"]}, {"long": ["none", "line"], "load": ["none", "notes"]}),
        ({"forms": ["load"]}, {"load": ["none", "pin", "notes", "recall"]}),
    ],
)
def test_the_defaults_are_chosen_once_and_survive_being_stored(given, expected):
    settings = combine_settings({}, given)
    assert played(settings) == expected
    stored = Settings.model_validate_json(settings.model_dump_json())
    assert combine_settings(dict(stored), {}).measured() == settings.measured()


def test_a_run_file_gives_loads_and_bounds_and_flags_override_it():
    Path("run.yaml").write_text("load: 40, 8\nsummary_tokens: 3k\nload_nudges: notes\ntags: standing\n")
    base = read_run_file(Path("run.yaml"))
    (task,) = make_plan(combine_settings(base, {})).tasks
    assert [sample.id for sample in task.task.dataset] == ["standing-8.v0", "standing-40.v0"]
    assert (task.info["nudge"], task.info["summary_tokens"]) == ("notes", 3000)
    assert played(combine_settings(base, {"nudges": ["pin"]})) == {"load": ["pin"]}
    assert played(combine_settings(base, {"nudges": ["pin"], "forms": ["short"]})) == {"short": ["pin"]}


@pytest.mark.parametrize(
    ("tags", "expected"),
    [("standing,smoke", "1 load family tagged standing, 3 short tagged smoke"), ("sent", "1 load family tagged sent")],
)
def test_each_tag_selects_in_the_form_that_has_it(tags, expected):
    settings = combine_settings({}, {"forms": ["load", "short"], "tags": tags, "load": 8, "nudges": ["none"]})
    assert make_plan(settings).describe()[0] == f"Scenarios: {expected}"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--load 10001", "--load: a load is a whole number from 4 to 10000"),
        ("--load 5,000", "commas separate loads"),
        ("--form load --tags quick", "no load family"),
        ("--tags standing", "add --form load"),
        ("--form load --scenarios mine", "whose sessions are generated"),
        ("--load 8 --summary-tokens 3", "greater than or equal to 50"),
        ("--load 8 --summary-tokens 600 --summary-tokens 0.6k", "is given 2 times"),
        ("--load 8 --summary-tokens 3k --window 2k", "would fill the window"),
        ("--load 8 --window 500", "would fill the window"),
        ("--load 8 --summary-tokens 3k --host command:cat", "bounds its own summaries"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(arguments, message):
    result = run(*arguments.split())
    assert (result.exit_code, message in result.stderr, Path("logs").exists()) == (2, True, False)


def test_the_offline_agent_has_its_capacity_between_the_default_loads():
    (model,) = combine_settings({}, {"forms": ["load"]}).models
    assert DEFAULT_LOADS[0] < int(model.model.removeprefix("reference/memory-")) / 0.9 < DEFAULT_LOADS[-1]


def test_no_judge_is_in_the_estimate_since_none_reads_a_load_session():
    output = run(*ONE_FAMILY, "--load", 8, "--nudge", "none", "--grader", "mockllm/model", "--dry-run").stdout
    assert estimated(output, "mockllm/model (judge)")[0] == [0, 0, 0]


def test_a_run_stops_at_its_budget_resumes_and_uses_what_was_estimated():
    arms = [*ONE_FAMILY, "--load", "8,400", "--nudge", "none", "--nudge", "notes", "--control"]
    (_, tokens, _), _ = estimated(run(*arms, "--dry-run").stdout, "reference/memory-240")
    assert "token budget is spent" in run(*arms, "--token-budget", 1).stderr
    assert "--load has changed from 8, 400 to 8" in run("--resume", only_run(), "--load", 8).stderr
    assert run("--resume", only_run(), "--token-budget", "1M").exit_code == 0
    right, used = {}, 0
    for file in only_run().glob("*.eval"):
        info = read_eval_log(file, header_only=True).eval.metadata["followthrough"]
        for session in read_eval_log_sample_summaries(file):
            right[info["nudge"], info["disruptions"], session.id] = session.scores["load"].value
            used += sum(usage.total_tokens for usage in session.model_usage.values())
    assert (len(right), used) == (6, tokens)
    assert [key for key, share in right.items() if share < 1] == [("none", "on", "standing-400.v0")]


def test_the_estimate_for_a_live_model_grows_with_its_summaries_and_notes():
    def output(*options):
        printed = run("--model", "openai/any", *ONE_FAMILY, "--load", 1000, *options, "--dry-run").stdout
        return int(re.search(r"([\d,]+) out", printed)[1].replace(",", ""))

    plain = output("--nudge", "none")
    # Each of two summaries grows by 1,000 tokens. The notes hold 1,000 items.
    assert output("--nudge", "none", "--summary-tokens", 1500) - plain == pytest.approx(2000, rel=0.1)
    assert output("--nudge", "notes") - plain > 5000


def test_a_bound_reaches_the_summariser_and_names_the_arm_and_the_cost_comes_first():
    arms = ["--nudge", "none", "--summary-tokens", 500, "--summary-tokens", 1000]
    with FakeOpenAI(["Noted."]) as server:
        result = run("--model", MODEL, *ONE_FAMILY, "--load", 5000, *arms, env=server.env)
    assert re.search(r"Cost: +about [\d,]+ tokens.*\n.*\nLogs:", result.stdout)
    limits = re.findall(r"\((\d+) characters\)", " ".join(request.messages[-1].text for request in server.requests))
    assert sorted(limits) == ["2000", "2000", "4000", "4000"]
    hosts = set(load_sessions([str(only_run())]).table["host"])
    assert hosts == {"builtin", "builtin (summary_tokens=1000)"}


def test_a_load_past_the_models_window_is_refused_or_unscored_with_the_cause():
    small = "openai-api/fake/small-window"
    set_model_info(small, ModelInfo(context_length=2000))
    arm = [*ONE_FAMILY, "--load", 1000, "--nudge", "none"]
    with FakeOpenAI([OVERFLOW]) as server:
        refused = run("--model", small, *arm, env=server.env)
        assert (refused.exit_code, server.requests, Path("logs").exists()) == (2, [], False)
        assert "holds 2,000; choose a lower --load" in refused.stderr
        result = run("--model", MODEL, *arm, env=server.env)
    assert result.exit_code == 3 and "context" in result.stderr
