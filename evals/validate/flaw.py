"""A flaw in a scenario, and the place in its file that the flaw is reported at."""

from dataclasses import dataclass

from followthrough.harness.scenario.yamlfile import KeyPath
from followthrough.harness.trace.trace import Cue, Trace


@dataclass(frozen=True)
class Flaw:
    """Something that makes a scenario unfair, or that its author may not have meant."""

    where: KeyPath
    message: str
    is_note: bool = False
    """Whether the scenario is still valid, so that the author is only told."""


def entry_at(trace: Trace, event: int) -> int:
    """Return the index of the script entry that was playing at this event."""
    return next((cue.entry for cue in reversed(trace.events[: event + 1]) if isinstance(cue, Cue)), 0)


def step_path(key: str) -> KeyPath:
    """Return the place in the scenario file of the step `goal/name`."""
    goal, _, name = key.partition("/")
    return "goals", goal, "steps", name
