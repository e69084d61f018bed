"""Write an audit's folder: `index.html` with `boundaries/`, `boundaries.csv` and `audit.json`."""

import csv
import json
import shlex
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import fields
from pathlib import Path
from typing import Any

from followthrough.graders.audit.cases import VERDICTS, Audit, AuditCase
from followthrough.graders.audit.cost import CALLS_COUNTED, CompactionCost
from followthrough.graders.audit.history import BOUNDARY_KINDS
from followthrough.graders.audit.rules import FLAG_MEANINGS
from followthrough.reports.audit.conclusion import conclusion_of
from followthrough.reports.audit.rates import flag_rates, rate_tables
from followthrough.reports.escaping import script_json, spreadsheet_text
from followthrough.reports.output import ENTRY_PAGE, replacing
from followthrough.reports.pages import render

FORMAT = 1
# The page loads a file of these only when one of its boundaries is opened.
_CASES_IN_A_FILE = 100
_FACTS = ("id", "session", "number", "kind", "line", "time", "host", "version", "model")
_COSTS = tuple(each.name for each in fields(CompactionCost))
_ROW_REQUEST_CHARS = 200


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
        sessions = {case.session: case.searchable for case in cases}
        # The page loads the user's words only when it is searched.
        with (folder / "boundaries" / "words.js").open("w", encoding="utf-8") as file:
            file.write("receiveWords([\n")
            file.writelines(f"{script_json(words)},\n" for words in sessions.values())
            file.write("]);\n")
        page = render(
            "audit.html.j2",
            audit=audit,
            conclusion=conclusion_of(audit),
            tables=rate_tables(rates),
            kinds=[kind for kind in BOUNDARY_KINDS if any(case.kind == kind for case in cases)],
            data={
                "rows": list(_rows(cases, list(sessions))),
                "perFile": _CASES_IN_A_FILE,
                "callsCounted": CALLS_COUNTED,
                "meanings": FLAG_MEANINGS,
                "verdicts": VERDICTS,
            },
        )
        (folder / ENTRY_PAGE).write_text(page, encoding="utf-8")
        # Hosts keep their session files from other users of the machine, and these hold the same words.
        for path in filter(Path.is_file, folder.rglob("*")):
            path.chmod(0o600)
    return out / ENTRY_PAGE


def _described(case: AuditCase) -> dict[str, Any]:
    return {
        **{name: getattr(case, name) for name in (*_FACTS, "project", "request", "summary_encrypted")},
        "cost": vars(case.cost) if case.cost else None,
        "user_words": [words._asdict() for words in case.user_words],
        "open_work": [work._asdict() for work in case.open_work],
        "flags": list(map(vars, case.flags)),
        "grader": vars(case.opinion) if case.opinion else None,
    }


def _shown(case: AuditCase) -> dict[str, Any]:
    draft = f"followthrough new --from {shlex.quote(str(Path(case.session).absolute()))} --boundary {case.number}"
    window = {name: getattr(case, name) for name in ("before", "gaps", "summary", "kept", "after")}
    return {**_described(case), **window, "draft": draft}


def _rows(cases: list[AuditCase], sessions: list[str]) -> Iterator[dict[str, Any]]:
    numbers = {session: number for number, session in enumerate(sessions)}
    compactions = defaultdict[str, list[int]](list)
    for case in cases:
        if case.kind == "compaction":
            compactions[case.session].append(case.line)
    for case in cases:
        found = [[flag.kind, flag.quote] for flag in case.flags]
        if case.opinion and case.opinion.is_fault:
            found.append([f"grader: {case.opinion.verdict}", case.opinion.quote])
        lines = compactions[case.session]
        yield {
            **{name: getattr(case, name) for name in ("id", "kind", "line", "time", "host", "model", "project")},
            "request": case.request[:_ROW_REQUEST_CHARS],
            "found": found,
            "seconds": case.cost and case.cost.seconds,
            "readable": bool(case.summary),
            "grader_losses": len(case.opinion.lost) if case.opinion else 0,
            **_loss_counts(case),
            "session": numbers[case.session],
            # The compactions on either side, by which a search tells near words from far ones.
            "since": max((line for line in lines if line < case.line), default=None),
            "until": min((line for line in lines if line > case.line), default=None),
        }


def _loss_counts(case: AuditCase) -> dict[str, int]:
    states = Counter("partly" if words.lost else words.state for words in case.user_words)
    unnamed = sum(work.named is False for work in case.open_work)
    return {"messages_gone": states["gone"], "messages_partly_gone": states["partly"], "work_not_named": unnamed}


def _write_csv(cases: list[AuditCase], path: Path) -> None:
    findings = ("flags", "quotes", "verdict", "verdict_quote", "summary_kept", "unscored")
    losses = ("messages_gone", "messages_partly_gone", "work_not_named")
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow([*_FACTS, *findings, "project", "request", *_COSTS, *losses])
        for case in cases:
            cells = [getattr(case, name) for name in _FACTS]
            cells += [" ".join(flag.kind for flag in case.flags), " | ".join(flag.quote for flag in case.flags)]
            graded = case.opinion
            cells += [graded.verdict, graded.quote, graded.summary_kept, graded.unscored] if graded else [None] * 4
            cells += [case.project, case.request, *(getattr(case.cost, name, None) for name in _COSTS)]
            cells += _loss_counts(case).values() if case.summary else [None] * len(losses)
            writer.writerow([spreadsheet_text(cell) if cell and isinstance(cell, str) else cell for cell in cells])
