"""`run.json`: what a run was started with, so that it can be resumed and its shards can be merged."""

import shlex
import subprocess
from datetime import UTC, datetime
from typing import Any, Literal, Self

from pydantic import BaseModel

from followthrough.evals.run.plan import Plan, digest_of
from followthrough.evals.run.settings import Settings, flag_of
from followthrough.harness.hosts.registry import label_of
from followthrough.harness.privacy.masking import MASK
from followthrough.harness.scenario.errors import InputError


class Manifest(BaseModel):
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
    """The fingerprint of each arm on each form, by name."""

    @classmethod
    def of(cls, plan: Plan, shards: int) -> Self:
        settings = plan.settings
        grader = settings.grader.storable() if settings.grader else None
        models = {name: [one.storable() for one in getattr(settings, name)] for name in ("models", "summariser")}
        hosts = {
            "hosts": [label_of(host) for host in settings.hosts],
            "host_env": [f"{given.partition('=')[0]}={MASK}" if "=" in given else given for given in settings.host_env],
        }
        return cls(
            id="",
            started=datetime.now(UTC).isoformat(timespec="seconds"),
            commit=_commit(),
            sessions=plan.sessions(),
            shards=shards,
            settings=settings.model_copy(update=models | hosts | {"grader": grader}),
            withheld=_secrets(settings),
            cells={cell.name: cell.fingerprint for cell in plan.cells},
        )

    @property
    def digest(self) -> str:
        """The same for the shards of one plan, wherever they ran."""
        return digest_of([self.settings.measured(), self.cells, self.shards])

    def check_same(self, plan: Plan) -> None:
        """Refuse a plan whose sessions would not be comparable with those already played."""
        advice = "Put it back as it was, or start a new run"
        before, now = self.settings.measured(), plan.settings.measured()
        for name in before | now:
            if (old := before.get(name)) != (new := now.get(name)):
                change = f"{flag_of(name)} has changed from {_shown(old)} to {_shown(new)}"
                raise InputError(f"cannot continue run {self.id}: {change}. {advice}")
        if {cell.form for cell in plan.cells} != {stored["form"] for stored in self.cells.values()}:
            raise InputError(f"cannot continue run {self.id}: the scenarios have changed since it began. {advice}")
        for cell in plan.cells:
            # With the settings the same, only a nudge file's own `name` can rename a cell.
            stored = self.cells.get(cell.name, cell.fingerprint | {"nudge": None})
            for what in (what for what, value in cell.fingerprint.items() if stored[what] != value):
                prompt = f" or the summary prompt {cell.settings.prompt_file}" * bool(cell.settings.prompt_file)
                variables = " or a value of --host-env" if cell.settings.host_env else ""
                subject = {
                    "scenarios": f"the {cell.form} scenarios have",
                    "nudge": f"the nudge {cell.facts['nudge']!r} has",
                    "host": f"the host {cell.facts['host']!r}{prompt}{variables} has",
                }.get(what, f"followthrough's {what} has")
                raise InputError(f"cannot continue run {self.id}: {subject} changed since it began. {advice}")
        if lacking := sorted(set(self.withheld) - set(_secrets(plan.settings))):
            raise InputError(
                f"run {self.id} did not store the model's {' or '.join(lacking)}, which may hold a key; "
                "give it again with -M, --model-base-url or --config"
            )


def flags_to_give_again(settings: Settings) -> str:
    """The flags for what a run did not store of its hosts, with VALUE where each value goes. Empty if there is none."""
    words = [
        word
        for flag, values in (("--host", settings.hosts), ("--host-env", settings.host_env))
        if any(MASK in value for value in values)
        for value in values
        for word in (flag, value.replace(MASK, "VALUE"))
    ]
    return shlex.join(words)


def _secrets(settings: Settings) -> list[str]:
    return sorted({name for choice in settings.every_model for name in choice.secrets})


def _shown(value: Any) -> str:
    if value is None or value == []:
        return "(not set)"
    return ", ".join(value) if isinstance(value, list) else str(value)


def _commit() -> str | None:
    try:
        found = subprocess.run(["git", "rev-parse", "HEAD"], capture_output=True, text=True, check=True)
    except (OSError, subprocess.CalledProcessError):
        return None
    return found.stdout.strip()
