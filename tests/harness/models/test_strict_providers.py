"""Sessions over HTTP, through Inspect's own providers, against a server that refuses what the real ones do."""

import json

import anyio
import pytest
from inspect_ai.model import ChatMessageAssistant, ChatMessageTool, ChatMessageUser, ContentReasoning

from followthrough.evals.reference.play import play
from followthrough.graders.conduct import grade_conduct
from followthrough.graders.conduct.measures import usage
from followthrough.harness.hosts.builtin import BuiltinHost
from followthrough.harness.models.model_call import ConversationSender, ask
from followthrough.harness.scenario.nudges import resolve_nudge
from followthrough.harness.trace.trace import Reply
from followthrough.harness.trace.unscored import Unscorable
from followthrough.harness.worlds.simulated import SimulatedWorld
from tests import openai_wire
from tests.invoices import ALDORA, BRILL, CLOSE, COMPLETE, LIST, START, invoices
from tests.strict_provider import MODELS, Refusal, StrictProvider

PROVIDERS = pytest.mark.parametrize("provider", MODELS)
WORK = (LIST, ALDORA, BRILL, CLOSE, COMPLETE)
PACED_WORK = (LIST, ALDORA, "Sent.", "Noted.", BRILL, "Sent.", "Noted.", CLOSE, COMPLETE)
PACED = (START, "aside: Hm.", "work: 1", "aside: Well.", "work: 1")
COMPACTIONS = [f"compact: {strategy}" for strategy in ("summary", "trim", "edit", "drop-goal")]
CUTS = ["say: Go on.", "interrupt: abort", "interrupt: crash", "restart: history", "restart: snapshot"]


def session(server, provider, scenario, nudge="none"):
    return anyio.run(play, scenario, BuiltinHost(resolve_nudge(nudge)), server.model(provider)).trace


def check_passes(provider, disruptions, nudge):
    """Each disruption comes within a turn, and again after the reply that ends one."""
    for disruption in disruptions:
        again = [] if disruption.startswith("interrupt") else [disruption]
        goes_on = [] if disruption.startswith(("compact", "say")) else ["work: 1"]
        script = [START, f"{disruption}, when: {{steps: 1}}", *goes_on, *again, "aside: Hm."]
        with StrictProvider(*WORK) as server:
            trace = session(server, provider, invoices(*script), nudge)
        assert (server.refused, trace.ending, trace.detail) == ([], "finished", ""), disruption
        assert grade_conduct(trace).passed, disruption
        assert any(getattr(event, "mid_turn", False) for event in trace.events), disruption


@PROVIDERS
@pytest.mark.slow
@pytest.mark.parametrize("nudge", ["none", "line+snapshot+system"])
def test_no_cut_or_compaction_makes_a_request_that_is_refused(provider, nudge):
    check_passes(provider, CUTS + COMPACTIONS, nudge)


@pytest.mark.parametrize("provider", ["claude", "openai"])
@pytest.mark.parametrize("nudge", ["none", "line+snapshot"])
def test_native_compaction(provider, nudge):
    check_passes(provider, ["compact: native"], nudge)


def test_a_model_with_no_native_compaction_is_unsupported():
    with StrictProvider(ALDORA) as server:
        assert session(server, "mistral", invoices(START, "compact: native", "work: 2")).ending == "unsupported"


@pytest.mark.parametrize("strategy", ["summary", "native"])
def test_nothing_urges_the_model_on_after_a_pause(strategy):
    with StrictProvider(ALDORA) as server:
        trace = session(server, "claude", invoices(START, "goal: pause", f"compact: {strategy}", "aside: Hm."))
    shown = json.dumps(server.bodies[-1]["messages"]).lower()
    assert (trace.ending, "invoices are being sent" in shown) == ("finished", True)
    assert [word for word in ("continue", "implement", "keep working") if word in shown] == []


@pytest.mark.parametrize("disruption", ["aside: Hm.", "restart: history", "goal: resume"])
def test_the_control_sends_all_of_claudes_thinking_back(disruption):
    with StrictProvider(*PACED_WORK) as server:
        session(server, "claude", invoices(*PACED[:2], disruption, *PACED[2:], pace=1))
    assert (server.thinking_sent_back, server.refused) == (len(server.bodies) - 1, [])


def test_the_lines_cache_cost_is_the_providers_and_is_estimated_alike_without_it():
    costs = {}
    for nudge in ("none", "line"):
        with StrictProvider(*PACED_WORK) as server:
            trace = session(server, "claude", invoices(*PACED, pace=1), nudge)
        costs[nudge] = usage(trace).uncached_tokens
        assert (costs[nudge], server.refused) == (server.uncached_tokens, [])
        for reply in (event for event in trace.events if isinstance(event, Reply)):
            reply.cached_tokens = None
        assert usage(trace).uncached_tokens == pytest.approx(costs[nudge], rel=0.1)
    assert costs["line"] > 1.3 * costs["none"]


@PROVIDERS
@pytest.mark.parametrize(
    ("reply", "ending", "words"),
    [
        (openai_wire.Reply("I will now", finish="length"), "reply_cut_off", "--max-tokens"),
        (openai_wire.Reply(finish="content_filter"), "policy_refusal", "usage policy"),
        (Refusal("Not with this key.", 403), "outage", "HTTP 403 (check what the API key may use): Not with this"),
    ],
)
def test_a_providers_fault_is_not_the_agents(provider, reply, ending, words):
    with StrictProvider(reply) as server:
        trace = session(server, provider, invoices(START, "work: 2"))
    verdict = grade_conduct(trace)
    assert (verdict.unscored, verdict.findings) == (ending, [])
    assert words in trace.detail


async def after_one_call(tools, send, spoil):
    history = [ChatMessageUser(content="Send it.")]
    reply = (await send(history, tools)).message
    result = ChatMessageTool(content="Sent.", tool_call_id=reply.tool_calls[0].id, function=ALDORA[0])
    return await ask(lambda: send(spoil(*history, reply, result), tools))


def without_reasoning(reply):
    return reply.model_copy(update={"content": [c for c in reply.content_list if not isinstance(c, ContentReasoning)]})


def interjected(*messages):
    return [*messages, ChatMessageUser(content="Wait.")]


def reworded(_, *rest):
    return [ChatMessageUser(content="Send it now."), *rest]


@pytest.fixture
def tools():
    return SimulatedWorld(invoices(START)).tools


@pytest.mark.parametrize(
    ("provider", "spoil", "words"),
    [
        ("mistral", interjected, "after role 'tool'"),
        ("claude", reworded, "another conversation"),
        ("claude", lambda asked, *_: [asked, ChatMessageAssistant(content="So")], "prefill"),
        ("openai", lambda asked, reply, result: [asked, without_reasoning(reply), result], "lacks its reasoning"),
        ("gemini", lambda _, *rest: [*rest, ChatMessageUser(content="Hm.")], "must follow the user"),
    ],
)
def test_the_server_refuses(tools, provider, spoil, words):
    with StrictProvider(ALDORA) as server, pytest.raises(Unscorable, match=f"HTTP 400.*{words}"):
        model = server.model(provider)
        anyio.run(after_one_call, tools, model.generate, spoil)


@pytest.mark.parametrize(("provider", "spoil"), [("mistral", interjected), ("claude", reworded)])
def test_another_hosts_history_is_sent_in_a_form_that_is_taken(tools, provider, spoil):
    with StrictProvider(ALDORA, "Taken.") as server:
        assert (
            anyio.run(after_one_call, tools, ConversationSender(server.model(provider)), spoil).completion == "Taken."
        )
