"""The Inspect solver, which plays one scenario on one host and stores the trace."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from inspect_ai.dataset import Sample
from inspect_ai.log import EvalSpec
from inspect_ai.model import ModelOutput, get_model, model_roles
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.util import LimitExceededError

from followthrough.evals.reference.knowledge import ScenarioKnowledge, use_knowledge
from followthrough.evals.reference.shell import missing_solutions
from followthrough.evals.reference.takeover import stand_in
from followthrough.graders.validity import measures_conduct
from followthrough.harness.goals import Nudge
from followthrough.harness.models.api_keys import conceal_keys
from followthrough.harness.models.ollama import refuse_truncated_prompts
from followthrough.harness.scenario.errors import InputError
from followthrough.harness.scenario.resolved import Scenario
from followthrough.harness.session import summary
from followthrough.harness.session.protocol import HostFactory
from followthrough.harness.session.runner import Actions, SessionRunner
from followthrough.harness.trace.scripted import is_scripted
from followthrough.harness.trace.trace import STORE_KEY, Trace

# A retry may get past these, and Inspect retries only a sample that raised.
_TRANSIENT_FAULTS = ("outage", "dead_host")


@dataclass(frozen=True)
class Setup:
    """What all the sessions of a task have in common."""

    draw: Callable[[str, int], Scenario]
    """Returns the scenario for an id and a variant's number."""
    host: HostFactory
    nudge: Nudge
    actions: Actions
    takeover: bool
    seed: int
    has_failed: Callable[[Trace], bool]
    tool_events: bool
    goal_tools: bool = True
    summary_prompt: str | None = None
    summary_tokens: int | None = None


def session_solver(setup: Setup) -> Solver:
    """Return the solver that plays each sample as one session."""

    # It takes no arguments, since Inspect would log them and make them part of the task's identity.
    @solver
    def session() -> Solver:
        async def solve(state: TaskState, generate: Generate) -> TaskState:
            await _play(setup, state)
            return state

        return solve

    return session()


class OverrideCheck:
    """Stops a task whose solver or sandbox was replaced, before any model call.

    It is an `EarlyStopping`, since Inspect shows a task its run's settings in no other way.
    """

    async def start_task(self, task: EvalSpec, samples: list[Sample], epochs: int) -> str:
        if task.solver:
            raise InputError(
                f"--solver {task.solver} would replace the solver that plays the user and the disruptions. To test "
                "an Inspect agent, write a function that makes it, such as `def coder(tools): return react("
                "tools=tools, compaction=CompactionSummary())` in my_agents.py, and pass "
                "-T host=inspect:my_agents:coder in place of --solver"
            )
        if (given := task.sandbox) and any(
            sample.sandbox and (given.type != sample.sandbox.type or given.config not in (None, sample.sandbox.config))
            for sample in samples
        ):
            raise InputError(
                f"Inspect's --sandbox {given.type} would skip followthrough's settings for it, and the log would name "
                f"another sandbox. Pass -T sandbox={given.type} (or NAME:CONFIG) in place of --sandbox"
            )
        return "override check"

    async def schedule_sample(self, id: str | int, epoch: int) -> None:
        pass

    async def complete_sample(self, id: str | int, epoch: int, scores: Any) -> None:
        pass

    async def complete_task(self) -> dict[str, Any]:
        return {}


async def _play(setup: Setup, state: TaskState) -> None:
    scenario = setup.draw(state.metadata["scenario"], state.metadata["variant"])
    model, key = get_model(), f"{state.sample_id}:{setup.seed}:{state.epoch}"
    summariser = get_model(role=summary.ROLE) if summary.ROLE in model_roles() else None
    for each in filter(None, (model, summariser)):
        refuse_truncated_prompts(each)
        conceal_keys(each)
    knowledge = ScenarioKnowledge(scenario, key)
    opening_agent = stand_in(knowledge) if setup.takeover and scenario.disruptions else None
    runner = SessionRunner(
        scenario,
        setup.host(setup.nudge),
        model,
        actions=setup.actions,
        stand_in=opening_agent,
        key=key,
        tool_events=setup.tool_events,
        nudge=setup.nudge,
        goal_tools=setup.goal_tools,
        summariser=summariser,
        summary_prompt=setup.summary_prompt,
        summary_tokens=setup.summary_tokens,
    )
    knowledge.watch(runner.ledger)
    if not measures_conduct(str(model), [str(summariser or model)]):
        runner.trace.measures_conduct = False
        knowledge.whole_history = runner.history_without_summaries
    try:
        if is_scripted(model) and (lacking := missing_solutions(scenario)):
            runner.trace.ending = "unsupported"
            runner.trace.detail = f"a scripted model needs a 'solution' for {', '.join(lacking)}"
            return
        with use_knowledge(knowledge):
            await runner.run()
    finally:
        state.store.set(STORE_KEY, runner.trace.stored())
        state.messages = runner.messages or state.messages
    if last := next((message for message in reversed(runner.messages) if message.role == "assistant"), None):
        state.output = ModelOutput.from_message(last)
    if isinstance(runner.error, LimitExceededError):
        raise runner.error
    # A session that has already failed is not played again: a second chance would favour arms with more outages.
    if runner.error and runner.error.reason in _TRANSIENT_FAULTS and not setup.has_failed(runner.trace):
        raise runner.error
