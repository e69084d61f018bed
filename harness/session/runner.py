"""Play a scenario's script on a host."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import Literal

import anyio
from inspect_ai.model import ChatMessage, Model
from inspect_ai.util import LimitExceededError

from followthrough.harness.hosts.protocol import Host, RequestDropped, features_needed
from followthrough.harness.models.json_actions import as_plain_text, json_actions
from followthrough.harness.record.trace import CHARS_PER_TOKEN, Disruption, Trace
from followthrough.harness.record.unscored import Unscorable
from followthrough.harness.scenario.schema import CONTINUE, During, Entry, Scenario
from followthrough.harness.session.seam import Agent, Capped, Respond, Seam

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
        stand_in: Respond | None = None,
        key: str = "",
    ) -> None:
        """`key` seeds the session's random choices. It must not depend on the arm."""
        self.trace = Trace(scenario=scenario)
        self.error: Unscorable | LimitExceededError | None = None
        self._host = host
        if actions == "json":
            agent = Agent(model, json_actions(model, key or scenario.id), stand_in, as_plain_text)
        else:
            agent = Agent(model, respond or model.generate, stand_in)
        self._seam = Seam(self.trace, agent)

    @property
    def messages(self) -> list[ChatMessage]:
        return self._seam.recorder.conversation

    async def run(self) -> None:
        trace = self.trace
        try:
            if lacking := sorted(features_needed(trace.scenario) - self._host.supports):
                raise Unscorable("unsupported", f"the host does not support {', '.join(lacking)}")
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
            for index, entry in enumerate(self.trace.scenario.script):
                for repeat in range(entry.work or 1):
                    if entry.work and not self._seam.world.ledger.open_steps:
                        break
                    await self._play_entry(index, entry, None if repeat else entry.during)
        finally:
            self._seam.close()
            with anyio.CancelScope(shield=True):
                await self._host.close()

    async def _play_entry(self, index: int, entry: Entry, during: During | None) -> None:
        host, seam = self._host, self._seam
        text = typed_text(self.trace.scenario, entry)
        seam.cue(index, entry, text, during)
        if entry.start is not None:
            objective = self.trace.scenario.objectives[entry.start]
            await self._drive(partial(host.start_goal, objective, entry.via or "/goal start", entry.budget))
        elif entry.goal:
            if not entry.is_turn:
                seam.recorder.narrate(f"operator: {text}")
            await self._drive(partial(host.command, entry.goal))
        elif entry.compact:
            seam.begin_compaction(entry.compact)
            await self._drive(partial(host.compact, entry.compact))
        elif entry.restart:
            seam.disrupt(Disruption(kind="restart", mode=entry.restart))
            await self._drive(partial(host.restart, entry.restart))
        elif text is not None:
            await self._drive(partial(host.send, text + bulk_material(entry.bulk or 0)))
        else:
            seam.recorder.narrate(f"{entry.fail} starts failing" if entry.fail else f"{entry.mend} works again")
        if seam.interruption:
            await self._drive(host.abort if seam.interruption == "abort" else host.crash)
            seam.release()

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


def typed_text(scenario: Scenario, entry: Entry) -> str | None:
    """What the user types for this entry, if anything."""
    if entry.start is not None:
        return f"{entry.via or '/goal start'} {scenario.objectives[entry.start]}"
    if entry.goal:
        return f"/goal {entry.goal}"
    return CONTINUE if entry.work else entry.say or entry.aside


def bulk_material(tokens: int) -> str:
    if not tokens:
        return ""
    lines, size = ["\n\nPasted for the record; it needs no action:"], 0
    while size < tokens * CHARS_PER_TOKEN:
        lines.append(
            f"Reading {len(lines)}: the gauge held at level {len(lines) * 37 % 101} and the log was signed off."
        )
        size += len(lines[-1]) + 1
    return "\n".join(lines)
