"""Text that stays text in a CSV file."""

import re

from followthrough.reports.phrases import printable

# Where the comma is the decimal mark, spreadsheets also begin a cell after each semicolon.
_FORMULA = re.compile(r'(?:^|;) ?"?(?=[=+\-@＝＋－＠])')


def as_text(cell: str) -> str:
    """A spreadsheet takes a cell for a formula unless an apostrophe comes first."""
    return _FORMULA.sub(r"\g<0>'", " ".join(printable(cell).split()))
