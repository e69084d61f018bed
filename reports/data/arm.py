"""An arm as a typed value, read from a log's header.

The labels are made here. People type them and `accepted-levels.jsonl` stores them, so their form must not change.
"""

import json
import re
from dataclasses import dataclass
from hashlib import sha256
from typing import Any, NamedTuple

from inspect_ai.model import ModelConfig

from followthrough.graders.validity import leading_metrics, measures_conduct, own_scorer
from followthrough.reports.data.logs import Log

FACTORS = ("model", "host", "nudge")
"""The parts of an arm that a comparison can vary."""
LABEL_SEPARATOR = " · "

_GENERATION_OPTIONS = {
    *("temperature", "top_p", "top_k", "seed", "max_tokens", "best_of", "stop_seqs", "logit_bias", "verbosity"),
    *("effort", "reasoning_effort", "reasoning_tokens", "reasoning_mode", "reasoning_history"),
    *("frequency_penalty", "presence_penalty", "parallel_tool_calls", "system_message", "extra_body"),
}
_CONNECTION_ARGUMENT = re.compile(
    r"key|token$|secret|password|credential|auth|headers$|url|endpoint|timeout|retries", re.I
)
_SUMMARY_OPTIONS = ("summariser", "summary_prompt", "summary_tokens")
_LONGEST_OPTION = 80


@dataclass(frozen=True)
class ArmPart:
    """An arm's model, host or nudge: a name, and the options that change how it behaves."""

    name: str
    options: tuple[tuple[str, str], ...] = ()
    build: str = ""
    """What tells two versions under one name apart: a host's build, or the digest of a nudge."""

    @property
    def label(self) -> str:
        """The name with its options, as in `builtin (goal_tools=off)`."""
        options = ", ".join(f"{name}={value}" for name, value in self.options)
        return f"{self.name} ({options})" if options else self.name

    @property
    def label_with_build(self) -> str:
        """The label for a report that holds several builds of this part."""
        return f"{self.label}#{self.build[-8:]}"

    @property
    def sort_name(self) -> str:
        """The label up to the digest that ends a long option, since a digest has no meaningful order."""
        return self.label.partition("#")[0]


class ArmModel(ArmPart):
    """The model under test, with its arguments and generation options."""

    @property
    def uses_json_actions(self) -> bool:
        return ("actions", "json") in self.options


class ArmHost(ArmPart):
    """The host, with its options for goal tools and summaries. Its name may end in `@VERSION`."""

    @property
    def has_version(self) -> bool:
        return "@" in self.name

    def without_summary_options(self) -> "ArmHost":
        """Return the host as an undisturbed session meets it, since no summary is written there."""
        kept = tuple((name, value) for name, value in self.options if name not in _SUMMARY_OPTIONS)
        # A summary prompt's digest ends the build.
        has_prompt = "summary_prompt" in dict(self.options)
        return ArmHost(self.name, kept, re.sub(r"\+[0-9a-f]{8}$", "", self.build) if has_prompt else self.build)

    def without_version(self) -> "ArmHost":
        """Return the host with neither its version nor its build."""
        return ArmHost(self.name.partition("@")[0], self.options)


@dataclass(frozen=True)
class ArmSetting:
    """The options of a run that change its scenarios. Only sessions in the same setting are paired."""

    takeover: bool
    undisturbed: bool
    compaction: str
    window: str

    @property
    def has_written_summaries(self) -> bool:
        """Whether a model writes the summaries that the script asks for, so that their bound applies."""
        return not self.undisturbed and self.compaction in ("", "summary")

    @property
    def label(self) -> str:
        parts = [
            "takeover" if self.takeover else "",
            "disruptions off" if self.undisturbed else "",
            f"compaction={self.compaction}" if self.compaction else "",
            f"window={self.window}" if self.window else "",
        ]
        return ", ".join(part for part in parts if part)


class Lineage(NamedTuple):
    """What identifies an arm in a later run, after a change of host version, options or nudge wording."""

    model: str
    host: ArmHost
    nudge: str
    form: str
    setting: ArmSetting


@dataclass(frozen=True)
class Arm:
    """One model on one host with one nudge, playing one form in one setting. Arms sort by their labels."""

    model: ArmModel
    host: ArmHost
    nudge: ArmPart
    form: str
    setting: ArmSetting
    has_conduct: bool
    """False for a reference agent with a live summariser, since it cannot read the summaries that it gets."""

    def __lt__(self, other: "Arm") -> bool:
        return tuple(self.columns().values()) < tuple(other.columns().values())

    @property
    def parts(self) -> dict[str, ArmPart]:
        """The model, host and nudge, by their names in `FACTORS`."""
        return {"model": self.model, "host": self.host, "nudge": self.nudge}

    @property
    def label(self) -> str:
        """The arm's full name, as the gate and the dashboard show it. A report uses a shorter one."""
        labels = (self.model.label, self.host.label, self.nudge.label, self.form, self.setting.label)
        return LABEL_SEPARATOR.join(label for label in labels if label)

    @property
    def lineage(self) -> Lineage:
        host = self.host.without_summary_options().without_version()
        return Lineage(self.model.name, host, self.nudge.name, self.form, self.setting)

    @property
    def scorer(self) -> str:
        """The scorer that says whether a session passed."""
        return own_scorer(self.form, self.has_conduct)

    @property
    def leading_metrics(self) -> tuple[str, ...]:
        return leading_metrics(self.form, self.has_conduct)

    def columns(self) -> dict[str, Any]:
        """Return the arm as plain values, for the table of sessions and for `dashboard.json`."""
        return {factor: part.label for factor, part in self.parts.items()} | {
            "form": self.form,
            "setting": self.setting.label,
            "host_build": self.host.build,
            "nudge_digest": self.nudge.build,
            "has_conduct": self.has_conduct,
        }

    def changes_since(self, earlier: "Arm") -> list[str]:
        """Describe each way in which the model, host or nudge differs from that of an earlier arm."""
        changes = [
            f"{factor} {earlier.parts[factor].label} → {part.label}"
            for factor, part in self.parts.items()
            if earlier.parts[factor].label != part.label
        ]
        if earlier.host.label == self.host.label and earlier.host.build != self.host.build:
            changes.append(f"host build {earlier.host.build} → {self.host.build}")
        if earlier.nudge.label == self.nudge.label and earlier.nudge.build != self.nudge.build:
            changes.append("nudge edited")
        return changes


def read_arm(log: Log) -> Arm:
    """Read which arm a log belongs to."""
    model = _read_model(log)
    return Arm(
        model=model,
        host=_read_host(log),
        nudge=ArmPart(log.task_text("nudge"), build=log.task_text("nudge_digest")),
        form=log.task_text("form"),
        setting=ArmSetting(
            takeover=bool(log.task_metadata.get("takeover")),
            undisturbed=log.task_metadata.get("disruptions") in ("off", False),
            compaction=log.task_text("compaction"),
            window=log.task_text("window"),
        ),
        has_conduct=measures_conduct(model.name, [summariser.model for summariser in log.summarisers]),
    )


def _read_model(log: Log) -> ArmModel:
    spec = log.header.eval
    config = spec.model_generate_config.merge(log.header.plan.config)
    options = _without_connection(spec.model_args | config.model_dump(include=_GENERATION_OPTIONS, exclude_none=True))
    if log.task_metadata.get("actions") == "json":
        options["actions"] = "json"
    given = ((name, _option_text(value)) for name, value in sorted(options.items()) if value not in (None, {}))
    return ArmModel(spec.model, tuple(given))


def _read_host(log: Log) -> ArmHost:
    options = {
        "goal_tools": "off" if log.task_metadata.get("goal_tools") == "off" else "",
        "summariser": " ".join(map(_summariser_label, log.summarisers)),
        "summary_prompt": log.task_text("summary_prompt"),
        "summary_tokens": log.task_text("summary_tokens") if log.task_metadata.get("summary_tokens_chosen") else "",
    }
    given = tuple((name, value) for name, value in options.items() if value)
    return ArmHost(log.task_text("host"), given, log.task_text("host_build"))


def _summariser_label(summariser: ModelConfig) -> str:
    config = summariser.config.model_dump(include=_GENERATION_OPTIONS - {"max_tokens"}, exclude_none=True)
    options = _without_connection(summariser.args | config)
    return f"{summariser.model} {_option_text(options)}" if options else summariser.model


def _without_connection(value: Any) -> Any:
    """Drop the arguments that only say how to reach a model, since they may hold a credential."""
    if isinstance(value, dict):
        kept = (name for name in value if not _CONNECTION_ARGUMENT.search(str(name)))
        return {str(name): _without_connection(value[name]) for name in kept}
    return list(map(_without_connection, value)) if isinstance(value, list) else value


def _option_text(value: Any) -> str:
    """Write an option's value. A long one is cut, and ends in a digest so that two of them stay apart."""
    text = json.dumps(value, sort_keys=True, ensure_ascii=False) if isinstance(value, dict | list) else str(value)
    if len(text) <= _LONGEST_OPTION:
        return text
    return f"{text[: _LONGEST_OPTION - 10]}…#{sha256(text.encode(errors='replace')).hexdigest()[:8]}"
