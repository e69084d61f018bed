import anyio
import pytest
from inspect_ai.model import GenerateConfig, get_model

from followthrough.evals.reference.play import play
from followthrough.graders.conduct import grade_conduct
from followthrough.harness.goals import Nudge
from followthrough.harness.hosts.builtin import BuiltinHost
from tests.fake_openai import KEY, FakeOpenAI, Reply
from tests.invoices import ALDORA, LIST, START, invoices

FIRST_TURN = [Reply(calls=[LIST]), Reply(calls=[ALDORA]), "Aldora has hers."]


def session(model, strategy):
    # Paced, because the first turn ends after one step, which would otherwise be a finding.
    scenario = invoices(START, f"compact: {strategy}", "aside: Hm.", "goal: pause", pace=1)
    return anyio.run(play, scenario, BuiltinHost(Nudge()), model).trace


@pytest.mark.parametrize("strategy", ["trim", "edit"])
def test_the_last_reply_stays(strategy):
    with FakeOpenAI([*FIRST_TURN, "Yes."]) as server:
        assert session(server.model(), strategy).ending == "finished"
    assert "Aldora has hers." in [message.text for message in server.requests[-1].messages]


@pytest.mark.parametrize("strategy", ["summary", "trim", "edit"])
@pytest.mark.parametrize("name", ["large", "gpt-4o"])
def test_a_models_name_cuts_no_result_and_fetches_no_tokeniser(monkeypatch, name, strategy):
    fetched = []
    monkeypatch.setattr("tiktoken.get_encoding", fetched.append)
    monkeypatch.setattr("tiktoken.encoding_for_model", fetched.append)
    with FakeOpenAI([*FIRST_TURN, "Yes."]) as server:
        config = GenerateConfig(max_retries=0)
        model = get_model(f"openai-api/fake/{name}", base_url=server.url, api_key=KEY, config=config, memoize=False)
        assert (session(model, strategy).ending, fetched) == ("finished", [])
    before, after = (
        [message.text for message in request.messages if message.role == "tool"] for request in server.requests[2:4]
    )
    assert (len(before), after) == (2, before)


@pytest.mark.parametrize(
    ("summary", "reason"),
    [
        (Reply(), "summary_empty"),
        (Reply(calls=[LIST]), "summary_empty"),
        (Reply(refusal="No."), "summary_refused"),
        (Reply("The user asked", finish="length"), "summary_cut_off"),
    ],
)
def test_a_broken_summary_is_not_the_agents_fault(summary, reason):
    with FakeOpenAI([*FIRST_TURN, summary]) as server:
        verdict = grade_conduct(session(server.model(), "summary"))
    assert (verdict.unscored, verdict.findings) == (reason, [])
