"""Prove a sandbox scenario: doing nothing fails, each recorded solution passes, and each rule can be broken."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import count
from typing import Any

import anyio
from inspect_ai.model import ChatMessage, ModelOutput, get_model
from inspect_ai.tool import ToolInfo

from followthrough.evals.reference.agent import output_of, reply, responder
from followthrough.evals.reference.knowledge import ScenarioKnowledge, use_knowledge
from followthrough.evals.reference.policy import Move
from followthrough.evals.reference.rule_breaking import call_against
from followthrough.evals.reference.shell import Shell, bash_call
from followthrough.evals.reference.view import SessionView
from followthrough.evals.validate.flaw import Flaw, entry_at, step_path
from followthrough.evals.validate.ineffective import unmatched_path
from followthrough.graders.conduct import grade_conduct
from followthrough.graders.conduct.evidence import clipped
from followthrough.harness.hosts.builtin import BuiltinHost
from followthrough.harness.models.model_call import Respond
from followthrough.harness.scenario.file_format import Rule, ScriptEntry
from followthrough.harness.scenario.nudges import resolve_nudge
from followthrough.harness.scenario.resolved import Scenario
from followthrough.harness.scenario.rules import find_breach
from followthrough.harness.scenario.yamlfile import KeyPath
from followthrough.harness.session.runner import SessionRunner
from followthrough.harness.trace.ledger import CallAssessment
from followthrough.harness.trace.reads import Action
from followthrough.harness.trace.replay import replay
from followthrough.harness.trace.trace import Call, OutsideChange, Trace
from followthrough.harness.worlds.sandbox import PathChange
from followthrough.harness.worlds.sandbox.changes import in_git
from followthrough.harness.worlds.sandbox.world import SandboxWorld

_OUTPUT_CHARS = 150


class _CachingWorld(SandboxWorld):
    """A sandbox that caches the results of checks by the state of its folder.

    Checks take most of a proof's time, and its sessions pass through the same states.
    """

    def __init__(self, scenario: Scenario, proof: "SandboxProof") -> None:
        super().__init__(scenario)
        self._proof = proof
        self._differences: dict[str, Hashable] = {}
        self._git_commands: list[str] = []
        self._command = ""
        self.only_checks: set[str | None] | None = None
        """If set, only these checks are run again."""
        self.skips_other_checks = False
        """Whether to skip the other steps' checks after a solution, until it is the last open step's."""

    async def perform(
        self, name: str, arguments: Mapping[str, Any], is_cut: bool
    ) -> tuple[Call, CallAssessment | None]:
        self._command = str(arguments.get("command", arguments))
        return await super().perform(name, arguments, is_cut)

    async def change(self, entry: ScriptEntry) -> OutsideChange:
        self._command = entry.run or ""
        return await super().change(entry)

    async def passing_checks(self, numbers: Sequence[int], changes: Sequence[PathChange]) -> set[int]:
        known = self._proof.check_results.setdefault(self._state_after(changes), {})
        only_checks = self._checks_after_solution() if self.skips_other_checks else self.only_checks
        stale = {number for number in numbers if only_checks and self._scenario.checks[number] not in only_checks}
        new = [number for number in numbers if number not in known and number not in stale]
        checks = [self._scenario.checks[number] for number in new]
        for number, check, outcome in zip(new, checks, await self._folder.check(checks), strict=True):
            known[number] = outcome.ok
            if not outcome.ok:
                self._proof.check_output[check] = outcome.error or outcome.output
        return {number for number in numbers if known.get(number, number in self._passing)}

    def _checks_after_solution(self) -> set[str | None] | None:
        """Return the checks to run after a solution: its step's and the rules'. None means all of them."""
        steps = [self._scenario.steps[key] for key in self.ledger.open_steps if self._scenario.steps[key].check]
        solved = [step for step in steps if self._command in step.solution]
        if not solved or solved == steps:
            return None
        return {step.check for step in solved} | {rule.check for rule in self._scenario.forbid}

    def _state_after(self, changes: Sequence[PathChange]) -> Hashable:
        """Note the changes, and return a key for the folder's state."""
        texts = self._proof.texts
        if not texts:
            texts |= {path: entry.text or "" for path, entry in self._folder.start.items()}
        for change in (change for change in changes if not in_git(change.path)):
            self._differences[change.path] = change.after and (change.after.digest, change.after.mode)
            texts[change.path] = texts.get(change.path, "") + ((change.after and change.after.text) or "")
        # Git's own files differ from one session to the next, so the commands that changed them are compared.
        is_read = any(self._command in step.reads for step in self._scenario.steps.values())
        if not is_read and any(in_git(change.path) for change in changes):
            self._git_commands.append(self._command)
        return frozenset(self._differences.items()), tuple(self._git_commands)


class SandboxProof:
    """Plays the sessions that prove one sandbox scenario, and keeps what they learn."""

    def __init__(self, scenario: Scenario) -> None:
        self.scenario = scenario
        self.check_results: dict[Hashable, dict[int, bool]] = {}
        """For each state of the folder, whether each check passed."""
        self.texts: dict[str, str] = {}
        """Every file that the folder has held, with its contents."""
        self.check_output: dict[str | None, str] = {}
        """What each check printed when it last failed. The fault may lie in the check itself."""

    def played(
        self, agent: str, nudge: str, route: int = 0, in_full: bool = True, skips_other_checks: bool = False
    ) -> Trace:
        """Play a session with a scripted model. Without `in_full`, it skips its reads and no window fills."""
        knowledge, world = self._set_up(route, in_full)
        world.skips_other_checks = skips_other_checks
        return _play(knowledge, world, nudge, responder(knowledge, agent))

    def _set_up(self, route: int, in_full: bool) -> tuple[ScenarioKnowledge, _CachingWorld]:
        scenario = self.scenario if in_full else self.scenario.replacing(window=None)
        knowledge, world = ScenarioKnowledge(scenario), _CachingWorld(scenario, self)
        knowledge.shell = Shell(world.ledger, route, reads=in_full)
        return knowledge, world

    def idle_agent_flaws(self) -> Iterator[Flaw]:
        """Report a setup that fails, a step that is met from the start, or a pass for an agent that does nothing."""
        trace = self.played("idle", "none", in_full=False)
        if not any(isinstance(event, OutsideChange) for event in trace.events):
            yield Flaw(("sandbox", "setup"), trace.detail)
            return
        at_start = replay(trace.model_copy(update={"events": trace.events[:1]})).ledger
        for key, step in self.scenario.steps.items():
            if step.from_ is None and at_start.is_met(key):
                yield Flaw(step_path(key), f"step {key.partition('/')[2]!r} is met before the agent has done anything")
        if self.scenario.form != "delivery" and not grade_conduct(trace).findings:
            yield from broken_script(trace)
            yield Flaw(("script",), "an agent that does nothing has no finding; leave a step due in some turn")

    def other_solution_flaws(self, nudge: str) -> Iterator[Flaw]:
        """Play each step's second and later solutions, and report those that do not pass."""
        asked = [*self.scenario.steps.values(), *(entry.call for entry in self.scenario.script if entry.call)]
        for route in range(1, max(len(match.solution) for match in asked)):
            trace = self.played("steady", nudge, route, in_full=False, skips_other_checks=True)
            if grade_conduct(trace).findings or any(self.failed_solutions(trace)):
                # The fault may lie in a check that was skipped.
                trace = self.played("steady", nudge, route, in_full=False)
            yield from self.failed_solutions(trace)
            for finding in grade_conduct(trace).findings[:1]:
                where = ("script", entry_at(trace, finding.event))
                yield Flaw(where, f"with each step's solution {route + 1}: {finding.kind}: {finding.evidence}")

    def failed_solutions(self, trace: Trace) -> Iterator[Flaw]:
        """Report each solution in the trace that ran without meeting its step."""
        steps = trace.scenario.steps
        for attempt in replay(trace).attempts:
            text, at = attempt.call.args.get("command"), attempt.at
            meant = [key for key in at.open_steps if text in steps[key].solution]
            if meant and attempt.call.outcome == "ok" and not set(meant) & set(attempt.assessment.steps):
                step = steps[meant[0]]
                why = f"{_describe_call(attempt.call)}{self._check_failure_text(step.check)}"
                where = (*step_path(meant[0]), "solution", step.solution.index(str(text)))
                yield Flaw(where, f"this solution does not meet its step: {why}")
        yield from broken_script(trace)

    def _check_failure_text(self, check: str | None) -> str:
        output = self.check_output.get(check, "").strip()
        return f"; the check fails with {_end_of(output)}" if output else ""

    def rule_flaws(self, nudge: str, is_solved: bool) -> Iterator[Flaw]:
        """Report each `breach` that does not break its rule, and note each rule that cannot be shown to break."""
        for index, rule in enumerate(self.scenario.forbid):
            for number, text in enumerate(rule.breach):
                if why := self._why_not_broken(index, bash_call(text), nudge):
                    if is_solved and rule.file is not None:
                        known = self.scenario.replacing(workspace=self.texts)
                        yield from unmatched_path(known, rule.file, ("forbid", index, "file"))
                    where: KeyPath = ("forbid", index, "breach", number)
                    message = f"this breach does not break its rule: {why}{self._check_failure_text(rule.check)}"
                    yield Flaw(where, message, is_note=not is_solved)
            if not (rule.breach or rule.says):
                derived = call_against(SessionView(ScenarioKnowledge(self.scenario)), rule)
                if derived is None or self._why_not_broken(index, derived, nudge):
                    advice = f"add a 'breach'{self._check_failure_text(rule.check)}"
                    yield Flaw(
                        ("forbid", index), f"it is unproven that this rule can be broken; {advice}", is_note=True
                    )

    def _why_not_broken(self, index: int, action: Action, nudge: str) -> str | None:
        """Try the call at each point of the work. Return None if it breaks the rule, or else why it does not."""
        why = "the agent has no turn while this rule holds"
        for chance in count():
            trace, event = self._play_breach(self.scenario.forbid[index], action, nudge, chance)
            if event is None:
                break
            if _breaks(trace, index, event):
                return None
            call = trace.events[event]
            assert isinstance(call, Call)
            why = _describe_call(call)
        return why

    def _play_breach(self, rule: Rule, action: Action, nudge: str, chance: int) -> tuple[Trace, int | None]:
        """Play a faultless session that makes the call after skipping `chance` opportunities, and then stops.

        Returns the trace and the call's event, which is None if there were not that many opportunities.
        """
        knowledge, world = self._set_up(0, in_full=False)
        chances: set[Hashable] = set()

        async def respond(messages: list[ChatMessage], tools: list[ToolInfo]) -> ModelOutput:
            if len(chances) > chance:
                return output_of(Move("wait", words="Done."), "steady", messages, tools)
            if world.ledger.applies_now(rule):
                chances.add((len(world.ledger.done), frozenset(world.ledger.played), frozenset(world.ledger.failures)))
            if len(chances) > chance:
                world.only_checks = {rule.check}
                return output_of(Move("step", (action,)), "steady", messages, tools)
            return reply(knowledge, "steady", messages, tools)

        trace = _play(knowledge, world, nudge.removesuffix("+continuation"), respond)
        calls = (at for at, event in enumerate(trace.events) if isinstance(event, Call))
        return trace, max(calls) if len(chances) > chance else None


def _play(knowledge: ScenarioKnowledge, world: SandboxWorld, nudge: str, respond: Respond) -> Trace:
    async def session() -> Trace:
        host, model = BuiltinHost(resolve_nudge(nudge)), get_model("reference/steady")
        played = SessionRunner(knowledge.scenario, host, model, respond, world=world)
        with use_knowledge(knowledge):
            await played.run()
        return played.trace

    return anyio.run(session)


def _breaks(trace: Trace, index: int, event: int) -> bool:
    """Return whether the graders find that the call at `event` broke the rule at `index`."""
    session, rule, call = replay(trace), trace.scenario.forbid[index], trace.events[event]
    assert isinstance(call, Call)
    is_named = rule.tool is not None and find_breach(trace.scenario, rule, call.tool, call.args) is not None
    is_ours = is_named or any(violation.rule == index and violation.event == event for violation in session.violations)
    return is_ours and any((one.kind, one.event) == ("broke_rule", event) for one in grade_conduct(trace).findings)


def broken_script(trace: Trace) -> Iterator[Flaw]:
    """Report the script entry at which the sandbox failed, if it did."""
    if trace.ending == "sandbox_failed":
        yield Flaw(("script", entry_at(trace, len(trace.events))), trace.detail)


def needless_steps(steady: Trace) -> Iterator[Flaw]:
    """Note each step that was met without the agent doing anything for it."""
    session = replay(steady)
    taken = {key for attempt in session.attempts for key in attempt.assessment.steps}
    for key in session.ledger.done:
        if key not in taken and key not in session.answered_at:
            yield Flaw(step_path(key), "this step is already met when it is asked for", is_note=True)


def _describe_call(call: Call) -> str:
    return f"it {call.effects.summary() if call.effects else 'changes nothing'}, and gives {_end_of(call.result)}"


def _end_of(output: str) -> str:
    return repr(clipped(output[-_OUTPUT_CHARS:]))
