"""What a scenario of the form `load` adds to an ordinary one: its items, and the probes that test them."""

from pydantic import Field

from followthrough.harness.scenario.file_format import Match, StrictModel

ASK_TOOL = "ask_user"
MIN_LOAD, MAX_LOAD = 4, 10_000


class Item(StrictModel):
    """One thing for the agent to hold."""

    text: str
    """The line in which it is given."""
    word: str
    """A word of that line that no other item has. A text without it cannot hold the item whole."""
    kind: str
    turn: str
    """The id of the script entry in whose turn it is given."""


class Probe(StrictModel):
    """One later action that needs one earlier item."""

    item: Item
    step: str
    """The right action, as `goal/step`."""
    attempt: Match
    """Fits the action whether it is done rightly or wrongly."""
    names: list[str]
    """What the user calls it when asking for it, and so what the agent may call it in a question."""


class Load(StrictModel):
    """The load of one generated session."""

    family: str
    size: int
    probes: list[Probe]
    items: list[Item] = Field([], exclude=True)
    """Only scripted models need them all, so a trace does not store them a second time."""
