"""Turn logs into a report folder."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

from followthrough.reports.charts import write_library
from followthrough.reports.data.arm import FACTORS
from followthrough.reports.data.logs import Location
from followthrough.reports.data.sessions import Sessions, load_sessions
from followthrough.reports.output import ENTRY_PAGE, replacing
from followthrough.reports.report.content import Report, analyse
from followthrough.reports.report.exports import junit_xml, results_json, write_csv
from followthrough.reports.report.page import page_html
from followthrough.reports.report.summary import summary_md
from followthrough.reports.report.timelines import write_timelines


def write_report(
    logs: Location | Sequence[Location] | Sessions,
    out: Path | str,
    *,
    baselines: Collection[str] = (),
    factors: Collection[str] = FACTORS,
    all_transcripts: bool | None = None,
    library: str = "",
) -> Report:
    """Write every format into `out`. With nothing scored, the report says why.

    `baselines` names the nudges, hosts or models that the others are compared with, and `factors` which of the three.
    `all_transcripts` says whether to keep those in which nothing went wrong. By default, a small run does.
    `library` leads from `out` to a folder that holds the charts' library, as in `../../`. Else `out` gets a copy.
    """
    out = Path(out)
    sessions = logs if isinstance(logs, Sessions) else load_sessions(logs)
    report = analyse(sessions, out / ENTRY_PAGE, baselines, factors)
    with replacing(out) as folder:
        timelines = write_timelines(sessions.table, folder, all_transcripts)
        report = replace(report, sessions=replace(sessions, notes=[*sessions.notes, *timelines.problems.values()]))
        write_csv(sessions.table, timelines, folder / "sessions.csv")
        if not library:
            write_library(folder)
        texts = {
            ENTRY_PAGE: page_html(report, timelines, library),
            "summary.md": summary_md(report),
            "results.json": results_json(report),
            "junit.xml": junit_xml(report, timelines),
        }
        for name, text in texts.items():
            (folder / name).write_text(text, encoding="utf-8", newline="\n")
    return report
