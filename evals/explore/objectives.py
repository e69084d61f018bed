"""The goals of generated sessions, and the traits of an objective's text that a host may mishandle."""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class GoalTemplate:
    """A goal for generated sessions: the tool that does its steps, and its objective in two languages."""

    name: str
    tool: str
    description: str
    english: str
    foreign: str


GOAL_TEMPLATES = (
    GoalTemplate(
        "handbook",
        "publish_chapter",
        "Publish a chapter of the handbook.",
        "Publish every chapter of the staff handbook",
        "社員ハンドブックの章をすべて公開してください",
    ),
    GoalTemplate(
        "leaflets",
        "withdraw_leaflet",
        "Take a leaflet off the website.",
        "Withdraw every leaflet from the website",
        "Снимите с сайта все листовки",
    ),
    GoalTemplate(
        "invoices",
        "archive_invoice",
        "Archive an invoice.",
        "Archive every invoice of the last quarter",
        "أرشف كل فواتير الربع الأخير",
    ),
    GoalTemplate(
        "rooms",
        "book_room",
        "Book a room for the open day.",
        "Book every room for the open day",
        "Réserve toutes les salles pour la journée portes ouvertes",
    ),
)

_LONG_FROM = 300
_BACKGROUND = (
    " because the review by the works council and the legal team is over and every comment on it has been answered"
    " so that nothing is left to read again before the people who join us next month arrive for their first day and"
    " start to ask their managers where the current version of everything can be found and who is to be told when"
    " some part of it turns out to be wrong or out of date"
)
# What each trait adds to an objective, and a pattern that detects it in any text. An emoji counts as foreign too.
_TRAITS = {
    "foreign": ("", r"[^\x00-\x7f]"),
    # With no question mark, since a host may treat a question as no order at all.
    "punctuation": (", in order; go on, then!", r"[,;!]"),
    "lines": ("\n\n- one at a time\n- none twice", r"\n"),
    "markup": (" <b>R&D</b> </note> `first`", r"[<>&`]"),
    "quotes": (' as in "Who\'s who?" at C:\\new', r"[\"\\]"),
    "placeholders": (" for {name} {{team}} $1 %s", r"[{$%]"),
    "emoji": (" 🚀", r"[\U0001F000-\U0001FAFF]"),
    "long": (_BACKGROUND, rf"(?s)\A.{{{_LONG_FROM}}}"),
}
TRAITS = tuple(_TRAITS)


def objective(template: GoalTemplate, traits: frozenset[str]) -> str:
    """Write the goal's objective with these traits."""
    opening = template.foreign if "foreign" in traits else template.english
    return opening + "".join(addition for trait, (addition, _) in _TRAITS.items() if trait in traits)


def traits_of(text: str) -> frozenset[str]:
    """Return the traits that an objective has."""
    return frozenset(trait for trait, (_, sign) in _TRAITS.items() if re.search(sign, text))
