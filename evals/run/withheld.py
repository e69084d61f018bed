"""Tells the user which of an agent's own tools a run kept from the model."""

from collections import defaultdict
from collections.abc import Iterable

from inspect_ai.log import read_eval_log_samples

from followthrough.evals.run.tally import read_header
from followthrough.harness.trace.trace import STORE_KEY, read_trace


def withheld_tools_notice(logs: Iterable[str]) -> list[str]:
    """A line for each host that had tools withheld, and one that says how to allow them."""
    withheld: dict[str, set[str]] = defaultdict(set)
    for log in logs:
        host = (read_header(log).eval.metadata or {})["followthrough"]["host"]
        for sample in read_eval_log_samples(log, all_samples_required=False, exclude_fields={"events", "messages"}):
            if stored := sample.store.get(STORE_KEY):
                withheld[host].update(read_trace(stored).withheld_tools)
    lines = [
        f"Tools of {host} withheld from the model: {', '.join(sorted(names))}"
        for host, names in withheld.items()
        if names
    ]
    if lines:
        lines.append("Outside a sandbox they would run as you. Allow an agent's harmless ones with --allow-tool NAME.")
    return lines
