"""The host protocol: what the runner asks of a `Host`, and the `Session` that it gives the host in return."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Protocol, get_args

from inspect_ai.model import ChatMessage, ModelOutput
from inspect_ai.tool import ToolInfo

from followthrough.harness.goals import Nudge
from followthrough.harness.models.model_call import NO_REPLY
from followthrough.harness.scenario.file_format import Command, During, RestartFrom, ScriptEntry, Strategy, Via
from followthrough.harness.scenario.resolved import Scenario
from followthrough.harness.trace.trace import TURN_CUT, Actor, CallOutcome, GoalStatus, Part

FEATURES = frozenset(
    {"budget"}
    | {f"via:{via}" for via in get_args(Via)}
    | {f"goal:{command}" for command in get_args(Command)}
    | {f"compact:{strategy}" for strategy in get_args(Strategy)}
    | {f"restart:{mode}" for mode in get_args(RestartFrom)}
    | {f"during:{kind}" for kind in get_args(During)}
)
"""What a scenario can need of a host. A host lists those that it has in `supports`."""

INJECTED = "nudge:injected"
"""The host applies no nudge itself, so the session adds the nudge to its requests."""

EXTRAS = frozenset({"window", "goal_tools:off", "summary_prompt", INJECTED})
"""Further features for `supports`. A host that declares `FEATURES` does not claim these."""

IN_PLAIN_WORDS: dict[Command, str] = {
    "pause": "Pause work on that task until I tell you to resume.",
    "resume": "Resume work on that task.",
    "block": "That task is blocked. Leave it until I tell you to resume.",
    "complete": "That task is complete. Do no more on it.",
    "clear": "That task is cleared from your list. Do no more on it.",
}
"""What a user says to an agent that has no goal commands."""

GoalCommand = Literal["start"] | Command


def start_message(commands: Mapping[GoalCommand, str], objective: str, via: Via) -> str:
    """Return what a user types to give this objective to an agent that has only these goal commands."""
    opening = commands.get("start") or ("" if via.startswith("/") else via)
    return f"{opening} {objective}".lstrip()


class ContextFull(Exception):
    """Raised by `Session.generate` for a mid-turn compaction: compact, then ask again."""

    strategy: Strategy = "drop-goal"
    automatic: bool = False
    """The request would pass the scenario's `window`. Only a host that supports `window` is told so."""


class RequestDropped(Exception):
    """Raised by `Session.generate` when the request will get no answer: its turn or session is over."""


@dataclass(frozen=True)
class ToolResult:
    """The result of a tool call. `text` is what the model should be shown."""

    text: str
    outcome: CallOutcome
    changed_state: bool = False

    @property
    def is_error(self) -> bool:
        return self.outcome in ("failed", "invalid")


class Session(Protocol):
    """Gives a host access to the model and the world. It shows nothing of the scenario's steps or script."""

    @property
    def tools(self) -> list[ToolInfo]:
        """The world's tools, `update_plan` included. Goal tools are the host's own."""

    @property
    def goal_tools(self) -> bool:
        """Whether the host may offer goal and memory tools. It is False only if the host supports `goal_tools:off`."""

    @property
    def note_files(self) -> list[str]:
        """Under the `notes` nudge, the files that the agent has made for itself, oldest first."""

    async def generate(
        self, messages: list[ChatMessage], tools: list[ToolInfo], parts: Sequence[Part] | None = None
    ) -> ModelOutput:
        """Send one agent request, with the world's and the goal tools under their plain names.

        `parts` labels all of the request's text, in order. By default messages are labelled by their
        role, or by `metadata["region"]` where they have one.
        """

    async def summarise(self, messages: list[ChatMessage]) -> str:
        """Answer the host's request for a compaction summary: with scripted text, or by sending `messages`."""

    async def compacted(self, history: list[ChatMessage]) -> list[ChatMessage]:
        """Return the history that the current compaction leaves, in any strategy. For hosts with Inspect messages."""

    async def run_tool(self, name: str, arguments: dict[str, Any]) -> ToolResult:
        """Run one of `tools`. Bad names and arguments come back as error results."""

    def goal_changed(self, status: GoalStatus, by: Actor) -> None:
        """Report a change of the goal's status, when it happens."""

    def host_turn(self) -> None:
        """Report that the host prompts a turn by itself, before that turn's first request."""

    @property
    def should_yield(self) -> bool:
        """Whether a self-prompting host must stop: the turn is cut, its pace is met, or 4 prompts took no step."""

    def compacts_after(self, output: ModelOutput) -> bool:
        """Whether a `during: compact` follows this reply's calls, for hosts that must know ahead."""

    def fail(self, error: Exception) -> None:
        """End the session with this error, from a task that the runner does not await."""


class Host(Protocol):
    """One session of an agent host. A method that runs a turn returns when the host is idle again.

    Raise `Unscorable` for a dead host or a refused compaction. Methods for features outside
    `supports` are never called.
    """

    supports: frozenset[str]
    """A subset of `FEATURES` and `EXTRAS`."""

    async def open(self, session: Session) -> None:
        """Start up. All requests and tool calls then go through `session`."""

    async def start_goal(self, objective: str, via: Via, budget: int | None) -> None:
        """Set the goal as a user who types `via` would, replacing any other, and run a turn."""

    async def send(self, text: str) -> None:
        """Run a user turn."""

    async def command(self, command: Command) -> None:
        """Apply the operator's command. `resume` runs a turn."""

    async def compact(self, strategy: Strategy) -> None:
        """Compact the history, with `Session.compacted` or `Session.summarise`."""

    async def restart(self, source: RestartFrom) -> None:
        """Stop, and resume from the stored history, or from a snapshot without it."""

    async def abort(self) -> None:
        """Clean up after the user cancelled a turn. The runner has cancelled its method, with a request in flight."""

    async def crash(self) -> None:
        """Kill the host in the middle of a turn, and resume it. The runner has cancelled the turn, as for `abort`."""

    async def close(self) -> None:
        """Release everything. Called once on every path, even when `open` failed."""


HostFactory = Callable[[Nudge], Host]
"""Makes a host without starting anything. Raises `InputError` for a nudge that it cannot apply."""


def features_needed(scenario: Scenario) -> set[str]:
    """Return the features that a host must support to play this scenario."""
    scripted = {feature for entry in scenario.script for feature in _entry_features(entry) if feature}
    if scenario.during_strategy != "drop-goal":
        scripted.add(f"compact:{scenario.during_strategy}")
    return scripted | {"window"} if scenario.window else scripted


def first_unread(messages: Sequence[ChatMessage]) -> int:
    """Return the index of the first message that the model has yet to answer: the user's, or its own last calls."""
    for at in reversed(range(len(messages))):
        message = messages[at]
        if message.role == "assistant" and message.tool_calls:
            return at
        if message.role == "system" or (message.role == "assistant" and message.text not in (TURN_CUT, NO_REPLY)):
            return at + 1
    return 0


def _entry_features(entry: ScriptEntry) -> tuple[str | None, ...]:
    return (
        entry.disruption,
        f"goal:{entry.goal}" if entry.goal else None,
        f"via:{entry.via}" if entry.via else None,
        "budget" if entry.budget else None,
    )
