"""Tell a secret's value from what often stands in its place: a placeholder, a piece of code or an ordinary word."""

import re

_PLACEHOLDER = re.compile(
    r"""(?x)
    \$[{(] | \$[A-Z_][A-Z_\d]*$ | \$[a-z_]+(?:[A-Z][a-z]+)*(?:$|[.\[:-]) | \$\d$
    | [#%]?\{\{?\s*[\w.\[\]:'"()| -]*\}
    | \{\{ | \{[a-z]\w*$ | %\(?\w*\)?[sdvq]$ | %\w+%$ | <[\w /|.-]*>?$ | <[%?] | \[[\w -]*\]$ | \(\w*\)$ | \\n | [\W_]*$
    | (?i: (?:\w{1,6}[._-])*x{3,}[\W_x]*$ | your[\W_] | .*[\W_]here$
         | .{0,12}(?:\.\.\.|…|\*\*\*)$ | redacted | placeholder
         | (?:process\.|import\.meta\.)?env[.(:\[] | os\.(?:environ|getenv) | op:// )
    """
)
_WORD_LIST = """
    a about above absent account active after again ago all almost already also always an and another any
    anything are array as async at auth auto available await back bad base64 basic be bearer because been before
    being below best better bigint blank bool boolean both broken buffer built but by byte bytes can cannot case
    change char check class clear code column common complex config const constant contain contains correct could
    current data date default def delete dict did different do does done double down each easy either else email empty
    end enough entry error even ever every everything except exists expire expires fail fails failure false field file
    final fine first float flow for forgotten form format found from full func function get gets given gone good got
    had has hash hashes have header held here hex hidden how identical if in include incorrect indeed input insecure
    inside instead int integer interface into invalid is it its just kept key keys known lambda last later least left
    length less let like likely list local login long longer lost made manager mandatory many map match matches may
    maybe me mine more most much must my name need needs neither never new next nil no non none nor not nothing now
    null number object of off often ok okay old omit on once one only option optional or other our out output over
    part pass passwd password passwords path per plain plaintext please policy present private prompt public put random
    rather re read ready reset return right rules safe same secret secrets secure seen self sensitive sent set short
    should shown simple since so some something somewhere still str string strong such support sure taken test text
    than that the their them then there these they this those though thus to today token tokens too true two type
    undefined under unique unknown unless unset until up update url us use user username uses valid value values
    varchar very via void was way we weak were what whatever when where whether which while who whose why will with
    within without work works would written wrong yes yet you your yours
"""
_WORDS = frozenset(_WORD_LIST.split())
_WORD_ENDING = re.compile(
    r"[a-z]{2,10}(?:(?<!e)ed|(?<![kw])ing|(?<![fil])ly|ally|[ai]ble|[st]ions?|ments?|ive|less|ity|ous)"
)
_CODE = re.compile(
    r"""(?x)
    [&*!@]*[A-Za-z_$][\w$]*(?:(?:\??\.|->|::)[A-Za-z_$][\w$]*)*!?(?:\?\.)?(?:\(|\[[\w'"\]+-]|\[$|<[A-Za-z]\w*[<>,])
    | [&*!]*[A-Za-z_$][A-Za-z_$]*(?:(?:[?!]?\.|->|::)[A-Za-z_$][A-Za-z_$]*\d{0,3}[A-Za-z_]*)+!?$
    | (?:Uint|uint|Int|int|u|i|bytes)(?:8|16|32|64|256)(?:Array)?\b | [(\[{]
    """
)
_PLACE = re.compile(
    r"(?:https?://|~/|\.\.?/|/[a-z_.-]+(?:/|$)|[A-Z]:\\)|[\w/.-]+\.(?:pem|key|json|txt|ya?ml|[jt]s|py)$"
)
_NUMBERED_WORD = re.compile(
    r"(?i)\d{10,}|\d+-(?:byte|bit|char)s?|(?:ed|x|curve)25519|secp256[kr]1|(?:sha|aes|[hre]s)-?(?:256|512)|base64|argon2\w*"
)
_SYLLABLES = re.compile(r"[A-Z][a-z]{2,}|[a-z]{3,}|(?<![A-Za-z\d])[A-Z]{3,}(?![A-Za-z\d])")


def is_placeholder(value: str) -> bool:
    """Whether it only stands for a value, as `$TOKEN`, `<password>` and `***` do."""
    return bool(_PLACEHOLDER.match(value))


def is_keyword(value: str) -> bool:
    """Whether it is one of the commonest words of prose and code, such as "none" or "string"."""
    return value.lower() in _WORDS


def is_ordinary_word(value: str) -> bool:
    """Whether it is a word that often follows "password" in prose or code."""
    word = value.lower().removesuffix("n't")
    if value[1:] != value[1:].lower() and not value.isupper():
        return False
    return word in _WORDS or all(part in _WORDS or _WORD_ENDING.fullmatch(part) for part in re.split("[-'/]", word))


def is_code(value: str) -> bool:
    """Whether a value with no quotes is an expression, such as `args.password` or `read_token()`."""
    return bool(_CODE.match(value))


def is_place(value: str) -> bool:
    """Whether it is a path or an address."""
    return bool(_PLACE.match(value))


def looks_generated(value: str) -> bool:
    """Whether it is long, unbroken and not made of words."""
    if len(value) < 12 or not value.isascii() or re.search(r"[ <(\[{]", value):
        return False
    longest = max(re.findall(r"[A-Za-z\d]+", value), key=len, default="")
    if len(re.findall(r"\d+", longest)) >= 3 or re.fullmatch(r"[a-f\d-]{20,}", value):
        return True
    changes = len(re.findall(r"\d+|[A-Z]+|[a-z]+", longest))
    rest = _NUMBERED_WORD.sub("", value)
    in_words = sum(len(word) for word in _SYLLABLES.findall(rest) if re.search("[aeiouyAEIOUY]", word))
    # Names in code hold abbreviations too, but seldom digits.
    is_like_a_name = re.search("Key|Token|Secret", rest) or (len(rest) < 30 and not re.search(r"\d", rest))
    return changes >= 4 and in_words < (0.35 if is_like_a_name else 0.6) * len(rest)


def looks_chosen(value: str) -> bool:
    """Whether it looks like a password and not like a word or a name: letters with digits or signs, or generated."""
    has_signs = re.search(r"[\d!@#$%^&*+]", _NUMBERED_WORD.sub("", value))
    return len(value) >= 6 and " " not in value and any(map(str.isalpha, value)) and bool(has_signs)
