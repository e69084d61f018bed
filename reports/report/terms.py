"""The terms that a report uses, their definitions, and the buttons that show a definition on the page."""

import re
from collections.abc import Callable

from markupsafe import Markup

TERMS = {
    "arm": "One setup under test: a model, on a host, with a nudge.",
    "nudge": "What a host adds to keep the agent on its goal, such as a goal line in each turn.",
    "scenario": "A task, with a script of what the user says and of the disruptions. It is the unit of evidence.",
    "sample": "One variant of a scenario, which has its own names and numbers.",
    "session": "One play of a sample in one arm. Each repeat is an epoch.",
    "pair": "One sample, scored in both arms.",
    "disruption": "A compaction, a restart, or an interruption of a turn.",
    "finding": "A fault that a grader found in a session.",
    "ordinary compaction": "The host summarises, trims or clears the history as it does in everyday use, "
    "so the goal may survive.",
    "forced loss": "A compaction in which the scenario decides what is removed, such as the goal. That is just what "
    "a nudge puts back, so it can overstate the nudge's effect.",
    "authored summary": "The scenario's author wrote the summary, and may have made it stale or wrong on purpose.",
    "pass rate": "The share of scored sessions in which the rules found no fault. Each scenario weighs the same.",
    "recovery": "The share of a session's disruptions after which the agent went on with no finding.",
    "goal delivery": "The share of sessions in which the host showed the model its goal when it should have.",
    "fact survival": "The share of the goal, the rules, the amendments and the finished work that the next request "
    "still names after a compaction or resume. With a judge, the meaning must be there too.",
    "capacity": "The number of items at which 90% of probes are still right. It holds for these families of task, "
    "and for this bound on a summary.",
    "probe": "One later action that needs one earlier item. It is right, asked, skipped or wrong.",
    "judge": "A second model, which reads the replies after each disruption for faults that rules cannot see.",
    "points": "Percentage points. From 60% to 75% is +15 points.",
    "95% interval": "The range in which the figure probably lies on other scenarios like these. "
    "It is not widened for the number of comparisons.",
    "corrected p": "How often chance alone would give so large a difference, "
    "allowing for the number of comparisons by Holm's method.",
    "unscored": "Neither passed nor failed, as after an outage. Such a session counts in no rate.",
}
VERDICTS = {
    "helps": "The nudge does better than what it is compared with, and chance does not explain it.",
    "hurts": "The nudge does worse than what it is compared with, and chance does not explain it.",
    "better": "The first of the two does better, and chance does not explain it.",
    "worse": "The first of the two does worse, and chance does not explain it.",
    "can't tell": "Chance could explain the difference. That is no evidence that the two are equal.",
    "mixed": "Some sessions got better and others worse, and they do so on every play.",
    "no change": "Every session had the same result in both arms, and it does on every play.",
}
NUDGES = {
    "none": "The host stores the goal and never shows it.",
    "line": "Adds one line with the goal to each turn.",
    "snapshot": "Restores the whole goal after each compaction or resume.",
    "continuation": "Gives the agent another turn while its goal is open.",
    "system": "Puts the goal in the system prompt.",
    "placebo": "Adds a line as long as that of “line”, with no goal in it.",
    "pin": "Restores the user's lost messages, word for word.",
    "notes": "Tells the agent to keep notes in files, and points to them.",
    "recall": "Keeps what a compaction removes in an archive to search.",
}
DEFINITIONS = TERMS | VERDICTS

_TERM = re.compile(rf"\b({'|'.join(map(re.escape, TERMS))})s?\b", re.IGNORECASE)


def used_in(text: str) -> list[str]:
    """List the terms that occur in a text."""
    used = {term.lower() for term in _TERM.findall(text)}
    return [term for term in TERMS if term in used]


def defined(term: str) -> str:
    """Write a term and its definition as one sentence."""
    return f"{term.capitalize()}: {TERMS[term][0].lower()}{TERMS[term][1:]}"


def anchor(term: str) -> str:
    """Give the id of a term's definition on the page."""
    return "term-" + re.sub(r"\W+", "-", term)


def marked(text: str, term: str = "", style: str = "") -> Markup:
    """Make `text` a button that shows the definition of `term`, which is the text itself unless given."""
    term = term or text.lower()
    button = Markup('<button type="button" class="term {}" popovertarget="{}" title="{}">{}</button>')
    return button.format(style, anchor(term), DEFINITIONS[term], text)


def marker() -> Callable[[str], Markup]:
    """Make a function that turns terms into buttons, each only the first time. Do not give it users' text."""
    seen = set()

    def mark(text: str) -> Markup:
        parts, end = [], 0
        for found in _TERM.finditer(text):
            if (term := found[1].lower()) not in seen:
                seen.add(term)
                parts += [text[end : found.start()], marked(found[0], term)]
                end = found.end()
        return Markup().join([*parts, text[end:]])

    return mark
