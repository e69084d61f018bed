"""What a session does for a host that runs inside the scenario's sandbox, with tools of its own."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from functools import partial

from followthrough.harness.scenario.schema import Entry
from followthrough.harness.scenario.tools import is_sandbox_tool
from followthrough.harness.trace.meaning import Meaning
from followthrough.harness.trace.trace import Call, Trace
from followthrough.harness.trace.unscored import Unscorable
from followthrough.harness.worlds.sandbox import Folder
from followthrough.harness.worlds.sandbox.world import SandboxWorld

_UNSEEN = "# something that the agent left running"

Witness = Callable[[Callable[[], Awaitable[tuple[Call, Meaning] | None]]], Awaitable[None]]


class Confinement:
    def __init__(self, trace: Trace, world: SandboxWorld, witness: Witness) -> None:
        self._trace, self._world, self._witness = trace, world, witness

    @property
    def folder(self) -> Folder:
        return self._world.folder

    async def place(self, files: Mapping[str, str]) -> None:
        if files:
            self._trace.events.append(await self._world.change(Entry(edit=dict(files))))

    async def ran(self, calls: Sequence[tuple[str, str]]) -> None:
        failing = [tool for tool in self._world.ledger.failures if is_sandbox_tool(self._trace.scenario, tool)]
        if calls and failing:
            raise Unscorable("unsupported", f"the host does not support `fail: {failing[0]}`: it runs its own tools")
        for at, (command, result) in enumerate(calls or [(_UNSEEN, "")], 1):
            await self._witness(partial(self._seen, command, result, looks=at >= len(calls)))

    async def _seen(self, command: str, result: str, looks: bool) -> tuple[Call, Meaning] | None:
        call, meaning = await self._world.witness(command, result, looks)
        return (call, meaning) if call.effects or command != _UNSEEN else None
