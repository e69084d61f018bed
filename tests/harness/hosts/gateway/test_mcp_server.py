import signal
import sys
from contextlib import asynccontextmanager

import aiohttp
import pytest
from inspect_ai.model import get_model
from mcp import Client, ClientSession, MCPError, StdioServerParameters, stdio_client
from mcp.client.streamable_http import create_mcp_http_client, streamable_http_client

from followthrough.harness.hosts.adapters.agent import mcp_stdio
from followthrough.harness.hosts.gateway.mcp_server import McpToolServer
from followthrough.harness.session.session import Agent, RecordingSession
from followthrough.harness.trace.trace import Trace
from tests.support import canned, scenario

pytestmark = pytest.mark.anyio

CHORES = """
id: chores
form: short
pace: 1
tests: Tools.
tools:
  sweep: {description: Sweep a room., effect: write, params: {room: [台所, hall]}, returns: "Swept {{ args.room }}."}
goals:
  chores: {objective: Sweep the kitchen., steps: {sweep: {tool: sweep, args: {room: 台所}}}}
script:
  - start: chores
"""


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
def trace():
    return Trace(scenario=scenario(CHORES))


@pytest.fixture
async def server(trace):
    server = McpToolServer()
    server.session = RecordingSession(trace, Agent(get_model("reference/steady"), canned()))
    server.start()
    yield server
    await server.close()


@asynccontextmanager
async def client_of(server):
    async with (
        create_mcp_http_client(server.headers) as http,
        streamable_http_client(server.url, http_client=http) as streams,
        ClientSession(*streams) as client,
    ):
        await client.initialize()
        yield client


async def test_the_world_s_tools_are_listed_and_their_calls_land_in_the_trace(server, trace):
    async with client_of(server) as client:
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        good = await client.call_tool("sweep", {"room": "台所"})
        bad = await client.call_tool("sweep", {"room": "attic"})
    assert list(tools) == ["sweep", "update_plan"]
    assert tools["sweep"].input_schema["properties"]["room"]["enum"] == ["台所", "hall"]
    assert (good.is_error, good.content[0].text) == (False, "Swept 台所.")
    assert bad.is_error
    assert [call.outcome for call in trace.events] == ["ok", "invalid"]


@pytest.mark.parametrize("protocol", ["2026-07-28", "auto", "legacy"])
async def test_a_client_of_either_protocol_is_served_on_standard_streams(server, protocol):
    bridge = StdioServerParameters(command=sys.executable, args=["-I", "-S", mcp_stdio.__file__, server.url_with_token])
    async with Client(stdio_client(bridge, sys.__stderr__), mode=protocol) as client:
        assert [tool.name for tool in (await client.list_tools()).tools] == ["sweep", "update_plan"]
        assert (await client.call_tool("sweep", {"room": "台所"})).content[0].text == "Swept 台所."
        assert (await client.call_tool("掃く\n", {})).is_error


async def test_a_call_after_the_session_runs_nothing(server, trace):
    async with client_of(server) as client:
        server.session = None
        assert (await client.list_tools()).tools == []
        with pytest.raises(MCPError, match="session is over"):
            await client.call_tool("sweep", {"room": "hall"})
    assert trace.events == []


async def test_a_fault_of_ours_ends_the_session_and_is_not_passed_off_as_a_failing_tool(server):
    server.session.world.perform = lambda *_: 1 / 0
    async with client_of(server) as client:
        with pytest.raises(MCPError):
            await client.call_tool("sweep", {"room": "hall"})
    assert isinstance(server.session.error, ZeroDivisionError)


@pytest.mark.parametrize("headers", [{}, {"Authorization": "Bearer wrong"}, {"Authorization": "Bearer é"}])
async def test_a_client_needs_the_token(server, trace, headers):
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "sweep"}}
    async with aiohttp.request("POST", server.url, json=call, headers=headers) as response:
        assert response.status == 401
    assert trace.events == []


async def test_it_leaves_ctrl_c_alone_and_frees_its_port():
    before, server = signal.getsignal(signal.SIGINT), McpToolServer()
    server.start()
    async with client_of(server):
        assert signal.getsignal(signal.SIGINT) is before
    await server.close()
    with pytest.raises(aiohttp.ClientConnectorError):
        async with aiohttp.request("POST", server.url):
            pass
