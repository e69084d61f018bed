import json
from collections import Counter

import anyio
import jsonschema
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from inspect_ai.model import ChatMessageAssistant, ChatMessageSystem, ChatMessageTool, ChatMessageUser
from inspect_ai.tool import ToolCall, ToolCallError

from followthrough.harness.models.json_actions import MALFORMED, action_text, as_plain_text, json_actions, read_action
from followthrough.harness.worlds.simulated import tool_info
from tests.fake_openai import FakeOpenAI, Reply

TOOLS = [tool_info("paint", "Paint it.", {"colour": ["red", "green", "blue"]}), tool_info("say", "Announce.", {})]
HISTORY = [
    ChatMessageSystem(content="Be useful."),
    ChatMessageUser(content="Paint it."),
    ChatMessageAssistant(content="", tool_calls=[ToolCall("1", "paint", {"colour": "pink"})]),
    ChatMessageTool(content="", tool_call_id="1", function="paint", error=ToolCallError("unknown", "no pink")),
    ChatMessageAssistant(content="There is no pink."),
    ChatMessageUser(content="Red, then."),
]
PAINT_RED = '{"action": {"tool": "paint", "arguments": {"colour": "red"}}}'
seeded = settings(derandomize=True, max_examples=100, database=None, deadline=None)


def exchange(replies, seeds=("s",), api="chat"):
    async def play(model):
        return [await json_actions(model, seed)(HISTORY, TOOLS) for seed in seeds]

    with FakeOpenAI(replies) as server:
        return anyio.run(play, server.model(api)), server.requests


@pytest.mark.parametrize("api", ["chat", "responses"])
def test_the_model_gets_text_and_a_schema_and_its_action_becomes_a_call(api):
    [output], [request] = exchange([PAINT_RED], api=api)
    [call] = output.message.tool_calls
    assert (call.function, call.arguments, output.stop_reason) == ("paint", {"colour": "red"}, "tool_calls")
    assert output.usage.output_tokens == 8
    assert not request.tools
    system, *rest = (message.text for message in request.messages)
    assert all(words in system for words in ("Be useful.", "Paint it.", '"red"', '"green"', '"blue"'))
    assert rest == [
        "Paint it.",
        PAINT_RED.replace("red", "pink"),
        "Tool result: Error: no pink",
        '{"action": {"say": "There is no pink."}}',
        "Red, then.",
    ]
    allows = jsonschema.Draft202012Validator(request.schema["schema"]).is_valid
    assert [allows(json.loads(text)) for text in (PAINT_RED, rest[3], rest[1], "{}")] == [True, True, False, False]


def test_the_order_of_options_follows_the_seed_and_favours_none():
    _, requests = exchange([PAINT_RED], seeds=["0", *map(str, range(30))])
    prompts = [request.messages[0].text for request in requests]
    assert prompts[0] == prompts[1]
    firsts = Counter(min(('"red"', '"green"', '"blue"'), key=prompt.index) for prompt in prompts)
    assert len(firsts) == 3
    assert min(firsts.values()) >= 5
    assert {prompt.index("- paint") < prompt.index("- say") for prompt in prompts} == {True, False}


@pytest.mark.parametrize(
    ("reply", "tool", "text"),
    [
        (f"```json\r\n{PAINT_RED}\r\n```", "paint", ""),
        ('{"tool": "say"}', "say", ""),
        ('{"action": {"say": "Done."}}', None, "Done."),
        (Reply('{"action": {"say": "On and o', finish="length"), None, "On and o"),
        (Reply(PAINT_RED, finish="length"), "paint", ""),
        (Reply(PAINT_RED[:-5], finish="length"), MALFORMED, PAINT_RED[:-5]),
        ("I will paint it.", MALFORMED, "I will paint it."),
        (Reply(refusal="I will not."), None, "I will not."),
        (Reply("Filtered.", finish="content_filter"), None, "Filtered."),
        (Reply(), None, ""),
    ],
)
def test_what_each_reply_means(reply, tool, text):
    [output], _ = exchange([reply])
    assert [call.function for call in output.message.tool_calls or []] == ([tool] if tool else [])
    assert output.message.text == text


@pytest.mark.parametrize(
    "text",
    [
        "[]",
        '{"action": 3}',
        '{"tool": "paint", "arguments": "red"}',
        '{"say": 1}',
        PAINT_RED * 2,
        "[" * 100_000,
        "\ud800",
    ],
    ids=range(7),
)
def test_anything_else_is_a_tool_error_that_shows_the_right_form(text):
    assert '{"action": {"tool": NAME' in read_action(text, "1").parse_error


@seeded
@given(st.text(), st.dictionaries(st.text(), st.text() | st.integers() | st.booleans()))
def test_what_is_written_reads_back(text, arguments):
    call = ToolCall("1", text, arguments)
    assert read_action(action_text(ChatMessageAssistant(content="", tool_calls=[call])), "1") == call
    assert read_action(action_text(ChatMessageAssistant(content=text)), "1") == text


def test_plain_text_has_no_tool_structures_and_keeps_everything_else():
    plain = as_plain_text(HISTORY)
    assert [message.role for message in plain] == ["system", "user", "assistant", "user", "assistant", "user"]
    assert not plain[2].tool_calls
    assert "pink" in plain[2].text
    assert "no pink" in plain[3].text
    assert plain[:2] + plain[4:] == HISTORY[:2] + HISTORY[4:]
