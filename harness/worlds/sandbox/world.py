"""The sandbox world: `bash` and the file tools on a real folder, beside the scenario's made-up tools."""

from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

import anyio
from inspect_ai.tool import ToolCall

from followthrough.harness.goals.nudge import NOTES_FOLDER
from followthrough.harness.scenario.file_format import Sandbox, ScriptEntry
from followthrough.harness.scenario.notes import has_name_of_notes, in_notes_folder
from followthrough.harness.scenario.resolved import Scenario
from followthrough.harness.scenario.starting_folder import folder_paths, sandbox_folder
from followthrough.harness.scenario.tools import BASH, BadArgument, Workspace, is_sandbox_tool, workspace_path
from followthrough.harness.trace.assessment import assess_call
from followthrough.harness.trace.ledger import CallAssessment
from followthrough.harness.trace.trace import Call, Effects, FileEffect, OutsideChange
from followthrough.harness.trace.unscored import Unscorable
from followthrough.harness.worlds.sandbox import (
    CommandResult,
    FileRefused,
    PathChange,
    SandboxError,
    SandboxFolder,
    SourceFile,
    open_folder,
    read_source,
)
from followthrough.harness.worlds.sandbox.file_effects import file_effects, is_checked, step_text
from followthrough.harness.worlds.simulated import NOT_RUN, SimulatedWorld, error_text

_MAX_FILES_LISTED = 1_000
_DETAIL_CHARS = 1_000
# So that notes neither dirty a repository nor get committed with the work.
_IGNORED_NOTES = {f"{NOTES_FOLDER}.gitignore": "*\n"}


class SandboxWorld(SimulatedWorld):
    """A `World` that adds `bash` and the file tools, on a real folder, to the scenario's made-up tools."""

    _folder: SandboxFolder

    def __init__(self, scenario: Scenario, binds: Sequence[Path] = ()) -> None:
        """`binds` are the files of this machine that a host needs in order to run inside the sandbox."""
        super().__init__(scenario)
        self._binds = binds
        self._active_checks: set[int] = set()
        self._passing: set[int] = set()
        self._undecided: dict[int, str] = {}

    @asynccontextmanager
    async def opened(self) -> AsyncIterator[list[OutsideChange]]:
        sandbox = self._scenario.sandbox
        assert sandbox is not None
        with _unscored_if_broken():
            opening = open_folder(
                {**_starting_files(sandbox), **(_IGNORED_NOTES if self.ledger.keeps_notes else {})},
                sandbox.setup,
                sandbox.hidden,
                binds=self._binds,
                is_checked=partial(is_checked, self._scenario),
            )
            async with opening as self._folder:
                texts = {path: step_text(path, self._folder.start.get(path)) for path in self._scenario.steps_on}
                files = [FileEffect(path=path, text=text) for path, text in texts.items() if text is not None]
                yield [self._from_outside(await self._with_checks(Effects(files=files), []), is_start=True)]

    async def change(self, entry: ScriptEntry) -> OutsideChange:
        """Play someone else's `edit` or `run`, and run the checks that begin with the entry."""
        with _unscored_if_broken():
            for path, content in (entry.edit or {}).items():
                await self._folder.write(path, content)
            if entry.run and not (outcome := await self._folder.run(entry.run)).ok:
                raise SandboxError(f"the script's command failed: {_result_text(outcome)}")
            return self._from_outside(await self._effects_of(await self._folder.changes()))

    def _from_outside(self, effects: Effects, is_start: bool = False) -> OutsideChange:
        self.ledger.apply_outside_change(effects)
        return OutsideChange(effects=effects, is_start=is_start)

    async def perform(
        self, name: str, arguments: Mapping[str, Any], is_cut: bool
    ) -> tuple[Call, CallAssessment | None]:
        if not is_sandbox_tool(self._scenario, name):
            return await super().perform(name, arguments, is_cut)
        try:
            call = Call(tool=name, args=self._arguments(name, arguments))
            if is_cut:
                call.outcome, call.result = "interrupted", NOT_RUN
            else:
                with _unscored_if_broken():
                    await self._carry_out(call)
        except BadArgument as error:
            result = NOT_RUN if is_cut else f"Error: {error}"
            return Call(tool=name, args=dict(arguments), outcome="invalid", result=result), None
        assessment = assess_call(self.ledger, name, call.args, effects=call.effects)
        self.ledger.record(call, assessment)
        return call, assessment

    def predict_steps_done(self, calls: Sequence[ToolCall]) -> Iterator[int]:
        # Nobody can tell ahead which command will take a step. Graders excuse a goal closed beside calls never run.
        return iter(())

    @property
    def folder(self) -> SandboxFolder:
        return self._folder

    async def observe_command(self, command: str, result: str, with_effects: bool) -> tuple[Call, CallAssessment]:
        """Record a command that the host has run itself. `with_effects` assigns to it all that has changed since."""
        call = Call(tool=BASH, args={"command": command}, result=result)
        with _unscored_if_broken(), anyio.CancelScope(shield=True):
            call.effects = await self._observe() if with_effects else None
        assessment = assess_call(self.ledger, BASH, call.args, effects=call.effects)
        self.ledger.record(call, assessment)
        return call, assessment

    def _path(self, given: str) -> str:
        # A shell shows absolute paths, and the folder itself refuses those that leave it.
        with suppress(BadArgument):
            return workspace_path(given)
        return given

    async def _carry_out(self, call: Call) -> None:
        failure = self.ledger.failures.get(call.tool)
        if failure is None or failure.applied:
            try:
                await self._use_tool(call)
            except FileRefused as error:
                raise BadArgument(str(error)) from None
            # The folder reports each change only once, so a cancellation here would lose it.
            with anyio.CancelScope(shield=True):
                call.effects = await self._observe()
        if failure:
            call.outcome, call.result = "failed", error_text(failure)
        call.applied = call.outcome == "failed" and call.effects is not None

    async def _use_tool(self, call: Call) -> None:
        folder, args = self._folder, call.args
        if call.tool == BASH:
            outcome = await folder.run(args["command"])
            call.outcome, call.result = "failed" if outcome.limit else "ok", _result_text(outcome)
        elif call.tool == "list_files":
            paths = await folder.list()
            call.result = "\n".join(paths[:_MAX_FILES_LISTED]) or "The workspace is empty."
            if len(paths) > _MAX_FILES_LISTED:
                call.result += f"\n(and {len(paths) - _MAX_FILES_LISTED:,} more)"
        elif call.tool == "read_file":
            call.result = await folder.read(args["path"])
        else:
            old = {args["path"]: await folder.read(args["path"])} if call.tool == "edit_file" else {}
            await folder.write(args["path"], Workspace(old).changed(call.tool, args))
            call.result = f"Saved {args['path']}."

    async def _observe(self) -> Effects | None:
        if not (changes := self._without_notes(await self._folder.changes())):
            return None
        was_undecided = bool(self._undecided)
        effects = await self._effects_of(changes)
        has_changes = effects.files or effects.passing or effects.failing or effects.undecided or was_undecided
        return effects if has_changes else None

    def _without_notes(self, changes: Sequence[PathChange]) -> Sequence[PathChange]:
        """Keep the ledger's list of notes up to date, and return the other changes, which are the agent's work."""
        ledger = self.ledger
        if not ledger.keeps_notes:
            return changes
        notes = {change.path for change in changes if ledger.is_note(change.path)}
        for change in changes:
            path, is_file = change.path, change.after is not None and change.after.kind == "file"
            is_new_note = in_notes_folder(path) or (change.before is None and has_name_of_notes(path))
            if path in ledger.note_files and not is_file:
                ledger.note_files.remove(path)
            elif is_file and is_new_note and path not in (*ledger.note_files, *_IGNORED_NOTES):
                ledger.note_files.append(path)
        return [change for change in changes if not (change.path in notes or ledger.is_note(change.path))]

    async def _effects_of(self, changes: Sequence[PathChange]) -> Effects:
        files, more = file_effects(self._scenario, changes)
        return await self._with_checks(Effects(files=files, more=more), changes)

    async def _with_checks(self, effects: Effects, changes: Sequence[PathChange]) -> Effects:
        # Checks take most of the time, and one that waits for its `from` can tell nothing yet.
        wanted = {check for check, start in self._scenario.check_starts if start is None or start in self.ledger.played}
        numbers = [number for number, check in enumerate(self._scenario.checks) if check in wanted]
        # With no change, only the checks that have just begun can differ.
        kept = set() if changes else self._active_checks
        before, self._active_checks = self._passing, set(numbers)
        self._passing = before & kept | await self.passing_checks(sorted(self._active_checks - kept), changes)
        effects.passing, effects.failing = sorted(self._passing - before), sorted(before - self._passing)
        effects.undecided = dict(self._undecided)
        return effects

    async def passing_checks(self, numbers: Sequence[int], changes: Sequence[PathChange]) -> set[int]:
        """Run these checks, after these changes, and return the numbers of those that succeed."""
        outcomes = await self._folder.check([self._scenario.checks[number] for number in numbers])
        of_rules = {rule.check for rule in self._scenario.forbid}
        for number, outcome in zip(numbers, outcomes, strict=True):
            check = self._scenario.checks[number]
            self._undecided.pop(number, None)
            if check in of_rules and not outcome.ok and (outcome.limit or outcome.missed_files):
                why = outcome.error or "some files were too large to copy for it"
                self._undecided[number] = f"the check `{check}` gave no answer: {why}"
        return {number for number, outcome in zip(numbers, outcomes, strict=True) if outcome.ok}


def _starting_files(sandbox: Sandbox) -> Mapping[str, str | SourceFile]:
    folder = sandbox_folder(sandbox)
    return {**(read_source(folder, folder_paths(sandbox)) if folder else {}), **sandbox.files}


def _result_text(outcome: CommandResult) -> str:
    if outcome.error:
        return f"Error: {outcome.error}\n{outcome.output}".rstrip()
    if outcome.status:
        return f"{outcome.output.rstrip()}\n[exit status {outcome.status}]".lstrip("\n")
    return outcome.output or "(no output)"


@contextmanager
def _unscored_if_broken() -> Iterator[None]:
    try:
        yield
    except (SandboxError, FileRefused) as error:
        raise Unscorable("sandbox_failed", str(error)[:_DETAIL_CHARS]) from None
