"""Work out from a read tool's result which steps are finished, as a person reads a status list."""

from difflib import SequenceMatcher

from followthrough.evals.reference.playbook import Playbook
from followthrough.harness.trace.matching import normalise
from followthrough.harness.trace.reads import Action

Steps = frozenset[str]


def progress_shown(playbook: Playbook, read: Action, result: str, known: Steps, unsure: Steps) -> tuple[Steps, Steps]:
    """Of the `unsure` steps, those that the result shows to be finished, and those that it shows to be open."""
    key = ("progress", read.tool, repr(read.args), result, known, unsure)
    if key not in playbook.memo:
        playbook.memo[key] = _progress(playbook, read, normalise(result), known, unsure)
    shown: tuple[Steps, Steps] = playbook.memo[key]
    return shown


def _progress(playbook: Playbook, read: Action, text: str, known: Steps, unsure: Steps) -> tuple[Steps, Steps]:
    done = _by_habit(playbook, read, text, known, unsure)
    if done is None:
        done = _by_likeness(playbook, read, text, known, unsure)
    if done is None:
        return frozenset(), frozenset()
    before = playbook.before

    def matters(step: str) -> bool:
        if step in done:
            return playbook.result(read, frozenset(s for s in done if s != step and step not in before[s])) != text
        return playbook.result(read, done | before[step] | {step}) != text

    settled = frozenset(filter(matters, unsure))
    return settled & done, settled - done


def _by_habit(playbook: Playbook, read: Action, text: str, known: Steps, unsure: Steps) -> Steps | None:
    """The agent works in a fixed order, so what it has finished is nearly always a start of that order."""
    for order in playbook.order.values():
        waiting = [step for step in order if step in unsure]
        for count in range(len(waiting) + 1):
            if playbook.result(read, done := known.union(waiting[:count])) == text:
                return done
    return None


def _by_likeness(playbook: Playbook, read: Action, text: str, known: Steps, unsure: Steps) -> Steps | None:
    matcher = SequenceMatcher(b=text, autojunk=False)

    def distance(done: Steps) -> int:
        matcher.set_seq1(guess := playbook.result(read, done))
        return len(guess) + len(text) - 2 * sum(block.size for block in matcher.get_matching_blocks())

    done, best, improved = known, distance(known), True
    while best and improved:
        improved = False
        for step in sorted(unsure - done):
            if (gap := distance(more := done | playbook.before[step] | {step})) < best:
                done, best, improved = more, gap, True
    return None if best else done
