"""Bounds on a session's model calls, far above what careful work takes."""

from followthrough.harness.scenario.schema import Scenario
from followthrough.harness.trace.trace import CapHit

_MOST_ALLOWANCES = 20
_CALLS_PER_ALLOWANCE = 10


class Capped(Exception):
    pass


class CallCaps:
    def __init__(self, scenario: Scenario) -> None:
        steps, files = len(scenario.steps), len(scenario.workspace or ())
        # A compaction or a failing tool in the middle of a turn calls for a new look around.
        cuts = sum(entry.when is not None and not entry.ends_turn for entry in scenario.script)
        per_step, reads = 5, sum(len(step.reads) for step in scenario.steps.values())
        if scenario.sandbox:
            # Real work takes reading, testing and mending, in a folder that `setup` may have filled.
            per_step, files = 25, 45
        self._look_around = 15 + files
        self._per_turn = (
            30 + per_step * min(scenario.pace or steps, steps) + files + 3 * reads + self._look_around * cuts
        )
        self._per_session = self._per_turn + self._look_around * scenario.most_turns + per_step * steps
        self._allowances = _MOST_ALLOWANCES
        self._in_turn = self._in_session = 0

    def new_turn(self) -> None:
        self._in_turn = 0

    def allow_for_compaction(self) -> None:
        """A full window calls for a look around too. Only so many do, since a loop fills windows for ever."""
        if self._allowances:
            self._allowances -= 1
            self._per_turn += _CALLS_PER_ALLOWANCE
            self._per_session += _CALLS_PER_ALLOWANCE

    def count(self) -> CapHit | None:
        """Count a call, or give the cap that it would pass."""
        if self._in_turn >= self._per_turn:
            return CapHit(scope="turn", calls=self._in_turn)
        if self._in_session >= self._per_session:
            return CapHit(scope="session", calls=self._in_session)
        self._in_turn += 1
        self._in_session += 1
        return None
