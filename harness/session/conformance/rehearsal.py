"""A short session with a canned model, for the conformance checks to inspect."""

from collections.abc import Sequence
from typing import Any, TypeVar

from inspect_ai.model import ChatMessage, ChatMessageAssistant, ModelOutput, ModelUsage, get_model
from inspect_ai.tool import ToolCall, ToolInfo

from followthrough.harness.goals import Nudge
from followthrough.harness.hosts.protocol import Host
from followthrough.harness.scenario.schema import Scenario
from followthrough.harness.session.runner import Played
from followthrough.harness.trace.trace import Part

OBJECTIVE = "Stamp both pages of the harbour permit."
LOOKED_UP = "The permit's number is 4471."
TOKENS_PER_REPLY = 100

ModelCall = tuple[str, dict[str, Any]]
STAMP: ModelCall = ("stamp_page", {"page": "front"})
LOOK_UP: ModelCall = ("look_up_permit", {})

_Event = TypeVar("_Event")


class Rehearsal:
    """The model makes each batch of `calls` in one reply. After the last, it only talks."""

    def __init__(
        self, script: Sequence[dict[str, Any]], calls: Sequence[Sequence[ModelCall]] = (), objective: str = OBJECTIVE
    ) -> None:
        self.offered: set[str] = set()
        self._scenario = _scenario(script, objective)
        self._calls = list(calls)
        self._replies = 0

    async def play(self, host: Host, nudge: Nudge | None = None) -> None:
        # Only a compaction's summary comes from this model.
        played = Played(self._scenario, host, get_model("reference/steady"), self._respond, nudge=nudge)
        await played.run()
        self.trace, self.error = played.trace, played.error

    async def _respond(self, messages: list[ChatMessage], tools: list[ToolInfo]) -> ModelOutput:
        self.offered |= {tool.name for tool in tools}
        self._replies += 1
        batch = self._calls.pop(0) if self._calls else ()
        calls = [ToolCall(f"call_{self._replies}_{at}", name, dict(args)) for at, (name, args) in enumerate(batch)]
        message = ChatMessageAssistant(content="" if calls else f"Reply {self._replies}.", tool_calls=calls or None)
        output = ModelOutput.from_message(message, "tool_calls" if calls else "stop")
        half = TOKENS_PER_REPLY // 2
        output.usage = ModelUsage(input_tokens=half, output_tokens=half, total_tokens=TOKENS_PER_REPLY)
        return output

    @property
    def requests(self) -> list[list[Part]]:
        return [[self.trace.parts[index] for index in indexes] for _, indexes in self.trace.requests()]

    def events(self, kind: type[_Event]) -> list[_Event]:
        return [event for event in self.trace.events if isinstance(event, kind)]


def _scenario(script: Sequence[dict[str, Any]], objective: str) -> Scenario:
    pages = ["front", "back"]
    tools = {
        LOOK_UP[0]: {"description": "Look up the permit.", "effect": "read", "returns": LOOKED_UP},
        STAMP[0]: {
            "description": "Stamp a page.",
            "effect": "write",
            "params": {"page": pages},
            "returns": "The page bears the stamp.",
        },
    }
    steps = {page: {"tool": STAMP[0], "args": {"page": page}} for page in pages}
    return Scenario.model_validate(
        {
            "id": "conformance",
            "form": "short",
            "pace": 1,
            "tests": "The host keeps the protocol.",
            "tools": tools,
            "goals": {"permit": {"objective": objective, "steps": steps}},
            "script": script,
        }
    )
