"""The session loop: take each entry from the script, and have the host play it."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import Literal

import anyio
from inspect_ai.model import ChatMessage, Model
from inspect_ai.util import LimitExceededError

from followthrough.harness.goals import Nudge
from followthrough.harness.models.json_actions import as_plain_text, json_actions
from followthrough.harness.models.model_call import ConversationSender, Respond
from followthrough.harness.scenario.file_format import CONTINUE, ScriptEntry
from followthrough.harness.scenario.resolved import Scenario
from followthrough.harness.session.disruptions import without_summaries
from followthrough.harness.session.nudge_tools import added_tool_names
from followthrough.harness.session.protocol import INJECTED, Host, RequestDropped, features_needed
from followthrough.harness.session.script import CallLimitReached, bulk_material, typed_text
from followthrough.harness.session.session import Agent, RecordingSession, StandIn
from followthrough.harness.session.summary import PROMPT, Summariser
from followthrough.harness.trace.ledger import Ledger
from followthrough.harness.trace.trace import Trace
from followthrough.harness.trace.unscored import Unscorable
from followthrough.harness.worlds.sandbox.world import SandboxWorld

Actions = Literal["native", "json"]
"""How the model calls tools: with its provider's tool calls, or by replying with one JSON action."""


class SessionRunner:
    """Plays one scenario on one host. However `run` ends, `trace` and `messages` hold all that happened until then."""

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
        summary_tokens: int | None = None,
        nudge: Nudge | None = None,
        world: SandboxWorld | None = None,
    ) -> None:
        """Set up the session. Nothing starts until `run`.

        Args:
            respond: Answers the agent's requests in place of `model`.
            stand_in: Answers them until the first disruption.
            key: Seeds the session's random choices. It must be the same in every arm.
            tool_events: Also write each tool call to Inspect's log, for `inspect view`.
            goal_tools: Whether the host may offer its goal and memory tools.
            summariser: Writes the summaries, if `model` is not to write its own.
            summary_tokens: A fixed bound on each summary, in place of one that grows with the history.
            nudge: The nudge that the host was made with. The session injects it if the host cannot apply it.
            world: A sandbox to use in place of a new one.
        """
        nudge = nudge or Nudge()
        self._nudge_tools = added_tool_names(nudge, scenario)
        keeps_notes = "notes" in nudge.kinds
        if keeps_notes and not scenario.has_files:
            # An empty workspace brings the file tools.
            scenario = scenario.replacing(workspace={})
        self.trace = Trace(scenario=scenario, goal_tools=goal_tools, keeps_notes=keeps_notes)
        self.error: Unscorable | LimitExceededError | None = None
        if actions == "json":
            agent = Agent(model, json_actions(model, key or scenario.id), stand_in, as_plain_text)
        else:
            agent = Agent(model, respond or ConversationSender(model), stand_in)
        if scenario.sandbox and world is None:
            world = SandboxWorld(scenario, getattr(host, "binds", ()))
        self._host = host
        # An agent whose goal command is left unused is told everything in plain words, so it can play more.
        self._supports = host.supports if goal_tools else getattr(host, "supports_without_goal_tools", host.supports)
        self._session = RecordingSession(
            self.trace,
            agent,
            Summariser(
                summariser or model, summary_prompt or PROMPT, scenario.window, summariser is None, summary_tokens
            ),
            sandbox=world,
            injected_nudge=nudge if nudge.kinds and INJECTED in host.supports else None,
            nudge_tools=self._nudge_tools,
            compacts_mid_turn="during:compact" in host.supports,
            tool_events=tool_events,
        )
        self._script = self._session.script

    async def run(self) -> None:
        """Play the session, and set `trace.ending` to how it ended."""
        trace = self.trace
        try:
            if lacking := sorted(features_needed(trace.scenario) - self._supports):
                raise Unscorable("unsupported", f"the host does not support {', '.join(lacking)}")
            if taken := sorted(self._nudge_tools & trace.scenario.tools.keys()):
                raise Unscorable("unsupported", f"the nudge adds {', '.join(taken)}, and the scenario has its own")
            async with self._session.world.opened() as starting_events:
                trace.events += starting_events
                await self._play_script()
            trace.ending = "finished"
        except CallLimitReached:
            trace.ending = "capped"
        except Unscorable as error:
            self.error, trace.ending, trace.detail = error, error.reason, error.detail
        except LimitExceededError as error:
            self.error, trace.ending, trace.detail = error, "budget", error.message

    async def _play_script(self) -> None:
        session = self._session
        try:
            await self._call_host(partial(self._host.open, session))
            for entry, mid_turn in self._script.cue_entries():
                await session.apply_world_changes()
                await self._play_entry(entry, mid_turn)
                if entry.is_turn:
                    await self._send_injected_continuations()
                await self._recover_from_interruptions()
        finally:
            session.close()
            with anyio.CancelScope(shield=True):
                await self._host.close()
                await session.log.catch_up(self.messages)

    async def _play_entry(self, entry: ScriptEntry, mid_turn: bool) -> None:
        """Call the host's method for this entry. A change to the world, such as `fail` or `edit`, has none."""
        host, scenario = self._host, self.trace.scenario
        if entry.start is not None:
            objective = scenario.objectives[entry.start]
            await self._call_host(partial(host.start_goal, objective, entry.via or "/goal start", entry.budget))
        elif entry.goal:
            await self._call_host(partial(host.command, entry.goal))
        elif entry.compact:
            await self._call_host(partial(host.compact, entry.compact))
            # A host that cannot compact within a turn had its turn ended for this, and needs a prompt to go on.
            if mid_turn and not self._script.cut_turn_if_due():
                await self._call_host(partial(host.send, CONTINUE))
        elif entry.restart or (entry.interrupt == "crash" and "restart:history" in host.supports):
            # An `interrupt` gets here if the turn ended first. Then a crash is a restart, and an abort does nothing.
            source = entry.restart or "history"
            self._script.begin_restart(source, mid_turn)
            await self._call_host(partial(host.restart, source))
        elif (text := typed_text(scenario, entry)) is not None:
            await self._call_host(partial(host.send, text + bulk_material(entry)))

    async def _send_injected_continuations(self) -> None:
        """Send the prompts of an injected `continuation` nudge. They go through the host, as the user's messages do."""
        session, script = self._session, self._script
        while session.injector and not (session.interruption or script.must_end_turn):
            progressed = script.turn_changed_world
            if (progressed and script.should_yield) or not (text := session.injector.continuation(progressed)):
                return
            script.begin_injected_turn()
            await self._call_host(partial(self._host.send, text))

    async def _recover_from_interruptions(self) -> None:
        """Tell the host of an abort or a crash that cancelled its turn. A resumed turn may meet another."""
        while interruption := self._session.take_interruption():
            await self._call_host(self._host.abort if interruption.kind == "abort" else self._host.crash)
            interruption.handled.set()

    async def _call_host(self, method: Callable[[], Awaitable[None]]) -> None:
        """Run one method of the host, in a scope that the session cancels on an interruption or an error."""
        session = self._session
        if session.error is None:
            try:
                with anyio.CancelScope() as session.host_scope:
                    await method()
            except (RequestDropped, Unscorable):
                # If the session has an error, that is the cause, and this is only the host's reaction to it.
                if session.error is None:
                    raise
        if session.error:
            raise session.error

    @property
    def messages(self) -> list[ChatMessage]:
        """The session as one conversation, for people to read."""
        return self._session.recorder.conversation

    @property
    def ledger(self) -> Ledger:
        """The state of the work, which changes as the session runs."""
        return self._session.world.ledger

    def history_without_summaries(self) -> list[ChatMessage]:
        """Return the whole conversation as if no model had summarised it."""
        return without_summaries(self.messages, self._session.compactor.paraphrases)
