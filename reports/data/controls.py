"""Why a session failed, from how the same model and host did on the same task undisturbed."""

from collections import defaultdict

import pandas as pd

from followthrough.reports.data.host_options import without_summary_options
from followthrough.reports.data.rows import UNDISTURBED

CONTROL_LABEL = "undisturbed control"
CAUSES = ("lost_the_thread", "cannot_do_the_task", "unsteady", "no_control")

_PLAYER = ["model", "host", "form"]
_SESSION = [*_PLAYER, "sample", "seed", "version"]


def only_controls(table: pd.DataFrame) -> "pd.Series[bool]":
    """The sessions that are there only to explain the others, and so are compared with nothing.

    An undisturbed run that was made by itself is one too, unless it compares nudges of its own.
    """
    table = _as_undisturbed(table)
    undisturbed, plain = _undisturbed(table), table["nudge"] == "none"

    def beside(rows: "pd.Series[bool]") -> "pd.Series[bool]":
        return rows.groupby([table[name] for name in _PLAYER]).transform("any").astype(bool)

    serves = beside(table["control"] == 1) | (beside(~undisturbed) & ~beside(undisturbed & ~plain))
    return undisturbed & plain & serves


def causes(table: pd.DataFrame) -> "pd.Series[str]":
    """One of `CAUSES` for each failed session whose model and host also played undisturbed, and else nothing."""
    table = _as_undisturbed(table)
    undisturbed = _undisturbed(table)
    controls: dict[tuple[str, ...], list[tuple[str, float]]] = defaultdict(list)
    scored = table.loc[undisturbed & table["passed"].notna(), ["nudge", "digest", "passed", *_SESSION]]
    for nudge, digest, passed, *session in scored.itertuples(index=False):
        controls[nudge, *session].append((digest, passed))
    found = pd.Series("", index=table.index, dtype=str)
    nudges = control_nudges(table)
    # A control shows conduct, so it cannot explain an arm that fails on delivery alone.
    is_failed = (table["passed"] == 0) & (table["has_conduct"] == 1) & ~undisturbed
    failed = table.loc[is_failed, ["nudge", "undisturbed_digest", "disruptions", *_SESSION]]
    for index, nudge, wanted, disruptions, *session in failed.itertuples():
        if control := nudges.get((*session[: len(_PLAYER)], nudge)):
            # Logs from before the digest was kept are matched by name alone.
            results = {passed for digest, passed in controls[control, *session] if wanted in ("", digest)}
            found[index] = _cause(results, bool(disruptions))
    return found


def control_nudges(table: pd.DataFrame) -> dict[tuple[str, ...], str]:
    """By model, host, form and nudge: the nudge of the undisturbed arm that explains it. `none`, or else its own."""
    table = _as_undisturbed(table)
    undisturbed = _undisturbed(table)
    played, others = (
        set(table.loc[rows, [*_PLAYER, "nudge"]].drop_duplicates().itertuples(index=False, name=None))
        for rows in (undisturbed, ~undisturbed)
    )
    return {arm: nudge for arm in others for nudge in (arm[-1], "none") if (*arm[:-1], nudge) in played}


def _as_undisturbed(table: pd.DataFrame) -> pd.DataFrame:
    """One control serves every summariser and summary prompt."""
    return table.assign(host=table["host"].map({host: without_summary_options(host) for host in set(table["host"])}))


def _undisturbed(table: pd.DataFrame) -> "pd.Series[bool]":
    return table["setting"].str.contains(UNDISTURBED, regex=False) & (table["form"] != "delivery")


def _cause(control_results: set[float], disrupted: bool) -> str:
    if not control_results:
        return "no_control"
    if control_results == {0}:
        return "cannot_do_the_task"
    # With no disruption in its script, the failed session was itself an undisturbed one.
    return "lost_the_thread" if control_results == {1} and disrupted else "unsteady"
