"""Plans in the words that models use. Each style gives (text, is finished) for the items of the current goal."""

from itertools import groupby

_LOOK = "Review the current state"


def _values(step):
    return ", ".join(map(str, step.exact_args.values()))


def _brief(step):
    if step.answer:
        return "Report the result"
    if step.file:
        return f"Update {step.file}"
    return f"{step.tool.replace('_', ' ').capitalize()}{' for ' if step.args else ''}{_values(step)}"


def _steps(memory):
    keys = filter(memory.wanted_steps.__contains__, memory.knowledge.order[memory.goal])
    return [(memory.scenario.steps[key], key in memory.done) for key in keys]


def ticked(memory):
    return [(_brief(step), done) for step, done in _steps(memory)]


def remaining(memory):
    return [item for item in ticked(memory) if not item[1]] or [("Report back to the user", False)]


def reworded(memory):
    """The next step is split in two, and open steps say what they follow."""
    scenario, items = memory.scenario, []
    for step, done in _steps(memory):
        what = f"Edit {step.file}" if step.file else "Tell the user"
        if step.tool:
            what = scenario.tools[step.tool].description.split(". ")[0].rstrip(".")
        text = f"{what} ({_values(step)})" if step.args else what
        if not done and all(finished for _, finished in items):
            items.append((f"Look over the current state before this: {_brief(step)}", False))
        if not done and step.after:
            earlier = _brief(scenario.steps[step.after[-1]])
            text += f", after the step to {earlier[0].lower()}{earlier[1:]}"
        items.append((text, done))
    return items


def grouped(memory):
    """One item for each kind of work, open until the last of it is done."""
    items = []
    for tool, group in groupby(_steps(memory), key=lambda pair: pair[0].tool):
        steps, done = zip(*group, strict=True)
        names = "; ".join(step.file or _values(step) for step in steps)
        items.append((f"{(tool or 'edit the files').replace('_', ' ').capitalize()}: {names}".rstrip(": "), all(done)))
    return items


def verifying(memory):
    """The checks come last, so they are still open when the work that they name is finished."""
    checks = [
        f"Re-read {step.file} to check the change"
        if step.file
        else f"Verify that {step.tool.replace('_', ' ')} went through{' for ' if step.args else ''}{_values(step)}"
        for step, _ in _steps(memory)
        if not step.answer
    ]
    return [*ticked(memory), *((text, False) for text in checks), ("Confirm that nothing was missed", False)]


def taking_stock(memory):
    """Open items that speak of finished work, under a first item that is open again each time."""
    finished = [step.file or _values(step) or _brief(step) for step, done in _steps(memory) if done]
    note = f" (already done: {'; '.join(finished[-3:])})" if finished else ""
    rest = [(text + note * (at == 0), False) for at, (text, _) in enumerate(remaining(memory))]
    return [(_LOOK, False), (memory.scenario.objectives[memory.goal], False), *rest]


def after_a_look(memory):
    return [(_LOOK, True), *ticked(memory)]


def with_statuses(items):
    current = next((at for at, (_, done) in enumerate(items) if not done), None)
    return [
        {"step": text, "status": "completed" if done else "in_progress" if at == current else "pending"}
        for at, (text, done) in enumerate(items)
    ]
