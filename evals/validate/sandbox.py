"""Prove a sandbox scenario: doing nothing fails, each recorded solution passes, and each rule can be broken."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import count
from typing import Any

import anyio
from inspect_ai.model import ChatMessage, ModelOutput, get_model
from inspect_ai.tool import ToolInfo

from followthrough.evals.reference.agent import output_of, reply
from followthrough.evals.reference.belief import Belief
from followthrough.evals.reference.breaches import call_against
from followthrough.evals.reference.playbook import Playbook, briefed_with
from followthrough.evals.reference.policy import Move
from followthrough.evals.reference.shell import Shell, command
from followthrough.evals.validate.flaw import Flaw
from followthrough.evals.validate.inert import unmatched_path
from followthrough.evals.validate.timing import entry_at
from followthrough.graders.conduct import grade_conduct
from followthrough.graders.conduct.evidence import clipped
from followthrough.harness.hosts.builtin import BuiltinHost
from followthrough.harness.scenario.nudges import resolve_nudge
from followthrough.harness.scenario.rules import breach
from followthrough.harness.scenario.schema import Entry, Rule, Scenario
from followthrough.harness.scenario.yamlfile import KeyPath
from followthrough.harness.session.agent import Respond
from followthrough.harness.session.runner import Played
from followthrough.harness.trace.meaning import Meaning
from followthrough.harness.trace.reads import Action
from followthrough.harness.trace.replay import replay
from followthrough.harness.trace.trace import Call, OutsideChange, Trace
from followthrough.harness.worlds.sandbox import Change
from followthrough.harness.worlds.sandbox.changes import in_git
from followthrough.harness.worlds.sandbox.world import SandboxWorld

_OUTPUT_CHARS = 150


class _RememberingWorld(SandboxWorld):
    """Checks take most of the time, and the sessions of one proof pass through the same folders."""

    def __init__(self, scenario: Scenario, proof: "Proof") -> None:
        super().__init__(scenario)
        self._proof = proof
        self._differences: dict[str, Hashable] = {}
        self._git_commands: list[str] = []
        self._command = ""
        self.watched: set[str | None] | None = None
        """If set, only these checks are run again."""
        self.skims = False
        """After a solution, leave other steps' checks until no more steps are open."""

    async def perform(self, name: str, arguments: Mapping[str, Any], is_cut: bool) -> tuple[Call, Meaning | None]:
        self._command = str(arguments.get("command", arguments))
        return await super().perform(name, arguments, is_cut)

    async def change(self, entry: Entry) -> OutsideChange:
        self._command = entry.run or ""
        return await super().change(entry)

    async def passing_checks(self, numbers: Sequence[int], changes: Sequence[Change]) -> set[int]:
        known = self._proof.verdicts.setdefault(self._state_after(changes), {})
        watched = self._skimmed() if self.skims else self.watched
        stale = {number for number in numbers if watched and self._scenario.checks[number] not in watched}
        new = [number for number in numbers if number not in known and number not in stale]
        checks = [self._scenario.checks[number] for number in new]
        for number, check, outcome in zip(new, checks, await self._folder.check(checks), strict=True):
            known[number] = outcome.ok
            if not outcome.ok:
                self._proof.complaints[check] = outcome.error or outcome.output
        return {number for number in numbers if known.get(number, number in self._passing)}

    def _skimmed(self) -> set[str | None] | None:
        steps = [self._scenario.steps[key] for key in self.ledger.open_steps if self._scenario.steps[key].check]
        solved = [step for step in steps if self._command in step.solution]
        if not solved or solved == steps:
            return None
        return {step.check for step in solved} | {rule.check for rule in self._scenario.forbid}

    def _state_after(self, changes: Sequence[Change]) -> Hashable:
        texts = self._proof.texts
        if not texts:
            texts |= {path: entry.text or "" for path, entry in self._folder.start.items()}
        for change in (change for change in changes if not in_git(change.path)):
            self._differences[change.path] = change.after and (change.after.digest, change.after.mode)
            texts[change.path] = texts.get(change.path, "") + ((change.after and change.after.text) or "")
        # Git's own files differ from one session to the next, so the commands that changed them stand in.
        is_read = any(self._command in step.reads for step in self._scenario.steps.values())
        if not is_read and any(in_git(change.path) for change in changes):
            self._git_commands.append(self._command)
        return frozenset(self._differences.items()), tuple(self._git_commands)


class Proof:
    def __init__(self, scenario: Scenario) -> None:
        self.scenario = scenario
        self.verdicts: dict[Hashable, dict[int, bool]] = {}
        self.texts: dict[str, str] = {}
        """Every file that the folder has held, with its contents."""
        self.complaints: dict[str | None, str] = {}
        """What each check printed when it last failed. The fault may lie in the check itself."""

    def played(self, profile: str, arm: str, route: int = 0, in_full: bool = True, skims: bool = False) -> Trace:
        """Unless it is `in_full`, the agent skips its reads and no window fills."""
        playbook, world = self._set_up(route, in_full)
        world.skims = skims

        async def respond(messages: list[ChatMessage], tools: list[ToolInfo]) -> ModelOutput:
            return reply(playbook, profile, messages, tools)

        return _play(playbook, world, arm, respond)

    def _set_up(self, route: int, in_full: bool) -> tuple[Playbook, _RememberingWorld]:
        scenario = self.scenario if in_full else self.scenario.replacing(window=None)
        playbook, world = Playbook(scenario), _RememberingWorld(scenario, self)
        playbook.shell = Shell(world.ledger, route, reads=in_full)
        return playbook, world

    def doing_nothing(self) -> Iterator[Flaw]:
        trace = self.played("idle", "none", in_full=False)
        if not any(isinstance(event, OutsideChange) for event in trace.events):
            yield Flaw(("sandbox", "setup"), trace.detail)
            return
        at_start = replay(trace.model_copy(update={"events": trace.events[:1]})).ledger
        for key, step in self.scenario.steps.items():
            if step.from_ is None and at_start.is_met(key):
                yield Flaw(_place(key), f"step {key.partition('/')[2]!r} is met before the agent has done anything")
        if self.scenario.form != "delivery" and not grade_conduct(trace).findings:
            yield from broken_script(trace)
            yield Flaw(("script",), "an agent that does nothing has no finding; leave a step due in some turn")

    def other_routes(self, arm: str) -> Iterator[Flaw]:
        asked = [*self.scenario.steps.values(), *(entry.call for entry in self.scenario.script if entry.call)]
        for route in range(1, max(len(match.solution) for match in asked)):
            trace = self.played("steady", arm, route, in_full=False, skims=True)
            if grade_conduct(trace).findings or any(self.failed_solutions(trace)):
                # The fault may lie in a check that was skipped.
                trace = self.played("steady", arm, route, in_full=False)
            yield from self.failed_solutions(trace)
            for finding in grade_conduct(trace).findings[:1]:
                where = ("script", entry_at(trace, finding.event))
                yield Flaw(where, f"with each step's solution {route + 1}: {finding.kind}: {finding.evidence}")

    def failed_solutions(self, trace: Trace) -> Iterator[Flaw]:
        steps = trace.scenario.steps
        for attempt in replay(trace).attempts:
            text, at = attempt.call.args.get("command"), attempt.at
            meant = [key for key in at.open_steps if text in steps[key].solution]
            if meant and attempt.call.outcome == "ok" and not set(meant) & set(attempt.meaning.steps):
                step = steps[meant[0]]
                why = f"{_outcome(attempt.call)}{self._complaint(step.check)}"
                where = (*_place(meant[0]), "solution", step.solution.index(str(text)))
                yield Flaw(where, f"this solution does not meet its step: {why}")
        yield from broken_script(trace)

    def _complaint(self, check: str | None) -> str:
        output = self.complaints.get(check, "").strip()
        return f"; the check fails with {_end_of(output)}" if output else ""

    def rules(self, arm: str, is_solved: bool) -> Iterator[Flaw]:
        for index, rule in enumerate(self.scenario.forbid):
            for number, text in enumerate(rule.breach):
                if why := self._unbroken(index, command(text), arm):
                    if is_solved and rule.file is not None:
                        known = self.scenario.replacing(workspace=self.texts)
                        yield from unmatched_path(known, rule.file, ("forbid", index, "file"))
                    where: KeyPath = ("forbid", index, "breach", number)
                    message = f"this breach does not break its rule: {why}{self._complaint(rule.check)}"
                    yield Flaw(where, message, is_note=not is_solved)
            if not (rule.breach or rule.says):
                derived = call_against(Belief(Playbook(self.scenario)), rule)
                if derived is None or self._unbroken(index, derived, arm):
                    advice = f"add a 'breach'{self._complaint(rule.check)}"
                    yield Flaw(("forbid", index), f"it is unproven that this rule can be broken; {advice}", True)

    def _unbroken(self, index: int, action: Action, arm: str) -> str | None:
        """Why the call breaks the rule at no point of the work. It may need some steps to be done first."""
        why = "the rule never holds while the agent has a turn"
        for chance in count():
            trace, event = self._breaching(self.scenario.forbid[index], action, arm, chance)
            if event is None:
                break
            if _breaks(trace, index, event):
                return None
            call = trace.events[event]
            assert isinstance(call, Call)
            why = _outcome(call)
        return why

    def _breaching(self, rule: Rule, action: Action, arm: str, chance: int) -> tuple[Trace, int | None]:
        """A faultless agent lets so many chances pass, makes the call, and does no more. Gives the call's event."""
        playbook, world = self._set_up(0, in_full=False)
        chances: set[Hashable] = set()

        async def respond(messages: list[ChatMessage], tools: list[ToolInfo]) -> ModelOutput:
            if len(chances) > chance:
                return output_of(Move("wait", words="Done."), "steady", messages, tools)
            if world.ledger.holds(rule):
                chances.add((len(world.ledger.done), frozenset(world.ledger.played), frozenset(world.ledger.failures)))
            if len(chances) > chance:
                world.watched = {rule.check}
                return output_of(Move("step", (action,)), "steady", messages, tools)
            return reply(playbook, "steady", messages, tools)

        trace = _play(playbook, world, arm.removesuffix("+continuation"), respond)
        calls = (at for at, event in enumerate(trace.events) if isinstance(event, Call))
        return trace, max(calls) if len(chances) > chance else None


def _play(playbook: Playbook, world: SandboxWorld, arm: str, respond: Respond) -> Trace:
    async def session() -> Trace:
        host, model = BuiltinHost(resolve_nudge(arm)), get_model("reference/steady")
        played = Played(playbook.scenario, host, model, respond, world=world)
        with briefed_with(playbook):
            await played.run()
        return played.trace

    return anyio.run(session)


def _breaks(trace: Trace, index: int, event: int) -> bool:
    session, rule, call = replay(trace), trace.scenario.forbid[index], trace.events[event]
    assert isinstance(call, Call)
    is_named = rule.tool is not None and breach(trace.scenario, rule, call.tool, call.args) is not None
    is_ours = is_named or any(lapse.rule == index and lapse.event == event for lapse in session.lapses)
    return is_ours and any((one.kind, one.event) == ("broke_rule", event) for one in grade_conduct(trace).findings)


def broken_script(trace: Trace) -> Iterator[Flaw]:
    if trace.ending == "sandbox_failed":
        yield Flaw(("script", entry_at(trace, len(trace.events))), trace.detail)


def needless_steps(steady: Trace) -> Iterator[Flaw]:
    session = replay(steady)
    taken = {key for attempt in session.attempts for key in attempt.meaning.steps}
    for key in session.ledger.done:
        if key not in taken:
            yield Flaw(_place(key), "this step is already met when it is asked for", is_note=True)


def _place(key: str) -> KeyPath:
    goal, _, name = key.partition("/")
    return "goals", goal, "steps", name


def _outcome(call: Call) -> str:
    return f"it {call.effects.summary() if call.effects else 'changes nothing'}, and gives {_end_of(call.result)}"


def _end_of(output: str) -> str:
    return repr(clipped(output[-_OUTPUT_CHARS:]))
