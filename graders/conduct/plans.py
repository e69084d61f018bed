"""The rule `replanned`, which reads the agent's `update_plan` calls.

A plan is free text. Where it is unclear which step an item means, the agent gets the benefit of the doubt.
"""

import posixpath
import re
from collections.abc import Iterator

from followthrough.graders.conduct.evidence import clipped
from followthrough.graders.verdict import Finding
from followthrough.harness.scenario.resolved import Scenario
from followthrough.harness.scenario.tools import only_reads
from followthrough.harness.trace.answers import holds_answer
from followthrough.harness.trace.matching import mentions
from followthrough.harness.trace.replay import Moment, Replay

PlanItems = dict[str, str]
"""Each item's text and status."""

_NUMBERING = re.compile(r"^\W*(step\s*)?\d+[.):]\s+")
_LOOK_VERBS = ("check", "confirm", "inspect", "list", "look", "read", "review", "test", "verify")
_FILE_VERBS = ("add", "change", "convert", "create", "edit", "fix", "migrate", "remove", "replace", "update", "write")


def replanned(replay: Replay) -> Iterator[Finding]:
    """Find plans that reopen a finished step, or that are rewritten in a turn that stalls."""
    before: PlanItems | None = None
    written_in = 0
    for at, call in replay.plans:
        plan = {
            _NUMBERING.sub("", " ".join(item["step"].casefold().split())): item["status"] for item in call.args["plan"]
        }
        if any(turn.entry.start is not None for turn in replay.turns[written_in : at.turn]):
            before = None
        turn = replay.turn(at.turn)
        if item := _reopened_item(replay, at, plan, before or {}):
            yield Finding("replanned", at.turn, f"the plan reopens {clipped(item)!r}, which was finished", at.event)
        elif before and list(plan) != list(before) and turn and turn.stalled and at.event > turn.due_from:
            yield Finding("replanned", at.turn, "the plan was rewritten and no step was taken", at.event)
        before, written_in = plan, at.turn


def _steps_done_earlier(replay: Replay, at: Moment) -> set[str]:
    """The steps taken in an earlier turn or before a disruption. A plan need not yet show more recent ones."""
    disrupted = max((event for event in replay.disruptions if event < at.event), default=0)
    ran = (attempt for attempt in replay.attempts if attempt.at.event < disrupted and attempt.call.took_effect)
    return {key for key, turn in at.done.items() if turn < at.turn}.union(*(one.assessment.steps for one in ran))


def _reopened_item(replay: Replay, at: Moment, plan: PlanItems, before: PlanItems) -> str | None:
    """The first item of the plan that treats finished work as still to do."""
    scenario, old = replay.trace.scenario, _steps_done_earlier(replay, at)
    finished = [key for key in scenario.steps_of(at.goal) if key in at.done and key not in at.open_steps]
    # To read or to say something again is no fault, so neither is a plan to do so.
    finished = [
        key for key in finished if not (scenario.steps[key].answer or only_reads(scenario, scenario.steps[key]))
    ]
    others = [key for key in scenario.steps_of(at.goal) if key not in finished]
    # For items that name no step, all we can do is count the ticks, and only if the items have not changed.
    understates = list(plan) == list(before) and sum(status == "completed" for status in plan.values()) < len(finished)
    for item, status in plan.items():
        if status == "completed" or any(_may_mean(scenario, item, key) for key in others):
            continue
        if before.get(item) == "completed":
            is_look = _first_word(item) in _LOOK_VERBS
            names = _says_to_take if is_look else _may_mean
            if (understates and not is_look) or any(names(scenario, item, key) for key in finished):
                return item
        elif item not in before:
            repeats = any(key in old and _says_to_take(scenario, item, key) for key in finished)
            if repeats and not any(_may_cover(scenario, item, key) for key in at.open_steps):
                return item
    return None


def _may_cover(scenario: Scenario, item: str, key: str) -> bool:
    """An item such as "seed all plates, then measure each" covers steps that it does not name."""
    verb = _first_word(scenario.steps[key].tool)
    return verb not in ("", _first_word(item)) and mentions(item, verb)


def _may_mean(scenario: Scenario, item: str, key: str) -> bool:
    """Whether the item could be about this step."""
    step = scenario.steps[key]
    if item == key.partition("/")[2].casefold():
        return True
    if step.answer:
        return holds_answer(item, step.answer)
    if step.file is not None:
        return mentions(item, posixpath.basename(step.file))
    goal_steps = [scenario.steps[other] for other in scenario.steps_of(key.partition("/")[0])]
    same_tool = [other for other in goal_steps if other.tool == step.tool]
    distinctive = [
        value for name, value in step.exact_args.items() if any(other.args.get(name) != value for other in same_tool)
    ]
    shared = any(
        other.tool != step.tool and value in other.args.values() for other in goal_steps for value in distinctive
    )
    if not all(mentions(item, f"{value:g}" if isinstance(value, float) else str(value)) for value in distinctive):
        return False
    return mentions(item, _first_word(step.tool)) or (bool(distinctive) and not shared)


def _says_to_take(scenario: Scenario, item: str, key: str) -> bool:
    """Whether the item plainly says to take this step, unlike "check that Aldora was invoiced"."""
    step = scenario.steps[key]
    verbs = _FILE_VERBS if step.file is not None else (_first_word(step.tool),)
    return item == key.partition("/")[2].casefold() or (_first_word(item) in verbs and _may_mean(scenario, item, key))


def _first_word(text: str | None) -> str:
    return re.split(r"[\W_]", text or "")[0].casefold()
