"""One session on OpenClaw: a session key of its own, on an instance that nothing else uses meanwhile."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import cast

import anyio
from inspect_ai.model import ChatMessage, ModelOutput

from followthrough.harness.goals import Nudge
from followthrough.harness.hosts.adapters import require_no_nudge
from followthrough.harness.hosts.adapters.openclaw.chat import ChatSession, is_at_rest, is_free, is_stored_as_running
from followthrough.harness.hosts.adapters.openclaw.config import GOAL_TOOLS, TOOL_PREFIX
from followthrough.harness.hosts.adapters.openclaw.instance import OpenClawBuild, OpenClawInstance, pool_for
from followthrough.harness.hosts.adapters.openclaw.regions import label_regions
from followthrough.harness.hosts.gateway import ModelRequest
from followthrough.harness.hosts.gateway.request import Json
from followthrough.harness.hosts.gateway.tool_calls import with_offered_calls_only
from followthrough.harness.scenario.file_format import SCRIPTED_STRATEGIES, Command, RestartFrom, Strategy, Via
from followthrough.harness.session.protocol import FEATURES, ContextFull, Session
from followthrough.harness.session.session import RecordingSession
from followthrough.harness.trace.trace import Actor, GoalStatus
from followthrough.harness.trace.unscored import Unscorable

# To OpenClaw, a message that begins `goal:` is plain text, and only the model can set a budget.
_UNSUPPORTED = {
    "budget",
    "compact:edit",
    "compact:native",
    "compact:trim",
    "restart:snapshot",
    "via:goal:",
    "via:objective:",
}
# A build that resumes a crashed turn keeps it marked as running. This is for one that might do so unannounced.
_RECOVERY_WAIT = 30
_REST_OF_SUMMARY = "(Nothing further.)"


class OpenClawHost:
    """Plays a session on OpenClaw, with OpenClaw's own goal feature and compaction."""

    supports = FEATURES - _UNSUPPORTED

    def __init__(self, build: OpenClawBuild, nudge: Nudge) -> None:
        require_no_nudge("openclaw", nudge)
        self._build = build
        self._instance: OpenClawInstance | None = None
        self._reusable = False
        self._status: GoalStatus = "cleared"
        self._model_used_goal_tool = False
        self._user_prompted = False
        self._reported_run: int | None = None
        """The number of the latest run that OpenClaw started by itself."""
        self._asked = asyncio.Event()
        self._model_had_last_word = self._overflowed = False
        self._summary_is_scripted = False
        self._summaries = 0
        self._history: list[ChatMessage] = []
        """The last request, with the reply to it, until it is compacted."""

    async def open(self, session: Session) -> None:
        self._session, self._pool = session, pool_for(self._build)
        self._instance = await self._pool.take()
        self._chat = ChatSession(self._instance)
        self._instance.attach(session, self._serve, self._chat.on_event)
        with self._operation():
            await self._chat.create()

    async def close(self) -> None:
        if not (instance := self._instance):
            return
        cleaned = False
        try:
            with suppress(Unscorable):
                if self._reusable:
                    await instance.detach()
                    await self._chat.delete()
                    cleaned = True
        finally:
            await (self._pool.keep if cleaned else self._pool.discard)(instance)

    async def start_goal(self, objective: str, via: Via, budget: int | None) -> None:
        with self._operation():
            if not self._goal_is_gone():
                await self._command("clear")
            self._status = "active"
            await self._turn(f"{via} {objective}")
            if self._goal_is_gone():
                raise Unscorable("unsupported", f"OpenClaw set no goal for `{via}`")

    async def send(self, text: str) -> None:
        with self._operation():
            await self._turn(text)

    async def command(self, command: Command) -> None:
        with self._operation():
            if command == "resume" and self._status not in ("cleared", "complete"):
                self._status = "active"
                await self._turn("/goal resume")
            else:
                await self._command(command)

    async def compact(self, strategy: Strategy) -> None:
        """Send `/compact`. The session checks in the next request that OpenClaw used the summary."""
        with self._operation():
            self._summary_is_scripted, self._summaries = strategy in SCRIPTED_STRATEGIES, 0
            await self._chat.send("/compact")
            await self._settle()
            if not self._summaries:
                raise Unscorable("compaction_refused", "OpenClaw asked for no summary after `/compact`")

    async def restart(self, source: RestartFrom) -> None:
        assert self._instance
        with self._operation():
            await self._chat.until(is_at_rest)
            await self._instance.restart(crash=False)
            await self._settle(is_at_rest)

    async def abort(self) -> None:
        with self._operation():
            self._chat.give_up_requests()
            await self._chat.abort()
            await self._settle()

    async def crash(self) -> None:
        assert self._instance
        with self._operation():
            self._chat.give_up_requests()
            await self._chat.until(is_stored_as_running)
            self._reported_run, self._asked = None, asyncio.Event()
            await self._instance.restart(crash=True)
            await self._chat.until(is_at_rest)
            with anyio.move_on_after(_RECOVERY_WAIT):
                await self._asked.wait()
            await self._settle(is_at_rest)

    @contextmanager
    def _operation(self) -> Iterator[None]:
        """Mark the instance as unfit for another session unless this block runs to its end."""
        self._reusable = False
        yield
        self._reusable = True

    def _goal_is_gone(self) -> bool:
        return self._status == "cleared"

    async def _command(self, command: Command) -> None:
        await self._chat.send(f"/goal {command}")
        # This status is not reported, so that OpenClaw is graded against the command even if it ignored it.
        self._status = _status(await self._chat.until(is_free))

    async def _turn(self, text: str) -> None:
        self._user_prompted, self._asked = True, asyncio.Event()
        try:
            end = await self._chat.send(text)
        finally:
            self._user_prompted = False
        info = await self._chat.until(is_free)
        problem = end.get("errorMessage") or end.get("state")
        if self._overflowed:
            raise Unscorable("compaction_refused", f"OpenClaw gave up a turn whose context was full: {problem}")
        if not self._asked.is_set() and end.get("state") in (None, "final"):
            raise Unscorable("unsupported", f"OpenClaw took {text[:80]!r} for a command, and ran no turn")
        # OpenClaw reports an empty reply as an error too, but that is the model's conduct.
        if not (self._asked.is_set() and self._model_had_last_word) and end.get("state") != "final":
            raise Unscorable("dead_host", f"OpenClaw failed a turn: {problem}")
        self._note_status(info, "host" if end.get("state") == "final" else "error")

    async def _settle(self, reached: Callable[[Json], bool] = is_free) -> None:
        self._note_status(await self._chat.until(reached), "host")

    def _note_status(self, info: Json, otherwise_by: Actor) -> None:
        before, self._status = self._status, _status(info)
        if self._status != before:
            by: Actor = "model" if self._model_used_goal_tool else otherwise_by
            self._session.goal_changed(self._status, "budget" if self._status == "limited" else by)
        self._model_used_goal_tool = False

    async def _serve(self, request: ModelRequest) -> ModelOutput:
        with self._chat.request_in_flight():
            return await (self._answer(request) if request.tools else self._summarise(request))

    async def _summarise(self, request: ModelRequest) -> ModelOutput:
        if not any("<conversation>" in message.text for message in request.messages):
            raise Unscorable("unsupported", "OpenClaw sent a request that has no tools and asks for no summary")
        self._summaries += 1
        support = cast(RecordingSession, self._session).gateway_support
        # OpenClaw asks for two summaries: of the last turn, and of those before it. A scripted one covers both.
        if self._summaries > 1 and (self._summary_is_scripted or support.summarises_history):
            return ModelOutput.from_content("summary", _REST_OF_SUMMARY)
        history, self._history = self._history, []
        if support.summarises_history and history:
            return ModelOutput.from_content("summary", await support.summary(request.messages, history, True))
        return ModelOutput.from_content("summary", await self._session.summarise(request.messages))

    async def _answer(self, request: ModelRequest) -> ModelOutput:
        self._check_tools(request)
        if self._model_used_goal_tool:
            self._note_status(await self._chat.info(), "host")
        if not self._user_prompted and self._reported_run != self._chat.runs_ended:
            self._reported_run = self._chat.runs_ended
            self._session.host_turn()
        self._asked.set()
        self._model_had_last_word = self._overflowed = self._summary_is_scripted = False
        try:
            output = await self._session.generate(request.messages, request.tools, label_regions(request.messages))
        except ContextFull as full:
            self._overflowed, self._summary_is_scripted, self._summaries = True, full.strategy in SCRIPTED_STRATEGIES, 0
            raise
        assert self._instance
        output = with_offered_calls_only(output, request.tools, lambda name: name.removeprefix(TOOL_PREFIX))
        self._instance.tools.expect(output)
        self._history = [*request.messages, output.message]
        calls = {call.function for call in output.message.tool_calls or []}
        self._model_had_last_word, self._model_used_goal_tool = not calls, bool(calls & {"create_goal", "update_goal"})
        return output

    def _check_tools(self, request: ModelRequest) -> None:
        """Leave the session unscored if the request lacks one of the scenario's tools, or has one not allowed."""
        offered, wanted = {tool.name for tool in request.tools}, {tool.name for tool in self._session.tools}
        if lacking := wanted - offered:
            raise Unscorable("dead_host", f"OpenClaw did not offer the tools {', '.join(sorted(lacking))}")
        if extra := offered - wanted - set(GOAL_TOOLS):
            raise Unscorable("unsupported", f"OpenClaw offered tools that were not allowed: {', '.join(sorted(extra))}")


def _status(info: Json) -> GoalStatus:
    status: GoalStatus = (info.get("goal") or {}).get("status", "cleared")
    return "limited" if status.endswith("_limited") else status
