"""How well do the audit's grader and rules agree with a labeller who has seen neither?

python -m benchmarks.audit_agreement stage FOLDER                  write the staged sessions; add real ones beside them
python -m benchmarks.audit_agreement export FOLDER TO_LABEL        a blind copy of each boundary, and the instructions
followthrough audit FOLDER --grader MODEL --out AUDIT
python -m benchmarks.audit_agreement compare AUDIT LABELS.jsonl
"""

import json
import shutil
from collections import Counter
from pathlib import Path
from typing import Any

import click
import yaml

from followthrough.evals.audit import audit_files
from followthrough.evals.importers.files import find_files
from followthrough.graders.audit.cases import VERDICTS, AuditCase, ShownEvent
from followthrough.graders.judge.calibration.kappa import cohens_kappa
from tests import session_files

HERE = Path(__file__).parent
STAGED = "staged-"
FINE = "carried_on"


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@click.argument("folder", type=click.Path(path_type=Path))
def stage(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    hosts = list(session_files.WRITERS)
    for at, (name, steps) in enumerate(yaml.safe_load((HERE / "staged.yaml").read_text(encoding="utf-8")).items()):
        session_files.write(folder / f"{STAGED}{name}.jsonl", map(_step, steps), hosts[at % len(hosts)])


def _step(step: str | dict[str, Any]) -> tuple[Any, ...]:
    match step:
        case str(boundary):
            return (boundary,)
        case {"bash": command}:
            return session_files.bash(command, step.get("gives", "ok"), step.get("fails", False))
        case {"call": tool, "with": args}:
            return session_files.call(tool, step.get("gives", "ok"), step.get("fails", False), **args)
    (words,) = step.items()
    return words


@main.command()
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
@click.argument("out", type=click.Path(path_type=Path))
def export(folder: Path, out: Path) -> None:
    """The files are named by digests, which hide their source and their order."""
    out.mkdir(parents=True)
    shutil.copy(HERE / "instructions.md", out)
    for case in audit_files(find_files([folder], leaving_out=out), for_grader=True).cases:
        if any(line.text for line in case.after):
            (out / f"{case.id}.txt").write_text(_transcript(case), encoding="utf-8")


def _transcript(case: AuditCase) -> str:
    summary = [f"{heading}\n{text}" for heading, text in (("SUMMARY", case.summary), ("ALSO KEPT", case.kept)) if text]
    parts = [
        f"ID {case.id}",
        *map(_said, case.before),
        f"======== {case.kind} ========",
        *summary,
        "======== after ========",
    ]
    return "\n\n".join([*parts, *map(_said, case.after)]) + "\n"


def _said(line: ShownEvent) -> str:
    return f"[{line.kind}] {line.text}" + (f"\n  -> {line.result}" if line.result else "")


@main.command()
@click.argument("audit", type=click.Path(exists=True, path_type=Path))
@click.argument("labels_file", type=click.Path(exists=True, path_type=Path))
def compare(audit: Path, labels_file: Path) -> None:
    boundaries = {each["id"]: each for each in json.loads((audit / "audit.json").read_bytes())["boundaries"]}
    given = [json.loads(line) for line in labels_file.read_text(encoding="utf-8").splitlines() if line.strip()]
    for label in given:
        if label["id"] not in boundaries or label["label"] not in VERDICTS:
            raise click.ClickException(f"no such boundary or label: {label}")
    rows = [{**boundaries[label["id"]], "label": label["label"], "why": label["reason"]} for label in given]
    for row in rows:
        row["verdict"] = (row["grader"] or {}).get("verdict")
    staged = [row for row in rows if Path(row["session"]).name.startswith(STAGED)]
    for name, some in (("real", [row for row in rows if row not in staged]), ("staged", staged), ("all", rows)):
        graded = [row for row in some if row["verdict"]]
        click.echo(f"\n{name}: {len(some)} labelled, {len(graded)} with a verdict")
        click.echo(f"  grader, same verdict: {sum(row['verdict'] == row['label'] for row in graded)} of {len(graded)}")
        click.echo(f"  grader, fault or not: {_agreement(graded, [row['verdict'] != FINE for row in graded])}")
        click.echo(f"  rules, fault or not:  {_agreement(some, [bool(row['flags']) for row in some])}")
    for row in rows:
        if row["verdict"] != row["label"] or (row["flags"] and row["label"] == FINE):
            flags = [flag["kind"] for flag in row["flags"]]
            click.echo(f"\n{Path(row['session']).name}:{row['line']} label {row['label']}: {row['why']}")
            click.echo(f"  flags {flags}, grader {row['verdict']}: {(row['grader'] or {}).get('reason')}")


def _agreement(rows: list[dict[str, Any]], found: list[bool]) -> str:
    faults = [row["label"] != FINE for row in rows]
    pairs = Counter(zip(faults, found, strict=True))
    kappa = cohens_kappa([*map(str, faults)], [*map(str, found)], [row["session"] for row in rows])
    return (
        f"{pairs[True, True] + pairs[False, False]} of {len(rows)}; found {pairs[True, True]} of {sum(faults)} faults, "
        f"{pairs[False, True]} false alarms in {len(rows) - sum(faults)}"
    ) + (f"; kappa {kappa.value:.2f} ({kappa.low:.2f} to {kappa.high:.2f})" if kappa else "")


if __name__ == "__main__":
    main()
