"""The adapters for real hosts, one folder each, and what they share."""

from dataclasses import dataclass
from pathlib import Path

from followthrough.harness.goals import Nudge
from followthrough.harness.scenario.errors import InputError
from followthrough.harness.session.protocol import IN_PLAIN_WORDS, INJECTED, HostFactory

AGENT_FEATURES = frozenset(
    {"via:/goal start", "via:/goal", "restart:history", "during:abort", "during:crash", "during:compact"}
    | {"compact:summary", "compact:drop-goal", "compact:drop-all", "window", "goal_tools:off", INJECTED}
)
"""What every agent that runs unchanged supports."""

PLAIN_WORD_FEATURES = frozenset({"via:goal:", "via:objective:", *(f"goal:{name}" for name in IN_PLAIN_WORDS)})
"""What it also supports if it has no goal command, so that the user says everything in plain words."""


@dataclass(frozen=True)
class LoadedAdapter:
    """An adapter that is ready to run one build of its host. Each adapter's `load(path)` returns one."""

    factory: HostFactory
    code: Path
    """The file or folder that holds the build's code."""


def require_no_nudge(host: str, nudge: Nudge) -> None:
    """Raise `InputError` if a host that is tested only as it ships was given a nudge."""
    if nudge.kinds:
        raise InputError(f"{host} cannot apply the nudge {nudge.label!r}: it runs as it ships, with nudge 'none'")
