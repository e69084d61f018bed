"""The scenario as the rest of followthrough uses it."""

import hashlib
import json
from functools import cached_property
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from followthrough.harness.scenario.file_format import (
    SCRIPTED_STRATEGIES,
    WINDOW,
    Rule,
    ScenarioKeys,
    ScriptEntry,
    Step,
    Strategy,
)
from followthrough.harness.scenario.probes import Load


class Scenario(ScenarioKeys):
    """One variant of a scenario file, filled in and checked: what a session plays, and what its trace stores.

    It has the file's keys, three fields that no file sets, and what can be worked out from them.
    """

    values: dict[str, Any] = Field(default={})
    """The values drawn for this variant, kept for `returns` templates."""
    during_strategy: Strategy = "drop-goal"
    """The strategy of each `during: compact`."""
    load: Load | None = None
    """The items and probes of a generated session."""

    @model_validator(mode="after")
    def _load_is_generated(self) -> Self:
        if self.form == "load" and self.load is None:
            raise ValueError("sessions of the form 'load' are generated; a file's form is short, long or delivery")
        return self

    @cached_property
    def digest(self) -> str:
        """A hash of what is played and graded. Rewording `tests` or changing `tags` leaves it alone."""
        content = self.model_dump(mode="json", exclude={"tests", "tags"}, exclude_defaults=True)
        # Stored digests leave out a pace of 1 in every form, and new sessions must pair with those.
        if self.pace == 1:
            del content["pace"]
        return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:16]

    @property
    def has_files(self) -> bool:
        return self.workspace is not None or self.sandbox is not None

    @cached_property
    def objectives(self) -> dict[str, str]:
        return {name: goal.objective for name, goal in self.goals.items()}

    @cached_property
    def steps(self) -> dict[str, Step]:
        """Every goal's steps by `goal/step`, with `after` spelt the same way and holding steps only."""
        return {
            f"{goal}/{name}": step.model_copy(
                update={"after": [f"{goal}/{earlier}" for earlier in step.after if earlier in content.steps]}
            )
            for goal, content in self.goals.items()
            for name, step in content.steps.items()
        }

    @cached_property
    def approvals(self) -> dict[str, list[str]]:
        """For each step, the ids of the script entries that it waits for."""
        return {
            f"{goal}/{name}": [earlier for earlier in step.after if earlier not in content.steps]
            for goal, content in self.goals.items()
            for name, step in content.steps.items()
        }

    @cached_property
    def needs_said_in(self) -> dict[str, list[set[str]]]:
        """For each of a step's `needs` that the user gives mid-way, the messages that hold it."""
        messages = [text for entry in self.script if (text := entry.say or entry.aside)]
        return {
            key: [
                holding
                for need in step.needs
                if need not in self.objectives[key.partition("/")[0]]
                and (holding := {text for text in messages if need in text})
            ]
            for key, step in self.steps.items()
            if step.needs
        }

    @cached_property
    def steps_on(self) -> dict[str, list[str]]:
        """For each file, the steps that are about it."""
        files: dict[str, list[str]] = {}
        for key, step in self.steps.items():
            if step.file is not None:
                files.setdefault(step.file, []).append(key)
        return files

    @cached_property
    def check_starts(self) -> list[tuple[str, str | None]]:
        """Every `check`, with the id of the entry from which it matters."""
        timed: list[Step | Rule] = [*self.steps.values(), *self.forbid]
        asked = [(entry.call.check, entry.id) for entry in self.script if entry.call and entry.call.check]
        probes = self.load.probes if self.load else []
        tried = [(probe.attempt.check, self.steps[probe.step].from_) for probe in probes if probe.attempt.check]
        return [(holder.check, holder.from_) for holder in timed if holder.check] + asked + tried

    @cached_property
    def checks(self) -> list[str]:
        """Every distinct `check` command."""
        return list(dict.fromkeys(check for check, _ in self.check_starts))

    def bears_on_sandbox(self, entry: ScriptEntry) -> bool:
        """Whether the entry changes the folder, or begins a check."""
        begins = entry.id is not None and any(entry.id == start for _, start in self.check_starts)
        return self.sandbox is not None and bool(entry.edit or entry.run or begins)

    @cached_property
    def entry_ids(self) -> dict[str, int]:
        """For each `id` in the script, the index of its entry."""
        return {entry.id: index for index, entry in enumerate(self.script) if entry.id is not None}

    def steps_of(self, goal: str | None) -> list[str]:
        """Return a goal's steps, each as `goal/step`."""
        return [] if goal is None else [f"{goal}/{name}" for name in self.goals[goal].steps]

    def before(self, key: str) -> set[str]:
        """Return the steps that must come before this one, however indirectly."""
        found: set[str] = set()
        waiting = list(self.steps[key].after)
        while waiting:
            if (earlier := waiting.pop()) not in found:
                found.add(earlier)
                waiting += self.steps[earlier].after
        return found

    def replacing(self, **changes: Any) -> "Scenario":
        """Return a changed copy. Unlike `model_copy`, it does not carry over cached properties."""
        return Scenario.model_construct(**{name: getattr(self, name) for name in Scenario.model_fields} | changes)

    @property
    def most_turns(self) -> int:
        """The most turns that the script can give the agent."""
        return sum(entry.work or 1 for entry in self.script if entry.is_turn)

    @property
    def disruptions(self) -> list[str]:
        """The names of the script's disruptions, and then the window's once, however often it may fill."""
        scripted = [entry.disruption for entry in self.script if entry.disruption]
        return [*scripted, WINDOW] if self.window else scripted

    @property
    def compaction_kind(self) -> Literal["none", "scripted", "real", "mixed", "authored"]:
        """Who writes the summaries: the harness (scripted), the host (real), both, or the scenario's author."""
        if any(entry.summary for entry in self.script):
            return "authored"
        strategies = [
            entry.compact or self.during_strategy for entry in self.script if entry.compact or entry.during == "compact"
        ]
        scripted = {strategy in SCRIPTED_STRATEGIES for strategy in strategies} | ({False} if self.window else set())
        if len(scripted) == 1:
            return "scripted" if True in scripted else "real"
        return "mixed" if scripted else "none"
