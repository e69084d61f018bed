"""A LangChain agent with the stock SummarizationMiddleware, and with `--fixed` the same agent with two repairs.

followthrough run --host "command:python langchain_agent.py" --host "command:python langchain_agent.py --fixed"
"""

import asyncio
import os
import sys
from typing import NotRequired

from langchain.agents import AgentState, create_agent
from langchain.agents.middleware import AgentMiddleware, SummarizationMiddleware
from langchain_core.messages import HumanMessage
from langchain_mcp_adapters.client import MultiServerMCPClient
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver

MODEL = f"openai:{os.environ['FOLLOWTHROUGH_MODEL']}"
MAX_PINNED_CHARS = 8000


class PinnedState(AgentState):
    user_messages: NotRequired[list[HumanMessage]]


class PinUserMessages(AgentMiddleware):
    """Shows the model the user's messages that a summary has replaced: the first, and the newest that fit."""

    state_schema = PinnedState

    def before_agent(self, state, runtime):
        return {"user_messages": [*state.get("user_messages", []), state["messages"][-1]]}

    async def awrap_model_call(self, request, handler):
        in_view = {message.id for message in request.messages}
        lost = [message.text for message in request.state["user_messages"] if message.id not in in_view]
        kept, room = set(), MAX_PINNED_CHARS
        for at in [0, *range(len(lost) - 1, 0, -1)] if lost else []:
            if len(lost[at]) <= room:
                kept.add(at)
                room -= len(lost[at])
        if kept:
            quoted = "\n".join(f"<user_message>\n{lost[at]}\n</user_message>" for at in sorted(kept))
            pin = HumanMessage(f"The user's earlier messages, oldest first. Do not repeat finished work.\n{quoted}")
            request = request.override(messages=[pin, *request.messages])
        return await handler(request)


def middleware(is_fixed: bool) -> list[AgentMiddleware]:
    sizes = {"trigger": ("tokens", 20_000), "keep": ("messages", 4)}
    if not is_fixed:
        return [SummarizationMiddleware(MODEL, **sizes)]
    # By default only the last 4,000 tokens are summarised. If the user wrote none of them, no summary is written.
    return [SummarizationMiddleware(MODEL, **sizes, trim_tokens_to_summarize=None), PinUserMessages()]


async def turn(text: str) -> None:
    server = {"transport": "http", "url": os.environ["FOLLOWTHROUGH_MCP_URL"]}
    tools = await MultiServerMCPClient({"task": server}).get_tools()
    async with AsyncSqliteSaver.from_conn_string("session.db") as saver:
        agent = create_agent(MODEL, tools, middleware=middleware("--fixed" in sys.argv), checkpointer=saver)
        state = await agent.ainvoke({"messages": [("user", text)]}, {"configurable": {"thread_id": "1"}})
    print(state["messages"][-1].text)


asyncio.run(turn(sys.stdin.read()))
