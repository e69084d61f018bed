"""Why a session cannot be scored."""

import re
from typing import Literal

_OUTPUT = re.compile(r"(; its (?:log|output) ends: )")

UnscoredReason = Literal[
    "outage",
    "dead_host",
    "agent_stopped",
    "sandbox_failed",
    "not_checked",
    "unsupported",
    "tools_not_offered",
    "compaction_refused",
    "context_overflow",
    "summary_empty",
    "summary_refused",
    "summary_cut_off",
    "reply_cut_off",
    "policy_refusal",
    "budget",
    "cut_short",
]


class Unscorable(Exception):
    """The session cannot go on, through no fault of the agent."""

    def __init__(self, reason: UnscoredReason, detail: str) -> None:
        super().__init__(f"{reason}: {detail}")
        self.reason: UnscoredReason = reason
        self.detail = detail


def shortened(detail: str) -> str:
    """Shorten a cause to fit a table. Our own words stay whole, and of a host's output only the end is kept."""
    ours, *quoted = _OUTPUT.split(detail, maxsplit=1)
    ours = ours if len(ours) <= 600 else f"{ours[:350]} … {ours[-247:]}"
    if not quoted:
        return ours
    opening, output = quoted
    return ours + opening + (output if len(output) <= 250 else f"… {output[-248:]}")
