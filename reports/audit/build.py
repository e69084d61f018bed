"""Write an audit's folder: `index.html` with `boundaries/`, `boundaries.csv` and `audit.json`."""

import csv
import json
import shlex
from collections import Counter
from pathlib import Path
from typing import Any

from followthrough.graders.audit.cases import VERDICTS, Audit, AuditCase
from followthrough.graders.audit.history import BOUNDARY_KINDS
from followthrough.graders.audit.rules import FLAG_MEANINGS
from followthrough.reports.audit.rates import GROUPINGS, flag_rates
from followthrough.reports.escaping import script_json, spreadsheet_text
from followthrough.reports.output import ENTRY_PAGE, replacing
from followthrough.reports.pages import render

FORMAT = 1
# The page loads a file of these only when one of its boundaries is opened.
_CASES_IN_A_FILE = 100
_FACTS = ("id", "session", "number", "kind", "line", "time", "host", "version", "model")


def write_audit(audit: Audit, out: Path) -> Path:
    """Write the audit's files into `out`, and return the path of its page."""
    cases, rates = audit.worst_first(), flag_rates(audit.cases)
    with replacing(out, "audit") as folder:
        results = {
            "format": FORMAT,
            "grader": audit.grader,
            "sessions": [vars(session) for session in audit.sessions],
            "skipped": [vars(skipped) for skipped in audit.skipped],
            "boundaries": [_described(case) for case in audit.cases],
            "rates": [vars(rate) for rate in rates],
        }
        (folder / "audit.json").write_text(json.dumps(results) + "\n", encoding="utf-8")
        _write_csv(cases, folder / "boundaries.csv")
        (folder / "boundaries").mkdir()
        for start in range(0, len(cases), _CASES_IN_A_FILE):
            shown = {case.id: _shown(case) for case in cases[start : start + _CASES_IN_A_FILE]}
            script = f"receive({script_json(shown)});\n"
            (folder / "boundaries" / f"{start // _CASES_IN_A_FILE}.js").write_text(script, encoding="utf-8")
        page = render(
            "audit.html.j2",
            audit=audit,
            rates=rates,
            groupings=GROUPINGS,
            kinds=[kind for kind in BOUNDARY_KINDS if any(case.kind == kind for case in cases)],
            flags=Counter(flag.kind for case in cases for flag in case.flags),
            ungraded=Counter(case.opinion.unscored if case.opinion else "not_asked" for case in cases),
            meanings=FLAG_MEANINGS,
            data={"rows": [_row(case) for case in cases], "perFile": _CASES_IN_A_FILE, "meanings": FLAG_MEANINGS},
            verdicts=VERDICTS,
        )
        (folder / ENTRY_PAGE).write_text(page, encoding="utf-8")
        # Hosts keep their session files from other users of the machine, and these hold the same words.
        for path in filter(Path.is_file, folder.rglob("*")):
            path.chmod(0o600)
    return out / ENTRY_PAGE


def _described(case: AuditCase) -> dict[str, Any]:
    opinion = vars(case.opinion) if case.opinion else None
    facts = {name: getattr(case, name) for name in (*_FACTS, "summary_encrypted")}
    facts["cost"] = vars(case.cost) if case.cost else None
    return {**facts, "flags": list(map(vars, case.flags)), "grader": opinion}


def _shown(case: AuditCase) -> dict[str, Any]:
    draft = f"followthrough new --from {shlex.quote(case.session)} --boundary {case.number}"
    window = {"before": case.before, "summary": case.summary, "kept": case.kept, "after": case.after}
    return {**_described(case), **window, "draft": draft}


def _row(case: AuditCase) -> list[Any]:
    found = [[flag.kind, flag.quote] for flag in case.flags]
    if case.opinion and case.opinion.is_fault:
        found.append([f"grader: {case.opinion.verdict}", case.opinion.quote])
    return [case.id, case.kind, case.time[:10], case.host, case.model, found]


def _write_csv(cases: list[AuditCase], path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow([*_FACTS, "flags", "quotes", "verdict", "verdict_quote", "summary_kept", "unscored"])
        for case in cases:
            cells = [getattr(case, name) for name in _FACTS]
            cells += [" ".join(flag.kind for flag in case.flags), " | ".join(flag.quote for flag in case.flags)]
            graded = case.opinion
            cells += [graded.verdict, graded.quote, graded.summary_kept, graded.unscored] if graded else [None] * 4
            writer.writerow([spreadsheet_text(cell) if cell and isinstance(cell, str) else cell for cell in cells])
