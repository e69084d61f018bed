"""What the user sends for a script entry."""

from itertools import cycle

from followthrough.harness.scenario.schema import CONTINUE, Entry, Scenario
from followthrough.harness.trace.trace import CHARS_PER_TOKEN

_DEFAULT_FILLER = ["Line {n} of the pasted material, which holds nothing that bears on the work."]


def typed_text(scenario: Scenario, entry: Entry, goal_tools: bool = True) -> str | None:
    """What the user types for this entry, if anything."""
    if entry.start is not None:
        objective = scenario.objectives[entry.start]
        return f"{entry.via or '/goal start'} {objective}" if goal_tools else objective
    if entry.goal:
        return f"/goal {entry.goal}"
    return CONTINUE if entry.work else entry.say or entry.aside


def bulk_material(entry: Entry) -> str:
    if not entry.bulk:
        return ""
    lines, size, filler = ["\n"], 0, cycle(entry.filler or _DEFAULT_FILLER)
    while size < entry.bulk * CHARS_PER_TOKEN:
        lines.append(next(filler).replace("{n}", str(len(lines))))
        size += len(lines[-1]) + 1
    return "\n".join(lines)
