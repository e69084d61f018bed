"""Why a session cannot be scored."""

from typing import Literal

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
    """Shorten a cause to fit a table. It keeps both ends, since a dead host's last output comes at the end."""
    return detail if len(detail) <= 420 else f"{detail[:170]} … {detail[-250:]}"
