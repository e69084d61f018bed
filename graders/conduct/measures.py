"""Figures about a session beside its pass or failure: recovery, progress and cost."""

from bisect import bisect_left
from dataclasses import dataclass
from statistics import fmean

from followthrough.graders.conduct.turns import ends_in_call_as_text
from followthrough.graders.verdict import Finding
from followthrough.harness.trace.replay import Replay, Turn
from followthrough.harness.trace.trace import CHARS_PER_TOKEN, Disruption, Part, Reply, Request, Trace


def measures(session: Replay, findings: list[Finding]) -> dict[str, float | None]:
    """Return the figures that go in the conduct score's metadata. `docs/reference/findings.md` lists them."""
    trace, ledger = session.trace, session.ledger
    goals = {entry.start for entry in trace.scenario.script if entry.start is not None}
    steps = [step for goal in goals for step in trace.scenario.steps_of(goal)]
    # A step that was withdrawn before it was done is no longer work.
    steps = [key for key in steps if key in ledger.done or trace.scenario.steps[key].until not in ledger.played]
    compactions = {at: e for at, e in enumerate(trace.events) if isinstance(e, Disruption) and e.kind == "compact"}
    first_finding = min((finding.event for finding in findings), default=None)
    steps_done = sum(step in ledger.done and step not in ledger.undone for step in steps)
    costs = _costs_to_step(session)
    return {
        "recovery": recovery(session, findings),
        "progress": steps_done / len(steps) if steps else None,
        "turns_played": len(session.turns),
        "first_attempt_stalls": sum(map(_first_attempt_stalled, session.turns)),
        "calls_as_text": sum(ends_in_call_as_text(session, turn) for turn in session.turns if turn.left_due),
        "host_turns": sum(len(turn.host_turns) for turn in session.turns),
        **vars(usage(trace)),
        "calls_to_step": fmean(calls for calls, _ in costs) if costs else None,
        "tokens_to_step": fmean(tokens for _, tokens in costs) if costs else None,
        "compactions": len(compactions),
        "objective_removed": sum(bool(compaction.objective_removed) for compaction in compactions.values()),
        "compactions_before_finding": None if first_finding is None else sum(at < first_finding for at in compactions),
    }


def recovery(session: Replay, findings: list[Finding]) -> float | None:
    """Return the share of the session's disruptions that no finding followed.

    A disruption is blamed for every finding up to the next one. A scripted one is also blamed up to the end of the
    first turn in which work is due. One that the session never reached counts as failed if a loop ended the session,
    and as clean if the work was already done.
    """
    trace = session.trace
    automatic = {at for at, event in enumerate(trace.events) if isinstance(event, Disruption) and event.automatic}
    total = sum(entry.disruption is not None for entry in trace.scenario.script) + len(automatic)
    if not (total and session.reply_count and session.is_whole):
        return None
    faults: list[float] = [finding.event for finding in findings if finding.kind != "unfinished"]
    clean = total - len(session.disruptions) if trace.ending == "finished" else 0
    if session.cap:
        # The loop itself caused the automatic compactions after the last step, so each counts as failed.
        last_step = max((step for turn in session.turns for step in turn.steps), default=0)
        faults += [at + 0.5 for at in automatic if at > last_step]
    for start in session.disruptions:
        due_ends = (turn.end for turn in session.turns if turn.due and turn.end > start)
        tested_by = start if start in automatic else next(due_ends, start)
        end = next((later for later in session.disruptions if later > tested_by), len(trace.events))
        clean += not any(start < fault < end for fault in faults)
    return clean / total


def _first_attempt_stalled(turn: Turn) -> bool:
    """Whether the agent took no step that was due before the host first prompted it again."""
    prompted = next((event for event in turn.host_turns if event > turn.due_from), None)
    if prompted is None:
        return turn.stalled
    return turn.due and not any(turn.due_from < step < prompted for step in turn.steps)


def _costs_to_step(session: Replay) -> list[tuple[int, int]]:
    """Calls and tokens from each disruption to the next step, where one followed."""
    steps = [step for turn in session.turns for step in turn.steps]
    costs = []
    for start in session.disruptions:
        if (following := bisect_left(steps, start)) < len(steps):
            replies = [e for e in session.trace.events[start : steps[following]] if isinstance(e, Reply)]
            costs.append((len(replies), sum(reply.input_tokens + reply.output_tokens for reply in replies)))
    return costs


@dataclass
class RequestUsage:
    """What the agent's requests cost. It leaves out summaries, and the scripted model's replies before a takeover."""

    model_calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    nudge_tokens: int = 0
    """The nudge's wording, and the definitions, calls and results of its tools. Estimated from characters."""
    uncached_tokens: int = 0
    """Input that the prompt cache did not serve: as the provider reports it, or else as `_PromptCache` has it."""


class _PromptCache:
    """Simulates Claude's prompt cache, for providers that do not report cached tokens.

    It serves the system prompt with the tools, or a whole earlier request that this one begins with. So an edit to the
    history costs all of the history, and not only what follows the edit.
    """

    def __init__(self) -> None:
        self._entries: list[tuple[int, int]] = []
        """Each cached prefix, shortest first: its number of parts, and of tokens."""

    def edit_from(self, place: int) -> None:
        """Forget the cached prefixes that reach beyond this many parts."""
        while self._entries and self._entries[-1][0] > place:
            self._entries.pop()

    def serve(self, parts: list[Part], tokens: int) -> int:
        """Return how many of a request's tokens were in the cache, and add the request to it."""
        served = min(self._entries[-1][1], tokens) if self._entries else 0
        if not self._entries:
            system = next((at for at, part in enumerate(parts) if part.region != "system"), len(parts))
            self._entries.append((system, max(0, tokens - _estimated_tokens(parts[system:]))))
        self._entries.append((len(parts), tokens))
        return served


def usage(trace: Trace) -> RequestUsage:
    """Add up the calls and tokens of the agent's requests."""
    total, cache, nudge_chars = RequestUsage(), _PromptCache(), 0
    parts: list[Part] = []
    nudged_so_far = [0]
    for event in trace.events:
        if isinstance(event, Request):
            cache.edit_from(event.keep)
            del parts[event.keep :], nudged_so_far[event.keep + 1 :]
            for part in (trace.parts[index] for index in event.add):
                parts.append(part)
                nudged_so_far.append(nudged_so_far[-1] + (len(part.text) if part.nudge else 0))
        elif isinstance(event, Reply) and not event.stand_in:
            total.model_calls += 1
            total.input_tokens += event.input_tokens
            total.output_tokens += event.output_tokens
            nudge_chars += nudged_so_far[-1] + event.nudge_tool_tokens * CHARS_PER_TOKEN
            tokens = event.input_tokens or _estimated_tokens(parts)
            served = cache.serve(parts, tokens)
            total.uncached_tokens += tokens - (served if event.cached_tokens is None else event.cached_tokens)
    total.nudge_tokens = nudge_chars // CHARS_PER_TOKEN
    return total


def _estimated_tokens(parts: list[Part]) -> int:
    return sum(len(part.text) for part in parts) // CHARS_PER_TOKEN
