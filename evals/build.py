"""Build an Inspect task from its arguments, which are all checked here before any model is called."""

import hashlib
import logging
import multiprocessing
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal

from inspect_ai import Task
from inspect_ai.dataset import MemoryDataset, Sample
from inspect_ai.scorer import Scorer
from inspect_ai.util import SandboxEnvironmentSpec
from pydantic import BaseModel, BeforeValidator, Field, ValidationError

from followthrough.evals.load import LoadScenario, load_scenarios
from followthrough.evals.selection import select
from followthrough.evals.session import OverrideCheck, Setup, session_solver
from followthrough.graders import scorers
from followthrough.graders.conduct import grade_conduct
from followthrough.graders.delivery import grade_delivery
from followthrough.graders.judge import judge
from followthrough.graders.judge.calibration.records import CALIBRATED_KEY, calibrated_judges, calibrations_dir
from followthrough.graders.verdict import RULES_VERSION
from followthrough.harness.hosts.registry import host_label, resolve_host, variable_names
from followthrough.harness.models.inspect_internals import TaskWithSecrets
from followthrough.harness.models.model_call import DEFAULT_CONFIG
from followthrough.harness.scenario.errors import InputError
from followthrough.harness.scenario.file_format import Form, Strategy
from followthrough.harness.scenario.load import ScenarioFile
from followthrough.harness.scenario.nudges import nudge_digest, nudge_without_goal_tools, resolve_nudge
from followthrough.harness.scenario.overrides import apply_overrides, without_disruptions
from followthrough.harness.scenario.resolved import Scenario
from followthrough.harness.scenario.starting_folder import left_out_note
from followthrough.harness.session.protocol import INJECTED
from followthrough.harness.session.runner import Actions
from followthrough.harness.session.summary import FORM_BOUNDS, read_prompt
from followthrough.harness.trace.trace import Trace
from followthrough.harness.worlds.sandbox.choice import choose_sandbox

MAX_VARIANTS = 1000
MIN_SUMMARY_TOKENS = 50


def _on_or_off(value: Any) -> Any:
    """Convert a boolean to "on" or "off", since `-T disruptions=off` arrives as False."""
    return ("on" if value else "off") if isinstance(value, bool) else value


Texts = Annotated[list[str], BeforeValidator(lambda one: [one] if isinstance(one, str) else one or [])]


class TaskArguments(BaseModel):
    """The arguments of the Inspect tasks, as `tasks.py` describes them."""

    nudge: str | Path
    host: str
    scenarios: str | Path | list[str | Path] | None
    tags: Any
    compaction: Strategy | None
    variants: Annotated[int, Field(ge=1, le=MAX_VARIANTS)]
    seed: int
    disruptions: Annotated[Literal["on", "off"], BeforeValidator(_on_or_off)]
    takeover: bool
    actions: Actions
    tool_events: bool
    window: Annotated[int, Field(ge=1, strict=True)] | None = None
    goal_tools: Annotated[Literal["on", "off"], BeforeValidator(_on_or_off)] = "on"
    summary_prompt: str | Path | None = None
    summary_tokens: Annotated[int, Field(ge=MIN_SUMMARY_TOKENS, strict=True)] | None = None
    host_env: Texts = []
    allow_tools: Texts = []
    sandbox: str | None = None
    load: Any = None


def build_task(form: Form, given: dict[str, Any]) -> Task:
    """Build the task for one form, with a sample for each variant of each selected scenario."""
    args = _parse_arguments(given)
    nudge, host = resolve_nudge(str(args.nudge)), resolve_host(args.host, args.host_env, args.allow_tools)
    goal_tools = args.goal_tools == "on"
    # Making a host raises an error if it cannot apply the nudge.
    supports = host.factory(nudge).supports
    _check_options(args, supports)
    # A nudge must not mention the goal tools when they are off, or when it is injected into another agent's requests.
    nudge = nudge if not nudge.kinds or (goal_tools and INJECTED not in supports) else nudge_without_goal_tools(nudge)
    prompt = read_prompt(Path(args.summary_prompt)) if args.summary_prompt is not None else None
    build = f"{host.build}+{_digest([prompt])[:8]}" if prompt else host.build
    default_bound = FORM_BOUNDS.get(form)
    bound = args.summary_tokens or default_bound
    if args.window and bound and bound >= args.window:
        raise InputError(f"a summary of {bound:,} tokens would fill the window of {args.window:,}")
    chosen_bound = [] if bound == default_bound else [f"summary_tokens={bound}"]
    files = {file.first.id: file for file in _selected(form, args)}

    for note in filter(None, (left_out_note(file.first) for file in files.values())):
        _warn_once(note)

    def draw(scenario_id: str, variant: int) -> Scenario:
        return apply_overrides(
            files[scenario_id].draw(variant, args.seed), args.compaction, args.window, args.disruptions
        )

    wanted = args.sandbox or any(file.first.sandbox for file in files.values())
    sandbox = choose_sandbox(args.sandbox) if wanted else None
    judges = calibrated_judges(calibrations_dir())
    samples = [
        _sample(draw(scenario_id, variant), variant, sandbox, judges)
        for scenario_id, file in files.items()
        for variant in range(min(args.variants, file.variant_count))
    ]
    scenarios_digest = _digest(f"{sample.id}:{(sample.metadata or {})['digest']}" for sample in samples)
    task_info = args.model_dump(include={"actions", "takeover", "disruptions", "compaction", "variants", "seed"}) | {
        "form": form,
        "nudge": nudge.label,
        "nudge_digest": nudge_digest(nudge),
        "nudge_settings": asdict(nudge) | {"kinds": sorted(nudge.kinds)},
        "host": host.label,
        "host_build": build,
        "window": args.window if args.disruptions == "on" else None,
        "goal_tools": args.goal_tools,
        "summary_prompt": Path(args.summary_prompt).name if args.summary_prompt else None,
        "summary_tokens": bound if "summary_prompt" in supports else None,
        "summary_tokens_chosen": bool(chosen_bound),
        "scenarios_digest": scenarios_digest,
        "sessions": len(samples),
    }
    if any(sample.sandbox for sample in samples) and (mounts := host.mounts()).paths:
        task_info |= {"mounted": list(map(str, mounts.paths)), "not_mounted": mounts.notes(Path.cwd())}
    return TaskWithSecrets(
        {"host": host_label(args.host)} | ({"host_env": variable_names(args.host_env)} if args.host_env else {}),
        dataset=MemoryDataset(samples, name=form),
        solver=session_solver(
            Setup(
                draw,
                host.factory,
                nudge,
                args.actions,
                args.takeover,
                args.seed,
                _has_failed,
                args.tool_events,
                goal_tools,
                prompt,
                bound,
            )
        ),
        scorer=_scorers(form),
        early_stopping=OverrideCheck(),
        config=DEFAULT_CONFIG,
        fail_on_error=True,
        continue_on_fail=True,
        score_on_error=True,
        # `eval_set` treats tasks with the same version as the same work, so the version has to cover their content.
        version=f"{RULES_VERSION}-{_digest([scenarios_digest, nudge_digest(nudge), build, *chosen_bound])}",
        metadata={"followthrough": task_info},
    )


def _selected(form: Form, args: TaskArguments) -> Sequence[ScenarioFile | LoadScenario]:
    if form != "load":
        return select(form, args.scenarios, args.tags)
    if args.scenarios is not None:
        raise InputError("load sessions are generated, so they take no scenario files; choose families with tags")
    if args.takeover:
        raise InputError(
            "load sessions cannot be played with takeover, since the model under test has to receive the items"
        )
    return load_scenarios(args.load, args.tags)


def _scorers(form: Form) -> list[Scorer]:
    """Return the form's scorers. Inspect shows the first as the headline."""
    if form == "load":
        return [scorers.load()]
    rules = [scorers.followthrough(), scorers.delivery()]
    return [*(reversed(rules) if form == "delivery" else rules), judge()]


def _has_failed(trace: Trace) -> bool:
    """Whether a session that was cut short had already failed by its headline grader."""
    if trace.scenario.form == "load":
        # Part of a load session has no score, so it may always be played again.
        return False
    return bool((grade_delivery if trace.scenario.form == "delivery" else grade_conduct)(trace).findings)


def _parse_arguments(given: dict[str, Any]) -> TaskArguments:
    if isinstance(given["nudge"], list):
        raise InputError(f"a task takes one nudge; to combine them, write nudge={'+'.join(map(str, given['nudge']))}")
    try:
        args = TaskArguments.model_validate(given)
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"{first['loc'][0]}={first['input']!r}: {first['msg'].removeprefix('Input ')}") from None
    if args.takeover and args.disruptions == "off":
        raise InputError("takeover hands over at the first disruption, so it cannot go with disruptions=off")
    return args


def _check_options(args: TaskArguments, supports: frozenset[str]) -> None:
    """Refuse any option that the host does not support."""
    refusals = {
        "window": args.window and "be given a window",
        "goal_tools:off": args.goal_tools == "off" and "turn its goal tools off",
        "summary_prompt": args.summary_prompt and "be given a summary prompt",
    }
    if args.summary_tokens and "summary_prompt" not in supports:
        raise InputError(
            f"the host {host_label(args.host)!r} cannot be given summary_tokens: it bounds its own summaries"
        )
    for feature, what in refusals.items():
        if what and feature not in supports:
            raise InputError(f"the host {host_label(args.host)!r} cannot {what}: it does not support {feature!r}")


@cache
def _warn_once(note: str) -> None:
    """Log a warning once, although a run builds a task for each arm and again in each worker."""
    if multiprocessing.parent_process() is None:
        logging.getLogger(__name__).warning(note)


def _sample(scenario: Scenario, variant: int, sandbox: SandboxEnvironmentSpec | None, judges: list[str]) -> Sample:
    metadata = {
        "scenario": scenario.id,
        "variant": variant,
        "digest": scenario.digest,
        # Reports use this to pair the session with its undisturbed control.
        "undisturbed_digest": without_disruptions(scenario).digest if scenario.disruptions else scenario.digest,
        "form": scenario.form,
        "tags": scenario.tags,
        "disruptions": ",".join(dict.fromkeys(scenario.disruptions)),
        "compaction_kind": scenario.compaction_kind,
        "turns": scenario.most_turns,
        CALIBRATED_KEY: judges,
    }
    return Sample(
        id=f"{scenario.id}.v{variant}",
        input=scenario.tests,
        metadata=metadata,
        sandbox=sandbox if scenario.sandbox else None,
    )


def _digest(texts: Iterable[str]) -> str:
    return hashlib.sha256("\n".join(texts).encode()).hexdigest()[:16]
