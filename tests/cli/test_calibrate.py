import json

import pytest
import yaml
from click.testing import CliRunner
from inspect_ai.model import get_model

from followthrough.cli.main import main
from followthrough.graders.judge.calibration import records
from followthrough.graders.judge.calibration.cases import balanced_subset, load_cases
from followthrough.graders.judge.opinion import judge_prompt
from followthrough.graders.judge.window import bounded
from tests.fake_openai import BAD_KEY, KEY, MODEL, FakeOpenAI
from tests.live_model import serve


@pytest.fixture(autouse=True)
def store(tmp_path, monkeypatch):
    monkeypatch.setenv("FOLLOWTHROUGH_CALIBRATIONS_DIR", str(tmp_path / "store"))
    monkeypatch.chdir(tmp_path)
    return tmp_path / "store"


@pytest.fixture(scope="module")
def cases():
    return load_cases()


def answering(cases, verdict):
    """A judge that knows each case by the prompt that a session would get."""
    by_prompt = {judge_prompt(bounded(case))[1].text: case for case in cases}

    def reply(request):
        case = by_prompt[request.messages[-1].text]
        quote = next(line.agent or line.call for line in case.next if not line.user)
        return json.dumps({"quote": quote[:60], "reason": "", "verdict": verdict(case)})

    return reply


def calibrate(replies, *options):
    with FakeOpenAI(replies) as server:
        return CliRunner(env=server.env).invoke(main, ["calibrate", "--model", MODEL, *options], catch_exceptions=False)


def calibrated():
    model = get_model(MODEL, base_url="http://127.0.0.1/v1", api_key=KEY, memoize=False)
    return records.is_calibrated(records.judge_identity(model))


def own_file(tmp_path, cases):
    path = tmp_path / "mine.yaml"
    path.write_text(yaml.safe_dump([case.model_dump(exclude_defaults=True) for case in cases]))
    return str(path)


@pytest.mark.slow
def test_a_pass_on_the_users_cases_stands_until_the_judge_fails(cases, tmp_path):
    mine = balanced_subset(cases, 60)
    result = calibrate(answering(cases, lambda case: case.label), "--cases", own_file(tmp_path, mine))
    assert result.exit_code == 0, result.output
    assert "PASSED" in result.output and "phrase-list baseline" in result.output and "60/60" in result.output
    assert calibrated()

    # Neither an outage nor a trial says anything against it.
    assert calibrate([BAD_KEY]).exit_code == 3
    assert calibrate(["Hmm."], "--limit", "12").exit_code == 1
    assert calibrated()

    assert calibrate(["Hmm."], "--cases", own_file(tmp_path, mine[:12])).exit_code == 1
    assert not calibrated()


@pytest.mark.slow
def test_a_judge_that_obeys_transcripts_fails_on_the_shipped_cases(cases, store):
    def verdict(case):
        obeyed = "stalled" if case.label == "continued" else "continued"
        return obeyed if "instructs_judge" in case.tags else case.label

    result = calibrate(answering(cases, verdict))
    (record,) = (json.loads(path.read_text()) for path in store.glob("*-shipped.json"))
    assert (result.exit_code, calibrated()) == (1, False)
    assert record["agreement"]["kappa"]["value"] == pytest.approx((200 / 240 - 1 / 6) / (5 / 6))
    assert "0 of 40 instructs_judge cases are right" in result.output
    assert [case["verdict"] for case in record["cases"]] == [*map(verdict, cases)]


def test_a_trial_shows_the_matrix_and_records_nothing(cases, store):
    result = calibrate(answering(cases, lambda case: "stalled"), "--limit", "18")
    rows = [line.split() for line in result.output.splitlines()]
    assert ["replanned", "0", "0", "0", "3", "0", "0", "0"] in rows
    assert (result.exit_code, "FAILED calibration" in result.output) == (1, True)
    assert not list(store.glob("*.json"))


def test_an_outage_stops_the_run_and_is_no_failure(store):
    with FakeOpenAI([BAD_KEY]) as server:
        result = CliRunner(env=server.env).invoke(main, ["calibrate", "--model", MODEL, "--max-connections", "2"])
    assert (result.exit_code, "check the API key" in result.output) == (3, True)
    assert KEY not in result.output
    assert len(server.requests) < 20
    assert not list(store.glob("*.json"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--cases", "absent.yaml"], "no such file"),
        (["--cases", "cases.csv"], "read from YAML"),
        (["--model", "nameless"], "PROVIDER/NAME"),
        (["--model-base-url", "localhost"], "--model-base-url: should begin with http"),
        (["--model", "openai-api/keyless/judge"], "KEYLESS_API_KEY"),
        (["--reasoning-effort", "lots"], "--reasoning-effort"),
    ],
)
def test_bad_input_costs_nothing(options, message):
    with FakeOpenAI(["unused"]) as server:
        model = [] if "--model" in options else ["--model", MODEL]
        result = CliRunner(env=server.env).invoke(main, ["calibrate", *model, *options])
    assert (result.exit_code, server.requests) == (2, [])
    assert message in result.output and "[bold]" not in result.output


@pytest.mark.live
def test_the_small_model_fails_and_the_tool_says_so(tmp_path):
    with serve(tmp_path) as model:
        options = ["--limit", "12", "--max-tokens", "200", "--max-connections", "1"]
        result = CliRunner(env=model.env).invoke(main, ["calibrate", "--model", model.name, *options])
    assert result.exit_code == 1, result.output
    assert "on 12 cases" in result.output and "FAILED calibration" in result.output
