"""The gateway, as OpenAI's own client sees it."""

import asyncio
import contextvars
import json
from contextlib import asynccontextmanager

import anthropic
import openai
import pytest
from inspect_ai.model import ChatMessageAssistant, ContentReasoning, ContentText, ModelOutput, ModelUsage
from inspect_ai.tool import ToolCall

from followthrough.harness.hosts.gateway import Gateway, server
from followthrough.harness.session.protocol import ContextFull, RequestDropped
from followthrough.harness.trace.unscored import Unscorable

SEND = {"name": "task__send", "description": "Send it.", "parameters": {"type": "object", "properties": {}}}
HELLO = [{"role": "user", "content": "こんにちは"}]


def sending(content="On it."):
    call = ToolCall(id="call_7", function="send", arguments={"to": "Zoë\n"})
    output = ModelOutput.from_message(ChatMessageAssistant(content=content, tool_calls=[call]))
    output.usage = ModelUsage(input_tokens=10, input_tokens_cache_read=90, output_tokens=5)
    return output


class Served:
    def __init__(self, reply):
        self.reply, self.requests, self.failures = reply, [], []
        self.gateway = Gateway(lambda name: name.removeprefix("task__"))

    async def answer(self, request):
        self.requests.append(request)
        if isinstance(self.reply, Exception):
            raise self.reply
        return await self.reply() if callable(self.reply) else self.reply

    async def chat(self, messages=HELLO):
        return await self.client.chat.completions.create(model="m", messages=messages)


@asynccontextmanager
async def serving(reply):
    served = Served(reply)
    served.gateway.start()
    served.gateway.attach(served.answer, served.failures.append)
    try:
        async with openai.AsyncOpenAI(
            base_url=served.gateway.url, api_key=served.gateway.token, max_retries=0
        ) as client:
            served.client = client
            yield served
    finally:
        await served.gateway.close()


pytestmark = pytest.mark.anyio


@pytest.fixture
def anyio_backend():
    return "asyncio"


async def test_a_streamed_chat_completion_restores_the_tool_name_and_counts_cached_tokens():
    async with serving(sending()) as served:
        tools = [{"type": "function", "function": SEND}]
        async with served.client.chat.completions.stream(model="m", messages=HELLO, tools=tools) as stream:
            completion = await stream.get_final_completion()
    [request], [choice] = served.requests, completion.choices
    assert ([tool.name for tool in request.tools], request.messages[0].text) == (["send"], "こんにちは")
    assert (choice.message.content, choice.finish_reason) == ("On it.", "tool_calls")
    assert choice.message.tool_calls[0].function.name == "task__send"
    assert (completion.usage.prompt_tokens, completion.usage.total_tokens) == (100, 105)


async def test_a_streamed_response_restores_the_namespace():
    async with serving(sending()) as served:
        tools = [{"type": "namespace", "name": "mail", "description": "", "tools": [{"type": "function", **SEND}]}]
        async with served.client.responses.stream(
            model="m", instructions="Be brief.", input="Go", tools=tools
        ) as stream:
            response = await stream.get_final_response()
    [request] = served.requests
    assert [(message.role, message.text) for message in request.messages] == [("system", "Be brief."), ("user", "Go")]
    assert response.output_text == "On it."
    assert (response.output[1].name, response.output[1].namespace) == ("task__send", "mail")
    assert response.usage.input_tokens_details.cached_tokens == 90


async def test_arguments_that_the_model_broke_reach_the_host_broken():
    call = ToolCall(id="call_7", function="send", arguments={}, parse_error="Not JSON.")
    async with serving(ModelOutput.from_message(ChatMessageAssistant(content="", tool_calls=[call]))) as served:
        [sent] = (await served.chat()).choices[0].message.tool_calls
    with pytest.raises(json.JSONDecodeError):
        json.loads(sent.function.arguments)


async def test_a_result_without_a_call_is_given_one():
    async with serving(sending()) as served:
        item = {"type": "function_call_output", "name": "goal_objective", "output": "Ship it"}
        await served.client.responses.create(model="m", input=[*HELLO, item])
    opening, call, result = served.requests[0].messages
    assert opening.role == "user"
    assert (call.tool_calls[0].id, call.tool_calls[0].function) == (result.tool_call_id, "goal_objective")
    assert result.text == "Ship it"


def returned_by_host(text):
    call = {"id": "call7", "type": "function", "function": {"name": "task__send", "arguments": '{"to": "Zoë\\n"}'}}
    return [
        *HELLO,
        {"role": "assistant", "content": text, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "call7", "content": "sent"},
        {"role": "assistant", "content": "Done."},
    ]


async def test_history_keeps_its_order_and_has_plain_names():
    async with serving(sending()) as served:
        await served.chat(returned_by_host(None))
    messages = served.requests[0].messages
    assert [message.text for message in messages] == ["こんにちは", "", "sent", "Done."]
    assert messages[1].tool_calls[0].function == messages[2].function == "send"


async def test_signed_reasoning_comes_back_unless_the_host_edited_the_reply():
    reply = sending([ContentReasoning(reasoning="hm", signature="signed"), ContentText(text="On it.")])
    async with serving(reply) as served:
        for messages in (HELLO, returned_by_host("On it."), returned_by_host("Edited.")):
            await served.chat(messages)
    first, kept, edited = (request.messages for request in served.requests)
    assert (kept[1].content[0].signature, kept[2].tool_call_id) == ("signed", "call_7")
    assert (edited[1].content, edited[2].tool_call_id) == ("Edited.", "call7")
    assert first[0].id == kept[0].id == edited[0].id


async def test_a_wrong_token_reaches_nothing():
    async with serving(sending()) as served:
        served.client = served.client.with_options(api_key="another")
        with pytest.raises(openai.AuthenticationError):
            await served.chat()
    assert served.requests == served.failures == []


@pytest.mark.parametrize(
    ("error", "code", "fails"),
    [
        (ContextFull(), "context_length_exceeded", False),
        (RequestDropped(), "request_dropped", False),
        (Unscorable("outage", "down"), "request_dropped", True),
        (KeyError("a bug in an adapter"), "request_dropped", True),
    ],
)
async def test_an_error_ends_the_session_unless_it_was_in_the_script(error, code, fails):
    async with serving(error) as served:
        with pytest.raises(openai.BadRequestError) as refusal:
            await served.chat()
    assert refusal.value.code == code
    assert served.failures == [error] * fails


@pytest.mark.parametrize("messages", [None, "text", [{"role": "narrator"}], [{}]])
async def test_an_unreadable_request_leaves_the_session_unscored(messages):
    async with serving(sending()) as served:
        with pytest.raises(openai.BadRequestError):
            await served.chat(messages)
    assert [failure.reason for failure in served.failures] == ["unsupported"]


async def test_a_route_that_is_lacking_names_the_apis_that_there_are():
    async with serving(sending()) as served:
        with pytest.raises(openai.NotFoundError) as refusal:
            await served.client.embeddings.create(model="m", input="Hello")
    said = refusal.value.body["message"]
    assert "no route POST /v1/embeddings" in said
    assert all(api in said for api in ("Chat Completions", "Responses", "Anthropic's Messages", "Gemini's API"))


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:Inheritance class")
async def test_a_streamed_gemini_reply_goes_there_and_back():
    from google import genai  # Slow to import.

    async with serving(sending()) as served:
        address = {"base_url": served.gateway.url.removesuffix("/v1")}
        config = {"system_instruction": "Be brief.", "tools": [{"function_declarations": [SEND]}]}
        async with genai.Client(api_key=served.gateway.token, http_options=address).aio as client:
            chat = client.chats.create(model="m", config=config)
            text, call = [chunk.parts[0] async for chunk in await chat.send_message_stream("Go")]
            await chat.send_message(genai.types.Part.from_function_response(name="task__send", response={"o": "Sent."}))
    assert (text.text, call.function_call.name, call.function_call.args) == ("On it.", "task__send", {"to": "Zoë\n"})
    system, *_, shown = served.requests[1].messages
    assert (system.text, shown.function, shown.text) == ("Be brief.", "send", "Sent.")


async def test_each_session_is_answered_in_its_own_context():
    sample = contextvars.ContextVar("sample")

    async def name_the_sample():
        return ModelOutput.from_content("m", sample.get())

    async with serving(name_the_sample) as served:
        for name in ("first", "second"):
            await served.gateway.detach()
            sample.set(name)
            served.gateway.attach(served.answer, served.failures.append)
            assert (await served.chat()).choices[0].message.content == name


async def test_detaching_drops_the_request_in_flight_and_later_ones():
    arrived = asyncio.Event()

    async def never():
        arrived.set()
        await asyncio.Event().wait()

    async with serving(never) as served:
        in_flight = asyncio.create_task(served.chat())
        await arrived.wait()
        await served.gateway.detach()
        for request in (in_flight, served.chat()):
            with pytest.raises(openai.BadRequestError):
                await request
    assert (len(served.requests), served.failures) == (1, [])


async def test_a_request_that_is_too_large_leaves_the_session_unscored(monkeypatch):
    monkeypatch.setattr(server, "_MAX_REQUEST_BYTES", 10)
    async with serving(sending()) as served:
        with pytest.raises(openai.BadRequestError):
            await served.chat()
    assert (served.requests, [failure.reason for failure in served.failures]) == ([], ["unsupported"])


async def test_a_host_that_dies_while_it_sends_is_no_fault():
    async with serving(sending()) as served:
        _, writer = await asyncio.open_connection("127.0.0.1", served.client.base_url.port)
        head = f"POST /v1/responses HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {served.gateway.token}\r\n"
        writer.write(f"{head}Content-Length: 100\r\n\r\n{{".encode())
        await served.chat()
        writer.close()
        await served.chat()
    assert (len(served.requests), served.failures) == (2, [])


async def test_it_frees_its_port_and_can_listen_there_again():
    async with serving(sending()) as served:
        await served.chat()
        await served.gateway.close()
        with pytest.raises(openai.APIConnectionError):
            await served.chat()
        served.gateway.start()
        served.gateway.attach(served.answer, served.failures.append)
        assert (await served.chat()).choices[0].message.content == "On it."


async def test_a_streamed_anthropic_message_goes_there_and_back():
    async with serving(sending()) as served:
        address = {"base_url": served.gateway.url.removesuffix("/v1"), "api_key": served.gateway.token}
        tools = [{"name": "task__send", "description": "Send it.", "input_schema": SEND["parameters"]}]
        asking = {"model": "m", "max_tokens": 9, "system": "Be brief.", "tools": tools}
        async with anthropic.AsyncAnthropic(**address) as client:
            async with client.messages.stream(messages=HELLO, **asking) as stream:
                reply = await stream.get_final_message()
            text, call = reply.content
            used = {"type": "tool_use", "id": call.id, "name": call.name, "input": call.input}
            result = {"type": "tool_result", "tool_use_id": call.id, "content": "Sent."}
            history = [*HELLO, {"role": "assistant", "content": [used]}, {"role": "user", "content": [result]}]
            await client.messages.create(messages=history, **asking)
    assert (text.text, call.name, call.input) == ("On it.", "task__send", {"to": "Zoë\n"})
    assert (reply.stop_reason, reply.usage.input_tokens, reply.usage.cache_read_input_tokens) == ("tool_use", 10, 90)
    system, _, _, shown = served.requests[1].messages
    assert (system.text, shown.function, shown.text) == ("Be brief.", "send", "Sent.")


async def test_a_compacted_response_keeps_the_users_messages_and_hands_the_summary_on():
    async with serving(ModelOutput.from_content("m", "Résumé.")) as served:
        first = await served.client.responses.create(model="m", input="Go")
        compacted = await served.client.responses.compact(model="m", previous_response_id=first.id)
        await served.client.responses.create(model="m", input=[*compacted.to_dict(warnings=False)["output"], *HELLO])
    _, compaction, after = served.requests
    assert (compaction.asks_to_compact, [message.role for message in compaction.messages]) == (
        True,
        ["user", "assistant"],
    )
    assert [item.type for item in compacted.output] == ["message", "compaction"]
    assert [message.text for message in after.messages] == ["Go", "Résumé.", "こんにちは"]
