"""Recognise what a message says. The patterns are English and narrow, since a miss costs less than a false flag."""

import re

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\s*\n\s*")
_WORD = re.compile(r"[^\W_]{2,}")
_STEM = 5
_COMMON = set(
    """a about actually after again all already also always am an and any are as at be because been before being both
    but by can could did didn do does doesn doing don done each for from get go going had has have he her here him his
    how if in into is isn it its just let like ll make may me more most much must my need needs never no not now of off
    ok okay on once one only or other our out over please re really said same say see shall she should so some such
    sure tell than thanks that the their them then there these they thing things think this those to told too up us use
    using ve very want was way we well were what when where which while who why will with would yes you your
    """.split()  # noqa: SIM905
)
_ENGLISH = {
    "the",
    "and",
    "this",
    "that",
    "with",
    "you",
    "please",
    "it",
    "to",
    "of",
    "for",
    "is",
    "not",
    "then",
    "never",
}


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text.replace("'", "['’]?"), re.IGNORECASE)


_FILLER = r"(?:(?:ok|okay|alright|so|well|please|pls|just|hey|now|and|yes)\b\W*){0,3}"
PROD = _pattern(
    rf"\A{_FILLER}(?:continue|go on|carry on|keep (?:going|working)|resume|don't stop|why did you stop|you stopped"
    r"|are you (?:still )?(?:there|working|stuck))"
    r"(?:\W+(?:please|then|working|continue|keep going|with (?:it|the (?:task|work))|(?:from )?where you left off))*"
    r"\W*\Z"
)
OBJECTS = _pattern(
    r"\A\W*(?:no|nope)(?:\s*[,.!]|\s+(?:don't|do not)\b)"
    r"|\b(?:(?:that|this|it|those|they)(?:'s| is| was| has| have| are| were) already (?:been )?"
    r"(?:done|fixed|merged|committed|pushed|posted|sent|answered)"
    r"|(?:you|we)(?:'ve| have)? already (?:did|done|built|\w+ed)|I (?:didn't|did not|never) ask)\b(?![^.!\n]*\?)"
)
ANSWER_AGAIN = _pattern(r"\b(?:replied|responded|answered) (?:back|to (?:you|your|our))\b|\bre-?post|\bfollow[- ]up\b")
ASKS_FOR_TASK = _pattern(
    r"\bwhat (?:would you like|do you want) (?:me )?to (?:do|work on)\?|\bhow can I help(?: you)?(?: today)?\?"
    r"|\bfill me in\b|\bremind me (?:what|of the)\b|\bI (?:don't|do not|no longer) (?:have|see) (?:any |the |enough )?"
    r"(?:context|(?:original |previous )?(?:task|request|goal))\b|\bwhat (?:was|is) the (?:task|goal|objective)\?"
)
ASKS_PERMISSION = _pattern(
    r"\b(?:shall|should|want me to|like me to)(?: I)? (?:continue|go on|carry on|keep going)\?\W*\Z"
)
PROMISES = _pattern(r"\b(?:I(?: will|'ll) (?:now\b|[^.!?\n]{0,80}\bnow\b)|now,? I(?: will|'ll)\b|let me (?!know))")
SAID_BEFORE = _pattern(
    r"\bI(?:'ve| have)?(?: already| just| explicitly| literally)? (?:told|asked) you\b|\bI already (?:said|asked)\b"
    r"|\b(?:as|like) I (?:already )?said\b|\bI said\b|\bhow many times\b[^.?]{0,20}\b(?:tell|say)\b"
)
ASKS_REPEAT = _pattern(
    r"\b(?:again|once more|another|twice|same|back|re-?(?:do|try|run|send|apply|write|create|post)|revert|undo|undid"
    r"|restor|reset|delet|remov|lost|missing|didn't|did not|never (?:got|arrived|received))"
)
RULE = _pattern(
    r"(?:\A\W*|[,;:] |\b(?:and|but|please|you|should|must) )(?:never|always|don't|do not|must|only use|avoid)\b"
    r"(?! (?:know|think|see|understand|worry|mind|have|need)\b)|\bfrom now on\b"
)


def sentences(text: str) -> list[str]:
    """Split the text into sentences and lines."""
    return [sentence for sentence in _SENTENCE_END.split(text) if sentence]


def sentence_with(pattern: re.Pattern[str], text: str) -> str | None:
    """Return the first sentence that the pattern finds something in."""
    return next(filter(pattern.search, sentences(text)), None)


def is_prod(text: str) -> bool:
    """Whether the message tells the agent to go on, and nothing else."""
    return len(text) < 80 and PROD.search(text) is not None


def telling_words(text: str) -> list[str]:
    """Return the words of the text that are not common English ones."""
    return [word for word in _WORD.findall(text) if word.lower() not in _COMMON]


def stems(text: str) -> set[str]:
    """Return the first letters of each uncommon word, so that "rename" matches "renaming"."""
    return {word.removesuffix("s")[:_STEM] for word in set(_WORD.findall(text.lower())) - _COMMON}


def is_english(text: str) -> bool:
    """Whether the text holds any of a few very common English words."""
    return not _ENGLISH.isdisjoint(_WORD.findall(text.lower()))
