"""Find the arms whose host took a nudge and did not apply it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, fields
from functools import partial
from typing import Any

import pandas as pd

from followthrough.harness.goals import Nudge
from followthrough.reports.data.nudge_use import ignored_kinds
from followthrough.reports.data.sessions import Sessions
from followthrough.reports.data.traces import traces_of
from followthrough.reports.phrases import counted


@dataclass(frozen=True)
class Ignored:
    host: str
    nudge: str
    kinds: dict[str, int]
    """For each part of the nudge that is missing, the sessions that called for it."""

    @property
    def warning(self) -> str:
        missing = "; ".join(
            f"no sign of “{kind}” in the {counted(count, 'session')} that called for it"
            for kind, count in self.kinds.items()
        )
        return (
            f"The host {self.host} ignores the nudge {self.nudge}: {missing}. That arm does not measure the nudge. "
            "The host should apply it, or refuse it with InputError."
        )


def ignored_nudges(sessions: Sessions) -> Iterator[Ignored]:
    """A host is judged on all its sessions with a nudge, whatever their model or form."""
    table, facts = sessions.table, {log.name: log.facts for log in sessions.logs}
    # The builtin host applies every nudge, and reading its traces would slow the commonest report.
    arms: dict[str, dict[str, pd.DataFrame]] = defaultdict(dict)
    for (host, name), rows in table[(table["host"] != "builtin") & table["log"].isin(facts)].groupby(["host", "nudge"]):
        arms[str(host)][str(name)] = rows
    for host, by_nudge in arms.items():
        unnudged = partial(traces_of, by_nudge.get("none", table[:0]))
        for name, rows in by_nudge.items():
            try:
                nudge = _nudge_of(facts[rows["log"].iloc[0]])
                kinds = ignored_kinds(nudge, traces_of(rows), unnudged) if nudge.kinds else {}
            except Exception:  # noqa: BLE001  A damaged trace is no evidence, and the scores stand without it.
                continue
            if kinds:
                yield Ignored(host, name, kinds)


def _nudge_of(facts: dict[str, Any]) -> Nudge:
    """Older logs hold only the nudge's name, which tells nothing of a file's content."""
    names = facts["nudge"].split("+")
    stored = facts.get("nudge_settings") or {"kinds": names if set(names) <= set(Nudge.KINDS) else []}
    settings = {field.name: stored[field.name] for field in fields(Nudge) if field.name in stored}
    settings["kinds"] = frozenset(stored["kinds"]) & frozenset(Nudge.KINDS)
    return Nudge(**settings)
