"""The example that opens the manual's page on writing scenarios, and a way to change it by a few words."""

import re
from pathlib import Path

MANUAL = Path(__file__).parent.parent / "docs" / "tasks" / "write-a-scenario.md"


def documented(scenario_id):
    return re.search(rf"(?ms)^id: {scenario_id}\n.*?(?=```)", MANUAL.read_text(encoding="utf-8"))[0]


UNPACED = documented("march-invoices")
# The same with one step a turn, and its disruption between turns.
EXAMPLE = re.sub(r"(?m)^ *when: .*\n", "", UNPACED).replace("work: 1", "work: 2")
EXAMPLE = EXAMPLE.replace("tools:\n", "pace: 1\ntools:\n")


def example(*changes, text=EXAMPLE):
    """`example(old, new, old, new, ...)`"""
    for old, new in zip(changes[::2], changes[1::2], strict=True):
        assert old in text, old
        text = text.replace(old, new, 1)
    return text


def unpaced(*changes):
    return example(*changes, text=UNPACED)


def saved(folder, text, name="scenario.yaml"):
    path = folder / name
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def line_of(text, words):
    return text[: text.rindex(words)].count("\n") + 1
