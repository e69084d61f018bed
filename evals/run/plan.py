"""Turn a run's settings into Inspect tasks. Mistakes in the input are found here, before any model call.

An arm is one combination of a model, a host, a nudge and the host's options. A form is a kind of scenario: load, short,
long or delivery. The plan has one task for each arm on each form.
"""

import hashlib
import json
import re
import textwrap
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Any

from inspect_ai import Epochs, Task, task_with

from followthrough.evals.load import FAMILIES, LOAD_TAGS, check_load_tags
from followthrough.evals.run.models import ModelChoice
from followthrough.evals.run.settings import LIBRARY_FORMS, Settings
from followthrough.evals.selection import available_scenarios, source_name
from followthrough.evals.tasks import delivery, load, long_form, short_form
from followthrough.graders.validity import measures_conduct
from followthrough.harness.hosts.registry import host_label, is_agent, is_program
from followthrough.harness.scenario.errors import InputError, describe_unknown
from followthrough.harness.scenario.file_format import Form
from followthrough.harness.worlds.sandbox.choice import require_working

TASKS: dict[Form, Callable[..., Task]] = {"load": load, "short": short_form, "long": long_form, "delivery": delivery}

_HEADINGS = {
    "load": "Load families:",
    "short": "Short scenarios:",
    "long": "Long scenarios:",
    "delivery": "Host checks:",
}
_SUMMARY_OPTIONS = ("summariser", "summary_prompt", "summary_tokens")
_UNDISTURBED = {"nudges": ["none"], "disruptions": "off", "takeover": False, "compaction": None, "window": None}


@dataclass(frozen=True)
class ArmTask:
    """The Inspect task that plays one arm on one form. It ends as one log."""

    model: ModelChoice
    form: Form
    task: Task
    settings: Settings
    """The run's settings, narrowed to this arm: one model, host and nudge, and at most one of each host option."""

    @property
    def info(self) -> dict[str, Any]:
        """What the task's metadata says of the arm, such as its host's label and its nudge's digest."""
        info: dict[str, Any] = (self.task.metadata or {})["followthrough"]
        return info

    @cached_property
    def name(self) -> str:
        """A name that is unique in the run, and safe as a file name."""
        words = [self.model.identity, self.info["host"], self.info["nudge"]]
        if self.settings.goal_tools == ["off"]:
            words.append("no goal tools")
        words += [choice.identity for choice in self.settings.summariser]
        if self.info["summary_prompt"]:
            words.append(self.info["summary_prompt"])
        if self.info["summary_tokens_chosen"]:
            words.append(f"{self.info['summary_tokens']} tokens")
        if self.info.get("control"):
            words.append("control")
        readable = (re.sub(r"[^a-z0-9.+]+", "-", word.lower()).strip("-.")[-40:] for word in words[:4])
        return "_".join([self.form, *readable, digest_of(words)[:6]])

    @property
    def fingerprint(self) -> dict[str, Any]:
        """The digests of the content that the settings only name, by which a resumed run notices a change."""
        return {
            "form": self.form,
            "scenarios": self.info["scenarios_digest"],
            "nudge": self.info["nudge_digest"],
            "host": self.info["host_build"],
            "task version": self.task.version,
        }


@dataclass(frozen=True)
class RunPlan:
    """All the tasks of a run."""

    settings: Settings
    tasks: list[ArmTask]
    """The tasks, grouped by form."""

    @cached_property
    def forms(self) -> dict[Form, Task]:
        """One task of each form. The others of that form have the same sample ids."""
        return {
            form: next(arm_task.task for arm_task in self.tasks if arm_task.form == form) for form in self._arms_by_form
        }

    @property
    def arms(self) -> int:
        """The largest number of arms that any form has."""
        return max(self._arms_by_form.values())

    @cached_property
    def _arms_by_form(self) -> Counter[Form]:
        return Counter(arm_task.form for arm_task in self.tasks)

    def sample_ids(self, shard: int, shards: int) -> dict[Form, list[str]]:
        """Return the samples that a shard plays. They are the same in every arm, so that pairs stay together."""
        samples = [(form, sample) for form, task in self.forms.items() for sample in task.dataset]
        samples.sort(key=lambda item: -(item[1].metadata or {})["turns"])
        share: dict[Form, list[str]] = {}
        for place, (form, sample) in enumerate(samples):
            # Deal to the shards forwards and then backwards, so that the first does not get all the longest.
            round_number, position = divmod(place, shards)
            if (shards - position if round_number % 2 else position + 1) == shard:
                share.setdefault(form, []).append(str(sample.id))
        return share

    def sessions(self, shard: int = 1, shards: int = 1) -> int:
        """Count the sessions of one shard, or by default of the whole run."""
        share = self.sample_ids(shard, shards)
        return sum(len(ids) * self._arms_by_form[form] for form, ids in share.items()) * self.settings.epochs

    def require_sandbox(self) -> None:
        """Raise an error if a scenario needs a sandbox that does not work on this machine."""
        for sandbox in {sample.sandbox for task in self.forms.values() for sample in task.dataset if sample.sandbox}:
            require_working(sandbox)

    def describe(self) -> list[str]:
        """Return the lines that tell the user what the run will play."""
        settings = self.settings
        selection = []
        for form in self.forms:
            count, tags = len(self._names(form)), tags_of(settings, form)
            what = f"{count} {form}"
            if form == "load":
                what += " family" if count == 1 else " families"
            elif form == "delivery":
                what = f"{count} host {'check' if count == 1 else 'checks'}"
            selection.append(what + (f" tagged {' or '.join(tags)}" if tags else ""))
        lines = [
            f"Scenarios: {', '.join(selection)}"
            + (f", from {source_name(settings.scenarios)}" if settings.scenarios else ""),
            *([f"Loads:     {', '.join(map(str, settings.load))} items"] if "load" in self.forms else []),
            f"Models:    {', '.join(choice.identity for choice in settings.models)}",
            f"Hosts:     {', '.join(dict.fromkeys(arm_task.info['host'] for arm_task in self.tasks))}",
            *_mount_lines(self.tasks),
            f"Nudges:    {self._nudges_text()}",
            *_option_lines(settings),
        ]
        if settings.control:
            lines.append("Control:   each scenario undisturbed, with no nudge")
        repeats = f"variants {settings.variants}, epochs {settings.epochs}, seed {settings.seed}"
        return [*lines, f"Sessions:  {self.sessions():,} ({repeats})"]

    def name_scenarios(self) -> list[str]:
        """Return lines that name each selected scenario and load family, under a heading for each form."""
        wrapper = textwrap.TextWrapper(
            100, initial_indent="  ", subsequent_indent="  ", break_long_words=False, break_on_hyphens=False
        )
        return [line for form in self.forms for line in (_HEADINGS[form], *wrapper.wrap(", ".join(self._names(form))))]

    def _names(self, form: Form) -> list[str]:
        """Return the ids of a form's scenarios, or for load sessions the names of their families."""
        about = [sample.metadata or {} for sample in self.forms[form].dataset]
        return sorted({one["tags"][0] if form == "load" else one["scenario"] for one in about})

    def _nudges_text(self) -> str:
        """Name the nudges, for each form apart if they differ."""
        played = [arm_task for arm_task in self.tasks if not arm_task.info.get("control")]
        by_form = {
            form: ", ".join(dict.fromkeys(one.info["nudge"] for one in played if one.form == form))
            for form in self.forms
        }
        if len(distinct := set(by_form.values())) == 1:
            return distinct.pop()
        return "; ".join(f"{names} ({form})" for form, names in by_form.items())


def make_plan(settings: Settings) -> RunPlan:
    """Build a task for each arm on each form. Raises `InputError` if the settings cannot be played."""
    forms, tasks = _selected_forms(settings), []
    if settings.control and settings.disruptions == "off":
        raise InputError("--control adds an undisturbed arm to a disrupted run, so it cannot go with --disruptions off")
    if settings.host_env and not any(map(is_program, settings.hosts)):
        raise InputError("--host-env needs a --host that is a separate program, such as command:COMMAND or a profile")
    if settings.allow_tools and not any(map(is_agent, settings.hosts)):
        raise InputError("--allow-tool needs a --host that is an agent, such as command:COMMAND or inspect:MODULE:NAME")
    if settings.control and forms == ["delivery"]:
        raise InputError("--control needs short, long or load sessions, and the selection has only host checks")
    for form in forms:
        of_form = settings.model_copy(update={"nudges": settings.nudges_of(form)})
        arms = _combinations(of_form, "models", "hosts", "goal_tools", *_SUMMARY_OPTIONS, "nudges")
        played = [_arm_task(form, settings, **arm) for arm in arms]
        _refuse_repeats("nudge", (arm_task.info["nudge"] for arm_task in played[: len(of_form.nudges)]))
        tasks += played
        if settings.control and form != "delivery":
            for arm in _combinations(settings, "models", "hosts", "goal_tools"):
                control = _arm_task(form, settings, **arm, **_UNDISTURBED, **{name: [] for name in _SUMMARY_OPTIONS})
                control.info["control"] = True
                tasks.append(control)
    _refuse_repeats("model", (choice.identity for choice in settings.models))
    _refuse_repeats("host", (host_label(host).strip() for host in settings.hosts))
    _refuse_repeats("--goal-tools", settings.goal_tools)
    _refuse_repeats("summariser", (choice.identity for choice in settings.summariser))
    _refuse_repeats("a summary prompt named", (Path(path).name for path in settings.summary_prompt))
    _refuse_repeats("--summary-tokens", map(str, settings.summary_tokens))
    return RunPlan(settings, tasks)


def _combinations(settings: Settings, *names: str) -> Iterator[dict[str, list[Any]]]:
    """Yield each combination of one value from each of these settings. A setting with no value stays empty."""
    choices = ([[value] for value in getattr(settings, name)] or [[]] for name in names)
    return (dict(zip(names, chosen, strict=True)) for chosen in product(*choices))


def _option_lines(settings: Settings) -> list[str]:
    options: dict[str, Sequence[str]] = {
        "window": [f"{settings.window:,} tokens"] if settings.window else [],
        "goal tools": settings.goal_tools,
        "summariser": [choice.identity for choice in settings.summariser],
        "summary prompt": [Path(path).name for path in settings.summary_prompt],
        "summary tokens": list(map(str, settings.summary_tokens)),
    }
    given = "; ".join(f"{name} {', '.join(values)}" for name, values in options.items() if values)
    return [f"Options:   {given}"] if given else []


def _mount_lines(tasks: list[ArmTask]) -> list[str]:
    """List the user's files that each agent gets in a sandbox."""
    lines, here = [], f"{Path.cwd()}/"
    for host, info in {
        arm_task.info["host"]: arm_task.info for arm_task in tasks if "mounted" in arm_task.info
    }.items():
        lines.append(f"Mounted:   {', '.join(path.removeprefix(here) for path in info['mounted'])} (for {host})")
        lines += [
            f"           {note}; to mount one, name it under `binds` in a profile" for note in info["not_mounted"]
        ]
    return lines


def _arm_task(form: Form, run: Settings, **narrowed: Any) -> ArmTask:
    arm = run.model_copy(update=narrowed)
    source = {"load": arm.load} if form == "load" else {"scenarios": arm.scenario_argument}
    task = TASKS[form](
        **source,
        nudge=arm.nudges[0],
        host=arm.hosts[0],
        tags=tags_of(run, form) or None,
        compaction=arm.compaction,
        variants=arm.variants,
        seed=arm.seed,
        disruptions=arm.disruptions,
        takeover=arm.takeover,
        actions=arm.actions,
        tool_events=arm.tool_events,
        window=arm.window,
        goal_tools="off" if arm.goal_tools == ["off"] else "on",
        summary_prompt=arm.prompt_file,
        summary_tokens=next(iter(arm.summary_tokens), None),
        sandbox=arm.sandbox,
        host_env=arm.host_env or None,
        allow_tools=arm.allow_tools or None,
    )
    return ArmTask(arm.models[0], form, with_epochs(task, arm.epochs), arm)


def with_epochs(task: Task, epochs: int) -> Task:
    """Set a task's number of epochs, keeping the way that it reduces their scores."""
    return task_with(task, epochs=Epochs(epochs, task.epochs_reducer))


def tags_of(settings: Settings, form: Form) -> list[str]:
    """Return the tags that select a form's scenarios: the user's, or else those that suit the run."""
    if form == "load":
        # The other tags choose among the run's scenario files.
        return [tag for tag in settings.tags if tag in LOAD_TAGS]
    if "load" in settings.forms and FAMILIES.keys() & settings.tags:
        known = {tag for file in available_scenarios(settings.scenarios, settings.tags) for tag in file.first.tags}
        # No tags at all would select every scenario, where the families' names select none.
        return [tag for tag in settings.tags if tag in known] or settings.tags
    if settings.scenarios or settings.tags or settings.forms:
        return settings.tags
    summarisers = [choice.model for choice in settings.summariser]
    has_conduct = any(
        measures_conduct(choice.model, [name]) for choice in settings.models for name in summarisers or [choice.model]
    )
    if form != "delivery":
        if not has_conduct:
            # Only the survival of facts can be measured, so other scenarios would pay for summaries in vain.
            return ["facts"]
        return ["quick"] if settings.builtin_only else ["hosts"]
    if settings.builtin_only:
        # Few quick scenarios give a rule after the first message, which is what a poor summary drops.
        return ["facts"] if summarisers or settings.summary_prompt else ["quick"]
    # The other delivery scenarios test features of a goal command.
    return ["goal-shown", "wording", "facts"] if all(map(is_agent, settings.hosts)) else []


def digest_of(value: Any) -> str:
    """Return the SHA-256 of a value's JSON."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def _selected_forms(settings: Settings) -> list[Form]:
    """Return the forms that have a selected scenario. Load comes first, so that a token budget goes to it first."""
    generated: list[Form] = ["load"] if "load" in settings.forms else []
    if set(settings.forms) == {"load"}:
        if settings.scenarios:
            raise InputError("--scenarios cannot be used with --form load alone, whose sessions are generated")
        check_load_tags(settings.tags)
        return generated
    scenarios = [file.first for file in available_scenarios(settings.scenarios, settings.tags)]
    known = sorted({tag for scenario in scenarios for tag in scenario.tags}.union(LOAD_TAGS if generated else ()))
    for tag in settings.tags:
        if tag not in known:
            advice = "; it names a load family, so add --form load" if tag in LOAD_TAGS else ""
            raise InputError(describe_unknown("tag", tag, known) + advice)
    wanted = {form: set(tags_of(settings, form)) for form in LIBRARY_FORMS}
    present = {one.form for one in scenarios if not wanted[one.form] or wanted[one.form] & set(one.tags)}
    if forms := generated + [form for form in LIBRARY_FORMS if form in present & set(settings.forms or LIBRARY_FORMS)]:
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
