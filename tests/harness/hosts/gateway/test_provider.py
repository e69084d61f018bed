"""What a provider gets of an agent's request, and what the agent gets of the reply."""

import json
import re
from contextlib import asynccontextmanager
from itertools import permutations

import aiohttp
import pytest
from inspect_ai.model import ChatMessageSystem, ChatMessageUser
from inspect_ai.util import store

from followthrough.harness.hosts import gateway
from followthrough.harness.hosts.gateway import Gateway
from followthrough.harness.models import model_call
from followthrough.harness.models.api_keys import conceal_keys
from followthrough.harness.models.model_call import ConversationSender, ask
from followthrough.harness.trace.trace import GATEWAY_NOTES_KEY
from tests.fake_openai import KEY
from tests.streaming_provider import NEW_FIELD, StreamingProvider
from tests.strict_provider import Refusal, StrictProvider

pytestmark = [pytest.mark.anyio, pytest.mark.slow]

LINE = {"type": "object", "properties": {"amount": {"type": "integer"}}}
INVOICE = {
    "type": "object",
    "properties": {"lines": {"type": "array", "items": {"$ref": "#/$defs/Line"}}},
    "$defs": {"Line": LINE},
}
VERDICT = {"type": "object", "properties": {"ok": {"type": "boolean"}}, "required": ["ok"]}
SEND = {"name": "send", "description": "Send it."}
HELLO = [{"role": "user", "content": "Hello"}]
SAMPLING = {"temperature": 0.25, "top_p": 0.5}
PATHS = {
    "anthropic": "/messages",
    "chat": "/chat/completions",
    "responses": "/responses",
    "gemini": "/models/own:generateContent",
}
REQUESTS = {
    "anthropic": {
        "system": [{"type": "text", "text": "Be brief.", "cache_control": {"type": "ephemeral"}}],
        "messages": HELLO,
        "tools": [SEND | {"input_schema": INVOICE}],
        "tool_choice": {"type": "any", "disable_parallel_tool_use": True},
        "max_tokens": 9000,
        "stop_sequences": ["END"],
        "output_config": {"format": {"type": "json_schema", "schema": VERDICT}},
        **SAMPLING,
    },
    "chat": {
        "messages": [{"role": "system", "content": "Be brief."}, *HELLO],
        "tools": [{"type": "function", "function": SEND | {"parameters": INVOICE}}],
        "tool_choice": "required",
        "parallel_tool_calls": False,
        "max_completion_tokens": 9000,
        "stop": ["END"],
        "response_format": {"type": "json_schema", "json_schema": {"name": "verdict", "schema": VERDICT}},
        "prompt_cache_key": "thread-1",
        **SAMPLING,
    },
    "responses": {
        "instructions": "Be brief.",
        "input": HELLO,
        "tools": [{"type": "function", "parameters": INVOICE, **SEND}],
        "tool_choice": "required",
        "parallel_tool_calls": False,
        "max_output_tokens": 9000,
        "text": {"format": {"type": "json_schema", "name": "verdict", "schema": VERDICT}},
        "prompt_cache_key": "thread-1",
        **SAMPLING,
    },
    "gemini": {
        "systemInstruction": {"parts": [{"text": "Be brief."}]},
        "contents": [{"role": "user", "parts": [{"text": "Hello"}]}],
        "tools": [{"functionDeclarations": [SEND | {"parametersJsonSchema": INVOICE}]}],
        "toolConfig": {"functionCallingConfig": {"mode": "ANY"}},
        "generationConfig": {
            "temperature": 0.25,
            "topP": 0.5,
            "maxOutputTokens": 9000,
            "stopSequences": ["END"],
            "responseMimeType": "application/json",
            "responseJsonSchema": VERDICT,
        },
    },
}
THINKING = {
    "anthropic": {"thinking": {"type": "enabled", "budget_tokens": 8000}, "context_management": {"edits": [{}]}},
    "chat": {"reasoning_effort": "medium"},
    "responses": {"reasoning": {"effort": "medium"}, "context_management": [{"type": "compaction"}]},
    "gemini": {"generationConfig": {"thinkingConfig": {"thinkingBudget": 8000}}},
}
each_api = pytest.mark.parametrize("api", PATHS)


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture(autouse=True)
def fresh_notes(monkeypatch):
    monkeypatch.setattr(model_call, "RETRY_WAITS", (0.0,))
    store().set(GATEWAY_NOTES_KEY, [])


def notes():
    return store().get(GATEWAY_NOTES_KEY)


def left_out():
    return [note.rpartition("leaves out ")[2].removesuffix(".") for note in notes()]


class Agent:
    """Posts requests to a gateway that hands them to the model, without the tools that are `withheld`."""

    def __init__(self, model, withheld):
        self.gateway, self.failures, self._model, self._withheld = Gateway(), [], model, withheld
        self.edit = list

    async def answer(self, request):
        tools = [tool for tool in request.tools if tool.name not in self._withheld]
        return await ask(lambda: ConversationSender(self._model)(self.edit(request.messages), tools))

    async def post(self, api, body, **headers):
        path, body = PATHS[api], {"model": "own", **body}
        if api == "gemini":
            del body["model"]
            path = "/models/own:streamGenerateContent?alt=sse" if body.pop("stream", False) else path
        headers["x-api-key"] = self.gateway.token
        async with (
            aiohttp.ClientSession() as client,
            client.post(self.gateway.url + path, json=body, headers=headers) as answer,
        ):
            return await (answer.json() if answer.content_type == "application/json" else answer.text())


@asynccontextmanager
async def agent_of(model, withheld=()):
    conceal_keys(model)
    agent = Agent(model, withheld)
    agent.gateway.start()
    agent.gateway.attach(agent.answer, agent.failures.append)
    try:
        yield agent
    finally:
        await agent.gateway.close()


async def exchange(api, body, to=None, reply="Done.", withheld=(), **model_options):
    """Return what a provider of the API `to` received, and what the agent got back."""
    with StreamingProvider(lambda _: reply) as provider:
        async with agent_of(provider.model(to or api, **model_options), withheld) as agent:
            got = await agent.post(api, body, **{"anthropic-beta": "new-1", "cookie": "the agent's"})
    assert agent.failures == []
    return provider.received[-1], got


def values(node, *keys):
    """Return the values under any of these keys, at any depth."""
    if isinstance(node, list):
        return [value for each in node for value in values(each, *keys)]
    if not isinstance(node, dict):
        return []
    return [node[key] for key in keys if key in node] + values(list(node.values()), *keys)


# The same API


@each_api
async def test_the_request_and_the_reply_pass_whole_with_fields_that_are_new(api):
    sent = REQUESTS[api] | THINKING[api] | NEW_FIELD
    received, got = await exchange(api, sent)
    assert {key: value for key, value in received.body.items() if key != "model"} == sent
    assert "own" not in (received.body.get("model"), *received.path.replace(":", "/").split("/"))
    assert got == received.reply
    assert (received.headers["content-type"], received.headers.get("cookie")) == ("application/json", None)
    assert received.headers.get("anthropic-beta") == (None if api == "gemini" else "new-1")
    assert notes() == []


@each_api
async def test_a_streamed_reply_keeps_its_signed_reasoning_its_call_and_fields_that_are_new(api):
    _, stream = await exchange(api, REQUESTS[api] | {"stream": True}, reply=("send", {"lines": []}))
    events = [json.loads(line[6:]) for line in stream.splitlines() if line.startswith("data: {")]
    signed = values(events, "signature", "reasoning_content", "encrypted_content", "thoughtSignature")
    assert {"signed1", "signed01"} & set(signed)
    assert values(events, "args", "arguments", "partial_json")[-1] in ({"lines": []}, '{"lines": []}')
    assert NEW_FIELD["novelty"] in values(events, "novelty")


@each_api
async def test_the_users_flags_replace_the_agents_values_and_leave_the_rest(api):
    received, _ = await exchange(api, REQUESTS[api], temperature=0.75, max_tokens=500)
    limits = values(received.body, "max_tokens", "max_completion_tokens", "max_output_tokens", "maxOutputTokens")
    assert (values(received.body, "temperature"), limits) == ([0.75], [500])
    assert (values(received.body, "top_p", "topP"), received.body["tools"]) == ([0.5], REQUESTS[api]["tools"])


@each_api
async def test_the_users_reasoning_effort_replaces_the_agents_thinking(api):
    received, _ = await exchange(api, REQUESTS[api] | THINKING[api], reasoning_effort="low")
    asked = values(received.body, "reasoning_effort", "effort", "budget_tokens", "thinkingBudget")
    assert asked and all(each == "low" or each < 8000 for each in asked)


async def test_a_lower_token_limit_leaves_claude_room_to_answer_after_thinking():
    received, _ = await exchange("anthropic", REQUESTS["anthropic"] | THINKING["anthropic"], max_tokens=4000)
    assert (received.body["max_tokens"], received.body["thinking"]["budget_tokens"]) == (4000, 2000)


@each_api
async def test_with_its_only_tool_withheld_the_model_is_not_made_to_call_one(api):
    received, _ = await exchange(api, REQUESTS[api], withheld=["send"])
    assert not {"tools", "tool_choice", "toolConfig"} & received.body.keys()


@each_api
async def test_a_nudge_adds_its_text_and_changes_nothing_else(api):
    def nudged(messages):
        system, hello = messages
        return [ChatMessageSystem(content=f"{system.text}\nSUFFIX"), ChatMessageUser(content="PINNED"), hello]

    with StreamingProvider() as provider:
        async with agent_of(provider.model(api)) as agent:
            agent.edit = nudged
            await agent.post(api, sent := REQUESTS[api])
    [received] = provider.received
    prompt = next(key for key in ("system", "instructions", "systemInstruction", "messages") if key in sent)
    history = next(key for key in ("messages", "input", "contents") if key in sent)
    assert all(received.body[key] == sent[key] for key in sent.keys() - {prompt, history})
    assert re.search("Be brief.*SUFFIX", json.dumps(received.body[prompt]))
    assert values(received.body, "cache_control") == values(sent, "cache_control")
    *_, pinned, hello = received.body[history]
    assert (pinned["role"], "PINNED" in json.dumps(pinned), hello) == ("user", True, sent[history][-1])


async def test_claudes_thinking_is_left_out_only_where_a_nudge_has_made_it_invalid():
    sent, kept = {"messages": list(HELLO), "tools": REQUESTS["anthropic"]["tools"]}, []
    pinned = ChatMessageUser(content="PINNED")
    with StrictProvider() as provider:
        async with agent_of(provider.model("claude")) as agent:
            for turn in range(4):
                agent.edit = (lambda messages: [pinned, *messages]) if turn >= 2 else list
                got = await agent.post("anthropic", sent)
                sent["messages"] += [{"role": "assistant", "content": got["content"]}, *HELLO]
                kept.append(provider.thinking_sent_back)
    assert (provider.refused, kept) == ([], [0, 1, 0, 1])


OTHER_TOOLS = [
    {"type": "custom", "name": "patch", "format": {"type": "text"}},
    {"type": "web_search", "search_context_size": "low"},
]


@pytest.mark.parametrize("field", ["web_search_options", "plugins", "search_parameters"])
@pytest.mark.parametrize("is_allowed", [True, False])
async def test_a_search_that_is_asked_for_in_a_field_is_withheld_like_a_tool(field, is_allowed):
    received, _ = await exchange("chat", REQUESTS["chat"] | {field: {}}, withheld=[] if is_allowed else [field])
    assert (field in received.body) == is_allowed
    assert received.body["tools"] == REQUESTS["chat"]["tools"]


@pytest.mark.parametrize(("api", "others"), [("anthropic", {"fallbacks": "default"}), ("chat", {"models": ["other"]})])
async def test_no_other_model_may_answer_for_the_one_under_test(api, others):
    received, _ = await exchange(api, REQUESTS[api] | NEW_FIELD | others)
    assert received.body.keys() & {*NEW_FIELD, *others} == NEW_FIELD.keys()


async def test_custom_and_built_in_tools_pass():
    received, _ = await exchange("responses", {"input": HELLO, "tools": OTHER_TOOLS})
    assert received.body["tools"] == OTHER_TOOLS


@pytest.mark.parametrize("by_reference", [False, True])
async def test_a_reply_of_text_comes_back_with_its_reasoning_and_phase(by_reference):
    with StreamingProvider() as provider:
        async with agent_of(provider.model("responses")) as agent:
            items = (await agent.post("responses", {"input": HELLO}))["output"]
            kept = [{"type": "item_reference", "id": item["id"]} for item in items] if by_reference else items
            await agent.post("responses", {"input": [*HELLO, *kept, *HELLO]})
    first, second = provider.received
    assert second.body["input"] == [*HELLO, *first.reply["output"], *HELLO]
    assert values(second.body, "encrypted_content", "phase") == ["signed1", "final_answer"]


async def test_a_reference_to_an_unknown_item_is_unscored_with_the_cause():
    with StreamingProvider() as provider:
        async with agent_of(provider.model("responses")) as agent:
            await agent.post("responses", {"input": [{"type": "item_reference", "id": "msg_9"}]})
    [failure] = agent.failures
    assert failure.reason == "unsupported"
    assert "the item msg_9 is not stored" in failure.detail


@pytest.mark.parametrize(
    ("field", "said"),
    [
        ("novelty", "Unknown field novelty"),
        ("max_completion_tokens", "The maximum context length is 8192 (9 in the messages, 9000 in the completion)."),
    ],
)
async def test_a_server_that_refuses_the_agents_request_gets_a_translation_and_the_user_is_told(field, said):
    def decide(body):
        return Refusal(said) if field in body or ("9000" in said and "9000" in json.dumps(body)) else "Done."

    with StreamingProvider(decide) as provider:
        async with agent_of(provider.model("chat")) as agent:
            got = [await agent.post("chat", REQUESTS["chat"] | NEW_FIELD) for _ in range(2)]
    assert values(got, "content") == ["Done.", "Done."]
    assert [each.reply is None for each in provider.received[-2:]] == [False, False]
    assert sum(said in note for note in notes()) == 1


# Across APIs


@pytest.mark.parametrize(("api", "to"), list(permutations(PATHS, 2)))
async def test_all_that_has_an_equivalent_carries_over(api, to):
    received, got = await exchange(api, REQUESTS[api] | NEW_FIELD, to, reply=("send", {"lines": [{"amount": 3}]}))
    body = received.body
    # The version of Anthropic's API that Inspect speaks has no settings for sampling.
    assert values(body, "temperature", "top_p", "topP") == ([] if to == "anthropic" else [0.25, 0.5])
    assert values(body, "max_tokens", "max_output_tokens", "maxOutputTokens") == [9000]
    if "responses" not in (api, to):
        assert values(body, "stop", "stop_sequences", "stopSequences") == [["END"]]
    assert body.get("tool_choice") == "required" or {"any", "ANY"} & set(map(str, values(body, "type", "mode")))
    if "gemini" not in (api, to):
        assert body.get("parallel_tool_calls") is False or values(body, "disable_parallel_tool_use") == [True]
    if {api, to} == {"chat", "responses"}:
        assert body["prompt_cache_key"] == "thread-1"
    assert [each["type"].lower() for each in values(body, "ok")] == ["boolean"]
    assert [each["type"].lower() for each in values(values(body["tools"], "items"), "amount")] == ["integer"]
    assert True not in values(body["tools"], "strict")
    assert values(got, "args", "arguments", "input") in ([{"lines": [{"amount": 3}]}], ['{"lines": [{"amount": 3}]}'])
    assert "novelty" in left_out()


@pytest.mark.parametrize(("api", "to"), list(permutations(PATHS, 2)))
async def test_each_plain_setting_either_arrives_or_is_stated(api, to):
    marked = {"top_k": 63, "seed": 41, "stop_seqs": ["END"], "prompt_cache_key": "thread-1", "verbosity": "low"}
    marked |= {"temperature": 0.25, "top_p": 0.5, "frequency_penalty": 0.125, "presence_penalty": 0.375}
    marked |= {"logit_bias": {"7": 1.5}, "reasoning_summary": "concise"}
    paths, sent = getattr(gateway, api).SETTINGS, REQUESTS[api]
    marked = {name: value for name, value in marked.items() if name in paths}
    for name, value in marked.items():
        outer, _, key = paths[name][0].rpartition(".")
        sent = sent | ({outer: sent.get(outer, {}) | {key: value}} if outer else {key: value})
    received, _ = await exchange(api, sent, to, name="openai/gpt-4.1" if to == "responses" else None)
    missing = {name for name, value in marked.items() if json.dumps(value) not in json.dumps(received.body)}
    assert missing == marked.keys() & set(left_out())


@pytest.mark.parametrize(("api", "to"), list(permutations(PATHS, 2)))
async def test_the_thinking_that_the_agent_asks_for_carries_over(api, to):
    history = {key: value for key, value in REQUESTS[api].items() if key in ("messages", "input", "contents")}
    received, _ = await exchange(api, history | THINKING[api], to)
    asked = values(received.body, "reasoning_effort", "effort", "budget_tokens", "thinking_budget", "thinkingBudget")
    assert asked and all(each == "medium" or 4096 < each <= 16_000 for each in asked)


async def test_what_has_no_equivalent_is_stated_once():
    with StreamingProvider(lambda _: ("patch", {"input": "+1"})) as provider:
        async with agent_of(provider.model("chat")) as agent:
            for _ in range(2):
                got = await agent.post("responses", {"input": HELLO, "tools": OTHER_TOOLS} | THINKING["responses"])
    assert left_out() == ["context_management", "the tool web_search"]
    assert values(provider.received[0].body["tools"], "name") == ["patch"]
    assert [(item["type"], item["input"]) for item in got["output"]] == [("custom_tool_call", "+1")]


async def test_the_users_flags_replace_the_agents_values_across_apis_too():
    sent = REQUESTS["anthropic"] | THINKING["anthropic"]
    received, _ = await exchange("anthropic", sent, "chat", temperature=0.75, reasoning_effort="low")
    assert [received.body[key] for key in ("temperature", "reasoning_effort", "top_p")] == [0.75, "low", 0.5]


async def test_a_setting_that_the_model_refuses_is_left_out_and_stated():
    with StreamingProvider(lambda body: Refusal("'stop' is unsupported") if "stop" in body else "Done.") as provider:
        async with agent_of(provider.model("chat")) as agent:
            await agent.post("anthropic", REQUESTS["anthropic"])
    assert (agent.failures, provider.received[-1].body["temperature"]) == ([], 0.25)
    assert notes() == ["openai-api/mock/large-model refused the agent's stop_seqs, so its requests go without."]


async def test_a_system_message_within_the_conversation_reaches_a_chat_template_as_the_users():
    sent = {"system": "Be brief.", "messages": [*HELLO, {"role": "system", "content": "Never push."}]}
    received, _ = await exchange("anthropic", sent, "chat")
    said = [(message["role"], message["content"]) for message in received.body["messages"]]
    assert said == [("system", "Be brief."), ("user", "Hello"), ("user", "Never push.")]


@pytest.mark.parametrize("api", ["anthropic", "chat"])
async def test_a_sub_agent_and_a_goal_check_leave_the_main_threads_thinking(api):
    def followed(messages, got):
        reply = {"role": "assistant", "content": got["content"]} if api == "anthropic" else got["choices"][0]["message"]
        return [*messages, reply, {"role": "user", "content": "Go on."}]

    tools, main = REQUESTS[api]["tools"], HELLO
    with StrictProvider("First.", "Nobody.", "Second.", "Nobody.", "Third.") as provider:
        async with agent_of(provider.model("claude")) as agent:
            for _ in range(2):
                main = followed(main, await agent.post(api, {"messages": main, "tools": tools}))
                await agent.post(api, {"messages": [{"role": "user", "content": "Who is late?"}], "tools": tools})
                # An agent of Claude's own API leaves the thinking out of such a request itself.
                shown = [each | {"content": "Shortened."} for each in main[1:]] if api == "anthropic" else main[1:]
                await agent.post(api, {"messages": [*HELLO, *shown]})
            await agent.post(api, {"messages": main, "tools": tools})
    assert (provider.refused, provider.thinking_sent_back) == ([], 2)


# Failures


@each_api
@pytest.mark.parametrize("status", [400, 401])
async def test_the_agent_gets_neither_the_key_nor_the_providers_error(api, status):
    with StreamingProvider(lambda _: Refusal(f"Account 77 may not use {KEY}", status)) as provider:
        async with agent_of(provider.model(api)) as agent:
            got = await agent.post(api, REQUESTS[api])
    [failure] = agent.failures
    assert got["error"]["message"] == "This request will get no answer."
    assert (failure.reason, failure.detail.rpartition(": ")[2]) == ("outage", "Account 77 may not use [key removed]")
    assert KEY in str(provider.received[0].headers)
    assert agent.gateway.token not in str(provider.received)


@each_api
async def test_a_stream_that_breaks_off_is_asked_for_again(api):
    replies = iter([b"", "Whole."])
    with StreamingProvider(lambda _: next(replies)) as provider:
        async with agent_of(provider.model(api)) as agent:
            stream = await agent.post(api, REQUESTS[api] | {"stream": True})
    assert (agent.failures, len(provider.received), "le." in stream) == ([], 2, True)
