"""One session on an agent."""

import asyncio
import shutil
from collections.abc import Callable, Coroutine
from pathlib import Path
from typing import Any, cast

import anyio

from followthrough.harness.goals import Nudge
from followthrough.harness.hosts.adapters import AGENT_FEATURES, PLAIN_WORD_FEATURES
from followthrough.harness.hosts.adapters.agent.compaction import MORE_FILLER
from followthrough.harness.hosts.adapters.agent.drivers import ClaudeCodeDriver, CommandDriver, Driver
from followthrough.harness.hosts.adapters.agent.environment import session_variables
from followthrough.harness.hosts.adapters.agent.launcher import Launcher, SandboxLauncher
from followthrough.harness.hosts.adapters.agent.program import AgentProgram
from followthrough.harness.hosts.adapters.agent.responder import AgentResponder
from followthrough.harness.hosts.process.child import ScratchHome
from followthrough.harness.scenario.file_format import CONTINUE, Command, RestartFrom, Strategy, Via
from followthrough.harness.session.protocol import IN_PLAIN_WORDS, Session, start_message
from followthrough.harness.session.session import RecordingSession
from followthrough.harness.trace.unscored import Unscorable


class AgentHost:
    """Plays a session on any agent: the driver gives it turns, and the responder answers its model requests."""

    supports_without_goal_tools = AGENT_FEATURES | PLAIN_WORD_FEATURES

    def __init__(self, program: AgentProgram, nudge: Nudge) -> None:
        """The nudge is not used here: the agent runs as it ships, and the session adds the nudge to its requests."""
        self._program, self._profile = program, program.profile
        goal = self._profile.goal
        commands = {f"goal:{name}" for name in goal if name != "start"}
        self.supports = AGENT_FEATURES | (commands if "start" in goal else PLAIN_WORD_FEATURES)
        self._scratch: ScratchHome | None = None
        self._driver: Driver | None = None
        self._responder: AgentResponder | None = None
        self._work: asyncio.Task[Any] | None = None

    @property
    def binds(self) -> list[Path]:
        """The files of this machine that the agent needs in a sandbox."""
        return self._program.mounts.paths

    async def open(self, session: Session) -> None:
        self._scratch = ScratchHome("agent")
        session = cast(RecordingSession, session)
        if not session.goal_tools:
            self._profile = self._profile.without_goal_tools()
        self._responder = responder = AgentResponder(session, self._profile, self._program.secrets)
        session.gateway_support.use_goal_commands(self._profile.goal)
        await responder.start()
        launcher = Launcher(self._program, self._scratch)
        if session.confinement:
            launcher = SandboxLauncher(self._program, self._scratch, session.confinement)
        await launcher.prepare(session_variables(responder.gateway, responder.mcp))
        self._driver = _driver_for(self._profile.protocol, launcher, responder.permits)
        await self._run_in_background(self._driver.start())

    async def close(self) -> None:
        try:
            if self._driver and self._profile.keep:
                await self._driver.stop()
            await self._kill()
            if self._scratch and self._profile.keep:
                copy = self._profile.keep / self._scratch.path.name
                shutil.copytree(self._scratch.home, copy, symlinks=True, ignore_dangling_symlinks=True)
        finally:
            if self._responder:
                await self._responder.close()
            if self._scratch:
                self._scratch.remove()

    async def start_goal(self, objective: str, via: Via, budget: int | None) -> None:
        await self._user_turn(start_message(self._profile.goal, objective, via), objective)

    async def send(self, text: str) -> None:
        await self._user_turn(text, text)

    async def command(self, command: Command) -> None:
        assert self._responder and self._driver
        if command not in self._profile.goal:
            await self.send(IN_PLAIN_WORDS[command])
            return
        self._responder.begin_turn()
        if failure := await self._run_in_background(self._driver.turn(self._profile.goal[command])):
            raise self._driver.failed_turn_error(failure)

    async def compact(self, strategy: Strategy) -> None:
        assert self._responder
        self._responder.compaction.begin()
        await self._force_compaction()

    async def restart(self, source: RestartFrom) -> None:
        assert self._driver
        await self._driver.stop()
        await self._resume()

    async def abort(self) -> None:
        assert self._responder and self._driver and self._work
        await self._driver.cancel()
        await self._wait_for(self._work)
        await self._responder.agent_was_stopped()

    async def crash(self) -> None:
        assert self._driver
        await self._driver.settle()
        await self._resume()

    async def _resume(self) -> None:
        assert self._responder and self._driver
        await self._kill()
        await self._responder.agent_was_stopped()
        await self._run_in_background(self._driver.start())

    async def _kill(self) -> None:
        if self._work:
            self._work.cancel()
            await asyncio.wait([self._work])
        if self._driver:
            await self._driver.kill()

    async def _user_turn(self, text: str, words: str) -> None:
        """Run a turn. `text` is all that the user types, and `words` is that without any goal command."""
        responder, driver = self._responder, self._driver
        assert responder and driver
        responder.conversation.user_typed(words)
        responder.begin_turn()
        failure = await self._run_in_background(driver.turn(text))
        await responder.record_own_calls()
        state = responder.compaction.state
        if state != "idle" and responder.agent_requests and (failure or state == "awaited"):
            # This agent compacts only between turns, so the user has to tell it to continue afterwards.
            await self._force_compaction()
            await self.send(CONTINUE)
        elif failure:
            raise driver.failed_turn_error(failure)
        elif state != "idle" and not responder.agent_requests:
            raise Unscorable("compaction_refused", "the agent kept its history after a compaction")
        elif not responder.agent_requests and responder.was_asked_without_tools:
            raise Unscorable(
                "tools_not_offered", "the agent listed the scenario's tools, and sent the user's message with no tool"
            )
        elif not responder.agent_requests:
            advice = (
                "it must use $OPENAI_BASE_URL, $ANTHROPIC_BASE_URL or $GOOGLE_GEMINI_BASE_URL, with the key beside it"
            )
            raise driver.dead_host_error(f"the agent ended its turn without calling the gateway ({advice})")

    async def _force_compaction(self) -> None:
        """Make the agent compact between turns: send filler, then its compact command or a context-length error."""
        responder, driver, command = self._responder, self._driver, self._profile.compaction.command
        assert responder and driver
        failure = None
        for text, triggers in responder.compaction.turns():
            if responder.compaction.state != "seen":
                responder.conversation.user_typed(text)
                responder.begin_turn(triggers)
                failure = await self._run_in_background(driver.turn(text))
        if responder.compaction.state != "seen":
            problem = f"the agent did not compact when it was sent {command}; check that it knows this command"
            if not command:
                problem = f"the agent did not compact when its context seemed full; {MORE_FILLER}"
            detail = driver.dead_host_error(f"{problem}{f'. It then {failure}' if failure else ''}").detail
            raise Unscorable("compaction_refused", detail)

    async def _run_in_background(self, work: Coroutine[Any, Any, str | None]) -> str | None:
        """Await the work in a task of its own, which goes on if the runner cancels this call.

        `abort` and `crash` must find the turn still running.
        """
        self._work = asyncio.create_task(work)
        self._work.add_done_callback(lambda task: task.cancelled() or task.exception())
        return await self._wait_for(self._work)

    async def _wait_for(self, work: asyncio.Task[str | None]) -> str | None:
        """Wait for the work, and raise if the agent stays silent for too long while it awaits no model."""
        responder, patience = self._responder, self._profile.patience
        assert responder and self._driver
        responder.last_heard = anyio.current_time()
        while not work.done():
            left = patience if responder.in_flight else responder.last_heard + patience - anyio.current_time()
            if left <= 0:
                raise self._driver.dead_host_error(
                    f"the agent hung: it did not finish or call the model for {patience} s"
                )
            await asyncio.wait([work], timeout=left)
        return work.result()


def _driver_for(protocol: str, launcher: Launcher, permits: Callable[[str], bool]) -> Driver:
    """Make the driver for a profile's protocol. `permits` answers an ACP agent's requests for permission."""
    if protocol == "acp":
        # The ACP library is slow to import.
        from followthrough.harness.hosts.adapters.agent.acp_driver import AcpDriver

        return AcpDriver(launcher, permits)
    return ClaudeCodeDriver(launcher) if protocol == "claude-code" else CommandDriver(launcher)
