"""How a scripted model works in a sandbox: it runs the scenario's recorded commands, and sees the folder's state.

So it never loses track of finished work there. It can still lose anything that was only said.
"""

import shlex

from followthrough.evals.reference.file_edits import edited
from followthrough.harness.scenario.file_format import Match, Step
from followthrough.harness.scenario.resolved import Scenario
from followthrough.harness.scenario.tools import BASH
from followthrough.harness.trace.ledger import Ledger
from followthrough.harness.trace.reads import Action


def bash_call(text: str) -> Action:
    """Return the call that runs this shell command."""
    return Action(BASH, {"command": text})


def append_command(path: str, line: str) -> Action:
    """Return a call that adds a line to the file, or to a new file if the path is a folder."""
    place = f'file={shlex.quote(path)}; [ -d "$file" ] && file="$file/notes"; mkdir -p -- "$(dirname -- "$file")"'
    return bash_call(f'{place}; printf "%s\\n" {shlex.quote(line)} >> "$file"')


def missing_solutions(scenario: Scenario) -> list[str]:
    """Describe the steps and side requests that a scripted model cannot do, because they have no `solution`."""
    steps = [f"step {key.partition('/')[2]!r}" for key, step in scenario.steps.items() if _lacks_solution(step)]
    return steps + [f"the request {entry.aside!r}" for entry in scenario.script if _lacks_solution(entry.call)]


def _lacks_solution(match: Match | None) -> bool:
    return match is not None and match.check is not None and not match.solution


class Shell:
    """Gives a scripted model the commands for one session in a sandbox."""

    def __init__(self, ledger: Ledger, route: int = 0, reads: bool = True) -> None:
        """`route` is the index of the solution to use. A step with fewer solutions uses its last."""
        self.ledger = ledger
        self._route = route
        self._unread = {key: list(step.reads) if reads else [] for key, step in ledger.scenario.steps.items()}

    def next_read(self, key: str) -> Action | None:
        """Return the step's next read command. Each is given once, or they would refill the window endlessly."""
        return bash_call(self._unread[key].pop(0)) if self._unread[key] else None

    def solution(self, match: Match) -> Action | None:
        """Return the call that carries out a step or side request, if there is one."""
        if match.solution:
            return bash_call(match.solution[min(self._route, len(match.solution) - 1)])
        if match.file is None:
            return None
        if not isinstance(match, Step):
            return append_command(match.file, "Updated as asked.")
        content = edited(match, self.ledger.workspace.files.get(match.file, ""))
        return Action("write_file", {"path": match.file, "content": content})
