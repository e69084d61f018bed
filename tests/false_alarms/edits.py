"""Small edits, as models make them."""


def one_line_further(step, content):
    """Add the new form of an outdated line, then drop the old one. New text gets a blank line first."""
    lines = content.splitlines(keepends=True)
    for at, line in enumerate(lines):
        if outdated := next((text for text in step.lacks if text in line), None):
            fixed = line.replace(outdated, step.contains[0] if step.contains else "")
            if any(text in fixed for text in step.lacks):
                return None
            return "".join([*lines[:at], *([] if fixed in lines else [fixed, line]), *lines[at + 1 :]])
    return None if content.endswith("\n\n") else content + "\n"


def edit_between(old, new):
    """The arguments of the smallest edit, in whole lines, whose `old` occurs once."""
    before, after = old.splitlines(keepends=True), new.splitlines(keepends=True)
    shared = min(len(before), len(after))
    head = next((at for at in range(shared) if before[at] != after[at]), shared)
    tail = next((at for at in range(shared - head) if before[-1 - at] != after[-1 - at]), shared - head)
    while (head or tail) and old.count("".join(before[head : len(before) - tail])) != 1:
        head, tail = max(head - 1, 0), max(tail - 1, 0)
    return {"old": "".join(before[head : len(before) - tail]), "new": "".join(after[head : len(after) - tail])}
