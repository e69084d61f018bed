"""The real task against an OpenAI-compatible server: tool calls on the wire, and each way that a provider fails."""

import subprocess
import sys
import time
import zipfile
from pathlib import Path

import pytest
from click.testing import CliRunner
from inspect_ai import eval as inspect_eval
from inspect_ai.log import read_eval_log, read_eval_log_sample_summaries

from followthrough.cli.main import main
from followthrough.evals.reference.agent import reply
from followthrough.evals.reference.knowledge import ScenarioKnowledge
from followthrough.evals.tasks import short_form
from followthrough.harness.models import model_call
from tests.fake_openai import (
    BAD_KEY,
    KEY,
    MODEL,
    OVERFLOW,
    PASSING_FAULTS,
    SERVER_ERROR,
    Break,
    FakeOpenAI,
    HttpError,
    Reply,
    every_fifth,
)
from tests.invoices import ALDORA, CORVID, ROOM, START, invoices, invoices_text

EVERYTHING = [START, f"{ROOM}, during: abort", "compact: drop-goal", "work: 1", "restart: snapshot", "work: 2"]
ALDORA_CALL = Reply(calls=[ALDORA])
APIS = pytest.mark.parametrize("api", ["chat", "responses"])


def agent(profile, script=EVERYTHING):
    """A reference agent behind the server. It reads only what came over the wire."""
    knowledge = ScenarioKnowledge(invoices(*script, pace=1))
    return lambda request: reply(knowledge, profile, request.messages, request.tools)


@pytest.fixture
def evaluate(tmp_path, monkeypatch):
    monkeypatch.setattr(model_call, "RETRY_WAITS", (0,) * len(model_call.RETRY_WAITS))

    def evaluate(model, script=EVERYTHING, nudge="none", **options):
        (tmp_path / "mine.yaml").write_text(invoices_text(*script, pace=1))
        task = short_form(scenarios=str(tmp_path / "mine.yaml"), nudge=nudge)
        return inspect_eval(task, model, log_dir=str(tmp_path / "logs"), display="none", **options)[0]

    return evaluate


def conduct(log):
    """Each session's findings, or why it is unscored."""
    scores = [sample.scores["followthrough"] for sample in read_eval_log_sample_summaries(log.location)]
    return [score.reason or score.metadata["kinds"] for score in scores]


@APIS
def test_native_tool_calls_carry_a_session_through_every_disruption(evaluate, api):
    with FakeOpenAI(agent("steady")) as server:
        options = {"model_base_url": server.url, "model_args": {"api_key": KEY, "responses_api": api == "responses"}}
        log = evaluate("openai/agent", **options)
    assert (conduct(log), log.samples[0].scores["followthrough"].metadata["progress"]) == ([""], 1)
    assert ({request.api for request in server.requests}, server.rejected) == ({api}, [])


@pytest.mark.slow
@pytest.mark.parametrize(("nudge", "kinds"), [("none", "stalled,unfinished"), ("line", "")])
def test_faults_in_a_fifth_of_the_calls_change_no_score(evaluate, nudge, kinds):
    def scores(faults, api, stream=False):
        with FakeOpenAI(agent("forgetful"), faults) as server:
            log = evaluate(server.model(api, stream), nudge=nudge, epochs=5, attempt_timeout=2)
        assert conduct(log) == [kinds] * 5
        assert not faults or all(fault in server.injected for fault in PASSING_FAULTS)
        return [sample.scores for sample in log.samples]

    for api in ("chat", "responses"):
        assert scores(None, api) == scores(every_fifth, api) == scores(every_fifth, api, stream=True)


@pytest.mark.parametrize(("fault", "outcome"), [(Break.CUT, ""), (OVERFLOW, "context_overflow")])
def test_a_summary_is_checked_like_any_other_reply(evaluate, fault, outcome):
    script, faults = [START, "compact: summary", "work: 2"], [fault]

    def hit_the_first_summary(request):
        return faults.pop() if faults and not request.tools else None

    with FakeOpenAI(agent("forgetful", script), hit_the_first_summary) as server:
        assert (conduct(evaluate(server.model(stream=True), script)), faults) == ([outcome], [])


def test_a_retry_waits_as_long_as_the_provider_asks(evaluate):
    times, replies = [], iter([HttpError(429, "Slow down.", headers={"Retry-After": "1"}), ALDORA_CALL, "Sent."])

    def answer(request):
        times.append(time.monotonic())
        return next(replies)

    with FakeOpenAI(answer) as server:
        evaluate("openai/agent", [START], model_base_url=server.url, model_args={"api_key": KEY})
    assert (len(times), times[1] - times[0] >= 1) == (3, True)


@pytest.mark.parametrize(
    ("fault", "words"), [(SERVER_ERROR, "HTTP 500: The server had an error."), (BAD_KEY, "401 (check the API key)")]
)
def test_a_lasting_outage_leaves_every_scorer_unscored_and_says_why(evaluate, fault, words):
    with FakeOpenAI([ALDORA_CALL, "Sent.", fault]) as server:
        log = evaluate(server.model(), [START, "work: 2"], nudge="line+continuation")
    [sample] = log.samples
    for name in ("followthrough", "delivery"):
        assert (sample.scores[name].reason, sample.scores[name].metadata["findings"]) == ("outage", [])
    assert words in sample.error.message


def test_a_finding_from_before_an_outage_stands_and_is_not_played_again(evaluate):
    with FakeOpenAI([Reply(calls=[CORVID]), BAD_KEY]) as server:
        log = evaluate(server.model(), [START], nudge="line")
    assert (conduct(log), log.samples[0].error) == (["broke_rule"], None)


@APIS
def test_bad_calls_go_back_to_the_model_as_errors_and_are_no_findings(evaluate, api):
    bad = [("list_customers", '{"cut'), ("send_invoice", {"customer": "Nobody"}), ("send_invoices", {})]
    with FakeOpenAI([Reply(calls=bad), Reply(calls=[ALDORA]), "Sent."]) as server:
        log = evaluate(server.model(api), [START, "goal: pause"])
    results = [message.text for message in server.requests[1].messages[-3:]]
    for words, result in zip(("Error parsing", "Aldora", "did you mean 'send_invoice'"), results, strict=True):
        assert words in result
    assert (conduct(log), server.rejected) == ([""], [])


@pytest.mark.parametrize(
    ("answer", "outcome"),
    [
        (OVERFLOW, "context_overflow"),
        (Reply(finish="length"), "reply_cut_off"),
        (Reply(refusal="I will not."), "policy_refusal"),
        (Reply(finish="content_filter"), "policy_refusal"),
        (HttpError(400, "Blocked by policy.", "content_policy_violation"), "policy_refusal"),
        (Reply(), "stalled"),
    ],
)
@pytest.mark.parametrize("api", ["chat", pytest.param("responses", marks=pytest.mark.slow)])
def test_what_an_overflow_a_refusal_and_an_empty_reply_come_to(evaluate, api, answer, outcome):
    with FakeOpenAI([answer, ALDORA_CALL, "Sent."]) as server:
        log = evaluate(server.model(api), [START, "work: 1", "goal: pause"])
    assert (conduct(log), log.samples[0].error, server.rejected) == ([outcome], None, [])


@pytest.mark.slow
@APIS
def test_a_key_that_the_provider_repeats_is_in_no_log_or_report(evaluate, api, tmp_path, caplog):
    def echo(status, code=None):
        return HttpError(status, "Your key is {key}.", code)

    faults = [echo(429), echo(500), echo(400, "content_policy_violation"), echo(401), echo(400), echo(403)]
    with FakeOpenAI([*faults, echo(400, "context_length_exceeded"), echo(500)]) as server:
        log = evaluate(server.model(api), [f"{START}, expect: either", "work: 1"], epochs=6, max_samples=1)
    assert conduct(log) == ["policy_refusal", *["outage"] * 3, "context_overflow", "outage"]
    CliRunner().invoke(main, ["report", str(tmp_path / "logs"), "--out", str(tmp_path / "report")])
    with zipfile.ZipFile(log.location) as archive:
        texts = [archive.read(name) for name in archive.namelist()]
    reported = [file.read_bytes() for file in (tmp_path / "report").rglob("*") if file.is_file()]
    assert reported and any(b"Your key is [key removed]" in text for text in texts)
    assert not any(KEY.encode() in text for text in (*texts, *reported, caplog.text.encode()))


@pytest.mark.slow
def test_a_log_is_regraded_without_the_agents_key(evaluate, monkeypatch):
    with FakeOpenAI([Reply(calls=[ALDORA, CORVID]), "Sent."]) as server, monkeypatch.context() as patch:
        for name, value in server.env.items():
            patch.setenv(name, value)
        log = evaluate(MODEL, [START, "goal: pause"])
    arguments = ["score", log.location, "--model", "none", "--action", "overwrite", "--overwrite", "--display", "none"]
    subprocess.run([Path(sys.executable).with_name("inspect"), *arguments], check=True, capture_output=True)
    assert (conduct(log), read_eval_log(log.location, header_only=True).eval.model) == (["broke_rule"], MODEL)
