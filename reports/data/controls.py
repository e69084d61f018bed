"""Explain why a session failed, from its control: the same model and host on the same task with no disruptions."""

from collections import defaultdict

import pandas as pd

CONTROL_LABEL = "undisturbed control"
FAILURE_CAUSES = ("lost_the_thread", "cannot_do_the_task", "unsteady", "no_control")

_SHARED_WITH_CONTROL = ["model", "control_host", "form"]
_SESSION = [*_SHARED_WITH_CONTROL, "sample", "seed", "version"]


def control_hosts(table: pd.DataFrame) -> "pd.Series[str]":
    """Give, for each session, the host's label in the undisturbed arm that would explain it.

    One control serves every summariser and summary prompt, so those options are left out.
    """
    plain = {host: host.without_summary_options() for host in {arm.host for arm in table["identity"]}}
    labels = [
        label if plain[arm.host] == arm.host else plain[arm.host].label
        for arm, label in zip(table["identity"], table["host"], strict=True)
    ]
    return pd.Series(labels, index=table.index, dtype=str)


def is_control_session(table: pd.DataFrame) -> "pd.Series[bool]":
    """Mark the sessions that are there only to explain the others, and so are compared with nothing.

    An undisturbed run that was made by itself is a control too, unless it compares nudges of its own.
    """
    undisturbed, plain = _undisturbed(table), table["nudge"] == "none"

    def any_alike(rows: "pd.Series[bool]") -> "pd.Series[bool]":
        return rows.groupby([table[name] for name in _SHARED_WITH_CONTROL]).transform("any").astype(bool)

    explains_others = any_alike(table["control"] == 1) | (any_alike(~undisturbed) & ~any_alike(undisturbed & ~plain))
    return undisturbed & plain & explains_others


def failure_causes(table: pd.DataFrame) -> "pd.Series[str]":
    """Give one of `FAILURE_CAUSES` for each failed session that has a control arm, and "" for every other."""
    undisturbed = _undisturbed(table)
    controls: dict[tuple[str, ...], list[tuple[str, float]]] = defaultdict(list)
    scored = table.loc[undisturbed & table["passed"].notna(), ["nudge", "digest", "passed", *_SESSION]]
    for nudge, digest, passed, *session in scored.itertuples(index=False):
        controls[nudge, *session].append((digest, passed))
    found = pd.Series("", index=table.index, dtype=str)
    nudges = control_nudges(table)
    # A control shows conduct, so it cannot explain an arm that fails on delivery alone.
    is_failed = (table["passed"] == 0) & (table["has_conduct"] == 1) & ~undisturbed
    # On load, one slip would fail a control session, so the control is read over all its probes instead.
    is_failed &= table["form"] != "load"
    failed = table.loc[is_failed, ["nudge", "undisturbed_digest", "disruptions", *_SESSION]]
    for index, nudge, wanted, disruptions, *session in failed.itertuples():
        if control := nudges.get((*session[: len(_SHARED_WITH_CONTROL)], nudge)):
            # Logs from before the digest was kept are matched by name alone.
            results = {passed for digest, passed in controls[control, *session] if wanted in ("", digest)}
            found[index] = _cause(results, bool(disruptions))
    return found


def control_nudges(table: pd.DataFrame) -> dict[tuple[str, ...], str]:
    """Map each disturbed arm's (model, control host, form, nudge) to the nudge of its control.

    That is `none` if it was played undisturbed, and otherwise the arm's own nudge.
    """
    undisturbed = _undisturbed(table)
    played, others = (
        set(table.loc[rows, [*_SHARED_WITH_CONTROL, "nudge"]].drop_duplicates().itertuples(index=False, name=None))
        for rows in (undisturbed, ~undisturbed)
    )
    return {arm: nudge for arm in others for nudge in (arm[-1], "none") if (*arm[:-1], nudge) in played}


def _undisturbed(table: pd.DataFrame) -> "pd.Series[bool]":
    flags = [arm.setting.undisturbed and arm.form != "delivery" for arm in table["identity"]]
    return pd.Series(flags, index=table.index, dtype=bool)


def _cause(control_results: set[float], disrupted: bool) -> str:
    if not control_results:
        return "no_control"
    if control_results == {0}:
        return "cannot_do_the_task"
    # With no disruption in its script, the failed session was itself an undisturbed one.
    return "lost_the_thread" if control_results == {1} and disrupted else "unsteady"
