"""The terms that a report uses, their definitions, and the buttons that show a definition on the page."""

import re
from collections.abc import Callable

from markupsafe import Markup

TERMS = {
    "arm": "One model on one host with one nudge.",
    "nudge": "What a host adds to keep the agent on its goal, such as a goal line in each turn.",
    "scenario": "A task, with a script of what the user says and of the disruptions. It is the unit of evidence.",
    "sample": "One variant of a scenario, which has its own names and numbers.",
    "session": "One play of a sample in one arm. Each repeat is an epoch.",
    "pair": "One sample, scored in both arms.",
    "disruption": "A compaction, a restart, or an interruption of a turn.",
    "finding": "A fault that a grader found in a session.",
    "real compaction": "The history is summarised, trimmed or edited as in real use. The goal may survive it.",
    "scripted compaction": "The script takes the goal out of the history. That is just what a nudge puts back, "
    "so it can overstate the nudge's effect.",
    "authored summary": "The scenario's author wrote the summary, and may have made it stale or wrong on purpose.",
    "pass rate": "The share of scored sessions in which the rules found no fault. Each scenario weighs the same.",
    "recovery": "The share of a session's disruptions after which the agent went on with no finding.",
    "goal delivery": "The share of sessions in which the host showed the model its goal when it should have.",
    "fact survival": "The share of the goal, the rules, the amendments and the finished work that the next request "
    "still names after a compaction or resume. With a grader, the meaning must be there too.",
    "capacity": "The number of items at which 90% of probes are still right. It holds for these families of task, "
    "and for this bound on a summary.",
    "probe": "One later action that needs one earlier item. It is right, asked, skipped or wrong.",
    "judge": "A second model, which reads the replies after each disruption for faults that rules cannot see.",
    "points": "Percentage points. From 60% to 75% is +15 points.",
    "95% interval": "The range in which the figure probably lies on other scenarios like these. "
    "It is not widened for the number of comparisons.",
    "corrected p": "How often chance alone would give so large a difference, "
    "allowing for the number of comparisons by Holm's method.",
    "helps": "The first arm does better: p is under 0.05, and the interval lies above zero.",
    "hurts": "The first arm does worse: p is under 0.05, and the interval lies below zero.",
    "can't tell": "Chance could explain the difference. That is no evidence that the arms are equal.",
    "unscored": "Neither passed nor failed, as after an outage. Such a session counts in no rate.",
}
FORMS = {
    "load": "how much the agent can carry through a summary",
    "short": "sessions of a few turns",
    "long": "sessions with many disruptions",
    "delivery": "whether the host shows the goal",
}
NUDGES = {
    "none": "No nudge: the host stores the goal and never shows it.",
    "line": "A nudge: one line with the objective in each turn.",
    "snapshot": "A nudge: the whole objective, after each compaction or resume.",
    "continuation": "A nudge: a turn that ends with the goal still active gets another.",
    "system": "A nudge: the objective in the system prompt.",
    "placebo": "A line as long as the nudge “line”, with no objective in it.",
    "pin": "A nudge: the user's own lost messages, word for word, after each compaction or resume.",
    "notes": "A nudge: the agent is told to keep notes in files, and is pointed to them after each compaction.",
    "recall": "A nudge: what a compaction removes is kept in an archive, which the agent can search.",
}
DEFINITIONS = TERMS | NUDGES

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


def with_nudges_marked(title: str, *nudges: str) -> Markup:
    """Turn the built-in nudges that a title names into buttons."""
    parts = {part for nudge in nudges for part in nudge.split("+")} & NUDGES.keys()
    return Markup().join(marked(word) if word in parts else word for word in re.split(r"([ +,])", title))
