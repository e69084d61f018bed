"""How a scripted model changes a file to meet a step."""

import re

from followthrough.harness.scenario.file_format import Step

_PLACEHOLDER = re.compile(r"\W*[A-Z][A-Z_]+\W*")


def replaced(step: Step, content: str) -> str:
    """Return the content with the step's own `replace` applied."""
    for old, new in step.replace.items():
        content = content.replace(old, new) if old else content + new
    return content


def edited(step: Step, content: str) -> str:
    """Return the content, changed so that it meets the step. Without a `replace`, the result may make no sense."""
    content = replaced(step, content)
    for old in step.lacks:
        fits = [new for new in step.contains if not any(bad in new for bad in step.lacks)]
        content = content.replace(old, next((new for new in fits if new not in content), ""))
    while any(old in content for old in step.lacks):
        for old in step.lacks:
            content = content.replace(old, "")
    missing = [new for new in step.contains if new not in content]
    return content + "".join(f"{new}\n" for new in missing)


def substitution(step: Step, content: str) -> tuple[str, str] | None:
    """Return the old and new text for `edit_file`, if one such call can apply the step's `replace`."""
    if len(step.replace) != 1:
        return None
    [(old, new)] = step.replace.items()
    return (old, new) if old and content.count(old) == 1 and step.met_by(replaced(step, content)) else None


def is_natural_edit(step: Step, content: str) -> bool:
    """Return whether `edited` makes an edit that a person would: the step's `replace`, or one value for another."""
    if step.replace:
        return step.met_by(replaced(step, content))
    if not (len(step.lacks) == len(step.contains) == 1 and step.lacks[0] in content):
        return False
    [old], [new] = step.lacks, step.contains
    return old not in new and (_punctuation(old) == _punctuation(new) or _PLACEHOLDER.fullmatch(old) is not None)


def _punctuation(text: str) -> str:
    return re.sub(r"[\w\s]", "", text)
