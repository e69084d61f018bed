"""An agent that speaks the Agent Client Protocol."""

import logging
import re
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any, cast

from acp import PROTOCOL_VERSION, Client, RequestError, connect_to_agent, schema
from acp.client.connection import ClientSideConnection
from pydantic import ValidationError

from followthrough.harness.hosts.adapters.agent.drivers import Driver
from followthrough.harness.hosts.adapters.agent.launcher import Launcher
from followthrough.harness.trace.unscored import Unscorable

_SERVER = "task"
_STDIO_BRIDGE = Path(__file__).with_name("mcp_stdio.py")
_AUTH_REQUIRED = RequestError.auth_required().code
_EARLY_STOPS = {
    "max_tokens": "stopped at its own limit on tokens",
    "max_turn_requests": "stopped at its own limit on requests in a turn",
    "refusal": "refused to go on",
    "cancelled": "cancelled its turn unasked",
}

# The library logs a traceback for each message that it cannot read, and Inspect would store them all.
logging.getLogger("acp").setLevel(logging.CRITICAL)


class AcpDriver(Driver):
    """Drives an agent over the Agent Client Protocol. It is also the client whose methods the agent calls."""

    _connection: ClientSideConnection | None = None
    _session_id: str | None = None
    _stop_reason = ""

    def __init__(self, launcher: Launcher, permits: Callable[[str], bool]) -> None:
        """`permits` decides a request for permission, given its kind as `acp:KIND`."""
        super().__init__(launcher)
        self._permits = permits

    async def start(self) -> None:
        reader, writer = await self.spawn()
        self._connection = connection = connect_to_agent(cast(Client, self), writer, reader)
        async with self._errors_as_dead_host():
            greeting = await connection.initialize(PROTOCOL_VERSION)
            about = greeting.agent_capabilities or schema.AgentCapabilities()
            if chosen := self.launcher.program.profile.auth:
                await connection.authenticate(chosen)
            try:
                await self._open_session(connection, about)
            except RequestError as refusal:
                if chosen or refusal.code != _AUTH_REQUIRED or not greeting.auth_methods:
                    raise
                await self._sign_in(connection, greeting, refusal)
                await self._open_session(connection, about)

    async def _open_session(self, connection: ClientSideConnection, about: schema.AgentCapabilities) -> None:
        place: dict[str, Any] = {"cwd": self.launcher.work, "mcp_servers": [self._server(about)]}
        if self._session_id is None:
            self._session_id = (await connection.new_session(**place)).session_id
        elif about.load_session:
            await connection.load_session(session_id=self._session_id, **place)
        elif about.session_capabilities and about.session_capabilities.resume is not None:
            await connection.resume_session(session_id=self._session_id, **place)
        else:
            raise Unscorable(
                "unsupported", "the host does not support restart:history: it can neither load nor resume a session"
            )

    async def _sign_in(
        self, connection: ClientSideConnection, greeting: schema.InitializeResponse, refusal: RequestError
    ) -> None:
        """Sign in with the gateway's key. No other method is tried, since it might open a browser and wait there."""
        # A method with a type needs a terminal. The library gives that type to the others too, as a default.
        methods = [method for method in greeting.auth_methods or [] if "type" not in method.model_fields_set]
        for method in methods:
            if re.search(r"api.?key", f"{method.id} {method.name}", re.IGNORECASE):
                with suppress(RequestError):
                    await connection.authenticate(method.id)
                    return
        advice = "give it the gateway's key in a variable or a file"
        if methods:
            advice += f", or name one of its methods as `auth` in a profile ({', '.join(each.id for each in methods)})"
        raise self.dead_host_error(f"the agent wants a sign-in ({_error_text(refusal)}); {advice}")

    def _server(self, about: schema.AgentCapabilities) -> schema.HttpMcpServer | schema.McpServerStdio:
        url = self.launcher.env["FOLLOWTHROUGH_MCP_URL"]
        if about.mcp_capabilities and about.mcp_capabilities.http:
            return schema.HttpMcpServer(type="http", name=_SERVER, url=url, headers=[])
        arguments = ["-I", "-c", _STDIO_BRIDGE.read_text(encoding="utf-8"), url]
        return schema.McpServerStdio(name=_SERVER, command=self.launcher.python, args=arguments, env=[])

    async def turn(self, text: str) -> str | None:
        assert self._connection and self._session_id
        prompt: list[Any] = [schema.TextContentBlock(type="text", text=text)]
        self._stop_reason = ""
        async with self._errors_as_dead_host():
            try:
                self._stop_reason = (await self._connection.prompt(self._session_id, prompt)).stop_reason
            except RequestError as error:
                return f"ended its turn with an error: {_error_text(error)}"
        if self._stop_reason in _EARLY_STOPS:
            return f"{_EARLY_STOPS[self._stop_reason]} (stopReason: {self._stop_reason})"
        return None

    def failed_turn_error(self, failure: str) -> Unscorable:
        error = super().failed_turn_error(failure)
        return Unscorable("agent_stopped", error.detail) if self._stop_reason in _EARLY_STOPS else error

    async def cancel(self) -> None:
        assert self._connection and self._session_id
        async with self._errors_as_dead_host():
            await self._connection.cancel(self._session_id)

    async def kill(self) -> None:
        connection, self._connection = self._connection, None
        try:
            if connection:
                with suppress(ConnectionError):
                    await connection.close()
        finally:
            await super().kill()

    @asynccontextmanager
    async def _errors_as_dead_host(self) -> AsyncIterator[None]:
        try:
            yield
        except ConnectionError:
            await self.wait_for_exit(within=1)
            raise self.dead_host_error("the agent ended unexpectedly") from None
        except RequestError as error:
            raise self.dead_host_error(f"the agent refused to open the session: {_error_text(error)}") from None
        except ValidationError as error:
            problems = "; ".join(f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors())
            raise self.dead_host_error(f"the agent's answer is not valid ACP: {problems}") from None

    async def session_update(self, session_id: str, update: object, **_: object) -> None:
        if isinstance(update, schema.AgentMessageChunk) and isinstance(update.content, schema.TextContentBlock):
            self.keep_output(update.content.text)

    async def request_permission(
        self, options: list[schema.PermissionOption], tool_call: schema.ToolCallUpdate, **_: object
    ) -> schema.RequestPermissionResponse:
        """Grant or refuse what the agent asks to do.

        An agent may act on a reply's text, or by itself, so withholding calls at the gateway is not enough.
        """
        is_permitted = self._permits(f"acp:{tool_call.kind or 'other'}")
        for kind in ("allow_once", "allow_always") if is_permitted else ("reject_once", "reject_always"):
            if option := next((option for option in options if option.kind == kind), None):
                chosen = schema.AllowedOutcome(outcome="selected", option_id=option.option_id)
                return schema.RequestPermissionResponse(outcome=chosen)
        return schema.RequestPermissionResponse(outcome=schema.DeniedOutcome(outcome="cancelled"))

    async def ext_notification(self, method: str, params: object) -> None:
        """Ignore notifications that are not part of the protocol."""


def _error_text(error: RequestError) -> str:
    return f"{error} {error.data or ''}".strip()
