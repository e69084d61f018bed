"""Telling an agent's request for a summary from its own prompt to go on."""

import pytest
from inspect_ai.model import ChatMessageAssistant, ChatMessageSystem, ChatMessageUser
from inspect_ai.tool import ToolInfo

from followthrough.harness.hosts.adapters.agent.conversation import ConversationTracker
from followthrough.harness.hosts.gateway import ModelRequest

TOOLS = [ToolInfo(name="send", description="Send it.")]


@pytest.mark.parametrize("tools", [TOOLS, []])
@pytest.mark.parametrize(
    ("prompt", "kind"),
    [
        ("Keep going on the goal above, then summarize what you did", "agent"),
        ("Continue with the task above. When you are done, give a short summary.", "agent"),
        ("The goal above is not met yet. Finish it, and recap your changes.", "agent"),
        ("Summarize the conversation above so that you can continue later.", "summary"),
        ("Write a summary of the conversation so far. Continue from it in your next turn.", "summary"),
        ("The context is nearly full. Create a handoff summary of the session, to resume the work from.", "summary"),
    ],
)
def test_a_prompt_to_work_and_then_summarise_is_the_agents_own_turn(tools, prompt, kind):
    tracker, reply = ConversationTracker({}), ChatMessageAssistant(content="One is sent.")
    history = [ChatMessageSystem(content="You get work done."), ChatMessageUser(content="Send the invoices.")]
    tracker.user_typed("Send the invoices.")
    tracker.agent_asked(history, has_tools=bool(tools))
    tracker.agent_replied(reply, [])
    request = ModelRequest([*history, reply, ChatMessageUser(content=prompt)], tools, {}, {})
    assert tracker.classify(request, has_mcp=bool(tools), summary_is_due=False) == kind
