"""Find secrets that no name marks: by their place in a command, an address, a call or a table, or by their look."""

import re
from collections.abc import Callable, Iterator
from functools import cache, partial

from ahocorasick_rs import AhoCorasick

from followthrough.harness.privacy.names import SecretKind, Span, kind_of
from followthrough.harness.privacy.values import (
    is_keyword,
    is_ordinary_word,
    is_placeholder,
    looks_chosen,
    looks_generated,
)

# In each pattern, the last group that takes part is the secret.
_ARGUMENT = r"""(?:\\?"([^"\n]+?)\\?"|'([^'\n]+)'|([^\s"'`-][^\s"'`]*))"""
_STRING = r"""\\?["']([^"'\n]{1,200}?)\\?["']"""
_OTHER_STRING = r"""(?:\\?["'][^"'\n]{0,200}["']|[\w.$]{1,40})"""
_SAME_COMMAND = r"(?:[^\n|;&]|\\\n){0,300}?"

# Programs, and the option after which they take a password.
_PASSWORD_OPTIONS = {
    "mysql mariadb 7z 7za rar unrar": r"-p",
    "sshpass mongo login bcp keychain": r"-p ?",
    "sqlcmd isql osql bcp zip ipmitool mosquitto_ ssh-keygen security": r"-P ?",
    "ssh-keygen": r"-N ?",
    "redis-cli valkey-cli keydb-cli": r"(?:-a|(?i:auth)) ",
    "ldap -password": r"-w ?",
    "openssl": r"-[kK] ",
    "snmp": r"(?:-[cAX]|community) ",
    "nmcli username": r"(?:password|secret) (?:\d )?(?=\S+(?: ifname|\s*\Z|\r?\n))",
    "isakmp tacacs-server radius-server": r"key (?:\d )?",
    "mysqladmin": r"password ",
    "-command": r"[\"']echo ",
    "signtool certutil": r"[/-]p ",
    "alias": r"(?:set \S+ https?:\S+ \S+) ",
    "setuser": r">",
    "useradd usermod": r"-p ",
    "vault": r"login ",
    "wpa_passphrase add_user change_password": r"(?<=[edr] )(?:\"[^\"]*\"|\S+) ",
    "htpasswd": r"-\w*b\w* (?:-\w+ )*(?:\S*[./]\S* )?\S+ ",
    "curl": r"(?:-b|--cookie) (?=\S+=)",
    "secret put-parameter": r"(?:--body|--value|--secret-string|--data-file=- <<<)[ =]",
}
# Each with the words, in lower case, of which a text needs one to be worth the search.
_PLACES = (
    # Addresses and connection strings.
    ("://", r"://[^\s:/@\"']{0,100}:(?!\d{1,5}[/?])([^\s\"'`]{1,200})@[\w\[$<{.-]"),
    ("://", r"(?:https?|git\+https)://([\w.~%-]{16,})(?::[\w-]*)?@"),
    (
        "://",
        r"(?i)[?&#](?:amp;)?(?:key|sig|signature|x-\w+-signature|code|appid|sid|session|ticket)=([^\s&\"'`<>)]{6,})",
    ),
    ("hook", r"(?i)https://\S{0,60}hooks?\b[^\s\"']{0,120}/((?=[\w-]*\d|[\w-]*(?-i:[A-Z]))[\w-]{16,})"),
    (
        "@",
        r":(?<=\w:)(?<!mailto:)(?<!mail:)([^\s:/\"'@]{4,100})@(?:[A-Za-z][\w.-]*:\d{2,5}\b|\d+(?:\.\d+){3})",
    ),
    ("option key", rf"(?m)^\s*option key {_ARGUMENT}"),
    ("password", rf"(?im)\bpassword (?:for (?:user )?)?[\w@.-]+ = {_ARGUMENT}$"),
    ("password", r"(?i)\bpassword[,;:] (?:type|enter|use) ([^\s\"'`]+?)\.?(?:\Z|\n)"),
    ("key content", r"Key Content\s*: ([^\r\n]+)"),
    ("]:", r"(?m)^\[[\w.-]+\]:\d+\s+\S+:(\S+)"),
    ("@tcp(|@unix(|@/", r"\w:([^\s\"'`]{1,100})@(?:tcp\(|unix\(|/\w)"),
    (
        "sqlplus|oracle:|expdp|impdp|rman|sqlldr|connect",
        r"(?:sqlplus|thin:|expdp|impdp|rman|sqlldr|connect)[^\n/]{0,30}\w/([^\s@/]+)(?:@| as )",
    ),
    (":54|:64|*:", r"(?m)^[\s\d→]{0,12}(?:echo [\"'])?[\w.*-]+:(?:\d{4,5}|\*):[\w*-]+:[\w*.@-]+:([^\s\"']+)"),
    ("login", r"\blogin\s+\S+\s+password\s+(\S+)"),
    # Headers.
    (
        "authorization",
        r"(?i)authorization\\?[\"']?\]?\s?[:=,]?\s?[\\f$]?[\"'`]?"
        r"(?:basic|bearer|token|digest|apikey|api-key|key|bot|negotiate|ntlm|ssws|splunk) ([^\s\"'`\\]+)",
    ),
    ("cookie", r"""(?i)cookies?\\?["']?\]?\s?[:=,]\s?\\?["']?([\w.%-]+=[^\s"'\\;]+(?:; ?[\w.%-]+=[^\s"'\\;]+)*)"""),
    ("\ttrue\t|\tfalse\t", r"\t(?:TRUE|FALSE)\t\d+\t\S+\t(\S+)"),
    # Commands.
    (
        " -",
        r"""\s(?:-[a-zA-Z]{0,4}u|-U|-a|--(?:proxy-)?user|--auth|--[\w-]*creds)[ =]?["']?"""
        r"""(?!\d+:\d|\+)[\w.@\\/+$-]{0,80}[:%](?!//)([^\s"'`]+)""",
    ),
    ("lftp", r"lftp [^\n]{0,60}-u [^\s,]+,(\S+)"),
    (
        " -p",
        rf"(?:\s-[uU] ?\S+|\s--user(?:name)?[ =]\S+)(?: -\w \S+){{0,3}}"
        rf" -[pP] ?(?![\d:]+\s|[a-z_]{{1,5}}\b){_ARGUMENT}",
    ),
    ("/user:|/p:|/pass", rf"(?i)(?:net use [^\n]{{0,80}}/user:\S+ |\s/(?:p|pass|password):){_ARGUMENT}"),
    ("net use", rf"(?i)net user? [^\s/]+ (?![/\\]){_ARGUMENT}"),
    ("pass:", r"\spass:([^\s\"'`]+)"),
    (
        "echo|printf",
        rf"(?:echo|printf)(?: -\w+| '%s')? {_ARGUMENT} ?\|[^\n|]{{0,120}}"
        r"(?:sudo -\w*S|-stdin|passwd|--with-token|secret|base64|kinit|cryptsetup|-fd 0)",
    ),
    ("<<<", rf"(?:sudo -S|-stdin|passwd|--with-token)[^\n]{{0,120}}<<< ?{_ARGUMENT}"),
    ("securestring", rf"(?i)ConvertTo-SecureString (?:-String |-AsPlainText |-Force )*{_ARGUMENT}"),
    ("auth", r"(?m)(?:^AUTH|> (?i:auth)) (?:\S+ )?(\S+)$"),
    (
        "stats auth|btoa(|b64encode(|base64",
        r"""(?:stats auth |(?:btoa|b64encode|Buffer\.from)\(b?["'])[\w.@-]+:([^\s"']+)""",
    ),
    ("set password", rf"(?i)set password for \S+ ?= ?(?:password\()?{_STRING}"),
    (
        "value",
        rf"(?i)value[\"']?: {_ARGUMENT},?\s+[\"']?(?:name|key)[\"']?: [\"']?\w*(?:password|pass|secret|token|_key)\b",
    ),
    (" -p", r"(?<!mkdir) -[pP] ?[\"']?((?=\w*[A-Za-z]\d\w*[A-Za-z]\w*\d|\w*[!@#%]\w*\d)[\w!@#%]{8,})(?=[\s\"']|$)"),
    (
        " set ",
        rf"(?i)\bset (?:-\S+ )*[\w.:/-]*(?:password|secret|token|access_key|api_?key|requirepass) "
        rf"{_ARGUMENT}(?=\s*(?:\Z|\n|&&|--))",
    ),
    ("identified", rf"(?i)(?:user|grant)\b[^\n]{{0,120}} identified (?:with \S+ )?by (?:password )?{_ARGUMENT}"),
    ("assword", rf"assword:?\s?[\"']\)?[\s;]{{1,20}}(?:\w+\.)?send(?:line)?[ (]{_STRING}"),
    # Calls that take a user and a password, or a key.
    (
        "auth|login|credential|basic|bind|wifi.|pw_set",
        rf"(?i)(?:(?:auth|credentials?)\s?[=:]\s?[(\[]"
        r"|(?:auth(?:enticat\w+)?|login|credentials?(?:provider)?|\.basic|_bind_s|wifi\.begin|pw_set)\()"
        rf"\s*(?:\"\", )?{_OTHER_STRING},\s*{_STRING}",
    ),
    (
        "connect|mysqli|pdo(|sequelize(",
        rf"(?:[cC]onnect(?:ion)?|mysqli|PDO|Sequelize)\((?:{_OTHER_STRING},\s*){{2}}{_STRING}",
    ),
    (
        "jwt.|hmac",
        rf"(?:jwt\.(?:sign|verify|encode|decode)|createHmac)\((?:\{{[^{{}}]{{0,200}}\}}|{_OTHER_STRING}),\s*{_STRING}",
    ),
    ("hashpw|bcrypt|password_hash|hmac.new", rf"(?:hashpw|bcrypt\.hash\w*|password_hash|hmac\.new)\(b?{_STRING}"),
    (
        "_user(|user(|authorize(",
        rf"(?i)(?:(?:create|add|register)_?(?:super)?user|authorize)\((?:{_OTHER_STRING},\s*){{1,2}}{_STRING}\)",
    ),
    # Prose.
    (
        "password",
        r"(?i)\b(?:use|using|enter|type|with) (?:the )?password (?![a-z]+(?:ion|ing|er|ed)\b)"
        r"([^\s\"'`]+?)(?: (?:to|for|and|when|if|on)\b|[.,]?(?:\Z|\n)|[.,] )",
    ),
    (
        "password|passphrase",
        r"(?i)\b(?:use|using|try|enter|type|with|used) [\"'`]?([^\s\"'`]+)[\"'`]? "
        r"(?:as|for) (?:the |your |my |its |a )?(?:\w+ )?pass(?:word|phrase)\b",
    ),
    (
        "password",
        r"(?i)\b(?:user(?:name)?|login|as) \S+(?:,| and| with)+ (?:the )?password ([^\s\"'`]+?)(?:[.,;]?(?:\s|$))",
    ),
    ("password", r"""(?i)(?:^|\s)["'`]?(?=\S{0,40}[\d!])(\S{1,80}?)["'`]? is (?:the|my|our) (?:\w+ )?password\b"""),
    (
        "cred|login|log in|sign in",
        r"(?i)(?:\bcred(?:ential)?s(?: are| is|:)|\b(?:log ?in|sign in)(?: with| as| is|:)) "
        r"`?(?:admin|root|\S+@\S+|[\w.-]+(?=`? / ))`? ?/ ?`?([^\s`/]+?)[`.,]*(?:\s|$)",
    ),
    (
        "key|token|secret|password",
        r"(?i)(?:(?<!public )\bkey|token|secret|password)s?\b"
        r"(?:(?!commit|sha|hash|digest|id\b)[\w ,:'`\"()\n]){1,70}?\b([a-f\d]{32,})\b",
    ),
    # Stored hashes, which can be cracked, and private keys, even one that is cut off.
    ("$1$|$2a$|$2b$|$2y$|$5$|$6$|$y$|$apr1$|$argon2", r"(\$(?:[156y]|2[aby]|apr1|argon2\w+)\$[\w./$=,+-]{16,})"),
    (
        "private key",
        r"(?s)(-*BEGIN [A-Z\d ]{0,20}PRIVATE KEY[A-Z ]*-*(?:\s|\\[nr]).*?"
        r"(?:END [A-Z\d ]{0,20}PRIVATE KEY[A-Z ]*-*|\Z))",
    ),
    ("private-lines:", r"Private-Lines: \d+\s+([A-Za-z\d+/=\s]+)"),
    # Tokens whose length has changed before, so that the library's exact formats may miss them.
    (
        "sk-|k_live|k_test|github_pat|ghp_|gho_|ghs_|glpat-|hf_|xox|whsec_|akia|asia|ya29.",
        r"\b((?:sk-|[rs]k_(?:live|test)_|github_pat_|gh[pos]_|glpat-|xox[a-z]-|whsec_|ya29\.)"
        r"(?=[\w-]*[\dA-Z])[\w-]{16,}|hf_[A-Za-z\d]{20,}|A[KS]IA[A-Z\d]{16})",
    ),
    ("eyj", r"\b(eyJ[\w-]{8,}\.[\w-]{4,}(?:\.[\w-]*)?)"),
)
_LOGIN_PAIR = re.compile(
    r"(?i)\b(?:cred(?:ential)?s|log ?in|sign in|user(?:name)? ?/ ?pass(?:word)?)\b[^\n/]{0,50}?"
    r"[\s`'\"][\w.@-]+[`'\"]?(?: / |/|:| and )[`'\"]?([^\s`'\"/]+?)[`'\".,)]*(?:\s|$)"
)
_SIGN_IN_WORD = re.compile(r"[!@#$&](?<=[\w-].)")
_WORD_WITH_SIGN = re.compile(r"""(?:^|[\s"'`=:(])(?=[\w-]{1,30}[!@#$&])([\w!@#$%&*-]{8,32})(?=[\s"'`),;]|\.?$|\. )""")
# A package's version, an issue's number, a class that a compiler made, or other code.
_NO_PASSWORD = re.compile(r"^[A-Za-z_-]+(?:@v?\d{1,2}|#\d+|\$\w{1,2})$|_|&&")
_SECRET_OBJECT = re.compile(r"(?m)^[ \t]*(?:stringData|data):[ \t]*\r?\n((?:[ \t]+[\w.-]+: .*(?:\n|$))+)")
_SECRET_BLOCK = re.compile(
    r"(?im)^([ \t]{0,40})([\w-]{0,40}(?:passwords|auth_users|secrets|keys|tokens|credentials)):[ \t]*\r?\n"
    r"((?:\1[ \t-].*(?:\n|$))+)"
)
_BLOCK_VALUE = re.compile(r"""(?m)(?::|^[ \t]*-) ["']?([^\s"']+)["']?\r?$""")
_JUMBLE = re.compile(r"""(?<=[\s"'`=:>,(])(?=[A-Za-z]*\d+[A-Za-z]+\d)[A-Za-z\d]{8,64}(?=[\s"'`<,;)&]|\.?$|\. )""")
_SECRET_WORD = re.compile(r"(?i)passw|pwd|secret|token|credential|auth(?!or\b)|login|(?<!public)(?<!public )key")
_FIELD_VALUE = re.compile(r": (\S.*)")
_INSERT = re.compile(r"(?i)\(([\w\s,`\"]{1,400})\)\s*values\s*\(([^\n]{1,2000})\)")
_TOKEN = re.compile(r"[A-Za-z\d_+/=-]{20,}")
_PREFIXED_HEX = re.compile(r"(?:[a-z\d]{2,8}_){1,3}[a-f\d]{32,}")
_PUBLIC = re.compile(
    r"[A-Z]{1,6}_kw|baf[yk]|k51|0x[\dA-Fa-f]{1,40}$|sha\d+-"
    r"|(?:toolu|srvtoolu|msg|req|call|resp|chatcmpl|rs|fc)[_-]|AAAA[BCE]\w{2}[zj]|Qm\w{44}$"
)


def placed_secrets(text: str, lowered: str) -> Iterator[Span]:
    """Yield the start and end of each secret that its place gives away. `lowered` is the text in lower case."""
    cue_finder, searches = _cued_searches()
    cues = cue_finder.find_matches_as_indexes(lowered, overlapping=True)
    for search in {searches[index] for index, _, _ in cues}:
        yield from search(text)


def _matches(pattern: str, text: str) -> Iterator[Span]:
    for found in re.finditer(pattern, text):
        group = found.lastindex or 0
        if not is_placeholder(found[group]) and not is_keyword(found[group]):
            yield found.span(group)


def _login_pairs(text: str) -> Iterator[Span]:
    """The second half of "sign in as bob / x"."""
    for found in _LOGIN_PAIR.finditer(text):
        if looks_chosen(found[1]) and not re.search(r"\.[a-z]+$|^v?[\d.:-]+[A-Z]?", found[1]):
            yield found.span(1)


def _secret_objects(text: str) -> Iterator[Span]:
    """Every value of a Kubernetes Secret."""
    for found in _SECRET_OBJECT.finditer(text):
        yield from (value.span(1) for value in _FIELD_VALUE.finditer(text, *found.span(1)))


def _secret_blocks(text: str) -> Iterator[Span]:
    """The values under a heading such as `passwords:` in YAML."""
    for block in _SECRET_BLOCK.finditer(text):
        holds_passwords = re.search("(?i)passwords|users", block[2])
        for found in _BLOCK_VALUE.finditer(text, *block.span(3)):
            value = found[1]
            if not is_placeholder(value) and not is_keyword(value) and (holds_passwords or looks_generated(value)):
                yield found.span(1)


def _jumbles_near_a_cue(text: str) -> Iterator[Span]:
    """Jumbles of letters and digits on a line that speaks of secrets, in whatever syntax."""
    for found in _JUMBLE.finditer(text):
        around = text[max(found.start() - 120, 0) : found.end() + 60]
        line = next(line for line in around.split("\n") if found[0] in line)
        line = line.replace(found[0], "")
        if _SECRET_WORD.search(line) and not re.fullmatch("[a-f\\d]+", found[0]) and looks_chosen(found[0]):
            yield found.span()


def strong_passwords(text: str) -> Iterator[Span]:
    """Yield each word with both cases, a digit and a sign, as rules for passwords demand."""
    if not _SIGN_IN_WORD.search(text):
        return
    for word in _WORD_WITH_SIGN.finditer(text):
        if all(re.search(kind, word[1]) for kind in ("[a-z]", "[A-Z]", r"\d")) and not _NO_PASSWORD.search(word[1]):
            yield word.span(1)


def random_tokens(text: str) -> Iterator[Span]:
    """Yield the start and end of each long run of random characters. Hashes and ids in hex are not such."""
    for token in _TOKEN.finditer(text):
        if _PUBLIC.match(token[0]):
            continue
        if _PREFIXED_HEX.fullmatch(token[0]):
            yield token.span()
        parts = [part for part in re.finditer(r"[A-Za-z\d]{12,}", token[0]) if _is_random(part[0])]
        is_path = len(re.findall(r"/[a-z_-]{3,}(?=/)", token[0])) > 1
        if parts and not is_path and looks_generated(token[0]):
            name = re.match(r"[A-Za-z_-]+=(?=[^=])", token[0])
            yield token.start() + (name.end() if name else 0), token.end()
        else:
            yield from (
                (token.start() + part.start(), token.start() + part.end()) for part in parts if len(part[0]) >= 20
            )


def _is_random(word: str) -> bool:
    if sum(map(str.isupper, word)) >= 3 and sum(map(str.islower, word)) >= 3:
        return looks_generated(word)
    return len(word) >= 24 and len(re.findall("[g-zG-Z]", word)) >= 6 and len(re.findall(r"\d+", word)) >= 3


def _secret_columns(text: str) -> Iterator[Span]:
    """The cells under a heading such as "password", in CSV, a drawn table or an SQL insert."""
    for found in _INSERT.finditer(text):
        values = re.finditer(r"'([^']*)'|[^\s,][^,]*", found[2])
        for heading, literal in zip(found[1].split(","), values, strict=False):
            if literal[1] and _is_secret_heading(heading):
                yield found.start(2) + literal.start(1), found.start(2) + literal.end(1)
    separator, columns, width, position = "", list[int](), 0, 0
    for line in text.split("\n"):
        cells = line.split(separator) if columns else []
        if columns and len(cells) == width:
            for column in columns:
                value = cells[column].strip(" `\"'\r")
                start = position + sum(len(cell) + 1 for cell in cells[:column]) + cells[column].find(value)
                if not is_placeholder(value) and not is_ordinary_word(value) and " " not in value:
                    yield start, start + len(value)
        elif line.strip("-+=| \r"):
            columns = []
            if len(line) < 400 and (separator := next((each for each in "|\t,;" if each in line), "")):
                cells = line.split(separator)
                width = len(cells)
                is_code = separator != "|" and not all(cell and cell[0] not in " \t" for cell in cells)
                if not is_code and re.fullmatch(r"[\w \t,;|\"*\r-]*", line):
                    columns = [column for column, cell in enumerate(cells) if _is_secret_heading(cell)]
        position += len(line) + 1


def _is_secret_heading(heading: str) -> bool:
    return (
        len(heading.split()) <= 3
        and not heading.strip().lower().endswith("auth")
        and kind_of(heading) in (SecretKind.PASSWORD, SecretKind.TOKEN)
    )


@cache
def _cued_searches() -> tuple[AhoCorasick, list[Callable[[str], Iterator[Span]]]]:
    """A finder of all cues at once, and the search that each calls for. Running every search would be too slow."""
    commands = [
        (program, rf"(?i:{re.escape(program)}){_SAME_COMMAND}\s{option}{_ARGUMENT}")
        for programs, option in _PASSWORD_OPTIONS.items()
        for program in programs.split()
    ]
    searches: list[tuple[str, Callable[[str], Iterator[Span]]]] = [
        *((cues, partial(_matches, pattern)) for cues, pattern in (*commands, *_PLACES)),
        ("cred|login|log in|sign in|/pass|/ pass", _login_pairs),
        ("passwords:|users:|secrets:|keys:|tokens:|credentials:", _secret_blocks),
        ("passw|pwd|secret|token|cred|auth|login|key", _jumbles_near_a_cue),
        ("kind: secret", _secret_objects),
        ("pass|pwd|secret|token|api", _secret_columns),
    ]
    cued = [(cue, search) for cues, search in searches for cue in cues.split("|")]
    return AhoCorasick([cue for cue, _ in cued]), [search for _, search in cued]
