"""One session on Codex: a process of its own, and one thread."""

import asyncio
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, cast

import anyio
from inspect_ai.model import ModelOutput, ModelUsage

from followthrough.harness.goals import Nudge
from followthrough.harness.hosts.adapters import PLAIN_WORD_FEATURES, require_no_nudge
from followthrough.harness.hosts.adapters.codex.app_server import PATIENCE, AppServer
from followthrough.harness.hosts.adapters.codex.config import configure
from followthrough.harness.hosts.adapters.codex.goal import ThreadGoal
from followthrough.harness.hosts.adapters.codex.regions import CodexRegions
from followthrough.harness.hosts.gateway import Gateway, ModelRequest
from followthrough.harness.hosts.gateway.request import Json
from followthrough.harness.hosts.gateway.tool_calls import CallOrder, with_offered_calls_only
from followthrough.harness.hosts.process.child import ScratchHome
from followthrough.harness.scenario.file_format import Command, RestartFrom, Strategy, Via
from followthrough.harness.session.protocol import FEATURES, IN_PLAIN_WORDS, ContextFull, Session
from followthrough.harness.session.session import RecordingSession
from followthrough.harness.trace.unscored import Unscorable, UnscoredReason

# Keeps a scenario's tools from clashing with Codex's own.
_TOOL_PREFIX = "task__"
# A new release may bring a tool that no setting of ours turns off.
_ALLOWED_TOOLS = {"request_user_input"}
_GOAL_TOOLS = {"create_goal", "get_goal", "update_goal"}
# Past any context window. Reported as cached, which a goal's budget does not count.
_OVERFLOW_TOKENS = 10_000_000
# A continuation starts within milliseconds, if the build makes one at all.
_CONTINUATION_WAIT = 15
# To Codex, a message that begins `goal:` is plain text.
_UNSUPPORTED = {"compact:trim", "compact:edit", "compact:native", "restart:snapshot", "via:goal:", "via:objective:"}


class CodexHost:
    """Plays a session on Codex, with Codex's own goal feature and compaction."""

    supports = FEATURES - _UNSUPPORTED | {"goal_tools:off"}
    supports_without_goal_tools = supports - {"budget"} | PLAIN_WORD_FEATURES

    def __init__(self, binary: Path, nudge: Nudge) -> None:
        require_no_nudge("codex", nudge)
        self._binary = binary
        self._gateway = Gateway(_plain_name)
        self._regions = CodexRegions()
        self._order = CallOrder()
        self._scratch: ScratchHome | None = None
        self._server: AppServer | None = None
        self._activity = asyncio.Event()
        self._running: str | None = None
        self._turns_started = self._requests_open = 0
        self._answered_turn: str | None = None
        self._user_prompted = self._compacting = self._turn_was_cut = self._release_in_turn = False
        self._joined: asyncio.Event | None = None

    async def open(self, session: Session) -> None:
        self._session = session
        self._goal = ThreadGoal(self._call, session)
        self._scratch = ScratchHome("codex")
        self._gateway.start()
        self._gateway.attach(self._serve, session.fail)
        self._env = configure(self._scratch, self._gateway)
        server = await self._launch()
        tools = [
            {
                "type": "function",
                "name": _TOOL_PREFIX + tool.name,
                "description": tool.description,
                "inputSchema": tool.parameters.model_dump(exclude_none=True),
            }
            for tool in session.tools
        ]
        started = await server.call("thread/start", cwd=str(self._scratch.work), environments=[], dynamicTools=tools)
        self._thread = started["thread"]["id"]

    async def close(self) -> None:
        if self._server:
            self._server.kill()
        if self._scratch:
            self._scratch.remove()
        await self._gateway.close()

    async def start_goal(self, objective: str, via: Via, budget: int | None) -> None:
        if not self._session.goal_tools:
            await self.send(objective)
            return
        seen, self._user_prompted = self._turns_started, True
        await self._goal.start(objective, budget)
        await self._run_turns(seen)

    async def send(self, text: str) -> None:
        seen, self._user_prompted = self._turns_started, True
        if self._goal.held and self._turn_was_cut:
            # Typed into a running turn, the message would come with no new continuation prompt before it.
            self._release_in_turn = True
        elif self._goal.held:
            # Without the hold, Codex would be in a continuation by now, and the message would join that turn.
            self._joined = asyncio.Event()
            await self._goal.release()
            if self._goal.status == "active":
                await self._within(_CONTINUATION_WAIT, lambda: self._requests_open > 0)
        joined, self._joined = self._joined, None
        await self._call("turn/start", input=[{"type": "text", "text": text}])
        if joined:
            joined.set()
        await self._run_turns(seen)

    async def command(self, command: Command) -> None:
        if not self._session.goal_tools:
            await self.send(IN_PLAIN_WORDS[command])
            return
        seen, self._user_prompted = self._turns_started, command == "resume"
        await self._goal.command(command)
        if self._goal.status == "active":
            await self._run_turns(seen)

    async def compact(self, strategy: Strategy) -> None:
        await self._hold_after_abort()
        seen, self._user_prompted, self._compacting = self._turns_started, False, True
        await self._call("thread/compact/start")
        await self._run_turns(seen)

    async def restart(self, source: RestartFrom) -> None:
        assert self._server
        await self._hold_after_abort()
        await self._server.stop()
        await self._resume()

    async def _hold_after_abort(self) -> None:
        """Pause a goal that an abort left active, as Codex's own client does, so that no turn follows."""
        await self._goal.hold()

    async def abort(self) -> None:
        await self._call("turn/interrupt", turnId=self._running)
        await self._until(lambda: not self._running)
        await self._gateway.drop_requests()
        await self._goal.refresh()

    async def crash(self) -> None:
        assert self._server
        self._server.kill()
        await self._gateway.drop_requests()
        await self._resume()

    async def _launch(self) -> AppServer:
        assert self._scratch
        self._server = AppServer(
            self._binary, self._scratch, self._env, self._on_message, self._on_tool_call, self._session.fail
        )
        await self._server.connect()
        return self._server

    async def _resume(self) -> None:
        seen, self._running, self._user_prompted = self._turns_started, None, False
        self._turn_was_cut = False
        await self._launch()
        await self._call("thread/resume")
        await self._run_continuations(seen)

    async def _call(self, method: str, **params: Any) -> Json:
        assert self._server
        return await self._server.call(method, threadId=self._thread, **params)

    async def _run_turns(self, seen: int) -> None:
        """Wait for the turn that was asked for, after `seen` others, and for those that Codex adds."""
        await self._until(lambda: self._turns_started > seen and not self._running)
        await self._run_continuations(self._turns_started)

    async def _run_continuations(self, seen: int) -> None:
        def continued() -> bool:
            return self._turns_started > seen

        await self._goal.refresh()
        while continued() or self._goal.status == "active":
            if await self._within(_CONTINUATION_WAIT, continued):
                await self._until(lambda: not self._running)
                seen = self._turns_started
                await self._goal.refresh()
            else:
                await self._goal.hold()

    async def _until(self, reached: Callable[[], bool]) -> None:
        """Wait until `reached` holds. Raise if Codex stays silent for too long while it awaits no model."""
        assert self._server
        while not reached():
            self._activity.clear()
            with anyio.move_on_after(PATIENCE) as silence:
                await self._activity.wait()
            if silence.cancelled_caught and not self._requests_open:
                raise self._server.child.dead_host_error(f"Codex did nothing for {PATIENCE} s")

    async def _within(self, seconds: float, reached: Callable[[], bool]) -> bool:
        with anyio.move_on_after(seconds):
            await self._until(reached)
        return reached()

    async def _on_tool_call(self, params: Json) -> Json:
        name = _plain_name(params["tool"])
        result = await self._order.call_tool(self._session, name, params["arguments"])
        return {"success": not result.is_error, "contentItems": [{"type": "inputText", "text": result.text}]}

    def _on_message(self, method: str, params: Json) -> None:
        self._activity.set()
        if method == "turn/started":
            self._running = params["turn"]["id"]
            self._turns_started += 1
        elif method == "turn/completed":
            turn = params["turn"]
            if turn["status"] == "failed":
                reason: UnscoredReason = "compaction_refused" if self._compacting else "dead_host"
                self._session.fail(Unscorable(reason, f"Codex failed a turn: {(turn['error'] or {}).get('message')}"))
            self._compacting = False
            if turn["id"] == self._running:
                self._running = None

    async def _serve(self, request: ModelRequest) -> ModelOutput:
        self._requests_open += 1
        self._activity.set()
        try:
            return await self._answer(request)
        finally:
            self._requests_open -= 1
            self._activity.set()

    async def _answer(self, request: ModelRequest) -> ModelOutput:
        about = json.loads(request.headers.get("x-codex-turn-metadata", "{}"))
        if about.get("request_kind") == "compaction":
            self._regions.compacting(request.body["input"])
            return ModelOutput.from_content("summary", await self._session.summarise(request.messages))
        if about.get("request_kind") != "turn":
            raise Unscorable("unsupported", f"Codex sent a request of unknown kind {about.get('request_kind')!r}")
        if self._joined:
            await self._joined.wait()
            return _ask_again()
        if self._release_in_turn:
            self._release_in_turn = False
            await self._goal.release()
        await self._goal.refresh()
        self._goal.model_may_have_changed = False
        self._note_turn(about["turn_id"])
        allowed = _ALLOWED_TOOLS | {tool.name for tool in self._session.tools}
        allowed |= _GOAL_TOOLS if self._session.goal_tools else set()
        tools = [tool for tool in request.tools if tool.name in allowed]
        if withheld := {tool.name for tool in request.tools} - allowed - _GOAL_TOOLS:
            cast(RecordingSession, self._session).gateway_support.withheld(withheld)
        try:
            output = await self._session.generate(request.messages, tools, self._regions.label(request.body))
        except ContextFull:
            return _ask_again(_OVERFLOW_TOKENS)
        output = with_offered_calls_only(output, tools, _plain_name)
        self._order.expect(output, self._session.tools)
        self._turn_was_cut = bool((output.metadata or {}).get("turn_cut"))
        calls = {call.function for call in output.message.tool_calls or []}
        self._goal.model_may_have_changed = bool(calls & {"create_goal", "update_goal"})
        if not calls and self._session.should_yield:
            await self._goal.hold()
        return output

    def _note_turn(self, turn: str) -> None:
        if turn != self._answered_turn:
            self._regions.new_turn()
            if not self._user_prompted:
                self._session.host_turn()
            self._answered_turn, self._user_prompted = turn, False


def _plain_name(name: str) -> str:
    return name.removeprefix(_TOOL_PREFIX)


def _ask_again(context_tokens: int = 0) -> ModelOutput:
    """Make a reply that adds nothing to the history. Codex then takes in waiting input, or compacts, and asks again."""
    output = ModelOutput.from_content("none", "")
    output.usage, output.metadata = ModelUsage(input_tokens_cache_read=context_tokens), {"end_turn": False}
    return output
