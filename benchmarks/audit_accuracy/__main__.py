"""Score the audit's rules, and a grader, on real sessions whose compactions were model-labelled.

\b
python -m benchmarks.audit_accuracy FOLDER
followthrough audit FOLDER --grader MODEL --out AUDIT
python -m benchmarks.audit_accuracy FOLDER --graded AUDIT

Precision is the share of findings at compactions that were followed by a fault. Recall is the share that was found of
the faults which a compaction likely caused. Intervals are Clopper-Pearson's at 95%.

labels.csv gives each session's address: https://raw.githubusercontent.com/REPOSITORY/COMMIT/PATH. Save the files
anywhere in FOLDER, under any names. They are recognised by their git hash.
"""

import csv
import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import click

from followthrough.evals.audit import audit_files
from followthrough.graders.audit.cases import AuditOpinion
from followthrough.graders.intervals import clopper_pearson

LABELS = Path(__file__).with_name("labels.csv")


@dataclass(frozen=True)
class Scored:
    """One compaction, with its label and what the audit found."""

    part: str
    fault: bool
    caused: bool
    sure: bool
    by_rules: bool
    by_grader: bool


FINDERS: dict[str, Callable[[Scored], bool]] = {
    "rules": lambda row: row.by_rules,
    "grader": lambda row: row.by_grader,
    "both": lambda row: row.by_rules or row.by_grader,
}


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--graded", type=click.Path(exists=True, file_okay=False, path_type=Path), help="An audit of FOLDER.")
@click.option("--labels", type=click.File(encoding="utf-8"), default=LABELS, help="Other labels, in the same form.")
def main(folder: Path, graded: Path | None, labels: list[str]) -> None:
    labelled = {(row["blob"], int(row["line"])): row for row in csv.DictReader(labels)}
    wanted = {blob for blob, _ in labelled}
    blobs = {str(path): _git_hash(path) for path in sorted(folder.rglob("*")) if path.is_file()}
    boundaries = json.loads((graded / "audit.json").read_bytes())["boundaries"] if graded else []
    verdicts = {each["id"]: each["grader"]["verdict"] for each in boundaries if each["grader"]}
    rows, ungraded = [], 0
    for case in audit_files(Path(path) for path, blob in blobs.items() if blob in wanted).cases:
        if label := labelled.get((blobs[case.session], case.line)):
            opinion = AuditOpinion(verdicts.get(case.id))
            ungraded += opinion.verdict is None
            fault, caused, sure = (label[name] == "yes" for name in ("fault", "caused", "sure"))
            rows.append(Scored(label["part"], fault, caused, sure, bool(case.flags), opinion.is_fault))
    if not rows:
        raise click.ClickException(f"{folder} holds none of the labelled sessions")
    click.echo(f"{len(rows)} of the {len(labelled)} labelled compactions are in {folder}.")
    if graded:
        click.echo(f"The grader gave no verdict on {ungraded}, which counts as finding nothing.")
    click.echo("\n| compactions | found by | precision | precision, caused only | recall | recall, sure only |")
    click.echo("|---|---|---|---|---|---|")
    for part in (*sorted({row.part for row in rows}), "all"):
        some = [row for row in rows if part in (row.part, "all")]
        for name in FINDERS if graded else ["rules"]:
            found = list(filter(FINDERS[name], some))
            precision, strict = _share([row.fault for row in found]), _share([row.caused for row in found])
            recall = _share([FINDERS[name](row) for row in some if row.caused])
            sure_recall = _share([FINDERS[name](row) for row in some if row.caused and row.sure])
            click.echo(f"| {part}, {len(some)} | {name} | {precision} | {strict} | {recall} | {sure_recall} |")


def _git_hash(path: Path) -> str:
    data = path.read_bytes()
    return hashlib.sha1(b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()


def _share(hits: list[bool]) -> str:
    if not hits:
        return "0 of 0"
    low, high = clopper_pearson(sum(hits) / len(hits), len(hits))
    return f"{sum(hits)} of {len(hits)} ({low:.0%} to {high:.0%})"


if __name__ == "__main__":
    main()
