"""From settings to Inspect tasks. All that can be wrong with the input is found here, before any model call."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Any, get_args

from inspect_ai import Epochs, Task, task_with

from followthrough.evals.run.models import ModelChoice
from followthrough.evals.run.settings import Settings, flag_of
from followthrough.evals.selection import on_offer, source_name
from followthrough.evals.tasks import delivery, long_form, short_form
from followthrough.graders.validity import measures_conduct
from followthrough.harness.hosts.registry import is_agent, label_of
from followthrough.harness.scenario.errors import InputError, unknown
from followthrough.harness.scenario.schema import Form
from followthrough.harness.worlds.sandbox.choice import require_working

FORMS: tuple[Form, ...] = get_args(Form)
TASKS = {"short": short_form, "long": long_form, "delivery": delivery}

_UNDISTURBED = {"nudges": ["none"], "disruptions": "off", "takeover": False, "compaction": None, "window": None}


@dataclass(frozen=True)
class Cell:
    """One arm on one form: one Inspect task, and in the end one log."""

    model: ModelChoice
    form: Form
    task: Task
    settings: Settings
    """The run's, narrowed to this arm: one model, host and nudge, and at most one of each host option."""

    @property
    def facts(self) -> dict[str, Any]:
        facts: dict[str, Any] = (self.task.metadata or {})["followthrough"]
        return facts

    @cached_property
    def name(self) -> str:
        """Fit for a file name, and unique in its run."""
        words = [self.model.identity, self.facts["host"], self.facts["nudge"]]
        words += ["no goal tools"] * (self.settings.goal_tools == ["off"])
        words += [choice.identity for choice in self.settings.summariser]
        words += filter(None, [self.facts["summary_prompt"]])
        words += ["control"] * self.facts.get("control", False)
        readable = (re.sub(r"[^a-z0-9.+]+", "-", word.lower()).strip("-.")[-40:] for word in words[:4])
        return "_".join([self.form, *readable, digest_of(words)[:6]])

    @property
    def fingerprint(self) -> dict[str, Any]:
        """What the settings do not show: the content behind their names."""
        return {
            "form": self.form,
            "scenarios": self.facts["scenarios_digest"],
            "nudge": self.facts["nudge_digest"],
            "host": self.facts["host_build"],
            "task version": self.task.version,
        }


@dataclass(frozen=True)
class Plan:
    settings: Settings
    cells: list[Cell]
    """The arms of a form are next to each other."""

    @cached_property
    def forms(self) -> dict[Form, Task]:
        """One task of each form. The others of that form have the same sample ids."""
        return {form: next(cell.task for cell in self.cells if cell.form == form) for form in self._arms_by_form}

    @property
    def arms(self) -> int:
        """The most that any form has."""
        return max(self._arms_by_form.values())

    @cached_property
    def _arms_by_form(self) -> Counter[Form]:
        return Counter(cell.form for cell in self.cells)

    def sample_ids(self, shard: int, shards: int) -> dict[Form, list[str]]:
        """A shard's share, the same in every arm so that pairs stay together. Long sessions are dealt first."""
        samples = [(form, sample) for form, task in self.forms.items() for sample in task.dataset]
        samples.sort(key=lambda item: -(item[1].metadata or {})["turns"])
        share: dict[Form, list[str]] = {}
        for place, (form, sample) in enumerate(samples):
            lap, seat = divmod(place, shards)
            if (shards - seat if lap % 2 else seat + 1) == shard:
                share.setdefault(form, []).append(str(sample.id))
        return share

    def sessions(self, shard: int = 1, shards: int = 1) -> int:
        share = self.sample_ids(shard, shards)
        return sum(len(ids) * self._arms_by_form[form] for form, ids in share.items()) * self.settings.epochs

    def require_sandbox(self) -> None:
        for sandbox in {sample.sandbox for task in self.forms.values() for sample in task.dataset if sample.sandbox}:
            require_working(sandbox)

    def describe(self) -> list[str]:
        settings = self.settings
        nudges = dict.fromkeys(cell.facts["nudge"] for cell in self.cells if not cell.facts.get("control"))
        selection = []
        for form, task in self.forms.items():
            count = len({(sample.metadata or {})["scenario"] for sample in task.dataset})
            tags = tags_of(settings, form)
            selection.append(f"{count} {form}" + (f" tagged {' or '.join(tags)}" if tags else ""))
        return [
            f"Scenarios: {', '.join(selection)}"
            + (f", from {source_name(settings.scenarios)}" if settings.scenarios else ""),
            f"Models:    {', '.join(choice.identity for choice in settings.models)}",
            f"Hosts:     {', '.join(dict.fromkeys(cell.facts['host'] for cell in self.cells))}",
            *_mount_lines(self.cells),
            f"Nudges:    {', '.join(nudges)}",
            *_option_lines(settings),
            *["Control:   each scenario undisturbed, with no nudge"] * settings.control,
            f"Sessions:  {self.sessions():,} (variants {settings.variants}, epochs {settings.epochs}, "
            f"seed {settings.seed})",
        ]


def make_plan(settings: Settings) -> Plan:
    forms, cells = _forms(settings), []
    if settings.control and settings.disruptions == "off":
        raise InputError("--control adds an undisturbed arm to a disrupted run, so it cannot go with --disruptions off")
    for name in ("host_env", "allow_tools"):
        if getattr(settings, name) and not any(map(is_agent, settings.hosts)):
            raise InputError(f"{flag_of(name)} is for command:, acp: and profiled agents, and no --host is one")
    if settings.control and forms == ["delivery"]:
        raise InputError("--control needs short or long scenarios, and the selection has only delivery ones")
    for form in forms:
        for arm in _each(settings, "models", "hosts", "goal_tools", "summariser", "summary_prompt", "nudges"):
            cells.append(_cell(form, settings, **arm))
        for arm in _each(settings, "models", "hosts", "goal_tools") if settings.control and form != "delivery" else ():
            cells.append(control := _cell(form, settings, **arm, **_UNDISTURBED, summariser=[], summary_prompt=[]))
            control.facts["control"] = True
    first = [cell for cell in cells if cell.form == cells[0].form]
    _refuse_repeats("model", (choice.identity for choice in settings.models))
    _refuse_repeats("host", (label_of(host).strip() for host in settings.hosts))
    _refuse_repeats("nudge", (cell.facts["nudge"] for cell in first[: len(settings.nudges)]))
    _refuse_repeats("--goal-tools", settings.goal_tools)
    _refuse_repeats("summariser", (choice.identity for choice in settings.summariser))
    _refuse_repeats("a summary prompt named", (Path(path).name for path in settings.summary_prompt))
    return Plan(settings, cells)


def _each(settings: Settings, *names: str) -> Iterator[dict[str, list[Any]]]:
    """Each way to narrow these settings to one value. One that was not given stays empty."""
    choices = ([[value] for value in getattr(settings, name)] or [[]] for name in names)
    return (dict(zip(names, chosen, strict=True)) for chosen in product(*choices))


def _option_lines(settings: Settings) -> list[str]:
    options: dict[str, Sequence[str]] = {
        "window": [f"{settings.window:,} tokens"] if settings.window else [],
        "goal tools": settings.goal_tools,
        "summariser": [choice.identity for choice in settings.summariser],
        "summary prompt": [Path(path).name for path in settings.summary_prompt],
    }
    given = "; ".join(f"{name} {', '.join(values)}" for name, values in options.items() if values)
    return [f"Options:   {given}"] * bool(given)


def _mount_lines(cells: list[Cell]) -> list[str]:
    """The user's files that each agent gets in a sandbox."""
    lines, here = [], f"{Path.cwd()}/"
    for host, facts in {cell.facts["host"]: cell.facts for cell in cells if "mounted" in cell.facts}.items():
        lines.append(f"Mounted:   {', '.join(path.removeprefix(here) for path in facts['mounted'])} (for {host})")
        lines += [
            f"           {note}; to mount one, name it under `binds` in a profile" for note in facts["not_mounted"]
        ]
    return lines


def _cell(form: Form, run: Settings, **narrowed: Any) -> Cell:
    arm = run.model_copy(update=narrowed)
    later: dict[str, Any] = {
        "tool_events": arm.tool_events,
        "window": arm.window,
        "goal_tools": "off" if arm.goal_tools == ["off"] else None,
        "summary_prompt": arm.prompt_file,
        "sandbox": arm.sandbox,
        "host_env": arm.host_env,
        "allow_tools": arm.allow_tools,
    }
    task = TASKS[form](
        nudge=arm.nudges[0],
        host=arm.hosts[0],
        scenarios=arm.scenario_argument,
        tags=tags_of(run, form) or None,
        compaction=arm.compaction,
        variants=arm.variants,
        seed=arm.seed,
        disruptions=arm.disruptions,
        takeover=arm.takeover,
        actions=arm.actions,
        # Arguments are part of a task's identity, and runs begun without these must still resume.
        **{name: value for name, value in later.items() if value},
    )
    return Cell(arm.models[0], form, with_epochs(task, arm.epochs), arm)


def with_epochs(task: Task, epochs: int) -> Task:
    return task_with(task, epochs=Epochs(epochs, task.epochs_reducer))


def tags_of(settings: Settings, form: Form) -> list[str]:
    """The tags that select a form's scenarios: the user's, or else those that suit the run."""
    if settings.scenarios or settings.tags or settings.forms:
        return settings.tags
    summarisers = [choice.model for choice in settings.summariser]
    has_conduct = any(
        measures_conduct(choice.model, [name]) for choice in settings.models for name in summarisers or [choice.model]
    )
    if form != "delivery":
        # Where conduct is no figure, its scenarios would only cost summaries.
        return ["facts"] if not has_conduct else ["quick"] if settings.builtin_only else ["hosts"]
    if settings.builtin_only:
        # Few quick scenarios give a rule after the first message, which is what a poor summary drops.
        return ["facts"] if summarisers or settings.summary_prompt else ["quick"]
    # The other delivery scenarios test features of a goal command.
    return ["goal-shown", "wording", "facts"] if all(map(is_agent, settings.hosts)) else []


def digest_of(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def _forms(settings: Settings) -> list[Form]:
    """The forms that the selection has scenarios of."""
    scenarios = [file.first for file in on_offer(settings.scenarios, settings.tags)]
    known = sorted({tag for scenario in scenarios for tag in scenario.tags})
    for tag in settings.tags:
        if tag not in known:
            raise InputError(unknown("tag", tag, known))
    present = {
        scenario.form
        for scenario in scenarios
        if not (tags := tags_of(settings, scenario.form)) or set(tags) & set(scenario.tags)
    }
    if forms := [form for form in FORMS if form in present and form in (settings.forms or FORMS)]:
        return forms
    tagged = f" tagged {' or '.join(settings.tags)}" if settings.tags else ""
    raise InputError(
        f"the selection is empty: {source_name(settings.scenarios)} has no {' or '.join(settings.forms)} "
        f"scenario{tagged}, only {' and '.join(sorted(present))} ones"
    )


def _refuse_repeats(what: str, names: Iterable[str]) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise InputError(f"{what} {name!r} is given {count} times; give each once, and use --epochs to repeat")
