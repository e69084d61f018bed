"""Keep users' and models' text as plain text in Markdown, in a spreadsheet and in a script."""

import json
import re
from collections.abc import Iterable, Sequence

from followthrough.harness.text import one_line
from followthrough.reports.phrases import printable

_MARKUP = re.compile(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])|^[#+=-](?![\d.])")
_LIST_NUMBER = re.compile(r"^(\d+)(?=[.)](?: |$))")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
# GitHub makes mentions, references and links even of escaped text. A word joiner prevents that and takes no room.
_AUTOLINK = re.compile(r"(?<!\w)@(?=\w)|#(?=\d)|:(?=//)|\bwww(?=\.)|@(?=[\w-]+\.[A-Za-z])")

# Where the comma is the decimal mark, spreadsheets also begin a cell after each semicolon.
_FORMULA = re.compile(r'(?:^|;) ?"?(?=[=+\-@＝＋－＠])')


def markdown_text(text: object) -> str:
    """Escape text as one line of Markdown, fit for a paragraph, a list item or a table cell."""
    line = _AUTOLINK.sub("\\g<0>\u2060", one_line(printable(str(text))))
    return _LIST_NUMBER.sub(r"\1\\", _MARKUP.sub(r"\\\g<0>", line)).translate(_ENTITIES)


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Write a Markdown table, with every cell escaped."""
    lines = [list(map(markdown_text, header)), ["---"] * len(header), *(list(map(markdown_text, row)) for row in rows)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def spreadsheet_text(cell: str) -> str:
    """Escape a CSV cell. An apostrophe goes before anything that a spreadsheet would run as a formula."""
    return _FORMULA.sub(r"\g<0>'", one_line(printable(cell)))


def script_json(value: object) -> str:
    """Write a value as compact JSON for a script, with no `<` that could start a tag."""
    return json.dumps(value, separators=(",", ":")).replace("<", "\\u003c")
