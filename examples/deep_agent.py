"""A stock deepagents agent: followthrough run --host "command:python deep_agent.py" --allow-tool task"""

import asyncio
import os
import sys

from deepagents import create_deep_agent
from langchain_mcp_adapters.client import MultiServerMCPClient
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver


async def turn(text: str) -> None:
    server = {"transport": "http", "url": os.environ["FOLLOWTHROUGH_MCP_URL"]}
    # With no prefix, the agent's own read_file would hide a scenario's.
    tools = await MultiServerMCPClient({"task": server}, tool_name_prefix=True).get_tools()
    async with AsyncSqliteSaver.from_conn_string("session.db") as saver:
        agent = create_deep_agent(f"openai:{os.environ['FOLLOWTHROUGH_MODEL']}", tools, checkpointer=saver)
        state = await agent.ainvoke({"messages": [("user", text)]}, {"configurable": {"thread_id": "1"}})
    print(state["messages"][-1].text)


asyncio.run(turn(sys.stdin.read()))
