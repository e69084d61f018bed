"""One session on an agent."""

import asyncio
import shutil
from collections.abc import Coroutine
from pathlib import Path
from typing import Any, cast

import anyio

from followthrough.harness.goals import Nudge
from followthrough.harness.hosts.adapters.agent import filler
from followthrough.harness.hosts.adapters.agent.drivers import Driver, driver_for
from followthrough.harness.hosts.adapters.agent.environment import session_variables
from followthrough.harness.hosts.adapters.agent.launcher import ConfinedLauncher, Launcher
from followthrough.harness.hosts.adapters.agent.program import Program
from followthrough.harness.hosts.adapters.agent.relay import Push, Relay
from followthrough.harness.hosts.protocol import IN_PLAIN_WORDS, INJECTED, GatewaySession, Session, start_message
from followthrough.harness.hosts.wire.process import Scratch
from followthrough.harness.scenario.schema import CONTINUE, Command, RestartFrom, Strategy, Via
from followthrough.harness.trace.unscored import Unscorable

_ALWAYS = {"via:/goal start", "via:/goal", "restart:history", "during:abort", "during:crash", "during:compact"}
_ALWAYS |= {"compact:summary", "compact:drop-goal", "compact:drop-all", "window", INJECTED}
_WITHOUT_GOAL_COMMAND = {"via:goal:", "via:objective:", "goal_tools:off", *(f"goal:{name}" for name in IN_PLAIN_WORDS)}


class AgentHost:
    def __init__(self, program: Program, nudge: Nudge) -> None:
        """The agent runs as it ships, and the seam injects the nudge."""
        self._program, self._profile = program, program.profile
        goal = self._profile.goal
        commands = {f"goal:{name}" for name in goal if name != "start"}
        self.supports = frozenset(_ALWAYS | (commands if "start" in goal else _WITHOUT_GOAL_COMMAND))
        self._scratch: Scratch | None = None
        self._driver: Driver | None = None
        self._relay: Relay | None = None
        self._work: asyncio.Task[Any] | None = None

    @property
    def binds(self) -> list[Path]:
        return self._program.mounts.paths

    async def open(self, session: Session) -> None:
        self._scratch = Scratch("agent")
        session = cast(GatewaySession, session)
        self._relay = relay = Relay(session, self._profile, self._program.secrets)
        session.outside.use_goal_commands(self._profile.goal)
        await relay.start()
        launcher = Launcher(self._program, self._scratch)
        if session.confinement:
            launcher = ConfinedLauncher(self._program, self._scratch, session.confinement)
        await launcher.prepare(session_variables(relay.gateway, relay.mcp))
        self._driver = driver_for(self._profile.protocol, launcher, relay.permits)
        await self._watch(self._driver.start())

    async def close(self) -> None:
        try:
            if self._driver and self._profile.keep:
                await self._driver.stop()
            await self._kill()
            if self._scratch and self._profile.keep:
                copy = self._profile.keep / self._scratch.path.name
                shutil.copytree(self._scratch.home, copy, symlinks=True, ignore_dangling_symlinks=True)
        finally:
            if self._relay:
                await self._relay.close()
            if self._scratch:
                self._scratch.remove()

    async def start_goal(self, objective: str, via: Via, budget: int | None) -> None:
        await self._user_turn(start_message(self._profile.goal, objective, via), objective)

    async def send(self, text: str) -> None:
        await self._user_turn(text, text)

    async def command(self, command: Command) -> None:
        assert self._relay and self._driver
        if command not in self._profile.goal:
            await self.send(IN_PLAIN_WORDS[command])
            return
        self._relay.begin_turn()
        if failure := await self._watch(self._driver.turn(self._profile.goal[command])):
            raise self._driver.dead_host(f"the agent {failure}")

    async def compact(self, strategy: Strategy) -> None:
        assert self._relay
        self._relay.begin_compaction()
        await self._provoke()

    async def restart(self, source: RestartFrom) -> None:
        assert self._driver
        await self._driver.stop()
        await self._resume()

    async def abort(self) -> None:
        assert self._relay and self._driver and self._work
        await self._driver.cancel()
        await self._wait_for(self._work)
        await self._relay.disturbed()

    async def crash(self) -> None:
        assert self._driver
        await self._driver.settle()
        await self._resume()

    async def _resume(self) -> None:
        assert self._relay and self._driver
        await self._kill()
        await self._relay.disturbed()
        await self._watch(self._driver.start())

    async def _kill(self) -> None:
        if self._work:
            self._work.cancel()
            await asyncio.wait([self._work])
        if self._driver:
            await self._driver.kill()

    async def _user_turn(self, text: str, words: str) -> None:
        relay, driver = self._relay, self._driver
        assert relay and driver
        relay.conversation.user_typed(words)
        relay.begin_turn()
        failure = await self._watch(driver.turn(text))
        await relay.look()
        if relay.is_compacting and relay.agent_requests and (failure or not relay.has_compacted):
            # It compacts only between turns, so its user has to set it going again.
            await self._provoke()
            await self.send(CONTINUE)
        elif failure:
            raise driver.dead_host(f"the agent {failure}")
        elif relay.is_compacting and not relay.agent_requests:
            raise Unscorable("compaction_refused", "the agent kept its history after a compaction")
        elif not relay.agent_requests:
            advice = "it must use $OPENAI_BASE_URL or $ANTHROPIC_BASE_URL, with the key beside it"
            raise driver.dead_host(f"the agent ended its turn without calling the gateway ({advice})")

    async def _provoke(self) -> None:
        """Bring on a compaction between turns, by the gentlest means that works."""
        relay, driver, command = self._relay, self._driver, self._profile.compaction.command
        assert relay and driver
        filling = relay.filling(reports_usage=not command)
        turns: list[tuple[str, list[Push]]] = [(filler.WORD, filling)] if filling else []
        turns.append((command, []) if command else (filler.WORD, ["overflow"]))
        for text, pushes in turns:
            if not relay.has_compacted:
                relay.conversation.user_typed(text)
                relay.begin_turn(pushes)
                await self._watch(driver.turn(text))
        if not relay.has_compacted:
            means = command or "a full context, a high count of tokens or a context-length error"
            detail = driver.dead_host(f"the agent did not compact at {means}").detail
            raise Unscorable("compaction_refused", detail)

    async def _watch(self, work: Coroutine[Any, Any, str | None]) -> str | None:
        """The work goes on when the runner cancels us, since `abort` and `crash` must find the turn running."""
        self._work = asyncio.create_task(work)
        self._work.add_done_callback(lambda task: task.cancelled() or task.exception())
        return await self._wait_for(self._work)

    async def _wait_for(self, work: asyncio.Task[str | None]) -> str | None:
        relay, patience = self._relay, self._profile.patience
        assert relay and self._driver
        relay.last_heard = anyio.current_time()
        while not work.done():
            left = patience if relay.in_flight else relay.last_heard + patience - anyio.current_time()
            if left <= 0:
                raise self._driver.dead_host(f"the agent hung: it did not finish or call the model for {patience} s")
            await asyncio.wait([work], timeout=left)
        return work.result()
