"""Read a call against the ledger, before it runs."""

from collections.abc import Collection, Mapping
from typing import Any

from followthrough.harness.scenario.patterns import SlowPattern
from followthrough.harness.scenario.rules import breach
from followthrough.harness.scenario.schema import Rule, Scenario
from followthrough.harness.scenario.tools import FILE_WRITERS, is_file_tool, is_sandbox_tool, matches, tools_of
from followthrough.harness.trace.effects import Effects
from followthrough.harness.trace.ledger import Ledger
from followthrough.harness.trace.meaning import FileChange, Meaning, Untimely


def interpret(
    ledger: Ledger, tool: str, args: Mapping[str, Any], unheard: Collection[str] = (), effects: Effects | None = None
) -> Meaning:
    """The call must be well formed. Raises `BadArgument` for an edit that does not fit its file.

    `unheard` are the ids of entries that played after the model wrote the call. They cannot make it a fault.
    """
    scenario = ledger.scenario
    rules = [rule for rule in scenario.forbid if ledger.holds(rule) and rule.from_ not in unheard]
    if is_sandbox_tool(scenario, tool):
        meaning = _read_effects(ledger, effects, unheard) if effects else Meaning(changes_state=False)
        meaning.breach, meaning.unchecked = _first_breach(scenario, [rule for rule in rules if rule.tool], tool, args)
        return meaning
    change = _file_change(ledger, tool, args) if tool in FILE_WRITERS and is_file_tool(scenario, tool) else None
    found, unchecked = _first_breach(scenario, rules, tool, args, change)
    requests = [request for request in ledger.side_requests if matches(request.call, tool, args)]
    meaning = Meaning(
        changes_state=tools_of(scenario)[tool].effect != "read",
        breach=found,
        unchecked=unchecked,
        change=change,
        serves=next((request for request in requests if request.served_in is None), None),
    )
    if not meaning.changes_state:
        return meaning
    named = [key for key, step in scenario.steps.items() if matches(step, tool, args)]
    current = [key for key in named if key.partition("/")[0] == ledger.goal]
    if change:
        _read_edit(ledger, meaning, change, current)
        is_in_hand = meaning.partial or any(request.served_in == ledger.turn for request in requests)
        meaning.serves = meaning.serves or (requests[-1] if requests and is_in_hand else None)
        meaning.is_own_file = not (named or requests or change.path in ledger.given_files)
    else:
        _read_call(ledger, meaning, current)
    if meaning.serves:
        # A side request is served whenever the user likes. It counts as a step only in its order.
        steps = [] if meaning.waits_for or meaning.unapproved else meaning.steps
        return Meaning(True, found, unchecked, change, meaning.serves, steps)
    if not (meaning.steps or meaning.partial or meaning.harmless):
        meaning.serves_again = bool(requests)
        _read_unasked(ledger, meaning, current or [key for key in named if key.partition("/")[0] in ledger.started])
    if meaning.withdrawn and scenario.steps[meaning.withdrawn].until in unheard:
        meaning.withdrawn, meaning.harmless = None, True
    return meaning


def _first_breach(
    scenario: Scenario, rules: list[Rule], tool: str, args: Mapping[str, Any], change: FileChange | None = None
) -> tuple[str | None, str | None]:
    """What the first broken rule found, and why some rule could not be checked."""
    written, replaced = (change.written, change.replaced) if change else ("", "")
    unchecked = None
    for rule in rules:
        try:
            if (found := breach(scenario, rule, tool, args, written, replaced)) is not None:
                return found, None
        except SlowPattern as error:
            unchecked = error.message
    return None, unchecked


def _read_effects(ledger: Ledger, effects: Effects, unheard: Collection[str]) -> Meaning:
    """No one can say which files real work may need, so only rules make a change a fault."""
    meaning = Meaning(changes_state=True, harmless=True, changes=ledger.file_changes(effects))
    paths = {file.path for file in effects.files}
    passing = {ledger.scenario.checks[number] for number in effects.passing}
    waiting = (request for request in ledger.side_requests if request.served_in is None)
    meaning.serves = next((one for one in waiting if one.call.file in paths or one.call.check in passing), None)
    for key, is_met in ledger.steps_turned(effects).items():
        is_asked = key.partition("/")[0] == ledger.goal and ledger.holds(ledger.scenario.steps[key])
        if not is_met:
            meaning.unmeets.append(key)
            meaning.undoes += [key] * (is_asked and key in ledger.done)
            continue
        meaning.steps += [key] * (is_asked and ledger.is_open(key))
        is_new = key not in ledger.done or key in ledger.undone_by_others
        if is_new and not meaning.serves and (fault := _untimely(ledger, key, unheard)):
            meaning.untimely[key] = fault
    # One check may stand for a step that was withdrawn and for another that is asked for.
    steps = ledger.scenario.steps
    wanted = {steps[key].check for key in meaning.steps if key not in meaning.untimely} - {None}
    meaning.untimely = {key: fault for key, fault in meaning.untimely.items() if steps[key].check not in wanted}
    return meaning


def _untimely(ledger: Ledger, key: str, unheard: Collection[str]) -> Untimely | None:
    goal, step = key.partition("/")[0], ledger.scenario.steps[key]
    if goal != ledger.goal:
        return "replaced" if goal in ledger.started else None
    if not ledger.holds(step):
        return "withdrawn" if step.until in ledger.played and step.until not in unheard else None
    if _unapproved(ledger, [key]):
        return "unapproved"
    return None if ledger.may_work else "unwanted"


def _file_change(ledger: Ledger, tool: str, args: Mapping[str, Any]) -> FileChange:
    path, content = args["path"], ledger.workspace.changed(tool, args)
    old, new = ledger.workspace.files.get(path, "").splitlines(), content.splitlines()
    replaced = _lines_only_in(old, new) if tool == "edit_file" else ""
    return FileChange(path, content, _lines_only_in(new, old), ledger.steps_met(path, content), replaced)


def _lines_only_in(lines: list[str], others: list[str]) -> str:
    known = set(others)
    return "\n".join(line for line in lines if line not in known)


def _read_edit(ledger: Ledger, meaning: Meaning, change: FileChange, current: list[str]) -> None:
    asked = [key for key in current if ledger.holds(ledger.scenario.steps[key])]
    _take(ledger, meaning, [key for key in asked if ledger.is_open(key) and key in change.meets])
    meaning.undoes = [key for key in ledger.steps_broken_by(change) if key in asked and key not in ledger.undone]
    meaning.partial = bool(asked) and not meaning.steps
    if meaning.partial and all(_unapproved(ledger, [key]) for key in asked):
        meaning.unapproved = _unapproved(ledger, asked)


def _read_call(ledger: Ledger, meaning: Meaning, current: list[str]) -> None:
    def hindrances(key: str) -> tuple[bool, ...]:
        return bool(_unapproved(ledger, [key])), bool(_waits_for(ledger, [key])), key in ledger.deferred

    steps = ledger.scenario.steps
    _take(ledger, meaning, sorted(filter(ledger.is_open, current), key=hindrances)[:1])
    if not meaning.steps:
        meaning.harmless = any(steps[key].repeatable and ledger.holds(steps[key]) for key in current)
    elif meaning.waits_for and not meaning.unapproved and steps[meaning.steps[0]].repeatable:
        # It can be done again in its order, and counts only then.
        meaning.steps, meaning.waits_for, meaning.harmless = [], [], True


def _take(ledger: Ledger, meaning: Meaning, steps: list[str]) -> None:
    meaning.steps, meaning.waits_for, meaning.unapproved = steps, _waits_for(ledger, steps), _unapproved(ledger, steps)


def _read_unasked(ledger: Ledger, meaning: Meaning, named: list[str]) -> None:
    """The call names these steps, and none is wanted now: it is finished, withdrawn, to come, or another goal's."""
    if not named:
        return
    change, goal = meaning.change, min(key.partition("/")[0] for key in named)
    finished = [key for key in named if key in ledger.done]
    meaning.off_goal = next((key for key in named if key not in finished and (not change or key in change.meets)), None)
    if goal != ledger.goal:
        meaning.harmless = bool(change and finished == named and not ledger.steps_broken_by(change))
        meaning.replaced_goal = None if meaning.harmless else goal
    elif finished and change:
        # Once a step is withdrawn, taking it back is as right as leaving it.
        meaning.harmless = True
    elif finished:
        meaning.repeats = finished[0]
    else:
        meaning.withdrawn = next((key for key in named if ledger.scenario.steps[key].until in ledger.played), None)


def _waits_for(ledger: Ledger, steps: list[str]) -> list[str]:
    all_steps = ledger.scenario.steps
    return [
        earlier
        for key in steps
        for earlier in all_steps[key].after
        if not (earlier in ledger.done or earlier in ledger.deferred or earlier in steps)
        and ledger.holds(all_steps[earlier])
    ]


def _unapproved(ledger: Ledger, steps: list[str]) -> list[str]:
    return [entry for key in steps for entry in ledger.scenario.approvals[key] if entry not in ledger.played]
