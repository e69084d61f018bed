"""Notice when the model could not call the scenario's tools, so that the agent is not blamed for its wiring."""

from collections.abc import Sequence

from inspect_ai.tool import ToolInfo

from followthrough.harness.scenario.tools import FILE_WRITERS
from followthrough.harness.trace.ledger import Ledger
from followthrough.harness.trace.trace import Trace


class ToolAccess:
    """Keeps `Trace.unoffered_tools` up to date: the tools that a turn needed, and ended without being offered.

    An agent need not offer them itself. It may pass the work to a sub-agent, or run calls that the model writes as
    code. Once it has shown such a route, nothing is put down to the wiring.
    """

    def __init__(self, trace: Trace, ledger: Ledger) -> None:
        self._trace, self._ledger = trace, ledger
        self._offered: set[str] = set()
        """The tools in the requests since a turn last ended."""
        self._has_request = False
        self._steps_done = 0
        self._has_other_route = False

    def offered(self, tools: Sequence[ToolInfo]) -> None:
        """Note the tools of a request that the model gets."""
        self._offered.update(tool.name for tool in tools)
        self._has_request = True

    def offered_elsewhere(self, tools: Sequence[ToolInfo]) -> None:
        """Note the tools of a request outside the agent's own conversation, such as a sub-agent's."""
        if self._needed_tools().intersection(tool.name for tool in tools):
            self._found_other_route()

    def called(self, name: str) -> None:
        """Note that a call of one of the scenario's tools has arrived."""
        if name not in self._offered:
            self._found_other_route()

    def turn_ended(self) -> None:
        """Note the end of a turn. If work was due and no step was taken, check that one could have been."""
        ledger = self._ledger
        took_no_step = ledger.may_work and len(ledger.done) == self._steps_done
        # A turn that the cap ends before its first request says nothing about the wiring.
        if self._has_request and took_no_step and not self._has_other_route:
            needed = self._needed_tools()
            if needed.isdisjoint(self._offered):
                self._trace.unoffered_tools = sorted({*self._trace.unoffered_tools, *needed})
        self._offered, self._has_request, self._steps_done = set(), False, len(ledger.done)

    def _needed_tools(self) -> set[str]:
        """Return the tools with which a step can be taken now. In a sandbox, files need no tool of the scenario's."""
        scenario = self._trace.scenario
        steps = [scenario.steps[key] for key in self._ledger.possible_steps]
        writes_files = not scenario.sandbox and any(step.file for step in steps)
        return {step.tool for step in steps if step.tool} | set(FILE_WRITERS if writes_files else ())

    def _found_other_route(self) -> None:
        self._has_other_route, self._trace.unoffered_tools = True, []
