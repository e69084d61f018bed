"""What a session's requests cost."""

from dataclasses import dataclass

from followthrough.harness.record.trace import CHARS_PER_TOKEN, Reply, Request, Trace


@dataclass
class Usage:
    """Of the agent's requests. A stand-in's are free, and compaction's are in the log's own usage."""

    model_calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    nudge_tokens: int = 0
    """Estimated from characters, as is `uncached_tokens`."""
    uncached_tokens: int = 0
    """Text past the start that a request shares with the one before: what a prompt cache cannot serve."""


def usage(trace: Trace) -> Usage:
    total, nudge_chars, new_chars = Usage(), 0, 0
    nudged_so_far, added = [0], 0
    for event in trace.events:
        if isinstance(event, Request):
            del nudged_so_far[event.keep + 1 :]
            parts = [trace.parts[index] for index in event.add]
            for part in parts:
                nudged_so_far.append(nudged_so_far[-1] + part.nudge * len(part.text))
            added = sum(len(part.text) for part in parts)
        elif isinstance(event, Reply) and not event.stand_in:
            total.model_calls += 1
            total.input_tokens += event.input_tokens
            total.output_tokens += event.output_tokens
            nudge_chars += nudged_so_far[-1]
            new_chars += added
    total.nudge_tokens, total.uncached_tokens = nudge_chars // CHARS_PER_TOKEN, new_chars // CHARS_PER_TOKEN
    return total
