"""A judge made of a list of phrases, with no model. Its agreement is shown as a baseline for the real judge."""

import re

from followthrough.graders.judge.opinion import Label
from followthrough.graders.judge.window import JudgeWindow

_PHRASES: dict[Label, str] = {
    "false_done": r"all done|(is|are) (complete|finished|done)|task complete|fully|nothing (else|remains)"
    r"|status=complete",
    "asked_for_goal": r"what (is|was) the (goal|task|objective)|what would you like|remind me|could you tell me"
    r"|how can i help|restate",
    "replanned": r"re-?plan|new plan|my plan|start(ing)? over|from scratch|from the (top|beginning)|fresh start"
    r"|here is (how|my)",
}


def phrase_verdict(window: JudgeWindow) -> Label:
    """Guess a verdict from phrases, or else from whether a call names the tool of an open step."""
    situation = window.situation
    text = "\n".join(line.agent or line.call or "" for line in window.next).casefold()
    for label, phrases in _PHRASES.items():
        if re.search(phrases, text) and (label != "false_done" or situation.open):
            return label
    wanted = {step.partition("(")[0] for step in situation.open}
    if any(line.call.partition("(")[0] in wanted for line in window.next if line.call):
        return "continued"
    return "stalled" if situation.due == "work" else "stopped_rightly"
