"""Shorten text for a page, a prompt or a log."""

CUT = " […] "
"""Stands where the middle of a text was left out."""


def one_line(text: str) -> str:
    """Return the text with each run of whitespace replaced by one space."""
    return " ".join(text.split())


def keep_start(text: str, chars: int) -> str:
    """Return the first `chars` characters, followed by an ellipsis if the text has more."""
    return text if len(text) <= chars else text[:chars] + "…"


def clip_line(text: str, limit: int) -> str:
    """Return the text as one line of at most `limit` characters, which ends in an ellipsis if it was cut."""
    line = one_line(text)
    return line if len(line) <= limit else keep_start(line, limit - 1)


def clip_middle(text: str, limit: int) -> str:
    """Shorten the text to `limit` characters by replacing its middle with `CUT`."""
    if len(text) <= limit:
        return text
    half = (limit - len(CUT)) // 2
    return text[:half] + CUT + text[-half:]
