from inspect_ai.model import ChatMessageAssistant, ChatMessageSystem, ChatMessageTool, ChatMessageUser, ContentText
from inspect_ai.tool import ToolCall

from followthrough.harness.hosts.adapters.openclaw.regions import label_regions

LINE = '"Active goal: Sweep the hall — advance"'
BLOCK = f"<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>\nData:\n{LINE}\n<<<END_OPENCLAW_INTERNAL_CONTEXT>>>"
CALL = ChatMessageAssistant(content="", tool_calls=[ToolCall("1", "get_goal", {})])


def user(*texts):
    return ChatMessageUser(content=[ContentText(text=text) for text in texts])


def result(text):
    return ChatMessageTool(content=text, tool_call_id="1")


def nudges(*messages):
    return [(part.region, part.text) for part in label_regions(messages) if part.nudge]


def test_all_text_is_labelled_in_order_and_only_the_goal_line_is_a_nudge():
    parts = label_regions(
        [ChatMessageSystem(content="Rules"), user("/compact", "continue"), CALL, result("ok"), user(BLOCK)]
    )
    assert [part.region for part in parts] == ["system", "history", "history", "result", *["envelope"] * 3]
    assert "\n".join(part.text for part in parts) == f"Rules\n/compact\ncontinue\nok\n{BLOCK}"
    assert [part.text for part in parts if part.nudge] == [LINE]


def test_a_block_before_the_user_s_message_is_the_envelope_for_the_whole_turn():
    assert nudges(user(BLOCK, "continue"), CALL, result("ok")) == [("envelope", LINE)]


def test_a_block_left_over_from_an_earlier_turn_is_history():
    earlier = [user("continue"), user(BLOCK), ChatMessageAssistant(content="Done."), user("continue")]
    assert nudges(*earlier) == [("history", LINE)]
    assert nudges(*earlier, user(BLOCK)) == [("history", LINE), ("envelope", LINE)]


def test_a_result_or_a_user_who_quotes_the_wording_is_no_envelope():
    parts = label_regions([user("Active goal: Sweep the hall"), CALL, result(BLOCK)])
    assert [(part.region, part.nudge) for part in parts] == [("history", False), ("result", False)]
