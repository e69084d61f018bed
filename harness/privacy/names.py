"""Find values that a name marks as secret, in any syntax: `DB_PASS=x`, `<password>x`, "the password is x"."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from functools import lru_cache

from ahocorasick_rs import AhoCorasick

from followthrough.harness.privacy.values import (
    is_code,
    is_keyword,
    is_ordinary_word,
    is_place,
    is_placeholder,
    looks_chosen,
    looks_generated,
)

Span = tuple[int, int]


class SecretKind(Enum):
    """What a name says of its value."""

    PASSWORD = auto()
    """Any value is secret, even one word."""
    TOKEN = auto()
    """The name has other uses too, so one short word is not taken for a secret."""
    MAYBE = auto()
    """Only a value that looks generated is secret."""


_OTHER_LANGUAGES = ("kennwort", "contraseña", "contrasena", "senha", "wachtwoord", "hasło", "lösenord", "пароль")
_UNSPACED = ("密码", "密碼", "口令", "密钥", "パスワード", "비밀번호")
_CUES = (
    *("pass", "pw", "secret", "token", "key", "auth", "cred", "psk", "pin", "otp", "sess", "sid", "salt", "pepper"),
    *("sig", "bearer", "jwt", "mnemonic", "phrase", "community", "pat", "code", "dsn", *_OTHER_LANGUAGES, *_UNSPACED),
)
_CUE_FINDER = AhoCorasick(_CUES)
_NAME_START = re.compile(r"[A-Za-z\d_.-]{0,60}\Z")
_NAME_END = re.compile(r"[A-Za-z\d_-]{0,60}(?:\.[A-Za-z_][A-Za-z\d_-]{0,30}){0,4}")
_QUALIFIED = ("key", "keys", "phrase", "code", "codes")
_WORD_BEFORE = re.compile(r"[\w-]+ \Z")
_NAME_PARTS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+")

# These read a name as its parts in lower case, joined by spaces.
_PASSWORD = (
    r"\w*(?:pass ?(?:words?|wd|wort|phrase|code|key)|pwd)|(?:db|pg|ssh|smtp|ftp|user|admin|root|require|store|key)pass"
    r"|\w+ (?:pass|pw)|(?:root|bind|admin|db|user)pw|masterauth|\w*psk|passe|mnemonic|(?:seed|recovery) phrase"
    rf"|\w*(?:{'|'.join(_OTHER_LANGUAGES + _UNSPACED)})"
)
_TOKEN = (
    r"pass|pw|\w*secrets?|\w*token|\w*credentials?|creds|auth|authorization|bearer|jwt|pin|t?otp|pepper|\w*community"
    r"|(?:api|access|secret|private|priv|signing|encryption|master|licen[sc]e|account|shared|auth|client|app|admin"
    r"|subscription|service|role|hmac|deploy|recovery|activation|product|unseal|consumer|stream"
    r"|wpa|wifi|wi fi|network|tls|vpn|preshared) ?keys?|key material"
    r"|(?:j|php)?sess(?:ion)?id|(?:recovery|backup|access|verification|auth|security|mfa|fa|pin|otp) codes?"
)
_ENDING = r"(?: (?:value|base|data|hash|hex|b|str|string|plain|text|prod|production|staging|dev|test|live|old|new))*"
_KINDS = (
    (SecretKind.PASSWORD, re.compile(rf"(?:^| )(?:{_PASSWORD}){_ENDING}$")),
    (SecretKind.TOKEN, re.compile(rf"(?:^| )(?:{_TOKEN}){_ENDING}$")),
    (
        SecretKind.MAYBE,
        re.compile(rf"(?:^| )(?:{_PASSWORD}|{_TOKEN}|\w*keys?|tokens|salt|sig|signature|pat|sid|session)\b"),
    ),
)
_NOT_SECRET = re.compile(
    r"(?:^| )(?:(?:public|pub|cache|primary|foreign|sort|idempotency|host) ?key"
    r"|(?:by|first|second|single|one|run|timed|render) pass"
    r"|(?:page|next|input|output|pad|eos|bos|unk|cancellation|design) token|oldpwd)$"
    r"| (?:ids?|file|path|dir|name|url|uri|type|count|length|size|ref|fingerprint|version|sha|env|header|field)$"
)

_QUOTED = (
    r"""(?:[brufLN@]{0,2})(?P<quote>\\*(?:"{3}|["'`“‘«「]))(?P<quoted>[^\n]{0,2000}?)(?:(?<!\\)(?P=quote)|[”’»」]|$)"""
)
_VALUE = rf"""(?:{_QUOTED}|(?P<bare>(?:(?!\\[n"])[^\s"'`，。；\x1b]){{1,2000}}))"""
_CLOSE = r"""(?:\\*["'`])?[\])]?(?:\*\*|__)?"""
_GAP = r"[ \t]{0,40}"
_TYPE = r"(?: ?: ?&?[A-Za-z][\w\[\]<>|?'. ]{0,30}?| string| As \w+|\[\d*\])"
_LINK = r"is|was|are|as|to|be|reads|equals|remains|ist|lautet|est|es|é|è"


def _syntax(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.MULTILINE)


# What may stand between a name and its value. The first that fits is taken.
_ASSIGNED = (
    # A setting whose name and value are fields: Kubernetes, XML attributes, Terraform, property lists.
    _syntax(
        rf"""{_CLOSE}(?: [\w-]+="[^"]*"){{0,4}}?[\s,{{]{{1,80}}"""
        r"(?:(?:type|description|sensitive)\b[^\n]{0,120}\s{1,40}){0,3}"
        rf"""\\*["']?(?i:(?:parameter|string)?value|default)\\*["']?{_GAP}[:=]{_GAP}{_VALUE}"""
    ),
    _syntax(
        r"(?:</[\w-]+>\s{0,40}<(?:string|[\w-]*value|td)>|[\"']?(?: [\w:]+=\"[^\"]*\"){0,4}>\s{0,40}(?:<value>)?)"
        r"(?:<!\[CDATA\[)?(?P<quoted>[^<\n]{1,2000}?)(?:\]\]>)?\s{0,40}</"
    ),
    _syntax(r":[ \t]*[|>][+-]?\r?\n[ \t]+(?P<quoted>[^\r\n]+)"),
    _syntax(rf"{_CLOSE}{_TYPE}{_GAP}={_GAP}{_QUOTED}"),
    _syntax(
        rf"""{_CLOSE}(?: \([^()\n]{{1,30}}\)| for [^\n]{{1,60}}?(?=: ))?{_GAP}(?:\|\|=?|\?\?=?|or(?= ["']))"""
        rf"{_GAP}{_QUOTED}"
    ),
    _syntax(rf"{_CLOSE}{_GAP}(?:===?|!==?){_GAP}{_QUOTED}"),
    _syntax(
        rf"{_CLOSE}(?: \([^()\n]{{1,30}}\)| for [^\n]{{1,60}}?(?=: ))?{_GAP}"
        rf"(?:=>|:=|<-|\?=|:-|=(?!=)|:: |:(?!:)|：|[是为は] ?[:：]?)(?:\*\*)?{_GAP}"
        rf"(?:(?:Bearer|Basic|Token|bearer|token) "
        r"|(?:\[\]byte|[\w.:]{0,30}(?:from|Secret\w*|String|crypt|PASSWORD|SHA\d?|MD5|md5|hash))\((?=[\"']))?"
        rf"(?:\[(?=[\"']))?{_VALUE}"
    ),
    # The argument of a call, or the one after the name: setPassword("x"), define("DB_PASS", "x").
    _syntax(rf"""(?:[({{]|\\*["']?\)?,|\]?["']\)\.(?:fill|type|send_?[kK]eys)\(){_GAP}{_QUOTED}"""),
)
_TABLE_CELL = _syntax(rf"{_CLOSE}{_GAP}[|│]{_GAP}{_VALUE}{_GAP}[|│]{_GAP}$")
_NEXT_LINE = _syntax(rf"{_CLOSE}(?: [\w ]{{1,50}})?[:=]{_GAP}\r?\n\s{{0,40}}(?:```\w*\s+|- )?{_VALUE}[,;]?{_GAP}\r?$")
_NEXT_WORD = _syntax(rf"[ \t]{{1,40}}(?:(?:[05789]|--body|--value|--plaintext|-b|password) )?{_VALUE}")
_IN_SENTENCE = _syntax(
    rf"{_CLOSE}(?:(?: [^\s,;:=]{{1,40}}(?<![.!?])){{0,7}}? (?:{_LINK})"
    r"|'s|[,?] (?:which is|[iI]t'?s|[iI]t is)| [-–—→]| ->)"
    rf"(?: (?:now|still|just|currently|actually|simply|always|probably|literally|(?:re)?set to|changed to))*"
    rf":? (?:\*\*)?{_VALUE}"
)
_SETTING_START = re.compile(r"(?:^|\n)[ \t\d→]*(?:(?:ENV|ARG|set|setx|setenv|#define|option|enable)(?: -\w+)? )?\Z")
_SETTING_ENDINGS = ("-password", "_password", ".password", ".token", ".secret")
_LINE_END = re.compile(r"[ \t]*(?:$|[\r\n]|#|\\n|['\"]$)")
_NEXT_PARAMETER = re.compile(r"[&;,](?=[\w .-]+=)|</")
_VARIABLE = re.compile(
    r"[&*!:@]*_*(?:[a-z]+|[a-z][a-z\d]*(?:_[a-z]+)+|[A-Z]+(?:_[A-Z\d]+)+|(?:[a-z][a-z\d]*)?(?:[A-Z]{1,5}[a-z]{2,})+)"
)
_SETTER = re.compile(r"(?i)(?:set|put|add|with|fill|type|send_?keys|getenv|\.password)\w*\(|\{\w+,|\w\{")
_LATER_WORD = re.compile(r"[ \t][`'\"]?([^\s`'\"/(\[{<=]+?)[`'\".,)]*(?=\s|$)")
_SENTENCE_END = re.compile(r"\n|[.?] |[;{}|]")


def named_secrets(text: str, lowered: str) -> Iterator[Span]:
    """Yield the start and end of each value that follows a name of a secret. `lowered` is the text in lower case."""
    done = 0
    for _, cue_start, cue_end in _CUE_FINDER.find_matches_as_indexes(lowered):
        if cue_start < done:
            continue
        before, after = (
            _NAME_START.search(text, max(cue_start - 60, 0), cue_start),
            _NAME_END.match(text, cue_end),
        )
        assert before and after
        start, done = before.start(), after.end()
        name = text[start:done]
        # "API key" and "seed phrase" are names of two words.
        qualifier = _WORD_BEFORE.search(text[max(start - 14, 0) : start]) if name.lower() in _QUALIFIED else None
        kind = kind_of(qualifier[0] + name if qualifier else name)
        if kind and (span := _value_after(text, start, done, kind)):
            yield span


@lru_cache(maxsize=10_000)
def kind_of(name: str) -> SecretKind | None:
    """Return what a name such as `SMTP_PASS` or `apiKey` says of its value, or None if it says nothing."""
    words = " ".join(_NAME_PARTS.findall(name)).lower()
    if _NOT_SECRET.search(words):
        return SecretKind.TOKEN if words.endswith("secret id") else None
    if name.isupper() and words.endswith(" key"):
        return SecretKind.TOKEN
    return next((kind for kind, pattern in _KINDS if pattern.search(words)), None)


def _value_after(text: str, start: int, end: int, kind: SecretKind) -> Span | None:
    name = text[start:end]
    if name == "PASS" and re.compile(r":?\s+[tT]est").match(text, end):  # A test's result.
        return None
    if found := next(filter(None, (syntax.match(text, end) for syntax in _ASSIGNED)), None):
        return _assigned_value(found, name, kind)
    if found := _TABLE_CELL.match(text, end) or _NEXT_LINE.match(text, end):
        is_stated = found.re is _TABLE_CELL or (kind is SecretKind.PASSWORD and not found[0].endswith((":", ";")))
        return None if found[0].endswith(":") else _mentioned_value(found, name, kind, is_stated=is_stated)
    if (found := _IN_SENTENCE.match(text, end)) and (span := _stated_value(found, name, kind)):
        return span
    if found := _NEXT_WORD.match(text, end):
        is_option = name.startswith("-") and not found[0].lstrip().startswith("-")
        is_compound = "_" in name if name.isupper() else name.lower().endswith(_SETTING_ENDINGS)
        starts_line = _SETTING_START.search(text[max(start - 40, 0) : start])
        is_setting = (starts_line or is_compound) and _LINE_END.match(text, found.end())
        # An option's or a setting's value is no word of a sentence, whatever the name.
        sure_kind = SecretKind.PASSWORD if kind is SecretKind.TOKEN and (is_option or is_setting) else kind
        if span := _mentioned_value(found, name, sure_kind, is_stated=bool(is_option or is_setting)):
            return span
    return _later_in_sentence(text, end) if kind is SecretKind.PASSWORD and not name.startswith("-") else None


def _later_in_sentence(text: str, end: int) -> Span | None:
    """A word that looks like a password, in a sentence about one."""
    stop = _SENTENCE_END.search(text, end, end + 120)
    for word in _LATER_WORD.finditer(text, end, stop.start() if stop else end + 120):
        is_address = re.search(r"@[\w.-]+:?$|^\d+-?[a-z]+$|^u?int\d+$", word[1])
        if looks_chosen(word[1]) and re.search(r"\d\d|\d.*[!#$%]|[!#$%@].*\d", word[1]) and not is_address:
            return word.span(1)
    return None


def _value_of(found: re.Match[str]) -> tuple[str, int, bool]:
    """The value without the punctuation after it, where it starts, and whether it is in quotes."""
    if found["quoted"] is not None:
        return found["quoted"], found.start("quoted"), True
    value = _NEXT_PARAMETER.split(found["bare"], maxsplit=1)[0].removesuffix("**")
    return value.rstrip(".,;:)]}>\\"), found.start("bare"), False


def _assigned_value(found: re.Match[str], name: str, kind: SecretKind) -> Span | None:
    value, start, is_quoted = _value_of(found)
    text, end = found.string, start + len(value)
    if len(value) < 3 or is_placeholder(value) or is_place(value) or is_keyword(value):
        return None
    if kind is SecretKind.MAYBE:
        is_secret = looks_generated(value) and ":" not in value and (is_quoted or not _is_expression(value))
    elif kind is SecretKind.TOKEN and not _could_be_token(value, name):
        is_secret = False
    elif found.re is _ASSIGNED[-1]:
        is_secret = _could_be_argument(value, name, kind, found)
    elif (
        is_quoted
        and kind is SecretKind.TOKEN
        and _VARIABLE.fullmatch(value)
        and value.lower().endswith(("token", "key"))
    ):
        is_secret = False
    elif is_quoted:
        # With several ordinary words it is a message or a label, such as "Password is too short".
        is_secret = not value[0].isspace() and "${" not in value and sum(map(is_ordinary_word, value.split())) < 2
    else:
        is_secret = _is_literal(text, start, end, name)
        if kind is SecretKind.PASSWORD and value.isalpha():
            end = _phrase_end(text, end)
    return (start, end) if is_secret else None


def _is_literal(text: str, start: int, end: int, name: str) -> bool:
    """Whether a value with no quotes is a setting's own text, and not a variable, a type or the start of a sentence."""
    value, ends_line = text[start:end], _LINE_END.match(text, end)
    is_tight = text[start - 1] == "=" and not text[start - 2].isspace()
    if is_tight and name.isupper():
        return not re.match(r"[\w.]+[(\[]([\w.]*$|[\"'])", text[start : end + 1].rstrip(")]\n"))
    is_setting = ends_line and (is_tight or text[max(start - 40, 0) : start].rstrip().endswith(":"))
    if _is_expression(value):
        return bool(is_setting) and not re.search(r"[(\[{<]|^[Uui]\w*\d", value) and not kind_of(value)
    if not (_VARIABLE.fullmatch(value) or (value.isalpha() and kind_of(value))) or looks_generated(value):
        return not is_ordinary_word(value)
    if re.match(r"[)}]|,\s|,$" if is_tight else r"[,;)}]| [?=|&+]", text[end : end + 2]):
        return False
    if is_setting:
        is_type = value[0].isupper() and kind_of(name) is not SecretKind.PASSWORD and kind_of(value)
        return value != name and not is_type
    return not is_ordinary_word(value) and not (kind_of(value) and not is_tight and not value[0].isupper())


def _is_expression(value: str) -> bool:
    return is_code(value) and not looks_generated(re.split(r"[(\[]", value)[0])


def _could_be_token(value: str, name: str) -> bool:
    if value.isdigit():
        return len(value) >= 12 or (len(value) >= 4 and bool(re.search("pin|otp|code|pass|pw", name.lower())))
    if (name.isupper() and not name.endswith("_KEY")) or name.lower().endswith(("secret", "pass", "pw")):
        return True
    return " " not in value and (looks_chosen(value) or len(value) >= 8)


def _could_be_argument(value: str, name: str, kind: SecretKind, found: re.Match[str]) -> bool:
    """Whether the string after a name in a call is its value. In ("password", "nickname") it is not."""
    around = found.string[max(found.start() - len(name) - 40, 0) : found.start("quoted")]
    is_set_here = name.isupper() or "." in name or bool(_SETTER.search(around))
    if "{" in value or "/" in value:
        return False
    is_word = is_set_here and " " not in value and not value.isupper() and not kind_of(value)
    return looks_chosen(value) or looks_generated(value) or is_word


def _stated_value(found: re.Match[str], name: str, kind: SecretKind) -> Span | None:
    """The value in a sentence. A link such as "to" may come before the real one: "the password to the vault is x"."""
    between = found.string[found.start() : _value_of(found)[1]]
    is_direct = bool(re.search(r" (?:is|was|ist|est|es|lautet|(?:set|changed) to)\b|^ (?:to |- \Z)|^'s \Z", between))
    # "Send the token to the server" gives no value.
    if kind is not SecretKind.PASSWORD and between in (" to ", " to `", " - "):
        is_direct = False
    # "The token's owner" and "passwords to check" state no value.
    is_possessive = between == "'s " and name.lower() != "password"
    is_plural = name.endswith("s") and not name.endswith("ss")
    span = _mentioned_value(found, name, kind, is_stated=is_direct and not is_plural and not is_possessive)
    if span and re.search("phrase|mnemonic", name) and found["quoted"] is None:
        return span[0], _phrase_end(found.string, span[1])
    if not span and found.end() - found.start() < 30 and " to " in between:
        later = _IN_SENTENCE.match(found.string, found.end())
        return later and _mentioned_value(later, name, kind, is_stated=" is " in later[0])
    return span


def _mentioned_value(found: re.Match[str], name: str, kind: SecretKind, *, is_stated: bool) -> Span | None:
    """A value with only words or spaces before it. If `is_stated`, they say that it is the secret."""
    value, start, is_quoted = _value_of(found)
    if not is_quoted:
        value = value.rstrip("?")
    if len(value) < 4 or is_placeholder(value) or is_place(value) or is_ordinary_word(value.rstrip("!")):
        return None
    if _is_expression(value) or value == name:
        return None
    if kind is SecretKind.TOKEN and name in ("pass", "pw") and looks_chosen(value) and not re.search("[=./]", value):
        is_secret = True
    elif kind is SecretKind.PASSWORD:
        is_literal = is_quoted and " " not in value and not kind_of(value)
        is_secret = is_stated or is_literal or looks_chosen(value) or looks_generated(value) or value.isdigit()
    elif kind is SecretKind.TOKEN:
        is_word = bool(re.fullmatch("[A-Za-z-]{8,}", value)) and not kind_of(value) and found[0].count(" ") <= 2
        is_word = is_word and not is_ordinary_word(value.rpartition("-")[2])
        is_pin = value.isdigit() and _could_be_token(value, name)
        is_secret = looks_generated(value) or (is_stated and (looks_chosen(value) or is_word or is_pin))
    else:
        is_secret = looks_generated(value) and len(value) >= 16
    return (start, start + len(value)) if is_secret else None


def _phrase_end(text: str, end: int) -> int:
    """Return where a password of several words ends: with its clause, unless the words read as a sentence."""
    rest = re.compile(r"(?: [A-Za-z]{1,20}){1,23}(?=[.,;]|[ \t]*\r?$)", re.MULTILINE).match(text, end)
    words = rest[0].split() if rest else []
    return rest.end() if rest and 2 * sum(map(is_ordinary_word, words)) < len(words) else end
