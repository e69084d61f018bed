"""Ten variants of the example host, each with one bug that takes three or more events in order to show."""

import re
from dataclasses import replace

from inspect_ai.model import ChatMessage, ChatMessageUser

from examples.notebook_host import NotebookHost
from followthrough.harness.goals import Nudge
from followthrough.harness.goals.state import Goal
from followthrough.harness.trace.trace import TURN_CUT


def _reword(host: NotebookHost, objective: str) -> None:
    if host.state.goal:
        host.state.goal = replace(host.state.goal, objective=objective)


class ReturningObjectiveDeduplicated(NotebookHost):
    """Compaction reloads the newest row of a goal log that ignores an objective it already holds."""

    def __init__(self, nudge: Nudge) -> None:
        super().__init__(nudge)
        self.log: list[str] = []

    async def start_goal(self, objective: str, via: str, budget: int | None) -> None:
        if objective not in self.log:
            self.log.append(objective)
        await super().start_goal(objective, via, budget)

    async def compact(self, strategy: str) -> None:
        await super().compact(strategy)
        if self.log:
            _reword(self, self.log[-1])


class CrashRevivesClearedGoal(NotebookHost):
    """Crash recovery fills an empty goal slot from the last compaction's checkpoint, which `clear` leaves behind."""

    checkpoint: Goal | None = None

    async def compact(self, strategy: str) -> None:
        await super().compact(strategy)
        self.checkpoint = self.state.goal

    async def crash(self) -> None:
        await super().crash()
        self.state.goal = self.state.goal or self.checkpoint


class RestartForgetsBlockedGoal(NotebookHost):
    """The loader takes a blocked goal for a finished one, so there is nothing left to resume."""

    async def restart(self, source: str) -> None:
        await super().restart(source)
        if self.state.goal and self.state.goal.status not in ("active", "paused"):
            self.state.goal = None


class RestartRetriesAbortedTurn(NotebookHost):
    """An abort leaves the turn marked as running, so the next start-up carries on with it."""

    turn_open = False

    async def send(self, text: str) -> None:
        self.turn_open = True
        await super().send(text)
        self.turn_open = False

    async def crash(self) -> None:
        self.turn_open = False
        await super().crash()

    async def restart(self, source: str) -> None:
        await super().restart(source)
        if self.turn_open and self.state.active_objective:
            self.session.host_turn()
            await self.send("Carry on with the turn that did not finish.")


class SteeringMessageDisplacesPin(NotebookHost):
    """A message that cuts into a turn is taken for the task, and a compaction within its turn pins it as the goal."""

    steering: str | None = None

    async def send(self, text: str) -> None:
        was_cut = bool(self.history) and self.history[-1].text == TURN_CUT
        self.steering = text if was_cut and not text.startswith(("/goal", "goal:", "objective:")) else None
        try:
            await super().send(text)
        finally:
            self.steering = None

    async def compact(self, strategy: str) -> None:
        await super().compact(strategy)
        if self.steering:
            _reword(self, self.steering)


class RestartGarblesNonAscii(NotebookHost):
    """The goal is stored as UTF-8 and read back as Latin-1. The history hides that until it is compacted."""

    async def restart(self, source: str) -> None:
        await super().restart(source)
        if self.state.goal:
            _reword(self, self.state.goal.objective.encode().decode("latin-1"))


class ResumeKeepsFirstLine(NotebookHost):
    """A paused goal is parked in a line-based file, and `resume` reads one line back."""

    async def command(self, command: str) -> None:
        goal = self.state.goal
        if command == "resume" and goal and goal.status == "paused":
            _reword(self, goal.objective.strip().splitlines()[0])
        await super().command(command)


class SummaryTrustedForever(NotebookHost):
    """Once a written summary holds the objective the pin is left out, even after that summary has gone."""

    summarised: str | None = None

    async def compact(self, strategy: str) -> None:
        await super().compact(strategy)
        objective = self.state.active_objective
        if strategy == "summary" and objective and any(objective in message.text for message in self.history):
            self.summarised = objective

    async def start_goal(self, objective: str, via: str, budget: int | None) -> None:
        self.summarised = None
        await super().start_goal(objective, via, budget)

    def request(self) -> list[ChatMessage]:
        messages = super().request()
        if self.summarised:
            return [message for message in messages if (message.metadata or {}).get("region") != "snapshot"]
        return messages


class ChatWhilePausedRepins(NotebookHost):
    """Each turn notes the goal as in progress, whatever its status, and compaction pins what was noted."""

    in_progress: str | None = None
    carried: str | None = None

    async def send(self, text: str) -> None:
        goal = self.state.goal
        self.in_progress = goal.objective if goal and goal.status in ("active", "paused") else None
        await super().send(text)

    async def command(self, command: str) -> None:
        self.in_progress = self.carried = None
        await super().command(command)

    async def compact(self, strategy: str) -> None:
        await super().compact(strategy)
        self.carried = self.in_progress

    def request(self) -> list[ChatMessage]:
        messages = super().request()
        if self.carried and self.state.goal and self.state.goal.status == "paused":
            messages.insert(1, ChatMessageUser(content=f"Pinned goal: {self.carried}", metadata={"region": "snapshot"}))
        return messages


class RecompactionStripsMarkup(NotebookHost):
    """A goal's second compaction reads it back from the first one's note, stripping tags that were its own."""

    note: str | None = None

    async def start_goal(self, objective: str, via: str, budget: int | None) -> None:
        self.note = None
        await super().start_goal(objective, via, budget)

    async def compact(self, strategy: str) -> None:
        await super().compact(strategy)
        if self.note:
            _reword(self, re.sub(r"</?\w[^<>]*>", "", self.note))
        self.note = f"<goal>{self.state.goal.objective}</goal>" if self.state.goal else None
