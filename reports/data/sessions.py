"""Logs as one table, in which every planned session stands exactly once."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import pandas as pd

from followthrough.reports.data.controls import CONTROL_LABEL, causes, only_controls
from followthrough.reports.data.logs import Location, Log, Skipped, corrupt, find_logs, read_headers
from followthrough.reports.data.rows import NUMBER_COLUMNS, SCENARIO_TEXTS, TEXT_COLUMNS, Row, read_rows
from followthrough.reports.phrases import counted

FACTORS = ("model", "host", "nudge")
LABEL_SEPARATOR = " · "

_ARM = [*FACTORS, "host_build", "nudge_digest"]
_SAMPLE = [*_ARM, "form", "setting", "seed", "sample"]


@dataclass(frozen=True)
class Sessions:
    table: pd.DataFrame
    """A row for each session: the columns that `rows` lists, and `arm`, `is_control` and `cause`."""
    logs: list[Log]
    skipped: list[Skipped]
    notes: list[str]


def load(logs: Location | Sequence[Location]) -> Sessions:
    return from_logs(*read_headers(find_logs(logs)))


def from_logs(logs: Sequence[Log], skipped: Iterable[Skipped] = ()) -> Sessions:
    rows, read, unused = [], [], list(skipped)
    for log in logs:
        try:
            rows += read_rows(log)
        except Exception as error:  # noqa: BLE001  Damage shows as any error of the zip, codec or JSON layers.
            unused.append(corrupt(log.name, error))
            continue
        if log.finished:
            read.append(log)
        else:
            unused.append(Skipped(log.name, f"unfinished (status: {log.header.status})"))
    table, notes = tabulate(rows)
    return Sessions(table, read, sorted(unused, key=lambda entry: entry.log), notes)


def tabulate(rows: Sequence[Row]) -> tuple[pd.DataFrame, list[str]]:
    """The rows of any number of logs with each session once, and notes on what that left out."""
    texts = {name: pd.Series([row.get(name, "") for row in rows], dtype=str) for name in TEXT_COLUMNS}
    numbers = {name: pd.Series([row.get(name) for row in rows], dtype=float) for name in NUMBER_COLUMNS}
    table = pd.concat([pd.DataFrame(texts), pd.DataFrame(numbers)], axis=1)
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
    table["cause"] = causes(table)
    notes += _missing_shards(table)
    order = ["form", "setting", *FACTORS, "scenario", "variant", "seed", "epoch"]
    return table.sort_values(order).reset_index(drop=True), notes


def varying_factors(table: pd.DataFrame) -> list[str]:
    return [factor for factor in FACTORS if table[factor][~table["is_control"]].nunique() > 1]


def _without_wholly_unfinished_arms(table: pd.DataFrame) -> pd.DataFrame:
    """An unfinished shard leaves a gap in its arm. An unfinished log by itself is only skipped."""
    finished = table["reason"] != "unfinished_log"
    return table[finished.groupby([table[name] for name in (*_ARM, "form", "setting", "run")]).transform("any")]


def _best_attempts(table: pd.DataFrame) -> pd.DataFrame:
    """Within a run, a scored attempt beats an unscored one, which beats none; then the later one wins."""
    invalidated = table["uuid"].isin(table.loc[table["reason"] == "invalidated", "uuid"])
    ranked = table[~invalidated | (table["reason"] == "invalidated")].assign(
        scored=lambda rows: rows["passed"].notna(), ran=lambda rows: rows["digest"] != ""
    )
    ranked = ranked.sort_values(["scored", "ran", "created", "written", "log"])
    return ranked.drop_duplicates([*_SAMPLE, "run", "epoch"], keep="last").drop(columns=["scored", "ran"])


def _newest_runs(table: pd.DataFrame) -> pd.DataFrame:
    """All epochs of a sample come from one run, so that an edited scenario never mixes with its old self."""
    runs = table.groupby("run").agg(started=("started", "min"), written=("written", "max"))
    rank = table["run"].map({run: at for at, run in enumerate(runs.sort_values(["started", "written"]).index)})
    return table[rank == rank.groupby([table[name] for name in _SAMPLE]).transform("max")]


def _describe_sessions_that_never_ran(table: pd.DataFrame) -> pd.DataFrame:
    """Another arm or epoch of the same selection knows what such a session would have played."""
    described = [*SCENARIO_TEXTS, "turns"]
    known = table[described].where(table["digest"] != "")
    selection = [table[name] for name in ("form", "setting", "seed", "scenarios_digest", "sample")]
    filled = known.fillna(known.groupby(selection).transform("first"))
    return table.assign(**{name: filled[name] for name in described}).fillna(dict.fromkeys(SCENARIO_TEXTS, ""))


def _missing_shards(table: pd.DataFrame) -> list[str]:
    """A shard's header counts the samples of all shards, but names only its own."""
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
    table = table.copy()
    for factor, build in (("host", "host_build"), ("nudge", "nudge_digest")):
        ambiguous = table.groupby(factor)[build].transform("nunique") > 1
        table[factor] = table[factor].mask(ambiguous, table[factor] + "#" + table[build].str[-8:])
    table["is_control"] = only_controls(table)
    varying = varying_factors(table) or ["nudge"]
    table["arm"] = [LABEL_SEPARATOR.join(parts) for parts in zip(*(table[factor] for factor in varying), strict=True)]
    controls = table.loc[table["is_control"], ["model", "host"]]
    shown = [factor for factor in controls if table[factor].nunique() > 1]
    table.loc[controls.index, "arm"] = [
        LABEL_SEPARATOR.join([*(row[factor] for factor in shown), CONTROL_LABEL]) for row in controls.to_dict("records")
    ]
    return table
