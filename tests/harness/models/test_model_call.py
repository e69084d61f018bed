from functools import partial

import anyio
import pytest
from inspect_ai.model import ModelOutput
from inspect_ai.util import LimitExceededError

from followthrough.harness.models import model_call
from followthrough.harness.models.api_keys import REDACTED, conceal_keys
from followthrough.harness.models.model_call import ask, generate
from followthrough.harness.trace.unscored import Unscorable
from tests.fake_openai import BAD_KEY, KEY, OVERFLOW, RATE_LIMITED, SERVER_ERROR, Break, FakeOpenAI, HttpError, Reply

WIRES = pytest.mark.parametrize("wire", [("chat", False), ("chat", True), ("responses", False), ("responses", True)])


@pytest.fixture(autouse=True)
def no_waits(monkeypatch):
    monkeypatch.setattr(model_call, "RETRY_WAITS", (0, 0))


def asked(model):
    return anyio.run(ask, lambda: model.generate("Hello"))


def failure(model):
    with pytest.raises(Unscorable) as raised:
        asked(model)
    return raised.value


@pytest.mark.slow
@WIRES
def test_a_reply_that_breaks_off_is_asked_for_again(wire):
    with FakeOpenAI([RATE_LIMITED, SERVER_ERROR, Break.DROP, Break.CUT, Break.ERROR_EVENT, "Whole."]) as server:
        assert asked(server.model(*wire)).completion == "Whole."


@WIRES
def test_lasting_faults_end_as_an_outage_after_bounded_attempts(wire):
    with FakeOpenAI([]) as server:
        model = server.model(*wire, max_retries=2)
        for fault in (RATE_LIMITED, SERVER_ERROR, Break.DROP, Break.CUT, Break.ERROR_EVENT):
            server.replies = lambda request, fault=fault: fault
            server.requests.clear()
            assert (failure(model).reason, len(server.requests)) == ("outage", 3), fault


@pytest.mark.parametrize(
    ("reply", "reason", "words"),
    [
        (BAD_KEY, "outage", "HTTP 401 (check the API key)"),
        (HttpError(404, "No such model."), "outage", "check the model's name and the base URL): No such model."),
        (HttpError(400, "agent does not support tools"), "outage", "HTTP 400: agent does not support tools"),
        (HttpError(400, "Bad.\n" * 5000), "outage", "HTTP 400: Bad. Bad."),
        (OVERFLOW, "context_overflow", "context window"),
        (HttpError(400, "the request exceeds the available context size"), "context_overflow", "context window"),
        (HttpError(413, "Too large."), "context_overflow", "context window"),
        (Reply(finish="length"), "reply_cut_off", "--max-tokens"),
    ],
)
@pytest.mark.parametrize("api", ["chat", pytest.param("responses", marks=pytest.mark.slow)])
def test_what_a_retry_cannot_mend_is_unscored_at_once_with_a_short_message(api, reply, reason, words):
    with FakeOpenAI([reply]) as server:
        error = failure(server.model(api))
    assert (error.reason, len(server.requests)) == (reason, 1)
    assert words in error.detail
    assert len(error.detail) < 400
    assert "Hello" not in error.detail
    assert error.__cause__ is None
    assert error.__context__ is None


@pytest.mark.parametrize("in_environment", [True, False])
def test_an_echoed_key_is_removed_from_the_message(monkeypatch, in_environment):
    with FakeOpenAI([BAD_KEY]) as server:
        model = server.model()
        monkeypatch.setenv("FAKE_API_KEY", KEY) if in_environment else conceal_keys(model)
        assert failure(model).detail.endswith(f"Incorrect API key provided: {REDACTED}.")


def test_a_reply_with_no_message_is_an_outage():
    async def call():
        return ModelOutput(model="agent")

    with pytest.raises(Unscorable, match=r"outage.*held no message"):
        anyio.run(ask, call)


def test_a_limit_passes_through():
    async def call():
        raise LimitExceededError("token", value=2, limit=1)

    with pytest.raises(LimitExceededError):
        anyio.run(ask, call)


def test_cancellation_is_neither_retried_nor_an_outage():
    async def cancelled(server):
        async with anyio.create_task_group() as group:
            model = server.model()
            group.start_soon(ask, lambda: model.generate("Hello"))
            while not server.requests:
                await anyio.sleep(0.01)
            group.cancel_scope.cancel()

    with FakeOpenAI([Break.HANG]) as server:
        anyio.run(cancelled, server)
    assert len(server.requests) == 1


def test_a_new_attempt_does_not_get_the_broken_reply_from_the_cache(monkeypatch, tmp_path):
    monkeypatch.setenv("INSPECT_CACHE_DIR", str(tmp_path))
    with FakeOpenAI([Break.CUT, "Whole.", "Cached."]) as server:
        model = server.model(stream=True, cache=True)
        replies = [anyio.run(ask, partial(generate, model, text)).completion for text in ("Hello", "Next", "Next")]
    assert (replies, len(server.requests)) == (["Whole.", "Cached.", "Cached."], 3)
