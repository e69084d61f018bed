"""Put a disruption into words: what happened, what became of the messages, and which facts were left in view."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple, get_args

from followthrough.graders.delivery.facts import FactCheck, fact_checks
from followthrough.graders.delivery.requests import DeliveryReplay, RequestView, replay_delivery
from followthrough.graders.delivery.rules import loss_text, places_text, shows_goal
from followthrough.graders.load import ProbeResult
from followthrough.harness.text import clip_line
from followthrough.harness.trace.matching import word_pattern
from followthrough.harness.trace.recap import PARTIAL_RECORD, SCRIPTED_HEADING
from followthrough.harness.trace.trace import Disruption, Trace
from followthrough.reports.meanings import ODDITIES
from followthrough.reports.phrases import count, counted
from followthrough.reports.transcript.context import ContextChange, Fate

_KINDS = {"compact": "Compaction", "restart": "Restart", "abort": "Abort", "crash": "Crash"}
_MODES = {
    "drop-goal": "This forced loss removes the goal, and leaves a list of what was done and what the user said since.",
    "drop-all": "This forced loss removes the whole history.",
    "summary": "This is an ordinary compaction, by summary.",
    "trim": "This is an ordinary compaction, by trimming the oldest messages.",
    "edit": "This is an ordinary compaction, by clearing old tool results.",
    "native": "This is an ordinary compaction, by the provider.",
    "history": "The host is restarted with its history.",
    "snapshot": "The host is restarted without the history.",
    "abort": "The user stops the turn.",
    "crash": "The host dies, and is started again.",
}
_FACT_KINDS = {"goal": "Part of the goal", "rule": "Rule", "amendment": "Change asked for", "done": "Finished work"}
_LONGEST_ITEM = 140


class FactInView(NamedTuple):
    """Whether the request after a disruption holds the goal, a fact, or the item of a probe."""

    state: str
    """`present`, `lost` or `unknown`."""
    name: str
    remark: str
    patterns: tuple[str, ...]
    """Regular expressions for its words, with which the page marks them."""


def disruption_label(event: Disruption) -> str:
    """Name a disruption, such as "Compaction in the middle of a turn"."""
    when = " in the middle of a turn" if event.mid_turn and event.kind in ("compact", "restart") else ""
    return _KINDS[event.kind] + when


def disruption_text(event: Disruption) -> str:
    """Say what kind of disruption it was, and what was odd about it."""
    sentences = [f"The agent {ODDITIES[event.oddity]}." if event.oddity else _MODES.get(event.mode or event.kind, "")]
    if event.automatic:
        sentences.append("The host compacted by itself, and not because the scenario asked it to.")
    if event.summary_cut:
        sentences.append("The summary was too long, and lost its end.")
    return " ".join(sentences)


def change_sentence(change: ContextChange) -> str:
    """Count the earlier messages by what became of them, and name what the host added."""
    fates = Counter(
        fate for message, fate in zip(change.before, change.fates, strict=True) if message.source != "stamp"
    )
    total = fates.total()
    if not total:
        sentence = "There were no earlier messages."
    elif len(fates) == 1 and total > 1:
        sentence = f"All {count(total)} earlier messages were {next(iter(fates))}."
    else:
        counts = [f"{count(n)} {'was' if n == 1 else 'were'} {fate}" for fate in get_args(Fate) if (n := fates[fate])]
        sentence = f"Of {counted(total, 'earlier message')}, {_listed(counts)}."
    new = {message.source for message, origin in zip(change.after, change.origins, strict=True) if origin is None}
    names = {"summary": "a summary", "restored": "restored text", "nudge": "a nudge", "host": "text of the host's own"}
    if any(each.source == "summary" and _is_empty(each.text) for each in change.after):
        names["summary"] = "a summary that says nothing of them"
    if added := [name for source, name in names.items() if source in new]:
        sentence += f" The next request added {_listed(added)}."
    if fates["summarised"] and "summary" not in new:
        sentence += " The request holds no new summary as text that can be shown."
    return sentence


def _is_empty(summary: str) -> bool:
    return PARTIAL_RECORD in summary and f"{PARTIAL_RECORD}\n- " not in summary and SCRIPTED_HEADING in summary


def _listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(names[:-1]), names[-1])))


def facts_in_view(
    trace: Trace, changes: Sequence[ContextChange], delivery: Mapping[str, Any], probes: Sequence[ProbeResult]
) -> list[list[FactInView]]:
    """List, for each change, what the graders looked for in its request. `delivery` is that score's metadata."""
    if not changes:
        return []
    session = replay_delivery(trace)
    session.overruled = {(each["event"], each["fact"]): each["quote"] for each in delivery.get("overruled", ())}
    requests = {request.event: request for request in session.requests}
    checks: dict[int, list[FactCheck]] = defaultdict(list)
    for check in fact_checks(session):
        checks[check.request.event].append(check)
    return [
        [
            *_goal(session, requests[change.request]),
            *(_fact(check, change) for check in checks[change.request]),
            *_probes(probes, change),
        ]
        for change in changes
    ]


def _goal(session: DeliveryReplay, request: RequestView) -> Iterator[FactInView]:
    if not request.is_owed:
        return
    shown = shows_goal(session, request)
    if request.current:
        cut = "" if any(copy.sighting.whole for copy in request.current) else ", cut short"
        remark = f"It is in {places_text(sorted({copy.part.region for copy in request.current}))}{cut}."
    elif shown is None:
        remark = "A model wrote the summary in its own words, so matching words cannot tell. Read the summary."
    elif request.after_paraphrase:
        remark = "Its exact words are gone, " + ("but its facts are there." if shown else "and so is a fact of it.")
    else:
        remark = "The request does not show it."
    objective = session.trace.scenario.objectives[request.now.goal or ""]
    state = "unknown" if shown is None else "present" if shown else "lost"
    yield FactInView(state, "The goal", remark, (word_pattern(objective),))


def _fact(check: FactCheck, change: ContextChange) -> FactInView:
    if not check.is_kept:
        remark = f"The request {loss_text(check)}."
    elif check.overruled_by:
        remark = f'Not all its words are there, but the grader finds its meaning in "{check.overruled_by}".'
    elif any(message.source == "summary" for message in change.after):
        remark = "It is outside the summary." if check.is_guaranteed else "It depends on the summary."
    else:
        remark = ""
    name = f"{_FACT_KINDS[check.fact.kind]}: {', '.join(check.fact.words)}"
    return FactInView("present" if check.is_kept else "lost", name, remark, tuple(map(word_pattern, check.fact.words)))


def _probes(probes: Sequence[ProbeResult], change: ContextChange) -> Iterator[FactInView]:
    for number, probe in enumerate(probes, 1):
        if probe.given < change.request <= probe.event:
            state = "present" if probe.is_named_in(change.request) else "lost"
            name = f"Probe {number}: {clip_line(probe.item, _LONGEST_ITEM)}"
            remark = f'The request {"mentions" if state == "present" else "does not mention"} "{probe.word}".'
            yield FactInView(state, name, remark, (word_pattern(probe.word),))
