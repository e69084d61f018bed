"""Join logs into one table, in which every planned session appears exactly once."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from followthrough.reports.data.arm import FACTORS, LABEL_SEPARATOR, Arm
from followthrough.reports.data.controls import CONTROL_LABEL, control_hosts, failure_causes, is_control_session
from followthrough.reports.data.logs import Location, Log, SkippedLog, find_logs, read_headers, skipped_as_corrupt
from followthrough.reports.data.names import ArmName, short_names
from followthrough.reports.data.rows import NUMBER_COLUMNS, SCENARIO_TEXTS, TEXT_COLUMNS, Row, read_rows
from followthrough.reports.phrases import counted

_ARM = [*FACTORS, "host_build", "nudge_digest"]
_SAMPLE = [*_ARM, "form", "setting", "seed", "sample"]


@dataclass(frozen=True)
class Sessions:
    """The sessions of some logs, with the logs that were read and those that were skipped."""

    table: pd.DataFrame
    """A row for each session, with the columns that `rows.py` lists and these:

    - `identity`: the session's `Arm`.
    - `arm` and `label_parts`: its label in this table, whole and in pieces. It names only what varies between arms.
    - `arm_name`: its `ArmName`, which is what people read.
    - `is_control`, `control_host` and `cause`: see `controls.py`.
    """
    logs: list[Log]
    skipped: list[SkippedLog]
    notes: list[str]


def load_sessions(logs: Location | Sequence[Location]) -> Sessions:
    """Read every log at these locations into one table."""
    return sessions_from_logs(*read_headers(find_logs(logs)))


def sessions_from_logs(logs: Sequence[Log], skipped: Iterable[SkippedLog] = ()) -> Sessions:
    """Read logs whose headers are already known into one table."""
    rows, read, unused = [], [], list(skipped)
    for log in logs:
        try:
            rows += read_rows(log)
        except Exception as error:  # noqa: BLE001  Damage shows as any error of the zip, codec or JSON layers.
            unused.append(skipped_as_corrupt(log.name, error))
            continue
        if log.finished:
            read.append(log)
        else:
            unused.append(SkippedLog(log.name, f"unfinished (status: {log.header.status})"))
    table, notes = _tabulate(rows)
    return Sessions(table, read, sorted(unused, key=lambda entry: entry.log), notes)


def _tabulate(rows: Sequence[Row]) -> tuple[pd.DataFrame, list[str]]:
    """Make the table, with each session once, and notes on what that left out."""
    texts = {name: pd.Series([row.get(name, "") for row in rows], dtype=str) for name in TEXT_COLUMNS}
    numbers = {name: pd.Series([row.get(name) for row in rows], dtype=float) for name in NUMBER_COLUMNS}
    table = pd.concat([pd.DataFrame(texts), pd.DataFrame(numbers)], axis=1)
    table["identity"] = pd.Series([row["identity"] for row in rows], dtype=object)
    table[["variant", "epoch"]] = table[["variant", "epoch"]].astype(int)
    attempts = _best_attempts(_without_wholly_unfinished_arms(table))
    table = _newest_runs(attempts)
    notes = []
    if replaced := attempts.loc[~attempts["uuid"].isin([*table["uuid"], ""]), "uuid"].nunique():
        notes.append(
            f"Left out {counted(replaced, 'session')} that a later run played again in the same arm. "
            "The newest run counts; use epochs for repeats."
        )
    table = _label_arms(_describe_sessions_that_never_ran(table))
    table["cause"] = failure_causes(table)
    notes += _missing_shards(table)
    order = ["form", "setting", *FACTORS, "scenario", "variant", "seed", "epoch"]
    return table.sort_values(order).reset_index(drop=True), notes


def varying_factors(table: pd.DataFrame) -> list[str]:
    """List those of model, host and nudge in which the table's arms differ, controls aside."""
    return [factor for factor in FACTORS if table[factor][~table["is_control"]].nunique() > 1]


def _without_wholly_unfinished_arms(table: pd.DataFrame) -> pd.DataFrame:
    """Drop arms with no finished log. An unfinished shard of a finished arm stays, as unscored sessions."""
    finished = table["reason"] != "unfinished_log"
    return table[finished.groupby([table[name] for name in (*_ARM, "form", "setting", "run")]).transform("any")]


def _best_attempts(table: pd.DataFrame) -> pd.DataFrame:
    """Keep one attempt at each session of a run: a scored one, else one that ran; among equals, the latest."""
    invalidated = table["uuid"].isin(table.loc[table["reason"] == "invalidated", "uuid"])
    ranked = table[~invalidated | (table["reason"] == "invalidated")].assign(
        scored=lambda rows: rows["passed"].notna(), ran=lambda rows: rows["digest"] != ""
    )
    ranked = ranked.sort_values(["scored", "ran", "created", "written", "log"])
    return ranked.drop_duplicates([*_SAMPLE, "run", "epoch"], keep="last").drop(columns=["scored", "ran"])


def _newest_runs(table: pd.DataFrame) -> pd.DataFrame:
    """Keep each sample's newest run only, so that epochs of an edited scenario never mix with older ones."""
    runs = table.groupby("run").agg(started=("started", "min"), written=("written", "max"))
    rank = table["run"].map({run: at for at, run in enumerate(runs.sort_values(["started", "written"]).index)})
    return table[rank == rank.groupby([table[name] for name in _SAMPLE]).transform("max")]


def _describe_sessions_that_never_ran(table: pd.DataFrame) -> pd.DataFrame:
    """Fill in the scenario's columns for sessions that never ran, from another arm or epoch of the same sample."""
    described = [*SCENARIO_TEXTS, "turns"]
    known = table[described].where(table["digest"] != "")
    selection = [table[name] for name in ("form", "setting", "seed", "scenarios_digest", "sample")]
    filled = known.fillna(known.groupby(selection).transform("first"))
    return table.assign(**{name: filled[name] for name in described}).fillna(dict.fromkeys(SCENARIO_TEXTS, ""))


def _missing_shards(table: pd.DataFrame) -> list[str]:
    """Write a note if samples are missing.

    A shard's header counts the samples of all shards, but names only its own.
    """
    arms = table.groupby(["arm", "form", "setting", "seed"]).agg(
        planned=("samples_in_run", "max"), found=("sample", "nunique")
    )
    planned, found = arms[arms["planned"] > arms["found"]].sum()
    if not planned:
        return []
    return [
        f"This report is partial: {planned - found:,.0f} of {planned:,.0f} planned samples are in no log. "
        "A shard is missing, or samples were picked by id."
    ]


def _label_arms(table: pd.DataFrame) -> pd.DataFrame:
    """Give each arm the shortest label that tells it from the others in the table."""
    table = table.copy()
    for factor, build in (("host", "host_build"), ("nudge", "nudge_digest")):
        has_several_builds = table.groupby(factor)[build].transform("nunique") > 1
        arms = table.loc[has_several_builds, "identity"]
        table.loc[arms.index, factor] = [arm.parts[factor].label_with_build for arm in arms]
    table["control_host"] = control_hosts(table)
    table["is_control"] = is_control_session(table)
    varying = varying_factors(table) or ["nudge"]
    varying_for_controls = [factor for factor in ("model", "host") if table[factor].nunique() > 1]

    def label_parts(row: Mapping[Any, Any]) -> tuple[str, ...]:
        if row["is_control"]:
            return (*(row[factor] for factor in varying_for_controls), CONTROL_LABEL)
        return tuple(row[factor] for factor in varying)

    parts = [label_parts(row) for row in table[[*FACTORS, "is_control"]].to_dict("records")]
    table["label_parts"] = pd.Series(parts, index=table.index, dtype=object)
    table["arm"] = [LABEL_SEPARATOR.join(each) for each in parts]
    keys = list(zip(table["identity"], table["is_control"], strict=True))
    names = _name_arms(set(keys))
    table["arm_name"] = pd.Series([names[key] for key in keys], index=table.index, dtype=object)
    return table


def _name_arms(arms: Collection[tuple[Arm, bool]]) -> dict[tuple[Arm, bool], ArmName]:
    """Name each arm, given with whether it is a control. Controls do not lengthen the names of the others."""
    compared = short_names(arm for arm, is_control in arms if not is_control)
    names = {(arm, False): name for arm, name in compared.items()}
    # One control serves every summariser and summary prompt.
    plain = {arm: replace(arm, host=arm.host.without_summary_options()) for arm, _ in arms}
    everyone = short_names(plain.values())
    varying = [part for part in ("model", "host") if len({getattr(each, part) for each in everyone.values()}) > 1]
    for arm in (arm for arm, is_control in arms if is_control):
        name = everyone[plain[arm]]
        words = [*(getattr(name, part) for part in varying), CONTROL_LABEL]
        names[arm, True] = replace(name, text=LABEL_SEPARATOR.join(words))
    return names
