"""Read from a run's logs how far it has come, and which of an agent's tools it withheld from the model."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from inspect_ai.log import EvalLog, read_eval_log, read_eval_log_sample_summaries, read_eval_log_samples
from inspect_ai.model import ModelUsage

from followthrough.harness.models.inspect_internals import unscorable_words, was_stopped_early
from followthrough.harness.scenario.errors import InputError
from followthrough.harness.trace.trace import GATEWAY_NOTES_KEY, STORE_KEY, read_trace


@dataclass
class RunProgress:
    """What a run's logs hold so far."""

    played: int = 0
    """The number of sessions that a resume would not play again."""
    tokens: int = 0
    held_back: bool = False
    """Whether the token budget kept a session from starting."""
    errors: Counter[str] = field(default_factory=Counter)
    """How many sessions each error ended."""


def read_progress(logs: Iterable[str]) -> RunProgress:
    """Add up the sessions, tokens and errors in these logs."""
    # After a kill, a task has several attempts. A later one holds all that the earlier ones did.
    attempts: dict[str, RunProgress] = {}
    for location in logs:
        header = read_header(location)
        progress = _progress_of_log(header)
        if progress.played >= attempts.get(header.eval.task_id, progress).played:
            attempts[header.eval.task_id] = progress
    found = attempts.values()
    errors: Counter[str] = Counter()
    for progress in found:
        errors.update(progress.errors)
    return RunProgress(
        played=sum(progress.played for progress in found),
        tokens=sum(progress.tokens for progress in found),
        held_back=any(progress.held_back for progress in found),
        errors=errors,
    )


def read_header(location: str) -> EvalLog:
    """Read a log's header. Raises `InputError` if it is damaged, or was not written by `followthrough run`."""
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


def _progress_of_log(header: EvalLog) -> RunProgress:
    progress = RunProgress(tokens=_total_tokens(header.stats.model_usage), held_back=was_stopped_early(header))
    if header.status == "success" and header.results and not progress.held_back:
        progress.played = header.results.total_samples
        return progress
    sessions = read_eval_log_sample_summaries(header.location)
    progress.tokens = max(progress.tokens, sum(_total_tokens(session.model_usage) for session in sessions))
    progress.played = sum(not session.error for session in sessions)
    progress.errors.update(_error_text(session.error) for session in sessions if session.error)
    if header.error and not progress.errors:
        progress.errors[_error_text(header.error.message)] = 0
    return progress


def _total_tokens(usage: dict[str, ModelUsage]) -> int:
    return sum(of_model.total_tokens for of_model in usage.values())


def _error_text(error: str) -> str:
    return unscorable_words(error)[:400]


def gateway_notice(logs: Iterable[str]) -> list[str]:
    """Return lines that say what the gateway kept from the model: each host's own tools, and parts of its requests."""
    withheld: dict[str, set[str]] = defaultdict(set)
    notes: set[str] = set()
    for log in logs:
        host = (read_header(log).eval.metadata or {})["followthrough"]["host"]
        for sample in read_eval_log_samples(log, all_samples_required=False, exclude_fields={"events", "messages"}):
            notes.update(sample.store.get(GATEWAY_NOTES_KEY, ()))
            if stored := sample.store.get(STORE_KEY):
                withheld[host].update(read_trace(stored).withheld_tools)
    lines = [
        f"Tools of {host} withheld from the model: {', '.join(sorted(names))}"
        for host, names in withheld.items()
        if names
    ]
    if lines:
        lines.append("Outside a sandbox they would run as you. Allow an agent's harmless ones with --allow-tool NAME.")
    return [*lines, *sorted(notes)]
