"""Audit many session files together."""

from collections.abc import Iterable
from pathlib import Path

from followthrough.evals.importers.files import UnreadableSession, histories_in
from followthrough.graders.audit.cases import Audit, AuditCase, SessionRead, SkippedFile, cases_of


def audit_files(files: Iterable[Path], *, for_grader: bool = False) -> Audit:
    """Read the files and flag their boundaries. A boundary that was copied into several files counts once."""
    audit, cases = Audit(), dict[str, AuditCase]()
    for file in files:
        try:
            for history in histories_in(file):
                audit.sessions.append(
                    SessionRead(history.path, history.host, history.unread_lines, history.lacks_start)
                )
                for case in cases_of(history, for_grader=for_grader):
                    cases[case.id] = max(cases.get(case.id, case), case, key=_completeness)
                history.release()
        except UnreadableSession as error:
            audit.skipped.append(SkippedFile(str(file), str(error)))
    audit.cases = list(cases.values())
    return audit


def _completeness(case: AuditCase) -> tuple[int, int, int, int]:
    """Ranks the copies of a boundary that resumes and forks leave. A copy may lack what came before or after."""
    return len(case.flags), len(case.after), len(case.before), case.line
