"""What a session needs of a world. `SimulatedWorld` and `SandboxWorld` both provide it."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from typing import Any, Protocol

from inspect_ai.tool import ToolCall, ToolInfo

from followthrough.harness.scenario.file_format import ScriptEntry
from followthrough.harness.trace.ledger import CallAssessment, Ledger
from followthrough.harness.trace.trace import Call, OutsideChange


class World(Protocol):
    """Runs the agent's tool calls, and keeps the ledger of what they did."""

    ledger: Ledger
    tools: list[ToolInfo]

    def opened(self) -> AbstractAsyncContextManager[list[OutsideChange]]:
        """Set the world up for one session, and give the events that describe how it starts."""

    async def perform(
        self, name: str, arguments: Mapping[str, Any], is_cut: bool
    ) -> tuple[Call, CallAssessment | None]:
        """Run a tool call, unless its turn is cut. A malformed call and `update_plan` have no assessment."""

    async def change(self, entry: ScriptEntry) -> OutsideChange:
        """Apply a cued entry, such as someone else's `edit`, and return the effects that only the world can know."""

    def changes_state(self, name: str) -> bool:
        """Whether this tool can change the world."""

    def predict_steps_done(self, calls: Sequence[ToolCall]) -> Iterator[int]:
        """Yield how many steps would be done before each of these calls, as far as is known without running them."""
