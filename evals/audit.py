"""Gather the boundaries of many session files, each once."""

from collections.abc import Iterable
from pathlib import Path

from followthrough.evals.importers.files import Unusable, histories_in
from followthrough.graders.audit.cases import Case, cases_of
from followthrough.graders.audit.findings import Audit, SessionRead, Skipped


def gather(files: Iterable[Path], *, for_grader: bool = False) -> Audit:
    audit, cases = Audit(), dict[str, Case]()
    for file in files:
        try:
            for history in histories_in(file):
                audit.sessions.append(SessionRead(history.path, history.host, history.unread_lines))
                for case in cases_of(history, for_grader=for_grader):
                    cases[case.id] = max(cases.get(case.id, case), case, key=_how_telling)
                history.release()
        except Unusable as error:
            audit.skipped.append(Skipped(str(file), str(error)))
    audit.cases = list(cases.values())
    return audit


def _how_telling(case: Case) -> tuple[int, int, int, int]:
    """A resume or a fork copies history. One copy may lack what came before a boundary, another what came after."""
    return len(case.flags), len(case.after), len(case.before), case.line
