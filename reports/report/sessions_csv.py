"""`sessions.csv`: a row for each planned session."""

from pathlib import Path

import pandas as pd

from followthrough.reports.data.rows import MEASURES, SCORERS
from followthrough.reports.report.timeline_files import Timelines
from followthrough.reports.spreadsheet import as_text

# New columns go last, so that the others keep their places.
_MEASURES = [name for name in MEASURES if name != "calls_as_text"]
COLUMNS = (
    *("sample", "epoch", "scenario", "variant", "form", "setting", "arm", "model", "host", "nudge", "tier"),
    *("passed", "reason", "kinds", "evidence"),
    *(f"{scorer}{part}" for scorer in SCORERS for part in ("", "_reason", "_kinds", "_turn", "_version")),
    *("warning_kinds", "grader", "calibrated", "judged", "disagreements", *_MEASURES, "cost"),
    *("tags", "disruptions", "compaction_kind", "turns", "seed", "digest", "host_build", "nudge_digest"),
    *("error", "run", "started", "commit", "log"),
    *("cause", "calls_as_text", "compactions_before_finding", "survival", "guaranteed"),
)


def write_csv(table: pd.DataFrame, timelines: Timelines, path: Path) -> None:
    rows = table.assign(evidence=[" | ".join(timelines.evidence.get(index, ())) for index in table.index])
    rows = rows[list(COLUMNS)]
    for name in rows.select_dtypes(exclude="number"):
        rows[name] = rows[name].map({text: as_text(text) for text in rows[name].unique()})
    rows.to_csv(path, index=False, float_format="%.10g", lineterminator="\n", encoding="utf-8")
