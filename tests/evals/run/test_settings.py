from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from followthrough.evals.run.models import ModelChoice, parse_model_args
from followthrough.evals.run.plan import make_plan, tags_of
from followthrough.evals.run.settings import Settings, combine_settings, read_run_file
from followthrough.harness.scenario.errors import InputError
from tests.evals.run.runs import run, write_scenarios

seeded = settings(derandomize=True, max_examples=40, deadline=None, database=None, suppress_health_check=[*HealthCheck])

NIGHTLY = """
models:
  - reference/steady
  - {model: reference/stalled, args: {rate: 0.5, seed: 3}}
nudges: [none, wording.yaml]
hosts: [builtin, codex@./build]
scenarios: ../mine
epochs: 2
takeover: yes
disruptions: on
token_budget: 1.5M
"""


@pytest.mark.parametrize("saved", [str.encode, lambda text: text.replace("\n", "\r\n").encode("utf-8-sig")])
def test_a_run_file_gives_typed_settings_with_paths_beside_it_and_flags_override_it(tmp_path, saved):
    (tmp_path / "ci").mkdir()
    Path("ci/nightly.yaml").write_bytes(saved(NIGHTLY))
    read = combine_settings(read_run_file(Path("ci/nightly.yaml")), {"epochs": "3"})
    assert [choice.args for choice in read.models] == [{}, {"rate": 0.5, "seed": 3}]
    assert read.nudges == ["none", str(tmp_path / "ci/wording.yaml")]
    assert read.hosts == ["builtin", f"codex@{tmp_path}/ci/build"]
    assert read.scenarios == [str(tmp_path / "mine")]
    assert (read.epochs, read.takeover, read.token_budget) == (3, True, 1_500_000)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("epochs: 2\nnudge: [line]", "run.yaml:2: unknown key 'nudge'; did you mean 'nudges'"),
        ("models:\n  - {model: a/b, url: x}", "run.yaml:2: unknown key 'url'"),
        ("models: []", "run.yaml:1: models"),
        ("\nepochs: 0", "run.yaml:2: epochs"),
        ("token_budget: lots", "run.yaml:1: token_budget: should be a number of tokens"),
        ("- one", "run.yaml:1: the file: should be a mapping"),
    ],
)
def test_a_bad_run_file_is_refused_with_its_line(text, message):
    Path("run.yaml").write_text(text)
    with pytest.raises(InputError, match=message):
        read_run_file(Path("run.yaml"))


@seeded
@given(st.integers(1, 10**9), st.sampled_from([("", 1), ("k", 10**3), ("M", 10**6)]), st.sampled_from(["", ",", "_"]))
def test_token_budgets_are_read_as_people_write_them(count, unit, separator):
    assert combine_settings({}, {"token_budget": f"{count:{separator}}{unit[0]}"}).token_budget == count * unit[1]


@seeded
@given(st.text(max_size=12))
def test_any_model_argument_can_be_stored(text):
    choice = ModelChoice(model="a/b", args=parse_model_args([f"x={text}"]))
    assert ModelChoice.model_validate_json(choice.model_dump_json()).identity == choice.identity


def test_the_defaults_suit_the_kind_of_run():
    offline, live = combine_settings({}, {}), combine_settings({}, {"models": ["openai/any"]})
    real = combine_settings({}, {"hosts": ["openclaw@2026.6.11", "openclaw@2026.9.6"]})
    assert offline.nudges == ["none", "line", "snapshot", "continuation", "system", "placebo"]
    assert (live.nudges, live.load_nudges, real.nudges) == (["none"], ["none", "notes"], ["none"])
    assert [choice.model for choice in real.models] == ["reference/forgetful"]
    assert (tags_of(offline, "short"), tags_of(real, "short"), tags_of(real, "delivery")) == (["quick"], ["hosts"], [])
    assert tags_of(combine_settings({}, {"forms": ["long"]}), "long") == []


@pytest.mark.parametrize("shards", [1, 2, 3, 7, 20])
def test_shards_share_out_every_session_once_and_evenly(shards):
    write_scenarios(one="short", two="long", three="delivery")
    plan = make_plan(combine_settings({}, {"scenarios": "mine", "nudges": ["none"], "variants": 4}))
    shares = [[id for ids in plan.sample_ids(k, shards).values() for id in ids] for k in range(1, shards + 1)]
    assert sorted(id for share in shares for id in share) == sorted(
        f"{name}.v{variant}" for name in ("one", "two", "three") for variant in range(4)
    )
    assert max(map(len, shares)) - min(map(len, shares)) <= 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--nudge none --nudge lien", "unknown nudge 'lien'"),
        ("--nudge line+snapshot --nudge snapshot+line", "nudge 'line+snapshot' is given 2 times"),
        ("--host builtin --host opneclaw@1.0.0", "unknown host 'opneclaw'"),
        ("--model reference/steady --model reference/stedy", "did you mean 'steady'"),
        ("--model reference/stedy --dry-run", "did you mean 'steady'"),
        ("--model nowhere/model", "not recognized"),
        ("--model nowhere --dry-run", "PROVIDER/NAME"),
        ("--model openai-api/keyless/model", "KEYLESS_API_KEY"),
        ("--grader nowhere/model", "not recognized"),
        ("--model-base-url localhost:80", "--model-base-url: should begin with http"),
        ("-M rate", "-M takes NAME=VALUE"),
        ("-M rate=2", "rate should be a number from 0 to 1"),
        ("--tags biling", "did you mean 'billing'"),
        ("--form long", "the selection is empty"),
        ("--form shrot", "--form: should be 'short', 'long', 'delivery' or 'load'"),
        ("--all --form long", "--form cannot be used with --all"),
        ("--epochs 0", "--epochs: should be greater than or equal to 1"),
        ("--workers two", "--workers: should be a valid integer"),
        ("--token-budget 1.5", "--token-budget: should be a number of tokens"),
        ("--takeover --disruptions off", "cannot go with disruptions=off"),
        ("--shard 4/3", "K from 1 to N"),
        ("--run-id ../up", "--run-id"),
        ("--run-id a.shards", "--run-id"),
        ("--out mine/one.yaml", "is a file, not a folder"),
        ("--log-dir mine/one.yaml/logs", "is a file, not a folder"),
        ("--log-dir ftp://logs", "a local folder or under s3://"),
        ("--resume mine", "holds no run"),
        ("--merge mine", "--scenarios cannot be used with --merge"),
        ("--config absent.yaml", "no such file"),
        ("--model-cost-config mine/one.yaml", "one.yaml:"),
    ],
)
def test_bad_input_is_refused_before_anything_runs(arguments, message):
    result = run("--scenarios", "mine", *arguments.split())
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr
    assert not Path("logs").exists()


@pytest.mark.parametrize("text", ["1.10", "no", "007", "x #1", "null", "", "[1]", "a: b", " 1 "])
def test_a_quoted_argument_in_a_run_file_stays_text(text):
    Path("run.yaml").write_text(
        f"""
        models:
          - {{model: a/b, args: &shared {{double: "{text}", nested: {{list: ['{text}', 7]}}, bare: no}}}}
        grader: {{model: a/c, args: {{<<: *shared}}}}
        """
    )
    read = combine_settings(read_run_file(Path("run.yaml")), {})
    stored = Settings.model_validate_json(read.model_dump_json())
    for choice in (*read.models, read.grader, *combine_settings(dict(stored), {}).models):
        assert choice.args == {"double": text, "nested": {"list": [text, 7]}, "bare": False}
        assert type(choice.args["double"]) is str


@pytest.mark.parametrize(
    ("typed", "value"),
    [
        ("x #1", "x #1"),
        ("5 #1", "5 #1"),
        ("#fff", "#fff"),
        ("'1.10'", "1.10"),
        ('{a: "#1"}', {"a": "#1"}),
        ("1.5", 1.5),
    ],
)
def test_a_model_argument_loses_no_text(typed, value):
    assert parse_model_args([f"x={typed}"]) == {"x": value}
