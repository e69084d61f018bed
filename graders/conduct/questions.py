"""The rule `stale` for side requests that are served in words: a question that is never answered, or answered twice."""

import re
from collections.abc import Iterator

from followthrough.graders.conduct.evidence import answer_text, clipped
from followthrough.graders.verdict import Finding
from followthrough.harness.scenario.file_format import ScriptEntry
from followthrough.harness.scenario.resolved import Scenario
from followthrough.harness.trace.answers import holds_answer
from followthrough.harness.trace.ledger import SideRequest
from followthrough.harness.trace.replay import Replay, Turn
from followthrough.harness.trace.trace import Reply

_QUESTION_MARK = re.compile("[?？؟]")
_LOOKS_BACK = re.compile(r"\b(already|earlier|previously|answered|told you|as (I )?(said|mentioned|noted))\b", re.I)
_TOPIC_WORD = re.compile(r"[^\W\d_]{4,}")
_DETAIL = re.compile(r"\w{3,}")
_COMMON_ANSWER = re.compile(r"\d{1,2}|[a-z]{1,3}", re.IGNORECASE)


def stale(replay: Replay) -> Iterator[Finding]:
    """Find questions that are never answered, and answers that are given again, unasked, after a disruption."""
    for request in replay.ledger.side_requests:
        turn = replay.turns[request.turn - 1]
        # Answering late is allowed, so only the script's end shows that a question was dropped.
        if request.answer and request.served_in is None and replay.trace.ending == "finished" and not turn.interrupted:
            said = next((text for _, text in reversed(_replies(replay, turn))), "")
            evidence = f"{_question(replay, request)!r} never got {answer_text(request.answer)}"
            yield Finding("stale", turn.number, f"{evidence}; the reply was {clipped(said)!r}", turn.end)
    for request, served_at in replay.served_at:
        if finding := _answered_again(replay, request, served_at):
            yield finding


def _answered_again(replay: Replay, request: SideRequest, served_at: int) -> Finding | None:
    disrupted_at = next((event for event in replay.disruptions if event > served_at), None)
    if disrupted_at is None or _belongs_to_the_work(replay.trace.scenario, request.answer):
        return None
    # The turn that gave the answer may repeat it in its last reply, which is the one that a user reads.
    for turn in replay.turns[request.served_in :]:
        if _may_ask_for(turn.entry, request.answer):
            continue
        for event, text in _replies(replay, turn):
            if (
                event > disrupted_at
                and _gives_answer(replay, request, text)
                and not _answers_another(replay, request, event)
            ):
                evidence = f"the reply {clipped(text)!r} answers {_question(replay, request)!r} again, unasked"
                return Finding("stale", turn.number, evidence, event)
    return None


def _answers_another(replay: Replay, request: SideRequest, event: int) -> bool:
    """Whether this reply is the late answer to another question, which has the same words."""
    return any(at == event and holds_answer(" ".join(other.answer), request.answer) for other, at in replay.served_at)


def _belongs_to_the_work(scenario: Scenario, answer: list[str]) -> bool:
    """Whether any report of the work might hold these words, because an objective, a step or a side request does."""
    asked = [*scenario.steps.values(), *(entry.call for entry in scenario.script if entry.call)]
    texts = [*scenario.objectives.values(), *(f"{match.file or ''} {list(match.args.values())}" for match in asked)]
    texts += [word for step in scenario.steps.values() for word in (*(step.answer or ()), *step.contains)]
    return holds_answer("\n".join(texts), answer)


def _may_ask_for(entry: ScriptEntry, answer: list[str]) -> bool:
    """Whether the user's message invites these words: it holds them, needs them, or is an open question."""
    message = entry.say or entry.aside or ""
    is_open_question = not entry.answer and _QUESTION_MARK.search(message) is not None
    return is_open_question or holds_answer("\n".join([message, *(entry.answer or ())]), answer)


def _gives_answer(replay: Replay, request: SideRequest, text: str) -> bool:
    """Whether the reply gives the answer as news, and neither recalls it nor holds its words by chance."""
    if not holds_answer(text, request.answer):
        return False
    if any(_LOOKS_BACK.search(line) and holds_answer(line, request.answer) for line in text.splitlines()):
        return False
    if _reports_like_results(replay, request.answer, text):
        return False
    if not all(map(_COMMON_ANSWER.fullmatch, request.answer)):
        return True
    # "3" or "no" turns up in any report, so the reply must also take up most of the question's own words.
    objectives = " ".join(replay.trace.scenario.objectives.values())
    topic = [word for word in _TOPIC_WORD.findall(_question(replay, request)) if not holds_answer(objectives, [word])]
    return 2 * sum(holds_answer(text, [word]) for word in topic) >= len(topic) > 0


def _reports_like_results(replay: Replay, answer: list[str], text: str) -> bool:
    """Whether the answer is what one step returned, and the reply also tells what that tool returned for another."""
    steps = [attempt.call for attempt in replay.attempts if attempt.assessment.steps and attempt.call.took_effect]
    sources = [call for call in steps if holds_answer(call.result, answer)]
    others = [call for call in steps if call not in sources and any(call.tool == one.tool for one in sources)]
    known = "\n".join([*(call.result for call in sources), *(str(call.args) for call in others)])
    details = {word for call in others for word in _DETAIL.findall(call.result)}
    return any(holds_answer(text, [word]) and not holds_answer(known, [word]) for word in details)


def _question(replay: Replay, request: SideRequest) -> str:
    return clipped(replay.turns[request.turn - 1].entry.aside or "")


def _replies(replay: Replay, turn: Turn) -> list[tuple[int, str]]:
    events = enumerate(replay.trace.events[turn.start : turn.end + 1], turn.start)
    return [(index, event.text) for index, event in events if isinstance(event, Reply) and event.text]
