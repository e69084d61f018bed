"""What a session's requests cost."""

from dataclasses import dataclass

from followthrough.harness.trace.trace import CHARS_PER_TOKEN, Part, Reply, Request, Trace


@dataclass
class Usage:
    """Of the agent's requests. A stand-in's are free, and compaction's are in the log's own usage."""

    model_calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    nudge_tokens: int = 0
    """Estimated from characters."""
    uncached_tokens: int = 0
    """Input that the prompt cache did not serve: as the provider reports it, or else as `_PromptCache` has it."""


class _PromptCache:
    """Serves the system prompt with the tools, or a whole earlier request that this one begins with, as Claude's does.

    So an edit costs all the history, not only what follows it.
    """

    def __init__(self) -> None:
        self._entries: list[tuple[int, int]] = []
        """Each start that is cached, shortest first: its number of parts, and of tokens."""

    def edit_from(self, place: int) -> None:
        while self._entries and self._entries[-1][0] > place:
            self._entries.pop()

    def serve(self, parts: list[Part], tokens: int) -> int:
        """How many of a request's tokens were cached. All of them then are."""
        served = min(self._entries[-1][1], tokens) if self._entries else 0
        if not self._entries:
            system = next((at for at, part in enumerate(parts) if part.region != "system"), len(parts))
            self._entries.append((system, max(0, tokens - _estimate(parts[system:]))))
        self._entries.append((len(parts), tokens))
        return served


def usage(trace: Trace) -> Usage:
    total, cache, nudge_chars = Usage(), _PromptCache(), 0
    parts: list[Part] = []
    nudged_so_far = [0]
    for event in trace.events:
        if isinstance(event, Request):
            cache.edit_from(event.keep)
            del parts[event.keep :], nudged_so_far[event.keep + 1 :]
            for part in (trace.parts[index] for index in event.add):
                parts.append(part)
                nudged_so_far.append(nudged_so_far[-1] + part.nudge * len(part.text))
        elif isinstance(event, Reply) and not event.stand_in:
            total.model_calls += 1
            total.input_tokens += event.input_tokens
            total.output_tokens += event.output_tokens
            nudge_chars += nudged_so_far[-1]
            tokens = event.input_tokens or _estimate(parts)
            served = cache.serve(parts, tokens)
            total.uncached_tokens += tokens - (served if event.cached_tokens is None else event.cached_tokens)
    total.nudge_tokens = nudge_chars // CHARS_PER_TOKEN
    return total


def _estimate(parts: list[Part]) -> int:
    return sum(len(part.text) for part in parts) // CHARS_PER_TOKEN
