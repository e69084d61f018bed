"""What an audit comes to, in plain sentences. The page and the terminal both open with it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean, median

from followthrough.graders.audit.cases import Audit, AuditCase
from followthrough.graders.audit.cost import CALLS_COUNTED, CompactionCost
from followthrough.graders.audit.history import BOUNDARY_KINDS
from followthrough.graders.audit.rules import FLAG_MEANINGS
from followthrough.reports.phrases import count, counted, percent

_WORK_NOUNS = {
    "uncommitted": ("uncommitted file", "uncommitted files"),
    "stashed": ("stash", "stashes"),
    "unpushed": ("unpushed commit", "unpushed commits"),
    "posted": ("post", "posts"),
}
_STATES = {"verbatim": "stayed word for word", "named": "kept only some words", "gone": "were gone"}


@dataclass(frozen=True)
class Point:
    """One part of the conclusion: a figure with its caption, and the sentences behind it."""

    title: str
    figure: str
    caption: str
    sentences: list[str]


@dataclass(frozen=True)
class Conclusion:
    headline: str
    points: list[Point]
    unchecked: list[str]
    next_steps: list[str]
    """Commands and paths stand between backticks."""


def conclusion_of(audit: Audit) -> Conclusion:
    """Say how often the agents compacted, at what cost, what was lost, what was not checked, and what to do."""
    sessions = counted(len(audit.sessions), "session")
    if not audit.cases:
        return Conclusion(f"No boundaries: nothing was compacted, aborted or resumed in {sessions}.", [], [], [])
    compactions = [case for case in audit.cases if case.kind == "compaction"]
    points = [_cost(compactions), _losses(compactions)] if compactions else []
    return Conclusion(
        _headline(audit, compactions),
        [*points, _faults(audit, compactions)],
        _unchecked(audit, compactions),
        _next_steps(audit, compactions),
    )


def duration(seconds: float) -> str:
    """Write a time in the unit that a person would choose."""
    if seconds < 1:
        return "under a second"
    if seconds < 120:
        return counted(round(seconds), "second")
    return f"{seconds / 60:.0f} minutes" if seconds < 7200 else f"{seconds / 3600:,.1f} hours"


def _rounded(number: float) -> str:
    return count(float(f"{number:.2g}" if number < 100_000 else f"{number:.3g}"))


def _listed(parts: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def _fault_kinds(case: AuditCase) -> list[str]:
    """A fault that a rule and the grader both found counts once."""
    graded = [str(case.opinion.verdict)] if case.opinion and case.opinion.is_fault else []
    return list(dict.fromkeys([*(flag.kind for flag in case.flags), *graded]))


def _has_fault(case: AuditCase) -> bool:
    return bool(_fault_kinds(case))


def _is_readable(case: AuditCase) -> bool:
    return bool(case.summary)


def _headline(audit: Audit, compactions: list[AuditCase]) -> str:
    sessions = counted(len(audit.sessions), "session")
    if not compactions:
        faults = sum(map(_has_fault, audit.cases))
        found = f"a fault was found after {faults:,} of the aborts and resumes" if faults else "no fault was found"
        return f"Nothing was compacted in {sessions}, and {found}."
    waits = [case.cost.seconds for case in compactions if case.cost and case.cost.seconds is not None]
    often = f"In {sessions} your agents compacted {counted(len(compactions), 'time')}"
    at_least = "at least " if len(waits) < len(compactions) else ""
    waited = f", which took {at_least}{duration(sum(waits))}" if sum(waits) >= 1 else ""
    faults = sum(map(_has_fault, compactions))
    if faults:
        found = f"{counted(faults, 'compaction')} showed a fault."
    else:
        found = "No fault was found." if audit.grader else "No fault was found, but without a grader most are missed."
    if not (readable := list(filter(_is_readable, compactions))):
        return f"{often}{waited}. No summary can be read. {found}"
    legible = " that can be read" if len(readable) < len(compactions) else ""
    lossy = sum(case.losses > 0 for case in readable)
    if len(readable) > 1:
        which = f"Of the {len(readable):,} summaries{legible}, {f'{lossy:,}' if lossy else 'none'} left out something"
    else:
        which = f"The one summary{legible} left out {'something' if lossy else 'nothing'}"
    return f"{often}{waited}. {which} that you had said or that the agent had not finished. {found}"


def _cost(compactions: list[AuditCase]) -> Point:
    costs = [case.cost for case in compactions if case.cost]
    sentences, figure = [], "unknown"
    if timed := _values(costs, "seconds"):
        figure, usual = duration(median(timed[0])), _values(costs, "usual_seconds")
        beside = f", where an ordinary step took {duration(median(usual[0]))}" if usual else ""
        sentences.append(f"A typical compaction took {figure}{beside}.")
        if len(timed[0]) < len(costs) / 2:
            sentences.append(f"The files time only {len(timed[0]):,} of the {len(costs):,}.")
    if tokens := _values(costs, "tokens_before", "tokens_after"):
        before, after = (_rounded(median(each)) for each in tokens)
        sentences.append(f"The context typically went from {before} tokens to {after}.")
    # The two means are of the same compactions, so that both come from the same sessions.
    if reread := _values(costs, "reread_chars", "usual_reread_chars") or _values(costs, "reread_chars"):
        again, *elsewhere = (_rounded(fmean(each)) for each in reread)
        beside = f", against {elsewhere[0]} at other points of the same sessions" if elsewhere else ""
        sentences.append(
            f"In the {CALLS_COUNTED} tool calls after an average compaction, the agent read {again} characters from "
            f"files that it had read before{beside}."
        )
    return Point("Cost", figure, "is the typical wait" if timed else "", sentences or ["The files do not say."])


def _values(costs: list[CompactionCost], *names: str) -> list[tuple[float, ...]]:
    """The values of each named measure, from the compactions that have them all. Empty if none has."""
    rows = [[getattr(cost, name) for name in names] for cost in costs]
    return list(zip(*(row for row in rows if None not in row), strict=True))


def _losses(compactions: list[AuditCase]) -> Point:
    # Beside an encrypted summary only what survived can be seen, which would flatter the counts.
    readable = list(filter(_is_readable, compactions))
    if not readable:
        return Point("Lost", "unknown", "", ["No summary can be read, so nothing can be called lost."])
    said = [words for case in readable for words in case.user_words if words.state != "unknown"]
    sentences = []
    for when, some in (
        ("that went through one compaction", [words for words in said if words.compactions == 1]),
        ("that went through two or more", [words for words in said if words.compactions > 1]),
    ):
        if states := Counter[str](words.state for words in some):
            parts = [f"{percent(states[state] / len(some))} {word}" for state, word in _STATES.items() if states[state]]
            sentences.append(f"Of your {counted(len(some), 'message')} {when}, {_listed(parts)}.")
    if partly := sum(bool(words.lost) for words in said):
        sentences.append(f"Of those that kept some words, {partly:,} lost a whole sentence.")
    if work := [each for case in readable for each in case.open_work if each.named is not None]:
        missed = Counter(each.kind for each in work if not each.named)
        parts = [f"{number:,} {_WORK_NOUNS[kind][number > 1]}" for kind, number in missed.most_common()]
        sentences.append(
            f"The agent had {counted(len(work), 'piece')} of open work. The summaries "
            + (f"did not mention {_listed(parts)}." if parts else "left none out.")
        )
    if graded := sum(len(case.opinion.lost) for case in readable if case.opinion):
        sentences.append(f"The grader found {counted(graded, 'thing')} dropped or distorted.")
    figure = f"{sum(case.losses > 0 for case in readable):,} of {len(readable):,}"
    return Point("Lost", figure, "summaries left something out", sentences or ["There was nothing to lose."])


def _faults(audit: Audit, compactions: list[AuditCase]) -> Point:
    kinds, faulty = Counter(case.kind for case in audit.cases), Counter(c.kind for c in audit.cases if _has_fault(c))
    shares = [f"{faulty[kind]:,} of {counted(kinds[kind], kind)}" for kind in BOUNDARY_KINDS if kinds[kind]]
    finders = "The audit's own checks and the grader" if audit.grader else "The audit's own checks"
    sentences = [
        "A fault is harm that followed, such as work done twice. It may have another cause.",
        f"{finders} found a fault after {_listed(shares)}.",
    ]
    if not audit.grader:
        sentences.insert(0, "The audit's own checks miss most faults, so the true number may be higher.")
    found = Counter(kind for case in audit.cases for kind in _fault_kinds(case))
    if audit.grader:
        opinions = [case.opinion for case in audit.cases if case.opinion and case.opinion.verdict]
        faults = counted(sum(opinion.is_fault for opinion in opinions), "fault")
        sentences.append(f"The grader gave {counted(len(opinions), 'verdict')}, and found {faults}.")
    if found:
        sentences.append(f"Most common: {_listed([f'`{kind}` ({times:,})' for kind, times in found.most_common(3)])}.")
    for kind, _ in Counter(flag.kind for case in audit.cases for flag in case.flags).most_common(1):
        meaning = FLAG_MEANINGS[kind]
        sentences.append(f"`{kind}` means that {meaning[0].lower()}{meaning[1:]}")
    cases, noun = (compactions, "compactions") if compactions else (audit.cases, "boundaries")
    return Point("Faults", f"{sum(map(_has_fault, cases)):,} of {len(cases):,}", f"{noun} showed a fault", sentences)


def _unchecked(audit: Audit, compactions: list[AuditCase]) -> list[str]:
    sentences = []
    unread = sum(not (case.opinion and case.opinion.verdict) for case in compactions)
    if not audit.grader:
        sentences.append("No model read the sessions to look for faults.")
    elif unread:
        sentences.append(f"The grader gave no verdict on {counted(unread, 'compaction')}.")
    if any(map(_is_readable, compactions)):
        sentences.append(
            "Losses are judged by words alone: a paraphrase can count as gone, "
            "and a distortion or a chance match as kept."
        )
    if any(each.named is False for case in compactions for each in case.open_work):
        sentences.append("Open work may be closed: a commit or push by you or a sub-agent is not seen.")
    if hidden := sum(not _is_readable(case) for case in compactions):
        sentences.append(f"For {counted(hidden, 'compaction')} the summary is encrypted or is not in the file.")
    if audit.skipped:
        sentences.append(f"{counted(len(audit.skipped), 'file')} could not be read as a session.")
    return sentences


def _next_steps(audit: Audit, compactions: list[AuditCase]) -> list[str]:
    steps = []
    if any(map(_has_fault, audit.cases)):
        steps.append("Read the faults, which the page lists below. Each has a command that drafts a test from it.")
    lost_words = [case for case in compactions if any(each.state == "gone" or each.lost for each in case.user_words)]
    if any(case.host == "claude-code" for case in lost_words):
        steps.append(
            "To have Claude Code see your own messages again after each compaction, install the hook in "
            "followthrough's `examples/claude-code-hook`."
        )
    if any(each.named is False for case in compactions for each in case.open_work):
        steps.append("To protect open work, have the agent note it in a file, which a compaction leaves whole.")
    if compactions and not audit.grader:
        steps.append("To learn whether a loss did harm, add `--grader MODEL`. It states the cost before it sends text.")
    return steps
