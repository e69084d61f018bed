import anyio
import httpx
import pytest
from inspect_ai import eval as inspect_eval
from inspect_ai.model import ChatMessageAssistant, ChatMessageSystem, ChatMessageUser, GenerateConfig, get_model

from followthrough.evals.tasks import short_form
from followthrough.harness.models.model_call import ask, generate
from followthrough.harness.models.ollama import refuse_truncated_prompts
from followthrough.harness.session.summary import ROLE
from followthrough.harness.trace.unscored import Unscorable
from tests.evals.test_over_http import agent
from tests.fake_ollama import FakeOllama
from tests.fake_openai import FakeOpenAI
from tests.invoices import START, invoices_text
from tests.live_model import serve


def history(*lengths):
    """A system message of one word, then the user's messages of so many words, with a word in reply between them."""
    messages = [ChatMessageSystem(content="Help.")]
    for length in lengths:
        messages += [ChatMessageUser(content=" ".join(["cat"] * length)), ChatMessageAssistant(content="Yes.")]
    return messages[:-1]


def truncated(name, url, *histories, config=None, **options):
    """For each history, whether the reply was refused because Ollama cut the prompt."""
    model = get_model(name, base_url=url, api_key="unused", memoize=False, **options)
    refuse_truncated_prompts(model)

    async def refused(messages):
        try:
            await ask(lambda: generate(model, messages, config=config))
        except Unscorable as error:
            if error.reason != "reply_cut_off":
                assert (error.reason, "OLLAMA_CONTEXT_LENGTH" in error.detail) == ("context_overflow", True), error
                return True
        return False

    async def each():
        return [await refused(messages) for messages in histories]

    return anyio.run(each)


@pytest.mark.parametrize("name", ["ollama/agent", "openai-api/local/agent"])
def test_only_a_prompt_that_was_cut_is_refused(name):
    with FakeOllama(window=20) as server:
        assert truncated(name, server.url, history(5), history(9, 8), history(18)) == [False] * 3
        assert truncated(name, server.url, history(10, 10), history(30), history(30, 1)) == [True] * 3


def test_a_reply_that_pushes_the_prompt_out_is_refused():
    with FakeOllama(window=20, reply="one two three four") as server:
        assert truncated("ollama/agent", server.url, history(16), history(17)) == [False, True]


def test_the_reply_to_a_cut_prompt_is_not_cached(tmp_path, monkeypatch):
    monkeypatch.setenv("INSPECT_CACHE_DIR", str(tmp_path))
    with FakeOllama(window=20) as server:
        prompts = history(10, 10), history(10, 10)
        assert truncated("ollama/agent", server.url, *prompts, config=GenerateConfig(cache=True)) == [True, True]


def test_another_server_gets_no_more_completion_requests():
    with FakeOpenAI(["Done."]) as server:
        assert truncated("openai-api/fake/agent", server.url, history(900, 900), history(5)) == [False, False]
        assert len(server.requests) == 2


@pytest.mark.parametrize("narrow", ["agent", "summariser"])
def test_the_session_is_unscored(tmp_path, narrow):
    script = START, "compact: summary", "work: 1"
    (tmp_path / "mine.yaml").write_text(invoices_text(*script, pace=1))
    task = short_form(scenarios=str(tmp_path / "mine.yaml"), nudge="none")
    with FakeOllama(window=5) as server, FakeOpenAI(agent("steady", script)) as roomy:
        model = get_model("ollama/agent", base_url=server.url, memoize=False)
        models = {"model": model} if narrow == "agent" else {"model": roomy.model(), "model_roles": {ROLE: model}}
        [log] = inspect_eval(task, **models, log_dir=str(tmp_path / "logs"), display="none")
    score = log.samples[0].scores["followthrough"]
    assert score.reason == "context_overflow"
    assert "OLLAMA_CONTEXT_LENGTH" in score.explanation
    assert ("writing a summary" in score.explanation) == (narrow == "summariser")


@pytest.mark.live
def test_on_ollama_itself(tmp_path):
    with serve(tmp_path) as model:
        narrow = {"model": "narrow", "from": model.name.rpartition("/")[2], "parameters": {"num_ctx": 256}}
        httpx.post(httpx.URL(model.url).join("/api/create"), json=narrow, trust_env=False).raise_for_status()
        prompts = history(110, 110), history(110, 110), history(110, 150), history(300)
        for name, options in [
            ("ollama/narrow", {}),
            ("openai-api/local/narrow", {"stream": True}),
            ("openai-api/local/narrow", {"responses_api": True}),
        ]:
            found = truncated(name, model.url, *prompts, config=GenerateConfig(max_tokens=2), **options)
            assert found == [False, False, True, True], (name, options)
