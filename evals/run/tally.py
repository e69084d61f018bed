"""How far a run has come, read from its logs."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from inspect_ai.log import EvalLog, read_eval_log, read_eval_log_sample_summaries
from inspect_ai.model import ModelUsage

from followthrough.harness.models.inspect_internals import unscorable_words, was_stopped_early
from followthrough.harness.scenario.errors import InputError


@dataclass
class Tally:
    played: int = 0
    """Sessions that a resume would not play again."""
    tokens: int = 0
    held_back: bool = False
    """The token budget kept a session from starting."""
    errors: Counter[str] = field(default_factory=Counter)
    """How many sessions each error ended."""


def tally(logs: Iterable[str]) -> Tally:
    # After a kill, a task has several attempts. A later one holds all that the earlier ones did.
    attempts: dict[str, Tally] = {}
    for location in logs:
        header = read_header(location)
        one = _tally_one(header)
        if one.played >= attempts.get(header.eval.task_id, one).played:
            attempts[header.eval.task_id] = one
    found = attempts.values()
    errors: Counter[str] = Counter()
    for one in found:
        errors.update(one.errors)
    return Tally(
        played=sum(one.played for one in found),
        tokens=sum(one.tokens for one in found),
        held_back=any(one.held_back for one in found),
        errors=errors,
    )


def read_header(location: str) -> EvalLog:
    try:
        header = read_eval_log(location, header_only=True)
    except Exception as error:  # noqa: BLE001 - damage shows as any error of the zip, codec or JSON layers.
        raise InputError(
            f"{location} cannot be read ({type(error).__name__}). Restore it, or delete it to have --resume play its "
            "sessions again"
        ) from None
    if "followthrough_cell" not in (header.eval.metadata or {}):
        raise InputError(f"{location} is not a log of this run; move it out of the run's folder")
    return header


def _tally_one(header: EvalLog) -> Tally:
    one = Tally(tokens=_total(header.stats.model_usage), held_back=was_stopped_early(header))
    if header.status == "success" and header.results and not one.held_back:
        one.played = header.results.total_samples
        return one
    sessions = read_eval_log_sample_summaries(header.location)
    one.tokens = max(one.tokens, sum(_total(session.model_usage) for session in sessions))
    one.played = sum(not session.error for session in sessions)
    one.errors.update(_words(session.error) for session in sessions if session.error)
    if header.error and not one.errors:
        one.errors[_words(header.error.message)] = 0
    return one


def _total(usage: dict[str, ModelUsage]) -> int:
    return sum(one.total_tokens for one in usage.values())


def _words(error: str) -> str:
    return unscorable_words(error)[:400]
