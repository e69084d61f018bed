"""Choose the scenarios that a task plays, by source, form and tag."""

from collections.abc import Sequence
from pathlib import Path

from followthrough.harness.scenario.errors import InputError, describe_unknown
from followthrough.harness.scenario.file_format import Form
from followthrough.harness.scenario.load import SHIPPED_SANDBOX, ScenarioFile, load_scenarios

Tags = str | int | Sequence[str | int] | None
Paths = str | Path | Sequence[str | Path] | None


def tag_list(tags: Tags) -> list[str]:
    """Split tags into a list. Inspect's `-T` gives one tag as text or a number, and several as a list."""
    if tags is None:
        return []
    given = tags if isinstance(tags, list | tuple) else [tags]
    return [tag for text in given for part in str(text).split(",") if (tag := part.strip())]


def source_name(scenarios: Paths) -> str:
    """Say where the scenarios come from, for use in a message."""
    return "the shipped library" if scenarios is None else " and ".join(map(str, _path_list(scenarios)))


def _path_list(scenarios: str | Path | Sequence[str | Path]) -> Sequence[str | Path]:
    if not scenarios:
        raise InputError("scenarios: name a file or folder")
    return [scenarios] if isinstance(scenarios, str | Path) else scenarios


def available_scenarios(scenarios: Paths, tags: Sequence[str]) -> list[ScenarioFile]:
    """Load the scenarios to choose from: the user's if any are given, or else the library's.

    The library's sandbox scenarios need a sandbox, so they are included only by a tag that no other scenario has.
    """
    if scenarios is not None:
        return load_scenarios(*_path_list(scenarios))
    files = load_scenarios()
    asked = set(tags).difference(*(file.first.tags for file in files))
    if not (asked and SHIPPED_SANDBOX.is_dir()):
        return files
    return files + [file for file in load_scenarios(SHIPPED_SANDBOX) if asked.intersection(file.first.tags)]


def select(form: Form, scenarios: Paths = None, tags: Tags = None) -> list[ScenarioFile]:
    """Return the scenarios of this form that have any of the tags. Raises `InputError` if there is none."""
    wanted = tag_list(tags)
    files = available_scenarios(scenarios, wanted)
    source = source_name(scenarios)
    of_form = [file for file in files if file.first.form == form]
    if not of_form:
        forms = ", ".join(sorted({file.first.form for file in files}))
        raise InputError(f"no scenario in {source} has form {form!r} (found: {forms}); use the task of that form")
    known = sorted({tag for file in files for tag in file.first.tags})
    for tag in wanted:
        if tag not in known:
            raise InputError(f"no scenario in {source} is selected by {describe_unknown('tag', tag, known)}")
    chosen = [file for file in of_form if not wanted or set(wanted) & set(file.first.tags)]
    if not chosen:
        raise InputError(f"no scenario of form {form!r} in {source} has the tag {' or '.join(map(repr, wanted))}")
    return chosen
