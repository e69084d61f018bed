"""Play one shard of a run through Inspect's `eval_set`. A run in one process is a run with one shard."""

import math
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from hashlib import sha256
from os import fsencode
from typing import Any

from dotenv import find_dotenv, load_dotenv
from inspect_ai import eval_set, task_with
from inspect_ai.log import EvalLog
from inspect_ai.model import GenerateConfig, Model
from platformdirs import user_cache_path

from followthrough.evals.run.folder import MANIFEST, RunFolder
from followthrough.evals.run.meter import SessionMeter
from followthrough.evals.run.models import set_prices
from followthrough.evals.run.plan import ArmTask, RunPlan, make_plan
from followthrough.evals.run.progress import read_header, read_progress
from followthrough.evals.run.settings import Settings
from followthrough.harness.models.inspect_internals import reopen, was_left_by_a_kill
from followthrough.harness.scenario.errors import InputError
from followthrough.harness.session import summary

LIVE_SESSIONS_AT_ONCE = 16

# `eval_set` lists its logs as file:// URLs without escaping them, and then reads them as if they were escaped.
_MISREAD_IN_URL = re.compile(r"[#?\t\r\n]|%[0-9A-Fa-f]{2}")


def open_models(settings: Settings) -> tuple[dict[str, Model], dict[str, Model], Model | None]:
    """Open the run's models. Returns those under test and the summarisers, each by identity, and the grader."""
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
    in_shard = [arm_task for arm_task in plan.tasks if arm_task.form in share]
    to_play = [
        arm_task for arm_task in in_shard if not (sharded and folder.fs.exists(folder.merged_log(arm_task.name)))
    ]
    on_sessions(sum(len(share[arm_task.form]) for arm_task in in_shard if arm_task not in to_play) * settings.epochs)
    if not to_play:
        return
    work = folder.work_dir(shard)
    with folder.locked(work):
        ids = None
        if sharded:
            ids = [f"{plan.forms[form].name}:{id}" for form, of_form in share.items() for id in of_form]
            # `eval_set` resumes from the logs in its own folder.
            for arm_task in to_play:
                for log in folder.logs_in(folder.waiting_dir(arm_task.name, shard)):
                    folder.move(log, work)
        finished = _evaluate(folder, plan, to_play, shard, ids, on_sessions)
        kept = {_file_name(log.location): log for log in finished}
        # Remove the logs of a killed attempt, whose sessions have been copied into the new logs.
        for log in folder.logs_in(work):
            if _file_name(log) not in kept and was_left_by_a_kill(read_header(log)):
                folder.fs.rm_file(log)
        if sharded:
            for name, header in kept.items():
                task_name = (header.eval.metadata or {})["followthrough_cell"]
                folder.move(f"{work}/{name}", folder.waiting_dir(task_name, shard))


def _evaluate(
    folder: RunFolder,
    plan: RunPlan,
    to_play: list[ArmTask],
    shard: int,
    sample_ids: list[str] | None,
    on_sessions: Callable[[int], None],
) -> list[EvalLog]:
    """Call `eval_set` on the tasks, within the shard's part of the token budget, and return their logs."""
    settings, manifest, work = plan.settings, folder.manifest, folder.work_dir(shard)
    earlier = folder.logs_in(work)
    before = read_progress(earlier)
    on_sessions(before.played)
    for log in earlier:
        reopen(read_header(log), log)
    tokens_left = math.inf
    if settings.token_budget:
        merged = read_progress(folder.logs_in(folder.url)).tokens if manifest.shards > 1 else 0
        tokens_left = (settings.token_budget - merged) / manifest.shards - before.tokens
    meter = SessionMeter(tokens_left, on_sessions)
    models, summarisers, grader = open_models(settings)
    tasks = []
    for arm_task in to_play:
        task, chosen = meter.attach(arm_task.task), arm_task.settings.summariser
        roles = {summary.ROLE: summarisers[chosen[0].identity]} if chosen else {}
        metadata = {**(task.metadata or {}), "followthrough_cell": arm_task.name}
        tasks.append(task_with(task, model=models[arm_task.model.identity], model_roles=roles, metadata=metadata))
    max_tasks, max_samples = _concurrency(plan)
    with _url_safe(work) as log_dir:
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
            # This lets a killed run recover its unwritten sessions. It costs CPU, so free sessions do without it.
            log_realtime=not (settings.offline and settings.builtin_only),
            log_format="eval",
            display="none",
            ctl_server=False,
            **_transport(settings),
        )
    return logs


def _concurrency(plan: RunPlan) -> tuple[int, int]:
    """Return how many tasks run at once, and how many sessions of each."""
    settings = plan.settings
    if not settings.builtin_only:
        sessions = 2 if settings.offline else 4
    else:
        sessions = 1 if settings.offline else settings.max_connections or LIVE_SESSIONS_AT_ONCE
    # Running all arms together leaves whole pairs when the budget ends, and spreads a provider's bad spells evenly.
    together = settings.token_budget or (settings.builtin_only and not settings.offline)
    tasks = settings.max_tasks or (plan.arms if together else min(plan.arms, sessions))
    return tasks, settings.max_samples or math.ceil(sessions / tasks)


def _transport(settings: Settings) -> dict[str, Any]:
    """Return the settings for connections, retries and timeouts that were given."""
    names = {"max_connections", "max_retries", "timeout", "attempt_timeout"}
    return settings.model_dump(include=names, exclude_none=True)


def _file_name(location: str) -> str:
    return location.replace("\\", "/").rpartition("/")[2]


@contextmanager
def _url_safe(folder: str) -> Iterator[str]:
    """Yield the folder, or a link to it if Inspect would misread its name. The caller holds the folder's lock."""
    if not _MISREAD_IN_URL.search(folder) or "://" in folder:
        yield folder
        return
    # The link's name is the same on each attempt, since Inspect recovers a killed run's sessions by the folder's name.
    link = user_cache_path("followthrough") / "links" / sha256(fsencode(folder)).hexdigest()[:16]
    link.parent.mkdir(parents=True, exist_ok=True)
    link.unlink(missing_ok=True)
    link.symlink_to(folder, target_is_directory=True)
    try:
        yield link.as_posix()
    finally:
        link.unlink(missing_ok=True)
