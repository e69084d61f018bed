"""Whole sessions of a small agent, on a provider that the gateway forwards to."""

import json

import anyio
import pytest
from inspect_ai import eval as inspect_eval

from followthrough.evals.reference.play import play
from followthrough.evals.tasks import short_form
from followthrough.harness.scenario.nudges import resolve_nudge
from tests.evals.run.runs import run
from tests.fake_openai import KEY
from tests.harness.hosts.adapters.agent.test_any_agent import TOY, toy
from tests.invoices import ALDORA, OBJECTIVE, START, invoices, invoices_text
from tests.streaming_provider import StreamingProvider
from tests.strict_provider import Refusal

pytestmark = pytest.mark.slow


def replying(*replies):
    remaining = iter(replies)
    return lambda body: next(remaining, "Done.") if body.get("tools") else "One invoice went out."


def evaluated(folder, model, habits="", **flags):
    (path := folder / "invoices.yaml").write_text(invoices_text(START, "restart: history", "work: 1"))
    task = short_form(scenarios=str(path), host=f"command:{TOY} {habits}")
    [log] = inspect_eval(task, model=model, log_dir=str(folder), display="none", log_model_api=True, **flags)
    return log


def test_each_call_is_in_the_log_with_its_request_and_usage(tmp_path):
    with StreamingProvider(replying(ALDORA)) as provider:
        log = evaluated(tmp_path, provider.model("chat"), "titles", temperature=0.25)
    calls = [event for event in log.samples[0].events if event.event == "model"]
    assert len(calls) == len(provider.received) == 5
    assert {(call.call.request["model"], call.call.request["temperature"]) for call in calls} == {("large-model", 0.25)}
    assert calls[1].output.message.tool_calls[0].function == "send_invoice"
    assert "customer" in next(tool for tool in calls[1].tools if tool.name == "send_invoice").parameters.properties
    [usage] = log.stats.model_usage.values()
    assert (usage.input_tokens, usage.input_tokens_cache_read, usage.output_tokens) == (50, 450, 40)


@pytest.mark.parametrize("status", [400, 401, 500])
def test_a_key_that_the_provider_repeats_is_not_in_the_log(tmp_path, status):
    with StreamingProvider(lambda _: Refusal(f"Not with {KEY}", status)) as provider:
        log = evaluated(tmp_path, provider.model("chat"), max_retries=0)
    stored = log.model_dump_json()
    assert ("Not with [key removed]" in stored, KEY in stored) == (True, False)


def test_a_run_says_once_that_its_requests_were_translated(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "invoices.yaml").write_text(invoices_text(START, "restart: history", "work: 1"))
    with StreamingProvider(lambda body: "Done." if "tool_choice" in body else Refusal("Choose a tool.")) as provider:
        model = ["--model", "openai-api/mock/m", "--model-base-url", provider.url("chat"), "-M", "responses_api=false"]
        options = ["--scenarios", "invoices.yaml", "--host", f"command:{TOY}", "--epochs", 2, "--nudge", "none"]
        said = run(*model, *options, env={"MOCK_API_KEY": KEY}).output
    assert said.count("so the session's requests are translated: Choose a tool.") == 1


@pytest.mark.parametrize("api", ["chat", "anthropic"])
@pytest.mark.parametrize(
    ("kind", "before", "after", "found"),
    [
        ("recall", ALDORA, ("search_history", {"query": "Corvid"}), OBJECTIVE),
        (
            "notes",
            ("write_file", {"path": "n.md", "content": "Not Corvid"}),
            ("read_file", {"path": "n.md"}),
            "Not Corvid",
        ),
    ],
)
def test_a_nudges_tool_brings_back_what_the_compaction_removed(api, kind, before, after, found):
    nudge, scenario = resolve_nudge(kind), invoices(START, "compact: summary", "say: Go on.")
    with StreamingProvider(replying(before, "Later.", after)) as provider:
        model = provider.model(api)
        trace = anyio.run(lambda: play(scenario, toy("on-usage")(nudge), model, nudge=nudge)).trace
    assert (trace.ending, trace.detail) == ("finished", "")
    reminded, answered = (json.dumps(each.body["messages"]) for each in provider.received[-2:])
    assert ("search_history" if kind == "recall" else "n.md") in reminded
    assert (found in reminded, found in answered) == (False, True)
