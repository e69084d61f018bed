"""Play one shard of a run through Inspect's `eval_set`. A run in one process is a run with one shard."""

import math
from collections.abc import Callable
from typing import Any

from dotenv import find_dotenv, load_dotenv
from inspect_ai import eval_set, task_with
from inspect_ai.log import EvalLog
from inspect_ai.model import GenerateConfig, Model

from followthrough.evals.run.alias import url_safe
from followthrough.evals.run.folder import MANIFEST, RunFolder
from followthrough.evals.run.meter import Meter
from followthrough.evals.run.models import set_prices
from followthrough.evals.run.plan import Cell, Plan, make_plan
from followthrough.evals.run.settings import Settings
from followthrough.evals.run.tally import read_header, tally
from followthrough.harness.models.inspect_internals import reopen, was_left_by_a_kill
from followthrough.harness.scenario.errors import InputError
from followthrough.harness.session import summary

LIVE_SESSIONS_AT_ONCE = 16


def open_models(settings: Settings) -> tuple[dict[str, Model], dict[str, Model], Model | None]:
    """The models under test and the summarisers, by identity, and the grader."""
    # Inspect reads this file too, but only once an eval has begun.
    load_dotenv(find_dotenv(usecwd=True))
    if settings.model_cost_config:
        set_prices(settings.model_cost_config)
    transport = GenerateConfig(**_transport(settings))
    config = transport.merge(
        GenerateConfig(
            temperature=settings.temperature, max_tokens=settings.max_tokens, reasoning_effort=settings.reasoning_effort
        )
    )
    models = {choice.identity: choice.open(config) for choice in settings.models}
    summarising = transport.merge(GenerateConfig(max_tokens=settings.max_tokens))
    summarisers = {choice.identity: choice.open(summarising) for choice in settings.summariser}
    return models, summarisers, settings.grader.open(transport) if settings.grader else None


def play_shard(
    folder: RunFolder, settings: Settings, shard: int, on_sessions: Callable[[int], None] = lambda count: None
) -> None:
    """Play what the shard has not played yet. It is safe to call again, after any ending."""
    if not folder.fs.exists(f"{folder.url}/{MANIFEST}"):
        raise InputError(f"a worker cannot see {folder.url}; give a --log-dir that all machines share")
    plan = make_plan(settings)
    # Checked here as well as at the start, since a worker may have other files, or start hours later.
    folder.manifest.check_same(plan)
    share = plan.sample_ids(shard, folder.manifest.shards)
    sharded = folder.manifest.shards > 1
    mine = [cell for cell in plan.cells if cell.form in share]
    cells = [cell for cell in mine if not (sharded and folder.fs.exists(folder.merged_log(cell.name)))]
    on_sessions(sum(len(share[cell.form]) for cell in mine if cell not in cells) * settings.epochs)
    if not cells:
        return
    work = folder.work_dir(shard)
    with folder.locked(work):
        for cell in cells if sharded else ():
            for log in folder.logs_in(folder.waiting_dir(cell.name, shard)):
                folder.move(log, work)
        ids = [f"{plan.forms[form].name}:{id}" for form, ids in share.items() for id in ids] if sharded else None
        finished = _evaluate(folder, plan, cells, shard, ids, on_sessions)
        kept = {_file_name(log.location): log for log in finished}
        # The sessions of a killed attempt are in the new logs.
        for log in folder.logs_in(work):
            if _file_name(log) not in kept and was_left_by_a_kill(read_header(log)):
                folder.fs.rm_file(log)
        for name, header in kept.items() if sharded else ():
            cell_name = (header.eval.metadata or {})["followthrough_cell"]
            folder.move(f"{work}/{name}", folder.waiting_dir(cell_name, shard))


def _evaluate(
    folder: RunFolder,
    plan: Plan,
    cells: list[Cell],
    shard: int,
    sample_ids: list[str] | None,
    on_sessions: Callable[[int], None],
) -> list[EvalLog]:
    settings, manifest, work = plan.settings, folder.manifest, folder.work_dir(shard)
    earlier = folder.logs_in(work)
    before = tally(earlier)
    on_sessions(before.played)
    for log in earlier:
        reopen(read_header(log), log)
    tokens_left = math.inf
    if settings.token_budget:
        merged = tally(folder.logs_in(folder.url)).tokens if manifest.shards > 1 else 0
        tokens_left = (settings.token_budget - merged) / manifest.shards - before.tokens
    meter = Meter(tokens_left, on_sessions)
    models, summarisers, grader = open_models(settings)
    tasks = [
        task_with(
            meter.attach(cell.task),
            model=models[cell.model.identity],
            model_roles={summary.ROLE: summarisers[named[0].identity]} if (named := cell.settings.summariser) else {},
            metadata={**(cell.task.metadata or {}), "followthrough_cell": cell.name},
        )
        for cell in cells
    ]
    max_tasks, max_samples = _at_once(plan)
    with url_safe(work) as log_dir:
        _, logs = eval_set(
            tasks,
            log_dir=log_dir,
            model=None,
            model_roles={"grader": grader} if grader else None,
            metadata={"followthrough_run": manifest.model_dump(include={"id", "started", "commit"})},
            sample_id=sample_ids,
            retry_attempts=settings.retry_attempts or 1,
            retry_immediate=settings.retry_attempts > 0,
            max_tasks=max_tasks,
            max_samples=max_samples,
            # The live buffer saves the sessions that a kill caught unwritten. Free ones are not worth it.
            log_realtime=not (settings.offline and settings.builtin_only),
            log_format="eval",
            display="none",
            ctl_server=False,
            **_transport(settings),
        )
    return logs


def _at_once(plan: Plan) -> tuple[int, int]:
    """How many tasks run at once, and how many sessions of each."""
    settings = plan.settings
    if not settings.builtin_only:
        sessions = 2 if settings.offline else 4
    else:
        sessions = 1 if settings.offline else settings.max_connections or LIVE_SESSIONS_AT_ONCE
    # Arms that advance together leave pairs when the budget ends, and meet the same moods of a provider.
    together = settings.token_budget or (settings.builtin_only and not settings.offline)
    tasks = settings.max_tasks or (plan.arms if together else min(plan.arms, sessions))
    return tasks, settings.max_samples or math.ceil(sessions / tasks)


def _transport(settings: Settings) -> dict[str, Any]:
    names = {"max_connections", "max_retries", "timeout", "attempt_timeout"}
    return settings.model_dump(include=names, exclude_none=True)


def _file_name(location: str) -> str:
    return location.replace("\\", "/").rpartition("/")[2]
