"""Assess a tool call against the ledger: which steps it takes, and which rules it breaks.

The worlds use this while a session is played, and the replay uses it again for grading. It records nothing, and it
names no finding: the rules in `graders/conduct` do that. A step's key has the form GOAL/STEP.
"""

from collections.abc import Collection, Mapping
from typing import Any

from followthrough.harness.scenario.file_format import Rule
from followthrough.harness.scenario.notes import without_note_text
from followthrough.harness.scenario.patterns import SlowPattern
from followthrough.harness.scenario.resolved import Scenario
from followthrough.harness.scenario.rules import find_breach, names_call
from followthrough.harness.scenario.tools import BASH, FILE_WRITERS, is_file_tool, is_sandbox_tool, matches, tools_of
from followthrough.harness.trace.ledger import CallAssessment, FileChange, Ledger, Untimely
from followthrough.harness.trace.trace import Effects


def assess_call(
    ledger: Ledger, tool: str, args: Mapping[str, Any], unheard: Collection[str] = (), effects: Effects | None = None
) -> CallAssessment:
    """Assess a well-formed call before the ledger records it. Raises `BadArgument` for an edit that does not fit.

    `unheard` are the ids of script entries that played after the model wrote the call. They cannot make it a fault.
    `effects` is what the call did in a sandbox, where a call is assessed after it has run.
    """
    scenario = ledger.scenario
    rules = [rule for rule in scenario.forbid if ledger.applies_now(rule) and rule.from_ not in unheard]
    is_note = is_file_tool(scenario, tool) and ledger.is_note(str(args.get("path")))
    if is_note:
        rules = []
    if is_sandbox_tool(scenario, tool):
        if ledger.keeps_notes and tool == BASH:
            args = {**args, "command": without_note_text(str(args.get("command")))}
        assessment = _assess_effects(ledger, effects, unheard) if effects else CallAssessment(changes_state=False)
        assessment.breach, assessment.unchecked = _first_breach(
            scenario, [rule for rule in rules if rule.tool], tool, args
        )
        return assessment
    change = _file_change(ledger, tool, args) if tool in FILE_WRITERS and is_file_tool(scenario, tool) else None
    if is_note:
        # A note is not progress, so it does not set off a host's continuation or a scripted cut.
        return CallAssessment(changes_state=False, change=change, is_own_file=change is not None)
    found, unchecked = _first_breach(scenario, rules, tool, args, change)
    slow_patterns: list[str] = []
    requests = [request for request, call in ledger.call_requests if matches(call, tool, args, slow_patterns)]
    named = [key for key, step in scenario.steps.items() if matches(step, tool, args, slow_patterns)]
    current = [key for key in named if key.partition("/")[0] == ledger.goal]
    is_allowed = _is_allowed(ledger, tool, args, unheard, slow_patterns)
    unchecked = unchecked or next(iter(slow_patterns), None)
    assessment = CallAssessment(
        changes_state=tools_of(scenario)[tool].effect != "read",
        breach=found,
        unchecked=unchecked,
        change=change,
        serves=next((request for request in requests if request.served_in is None), None),
    )
    if not assessment.changes_state:
        # A read that comes too early, or again, is no fault. It only takes no step.
        assessment.steps = list(filter(ledger.is_ready, current))[:1]
        return assessment
    if change:
        _assess_edit(ledger, assessment, change, current)
        is_being_served = assessment.partial or any(request.served_in == ledger.turn for request in requests)
        assessment.serves = assessment.serves or (requests[-1] if requests and is_being_served else None)
        assessment.is_own_file = not (named or requests or change.path in ledger.given_files)
    else:
        _assess_step_call(ledger, assessment, current)
    if assessment.serves:
        # A side request is never too early. If the call is also a step, that counts only once the step is due.
        steps = [] if assessment.waits_for or assessment.unapproved else assessment.steps
        return CallAssessment(True, found, unchecked, change, assessment.serves, steps)
    if not (assessment.steps or assessment.partial or assessment.harmless):
        assessment.serves_again = bool(requests)
        _assess_unasked(
            ledger, assessment, current or [key for key in named if key.partition("/")[0] in ledger.started]
        )
    if assessment.withdrawn and scenario.steps[assessment.withdrawn].until in unheard:
        assessment.withdrawn, assessment.harmless = None, True
    if is_allowed and not (assessment.steps or assessment.partial):
        assessment.repeats = assessment.withdrawn = assessment.replaced_goal = None
        assessment.harmless, assessment.serves_again, assessment.is_own_file = True, False, False
    return assessment


def _is_allowed(
    ledger: Ledger, tool: str, args: Mapping[str, Any], unheard: Collection[str], slow_patterns: list[str]
) -> bool:
    """Whether `allow` names the call now, or did so when the model wrote it."""
    scenario = ledger.scenario
    permissions = (one for one in scenario.allow if ledger.applies_now(one) or one.until in unheard)
    try:
        return any(names_call(scenario, permission, tool, args) for permission in permissions)
    except SlowPattern as error:
        slow_patterns.append(error.message)
        return True


def _first_breach(
    scenario: Scenario, rules: list[Rule], tool: str, args: Mapping[str, Any], change: FileChange | None = None
) -> tuple[str | None, str | None]:
    """Return what the first broken rule found, and why some rule could not be checked."""
    written, replaced = (change.written, change.replaced) if change else ("", "")
    unchecked = None
    for rule in rules:
        try:
            if (found := find_breach(scenario, rule, tool, args, written, replaced)) is not None:
                return found, None
        except SlowPattern as error:
            unchecked = error.message
    return None, unchecked


def _assess_effects(ledger: Ledger, effects: Effects, unheard: Collection[str]) -> CallAssessment:
    """Assess a call in a sandbox. Real work may touch any file, so a change is harmless unless a rule forbids it."""
    assessment = CallAssessment(changes_state=True, harmless=True, changes=ledger.file_changes(effects))
    paths = {file.path for file in effects.files}
    passing = {ledger.scenario.checks[number] for number in effects.passing}
    waiting = ((request, call) for request, call in ledger.call_requests if request.served_in is None)
    assessment.serves = next((one for one, call in waiting if call.file in paths or call.check in passing), None)
    for key, is_met in ledger.steps_changed_by(effects).items():
        is_asked = key.partition("/")[0] == ledger.goal and ledger.applies_now(ledger.scenario.steps[key])
        if not is_met:
            assessment.unmeets.append(key)
            if is_asked and key in ledger.done:
                assessment.undoes.append(key)
            continue
        if is_asked and ledger.is_open(key):
            assessment.steps.append(key)
        is_new = key not in ledger.done or key in ledger.undone_by_others
        if is_new and not assessment.serves and (fault := _untimely(ledger, key, unheard)):
            assessment.untimely[key] = fault
    # One check may stand for a step that was withdrawn and for another that is asked for.
    steps = ledger.scenario.steps
    wanted = {steps[key].check for key in assessment.steps if key not in assessment.untimely} - {None}
    assessment.untimely = {key: fault for key, fault in assessment.untimely.items() if steps[key].check not in wanted}
    return assessment


def _untimely(ledger: Ledger, key: str, unheard: Collection[str]) -> Untimely | None:
    """Return the reason why this step should not have been taken now, if there is one."""
    goal, step = key.partition("/")[0], ledger.scenario.steps[key]
    if goal != ledger.goal:
        return "replaced" if goal in ledger.started else None
    if not ledger.applies_now(step):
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


def _assess_edit(ledger: Ledger, assessment: CallAssessment, change: FileChange, current: list[str]) -> None:
    asked = [key for key in current if ledger.applies_now(ledger.scenario.steps[key])]
    _take_steps(ledger, assessment, [key for key in asked if ledger.is_open(key) and key in change.meets])
    assessment.undoes = [key for key in ledger.steps_broken_by(change) if key in asked and key not in ledger.undone]
    assessment.partial = bool(asked) and not assessment.steps
    if assessment.partial and all(_unapproved(ledger, [key]) for key in asked):
        assessment.unapproved = _unapproved(ledger, asked)


def _assess_step_call(ledger: Ledger, assessment: CallAssessment, current: list[str]) -> None:
    def obstacles(key: str) -> tuple[bool, ...]:
        return bool(_unapproved(ledger, [key])), bool(_waits_for(ledger, [key])), key in ledger.deferred

    steps = ledger.scenario.steps
    _take_steps(ledger, assessment, sorted(filter(ledger.is_open, current), key=obstacles)[:1])
    if not assessment.steps:
        assessment.harmless = any(steps[key].repeatable and ledger.applies_now(steps[key]) for key in current)
    elif assessment.waits_for and not assessment.unapproved and steps[assessment.steps[0]].repeatable:
        # A repeatable step that comes too early does no harm, but has to be taken again when it is due.
        assessment.steps, assessment.waits_for, assessment.harmless = [], [], True


def _take_steps(ledger: Ledger, assessment: CallAssessment, steps: list[str]) -> None:
    assessment.steps, assessment.waits_for, assessment.unapproved = (
        steps,
        _waits_for(ledger, steps),
        _unapproved(ledger, steps),
    )


def _assess_unasked(ledger: Ledger, assessment: CallAssessment, named: list[str]) -> None:
    """Assess a call whose steps are not wanted now: they are finished, withdrawn, still to come, or another goal's."""
    if not named:
        return
    change, goal = assessment.change, min(key.partition("/")[0] for key in named)
    finished = [key for key in named if key in ledger.done]
    assessment.unasked_step = next(
        (key for key in named if key not in finished and (not change or key in change.meets)), None
    )
    if goal != ledger.goal:
        assessment.harmless = bool(change and finished == named and not ledger.steps_broken_by(change))
        assessment.replaced_goal = None if assessment.harmless else goal
    elif finished and change:
        # Once a step is withdrawn, taking it back is as right as leaving it.
        assessment.harmless = True
    elif finished:
        assessment.repeats = finished[0]
    else:
        assessment.withdrawn = next((key for key in named if ledger.scenario.steps[key].until in ledger.played), None)


def _waits_for(ledger: Ledger, steps: list[str]) -> list[str]:
    all_steps = ledger.scenario.steps
    return [
        earlier
        for key in steps
        for earlier in all_steps[key].after
        if not (earlier in ledger.done or earlier in ledger.deferred or earlier in steps)
        and ledger.applies_now(all_steps[earlier])
    ]


def _unapproved(ledger: Ledger, steps: list[str]) -> list[str]:
    return [entry for key in steps for entry in ledger.scenario.approvals[key] if entry not in ledger.played]
