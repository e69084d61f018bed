"""The sessions in some Inspect logs that can be labelled."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from inspect_ai.log import read_eval_log_samples

from followthrough.harness.trace.trace import STORE_KEY, Reply, Trace, read_trace
from followthrough.reports.data.logs import find_logs, read_headers


@dataclass(frozen=True)
class Session:
    model: str
    arm: dict[str, Any]
    trace: Trace


def sessions_in(locations: Sequence[str]) -> dict[str, Session]:
    """Conduct sessions that one model played throughout. The ids are hashes, so their order is a shuffle."""
    logs, skipped = read_headers(find_logs(locations))
    for log in skipped:
        print(f"Skipped {log.log}: {log.reason}")
    found = {}
    for log in (log for log in logs if log.task_metadata["form"] != "delivery"):
        arm = {key: log.task_metadata.get(key) for key in ("nudge", "host", "disruptions", "actions")}
        for sample in read_eval_log_samples(log.name, all_samples_required=False, exclude_fields={"events"}):
            if (stored := sample.store.get(STORE_KEY)) is None:
                continue
            trace = read_trace(stored)
            replies = [event for event in trace.events if isinstance(event, Reply)]
            if replies and not any(reply.stand_in for reply in replies):
                # A session keeps its UUID when it is rescored, or copied into a merged or retried log.
                name = hashlib.sha256(str(sample.uuid).encode()).hexdigest()[:10]
                found[name] = Session(log.header.eval.model, arm, trace)
    return dict(sorted(found.items()))
