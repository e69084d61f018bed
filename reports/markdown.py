"""Write Markdown in which names and quotations stay text."""

import re
from collections.abc import Iterable, Sequence

from followthrough.reports.phrases import printable

_MARKUP = re.compile(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])|^[#+=-](?![\d.])")
_LIST_NUMBER = re.compile(r"^(\d+)(?=[.)](?: |$))")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
# GitHub makes mentions, references and links even of escaped text. A word joiner prevents that and takes no room.
_AUTOLINK = re.compile(r"(?<!\w)@(?=\w)|#(?=\d)|:(?=//)|\bwww(?=\.)|@(?=[\w-]+\.[A-Za-z])")


def escape(text: object) -> str:
    """One line of plain text, fit for a paragraph, a list item or a table cell."""
    line = _AUTOLINK.sub("\\g<0>\u2060", " ".join(printable(str(text)).split()))
    return _LIST_NUMBER.sub(r"\1\\", _MARKUP.sub(r"\\\g<0>", line)).translate(_ENTITIES)


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [list(map(escape, header)), ["---"] * len(header), *(list(map(escape, row)) for row in rows)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)
