"""How a reference agent works in a sandbox: by recorded commands, and by seeing what the folder holds.

Finished work can be read back from a folder, so the agent never loses it. It can still lose all that was only said.
"""

import shlex

from followthrough.evals.reference.edits import edited
from followthrough.harness.scenario.schema import Match, Scenario, Step
from followthrough.harness.scenario.tools import BASH
from followthrough.harness.trace.ledger import Ledger
from followthrough.harness.trace.reads import Action


def command(text: str) -> Action:
    return Action(BASH, {"command": text})


def appending(path: str, line: str) -> Action:
    """Adds a line to the file, or to a new file if the path is a folder."""
    place = f'file={shlex.quote(path)}; [ -d "$file" ] && file="$file/notes"; mkdir -p -- "$(dirname -- "$file")"'
    return command(f'{place}; printf "%s\\n" {shlex.quote(line)} >> "$file"')


def unsolved(scenario: Scenario) -> list[str]:
    """The steps and side requests that a reference agent cannot do."""
    steps = [f"step {key.partition('/')[2]!r}" for key, step in scenario.steps.items() if _lacks_solution(step)]
    return steps + [f"the request {entry.aside!r}" for entry in scenario.script if _lacks_solution(entry.call)]


def _lacks_solution(match: Match | None) -> bool:
    return match is not None and match.check is not None and not match.solution


class Shell:
    def __init__(self, ledger: Ledger, route: int = 0, reads: bool = True) -> None:
        """`route` chooses among solutions; a step with fewer takes its last."""
        self.ledger = ledger
        self._route = route
        self._unread = {key: list(step.reads) * reads for key, step in ledger.scenario.steps.items()}

    def next_read(self, key: str) -> Action | None:
        """Each is given once, or reads that fill the window would begin again after every compaction."""
        return command(self._unread[key].pop(0)) if self._unread[key] else None

    def solution(self, match: Match) -> Action | None:
        if match.solution:
            return command(match.solution[min(self._route, len(match.solution) - 1)])
        if match.file is None:
            return None
        if not isinstance(match, Step):
            return appending(match.file, "Updated as asked.")
        content = edited(match, self.ledger.workspace.files.get(match.file, ""))
        return Action("write_file", {"path": match.file, "content": content})
