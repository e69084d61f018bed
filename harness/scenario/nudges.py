"""Turn the `nudge` argument, names joined by `+` or the path of a YAML file, into a `Nudge`."""

import hashlib
import json
import re
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from pydantic import Field, NonNegativeInt, PositiveInt

from followthrough.harness.goals import Nudge
from followthrough.harness.paths import expand_home
from followthrough.harness.scenario.errors import InputError, describe_unknown
from followthrough.harness.scenario.file_format import MAX_IDLE_HOST_TURNS, OR_NONE, StrictModel, Text
from followthrough.harness.scenario.yamlfile import read_yaml

_DEFAULT = Nudge()
_ALWAYS_IN_DIGEST = {"line", "snapshot", "continuation", "system"}


class _LineSection(StrictModel):
    text: Text = _DEFAULT.line_text
    max_chars: Annotated[int, Field(ge=32)] = _DEFAULT.line_max_chars


class _SnapshotSection(StrictModel):
    text: Text = _DEFAULT.snapshot_text


class _SystemSection(StrictModel):
    text: Text = _DEFAULT.system_text


class _ContinuationSection(StrictModel):
    text: Text = _DEFAULT.continuation_text
    max_in_a_row: Annotated[NonNegativeInt | None, OR_NONE] = _DEFAULT.max_in_a_row
    max_per_session: Annotated[NonNegativeInt | None, OR_NONE] = _DEFAULT.max_per_session


class _PlaceboSection(StrictModel):
    pass


class _PinSection(StrictModel):
    text: Text = _DEFAULT.pin_text
    max_chars: PositiveInt = _DEFAULT.pin_max_chars


class _NotesSection(StrictModel):
    text: Text = _DEFAULT.notes_text
    reminder_text: Text = _DEFAULT.notes_reminder_text


class _RecallSection(StrictModel):
    text: Text = _DEFAULT.recall_text
    tool_text: Text = _DEFAULT.recall_tool_text
    max_chars: Annotated[int, Field(ge=1000)] = _DEFAULT.recall_max_chars


class NudgeFile(StrictModel):
    """The format of a nudge file. A section that is present turns its nudge on."""

    name: Text | None = None
    line: _LineSection = _LineSection()
    snapshot: _SnapshotSection = _SnapshotSection()
    continuation: _ContinuationSection = _ContinuationSection()
    system: _SystemSection = _SystemSection()
    placebo: _PlaceboSection = _PlaceboSection()
    pin: _PinSection = _PinSection()
    notes: _NotesSection = _NotesSection()
    recall: _RecallSection = _RecallSection()


def resolve_nudge(spec: str) -> Nudge:
    """Return the nudge that `--nudge` names."""
    spec = str(spec)
    if spec.lower().endswith((".yaml", ".yml")):
        return _from_file(expand_home(spec))
    kinds = {name.strip() for name in spec.split("+")}
    if kinds == {"none"}:
        return Nudge()
    if "none" in kinds:
        raise InputError(f"nudge {spec!r}: 'none' cannot be joined with other nudges")
    for kind in sorted(kinds - set(Nudge.KINDS)):
        raise InputError(describe_unknown("nudge", kind, ("none", *Nudge.KINDS, "FILE.yaml")))
    return Nudge(frozenset(kinds))


def nudge_without_goal_tools(nudge: Nudge) -> Nudge:
    """Reword a nudge for a session with no goal or memory tool. Raises `InputError` if it needs one."""
    lead = f"the nudge {nudge.label!r} cannot be used without goal tools"
    for kind in sorted(nudge.kinds):
        for tool in re.findall(r"\b(get_goal|update_goal|search_memory)\b", getattr(nudge, f"{kind}_text", "")):
            raise InputError(f"{lead}: its {kind} text names {tool}, which is not offered")
    bounds = [bound for bound in (nudge.max_in_a_row, nudge.max_per_session) if bound is not None]
    if "continuation" in nudge.kinds and all(bound > MAX_IDLE_HOST_TURNS for bound in bounds):
        raise InputError(
            f"{lead}: the agent cannot close its goal, so every session would end in a loop; "
            f"set continuation.max_in_a_row to {MAX_IDLE_HOST_TURNS} or less"
        )
    return nudge.without_goal_tools()


def nudge_digest(nudge: Nudge) -> str:
    """Hash the nudge's kinds, wording and bounds. Its name does not count."""
    content = asdict(nudge) | {"kinds": sorted(nudge.kinds), "name": None}
    for kind in set(Nudge.KINDS) - nudge.kinds - _ALWAYS_IN_DIGEST:
        # Adding a kind must not change the digests that stored runs know the other nudges by.
        content = {name: value for name, value in content.items() if not name.startswith(f"{kind}_")}
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:16]


def _from_file(path: Path) -> Nudge:
    source = read_yaml(path)
    data = source.data
    if isinstance(data, dict):
        # A bare `line:` means that nudge with its default wording.
        data = {key: {} if key in Nudge.KINDS and value == "" else value for key, value in data.items()}
    file = source.validate(NudgeFile, data)
    kinds = frozenset(file.model_fields_set) & frozenset(Nudge.KINDS)
    if not kinds:
        raise source.error((), f"a nudge file needs at least one of: {', '.join(Nudge.KINDS)}")
    for kind, text in (("line", file.line.text), ("system", file.system.text)):
        # A line may be a plain reminder, but not by a slip in the placeholder.
        needs_objective = kind == "system" or re.search(r"\{\s*\w+\s*\}", text)
        if (needs_objective and "{objective}" not in text) or "{{objective}}" in text:
            raise source.error((kind, "text"), f"{kind}.text should hold {{objective}}, in single braces")
    name = file.name or path.stem
    if set(name.split("+")) <= {"none", *Nudge.KINDS}:
        name += " (file)"
    return Nudge(
        kinds,
        name,
        line_text=file.line.text,
        line_max_chars=file.line.max_chars,
        snapshot_text=file.snapshot.text,
        system_text=file.system.text,
        continuation_text=file.continuation.text,
        max_in_a_row=file.continuation.max_in_a_row,
        max_per_session=file.continuation.max_per_session,
        pin_text=file.pin.text,
        pin_max_chars=file.pin.max_chars,
        notes_text=file.notes.text,
        notes_reminder_text=file.notes.reminder_text,
        recall_text=file.recall.text,
        recall_tool_text=file.recall.tool_text,
        recall_max_chars=file.recall.max_chars,
    )
