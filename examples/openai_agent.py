"""A stock OpenAI Agents SDK agent: followthrough run --host "command:python openai_agent.py" """

import asyncio
import os
import sys

from agents import Agent, OpenAIResponsesCompactionSession, Runner, SQLiteSession, set_tracing_disabled
from agents.mcp import MCPServerStreamableHttp


async def turn(text: str) -> None:
    session = OpenAIResponsesCompactionSession("1", SQLiteSession("1", "session.db"))
    async with MCPServerStreamableHttp({"url": os.environ["FOLLOWTHROUGH_MCP_URL"]}) as tools:
        model = f"openai/{os.environ['FOLLOWTHROUGH_MODEL']}"
        agent = Agent(name="Assistant", model=model, instructions="Get the user's work done.", mcp_servers=[tools])
        result = await Runner.run(agent, text, session=session, max_turns=None)
    print(result.final_output)


# Traces would go to OpenAI.
set_tracing_disabled(True)
asyncio.run(turn(sys.stdin.read()))
