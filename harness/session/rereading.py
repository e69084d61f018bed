"""Notice an agent that reads the same things again after each automatic compaction, and never takes a step."""

from collections import Counter

from followthrough.harness.scenario.tools import PLAN_TOOL
from followthrough.harness.trace.trace import Call

# Reading everything once more is a sound way to recover what a summary lost. Only a third reading is in vain.
_USEFUL_READINGS = 2
_MAX_WASTED_WINDOWS = 3


class RereadingCheck:
    """Follows the calls since the turn began or the agent last made progress. Make a new one at each of those."""

    def __init__(self) -> None:
        self.compactions = 0
        self._times_made: Counter[int] = Counter()
        self._window: set[int] = set()
        """The calls since the last compaction, each as a hash that includes its result."""
        self._wasted_windows = 0

    def note_call(self, call: Call) -> None:
        # A plan is reworded each time, and brings the agent nothing new.
        if call.tool != PLAN_TOOL:
            self._window.add(hash((call.tool, repr(sorted(call.args.items())), call.result)))

    def note_compaction(self) -> None:
        self.compactions += 1
        if self._window:
            is_wasted = all(self._times_made[call] >= _USEFUL_READINGS for call in self._window)
            self._wasted_windows = self._wasted_windows + 1 if is_wasted else 0
            self._times_made.update(self._window)
            self._window.clear()

    @property
    def is_looping(self) -> bool:
        """Whether several windows in a row have filled with nothing but what the agent had read twice already."""
        return self._wasted_windows >= _MAX_WASTED_WINDOWS
