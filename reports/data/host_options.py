"""A host's options stand in its label, as in `builtin (goal_tools=off, summariser=MODEL)`, so each set is an arm."""

import re

_LABEL = re.compile(r"(.*?)(?: \((goal_tools=off)?(?:(?:, )?summar(?:iser|y_prompt)=.*)?\)(#.{8})?)?", re.S)


def with_options(host: str, options: dict[str, str | None]) -> str:
    shown = ", ".join(f"{name}={value}" for name, value in options.items() if value)
    return f"{host} ({shown})" if shown else host


def without_summary_options(label: str) -> str:
    """The host as an undisturbed session meets it, which no summary is written for."""
    if "(summar" not in label and ", summar" not in label:
        return label
    found = _LABEL.fullmatch(label)
    assert found
    return f"{found[1]} ({found[2]})" if found[2] else found[1]
