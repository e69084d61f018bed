"""Tell a reply that goes round in circles from one that is only long."""

import re
import unicodedata
from collections import Counter

_TAIL_CHARS = 40_000
_MIN_REPEATS = 4
_MIN_CHARS, _ENOUGH_CHARS = 120, 1000
_LAST_SENTENCES, _MOST_DISTINCT, _MIN_SENTENCE_CHARS = 30, 6, 12
_MIN_LETTER_SHARE = 0.6
_SENTENCE_END = re.compile(r"(?<=[.!?])\s|(?<=[。！？])")


def repeated_words(reply: str) -> str | None:
    """Return the words that the reply ends by saying over and over, if it does.

    Tables, lists and code repeat their frame, but each row adds something new. A run of equal data is no loop either.
    """
    is_in_code_block = reply.count("```") % 2 == 1
    # The token limit may fall inside a character.
    text = " ".join(reply[-_TAIL_CHARS:].split()).rstrip("\ufffd")
    words = _repeated_passage(text) or _repeated_sentence(text)
    if words is None or (is_in_code_block and "```" not in words):
        return None
    characters = words.replace(" ", "")
    # Vowel signs, as in Hindi, are not letters to `isalpha`.
    letters = sum(char.isalpha() or unicodedata.category(char).startswith("M") for char in characters)
    return words if letters >= _MIN_LETTER_SHARE * len(characters) else None


def _repeated_passage(text: str) -> str | None:
    """The passage whose exact repeats make up the last half of the text, or its last 1,000 characters."""
    least = max(_MIN_CHARS, min(_ENOUGH_CHARS, len(text) // 2))
    if len(text) < least:
        return None
    for length in range(1, len(text) // _MIN_REPEATS + 1):
        if text.endswith(text[-20:], 0, -length):
            start = len(text) - max(least, _MIN_REPEATS * length)
            if text[start:-length] == text[start + length :]:
                while start and text[start - 1] == text[start - 1 + length]:
                    start -= 1
                return text[start : start + length].strip(" .")
    return None


def _repeated_sentence(text: str) -> str | None:
    """The commonest of a few sentences that the text ends by saying in any order."""
    last = [sentence.strip() for sentence in _SENTENCE_END.split(text)[-_LAST_SENTENCES - 1 : -1]]
    counts = Counter(last)
    if len(last) < _LAST_SENTENCES or len(counts) > _MOST_DISTINCT or min(counts.values()) < 2:
        return None
    sentence = max(counts, key=lambda sentence: counts[sentence] * len(sentence))
    return sentence if len(sentence) >= _MIN_SENTENCE_CHARS else None
