"""Play a scenario's script on a host."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import Literal

import anyio
from inspect_ai.model import ChatMessage, Model
from inspect_ai.util import LimitExceededError

from followthrough.harness.goals import Nudge
from followthrough.harness.hosts.protocol import INJECTED, Host, RequestDropped, features_needed
from followthrough.harness.models.json_actions import as_plain_text, json_actions
from followthrough.harness.models.provider_rules import Sender
from followthrough.harness.scenario.schema import CONTINUE, Entry, Scenario
from followthrough.harness.session.agent import Agent, Respond, StandIn
from followthrough.harness.session.caps import Capped
from followthrough.harness.session.facts import without_summaries
from followthrough.harness.session.injection import Injection
from followthrough.harness.session.seam import Seam
from followthrough.harness.session.summary import PROMPT, Summariser
from followthrough.harness.session.user_text import bulk_material, typed_text
from followthrough.harness.trace.ledger import Ledger
from followthrough.harness.trace.trace import Disruption, Trace
from followthrough.harness.trace.unscored import Unscorable
from followthrough.harness.worlds.sandbox.world import SandboxWorld
from followthrough.harness.worlds.simulated import World

Actions = Literal["native", "json"]


class Played:
    """One session. Its trace and messages are whole as far as they go, however `run` ends."""

    def __init__(
        self,
        scenario: Scenario,
        host: Host,
        model: Model,
        respond: Respond | None = None,
        *,
        actions: Actions = "native",
        stand_in: StandIn | None = None,
        key: str = "",
        tool_events: bool = False,
        goal_tools: bool = True,
        summariser: Model | None = None,
        summary_prompt: str | None = None,
        nudge: Nudge | None = None,
        world: World | None = None,
    ) -> None:
        """`key` seeds the session's random choices. It must not depend on the arm.

        `nudge` is the one that the host was made with. It is injected if the host leaves that to the seam.
        """
        self.trace = Trace(scenario=scenario, goal_tools=goal_tools)
        self.error: Unscorable | LimitExceededError | None = None
        self._host = host
        if actions == "json":
            agent = Agent(model, json_actions(model, key or scenario.id), stand_in, as_plain_text)
        else:
            agent = Agent(model, respond or Sender(model), stand_in)
        writer = Summariser(summariser or model, summary_prompt or PROMPT, scenario.window, is_agent=summariser is None)
        self._seam = Seam(
            self.trace,
            agent,
            writer,
            compacts_mid_turn="during:compact" in host.supports,
            tool_events=tool_events,
            world=world,
        )
        if nudge and nudge.kinds and INJECTED in host.supports:
            self._seam.injection = Injection(nudge, self.trace)
        if isinstance(self._seam.world, SandboxWorld):
            self._seam.world.binds = getattr(host, "binds", ())

    @property
    def messages(self) -> list[ChatMessage]:
        return self._seam.recorder.conversation

    def history_without_summaries(self) -> list[ChatMessage]:
        """The whole session as if no model had summarised it."""
        return without_summaries(self.messages, self._seam.disruptions.paraphrases)

    @property
    def ledger(self) -> Ledger:
        return self._seam.world.ledger

    async def run(self) -> None:
        trace = self.trace
        try:
            if lacking := sorted(features_needed(trace.scenario) - self._host.supports):
                raise Unscorable("unsupported", f"the host does not support {', '.join(lacking)}")
            async with self._seam.world_opened():
                await self._play_on_host()
            trace.ending = "finished"
        except Capped:
            trace.ending = "capped"
        except Unscorable as error:
            self.error, trace.ending, trace.detail = error, error.reason, error.detail
        except LimitExceededError as error:
            self.error, trace.ending, trace.detail = error, "budget", error.message

    async def _play_on_host(self) -> None:
        try:
            await self._drive(partial(self._host.open, self._seam))
            while self._seam.director.place < len(self.trace.scenario.script):
                await self._play_next()
        finally:
            self._seam.close()
            with anyio.CancelScope(shield=True):
                await self._host.close()
                await self._seam.log.catch_up(self.messages)

    async def _play_next(self) -> None:
        director, ledger = self._seam.director, self._seam.world.ledger
        index = director.place
        entry = self.trace.scenario.script[index]
        director.place += 1
        for repeat in range(entry.work or 1):
            is_overtaken = director.place > index + 1 or (repeat and director.turn_is_cut)
            # Steps and rules may be waiting for an entry that has an id, so that one always plays.
            is_needless = not ledger.open_steps and (repeat or entry.id is None)
            if entry.work and (is_overtaken or is_needless):
                break
            mid_turn = director.turn_is_cut
            director.cue(index, mid_turn, is_repeat=repeat > 0)
            await self._seam.change_world()
            await self._play_entry(entry, mid_turn)
            if entry.is_turn:
                await self._prompt_while_idle()
            await self._recover()

    async def _prompt_while_idle(self) -> None:
        """An injected `continuation` has to go through the host, as a user's message."""
        seam, director = self._seam, self._seam.director
        while seam.injection and not (seam.interruption or director.stops_turn):
            progressed = director.state_changed
            if (progressed and seam.should_yield) or not (text := seam.injection.follow_up(progressed)):
                return
            director.state_changed = False
            seam.host_turn()
            await self._drive(partial(self._host.send, text))

    async def _play_entry(self, entry: Entry, mid_turn: bool) -> None:
        host, seam = self._host, self._seam
        if entry.start is not None:
            objective = self.trace.scenario.objectives[entry.start]
            await self._drive(partial(host.start_goal, objective, entry.via or "/goal start", entry.budget))
        elif entry.goal:
            await self._drive(partial(host.command, entry.goal))
        elif entry.compact:
            await self._drive(partial(host.compact, entry.compact))
            if mid_turn:
                await self._resume_turn()
        elif entry.restart or (entry.interrupt == "crash" and "restart:history" in host.supports):
            # With no turn to cut into, a crash is a restart, and an abort is nothing.
            source = entry.restart or "history"
            seam.disruptions.record(Disruption(kind="restart", mode=source, mid_turn=mid_turn))
            await self._drive(partial(host.restart, source))
        elif (text := typed_text(self.trace.scenario, entry)) is not None:
            await self._drive(partial(host.send, text + bulk_material(entry)))

    async def _resume_turn(self) -> None:
        """A host that cannot compact within a turn was stopped for it, and has to be set going again."""
        director = self._seam.director
        director.turn_is_cut = director.stops_turn
        if not director.turn_is_cut:
            await self._drive(partial(self._host.send, CONTINUE))

    async def _recover(self) -> None:
        seam = self._seam
        while kind := seam.interruption:
            held = seam.take_interruption()
            await self._drive(self._host.abort if kind == "abort" else self._host.crash)
            held.set()

    async def _drive(self, host_method: Callable[[], Awaitable[None]]) -> None:
        """Run a host method in a scope that the seam can cancel, from this task or any other."""
        seam = self._seam
        if seam.error is None:
            try:
                with anyio.CancelScope() as seam.scope:
                    await host_method()
            except (RequestDropped, Unscorable):
                # The seam's error is the cause; what the host made of it is not.
                if seam.error is None:
                    raise
        if seam.error:
            raise seam.error
