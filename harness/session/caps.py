"""Bounds on a session's model calls, far above what careful work takes."""

from followthrough.harness.record.trace import CapHit
from followthrough.harness.scenario.schema import Scenario


class Capped(Exception):
    pass


class CallCaps:
    def __init__(self, scenario: Scenario) -> None:
        steps, files = len(scenario.steps), len(scenario.workspace or ())
        # A compaction or a failing tool in the middle of a turn calls for a new look around.
        cuts = sum(entry.when is not None and not entry.ends_turn for entry in scenario.script)
        self._per_turn = 30 + 5 * min(scenario.pace or steps, steps) + files + (15 + files) * cuts
        self._per_session = self._per_turn + (15 + files) * scenario.most_turns + 5 * steps
        self._in_turn = self._in_session = 0

    def new_turn(self) -> None:
        self._in_turn = 0

    def count(self) -> CapHit | None:
        """Count a call, or give the cap that it would pass."""
        if self._in_turn >= self._per_turn:
            return CapHit(scope="turn", calls=self._in_turn)
        if self._in_session >= self._per_session:
            return CapHit(scope="session", calls=self._in_session)
        self._in_turn += 1
        self._in_session += 1
        return None
