"""`run.json`: what a run was started with, so that it can be resumed and its shards can be merged."""

import shlex
import subprocess
from datetime import UTC, datetime
from typing import Any, Literal, Self

from pydantic import BaseModel

from followthrough.evals.run.plan import RunPlan, digest_of
from followthrough.evals.run.settings import Settings, flag_of
from followthrough.harness.hosts.registry import host_label
from followthrough.harness.privacy.masking import MASK
from followthrough.harness.scenario.errors import InputError


class Manifest(BaseModel):
    """The contents of `run.json`."""

    format: Literal[1] = 1
    id: str
    started: str
    commit: str | None
    sessions: int
    shards: int
    settings: Settings
    withheld: list[str]
    """Model options that were given, but are not stored since they may hold a credential."""
    cells: dict[str, dict[str, Any]]
    """The fingerprint of each `ArmTask`, by its name."""

    @classmethod
    def of(cls, plan: RunPlan, shards: int) -> Self:
        """Describe a plan that starts now, leaving out every value that may be a secret."""
        settings = plan.settings
        grader = settings.grader.without_secrets() if settings.grader else None
        models = {name: [one.without_secrets() for one in getattr(settings, name)] for name in ("models", "summariser")}
        hosts = {
            "hosts": [host_label(host) for host in settings.hosts],
            "host_env": [f"{given.partition('=')[0]}={MASK}" if "=" in given else given for given in settings.host_env],
        }
        return cls(
            id="",
            started=datetime.now(UTC).isoformat(timespec="seconds"),
            commit=_git_commit(),
            sessions=plan.sessions(),
            shards=shards,
            settings=settings.model_copy(update=models | hosts | {"grader": grader}),
            withheld=_secret_names(settings),
            cells={arm_task.name: arm_task.fingerprint for arm_task in plan.tasks},
        )

    @property
    def digest(self) -> str:
        """A digest that is the same for all shards of one plan, wherever they ran."""
        return digest_of([self.settings.measured(), self.cells, self.shards])

    def check_same(self, plan: RunPlan) -> None:
        """Refuse a plan whose sessions would not be comparable with those already played."""
        advice = "Put it back as it was, or start a new run"
        before, now = self.settings.measured(), plan.settings.measured()
        for name in before | now:
            if (old := before.get(name)) != (new := now.get(name)):
                change = f"{flag_of(name)} has changed from {_shown(old)} to {_shown(new)}"
                raise InputError(f"cannot continue run {self.id}: {change}. {advice}")
        if {arm_task.form for arm_task in plan.tasks} != {stored["form"] for stored in self.cells.values()}:
            raise InputError(f"cannot continue run {self.id}: the scenarios have changed since it began. {advice}")
        for arm_task in plan.tasks:
            # With the settings the same, only a nudge file's own `name` can rename a task.
            stored = self.cells.get(arm_task.name, arm_task.fingerprint | {"nudge": None})
            for what in (what for what, value in arm_task.fingerprint.items() if stored[what] != value):
                prompt = (
                    f" or the summary prompt {arm_task.settings.prompt_file}" if arm_task.settings.prompt_file else ""
                )
                variables = " or a value of --host-env" if arm_task.settings.host_env else ""
                subject = {
                    "scenarios": f"the {arm_task.form} scenarios have",
                    "nudge": f"the nudge {arm_task.info['nudge']!r} has",
                    "host": f"the host {arm_task.info['host']!r}{prompt}{variables} has",
                }.get(what, f"followthrough's {what} has")
                raise InputError(f"cannot continue run {self.id}: {subject} changed since it began. {advice}")
        if lacking := sorted(set(self.withheld) - set(_secret_names(plan.settings))):
            raise InputError(
                f"run {self.id} did not store the model's {' or '.join(lacking)}, which may hold a key; "
                "give it again with -M, --model-base-url or --config"
            )


def flags_to_give_again(settings: Settings) -> str:
    """Return the host flags whose values a run did not store, with VALUE in each gap. Empty if there is none."""
    words = [
        word
        for flag, values in (("--host", settings.hosts), ("--host-env", settings.host_env))
        if any(MASK in value for value in values)
        for value in values
        for word in (flag, value.replace(MASK, "VALUE"))
    ]
    return shlex.join(words)


def _secret_names(settings: Settings) -> list[str]:
    return sorted({name for choice in settings.every_model for name in choice.secret_names})


def _shown(value: Any) -> str:
    if value is None or value == []:
        return "(not set)"
    return ", ".join(map(str, value)) if isinstance(value, list) else str(value)


def _git_commit() -> str | None:
    try:
        found = subprocess.run(["git", "rev-parse", "HEAD"], capture_output=True, text=True, check=True)
    except (OSError, subprocess.CalledProcessError):
        return None
    return found.stdout.strip()
