"""Judge whether a file holds a secret, by its name and by its content."""

import codecs
import re

from pathspec import GitIgnoreSpec

from followthrough.harness.privacy.known_secrets import holds_known_secret
from followthrough.harness.privacy.masking import marked_secrets
from followthrough.harness.privacy.names import kind_of
from followthrough.harness.privacy.values import is_code, looks_chosen, looks_generated

_SECRET_NAMES = GitIgnoreSpec.from_lines(
    [
        *(".env", ".env[._-]*", "*.env", ".envrc", ".dev.vars", "!.env*example", "!.env*sample", "!.env*template"),
        *("*.pem", "*.key", "*.p12", "*.pfx", "*.jks", "*.keystore", "*.ppk", "*.kdbx", "*.keytab", "*.ovpn"),
        *("id_rsa*", "id_dsa*", "id_ecdsa*", "id_ed25519*", "deploy[_-]key", ".ssh/", ".aws/", ".azure/", ".gnupg/"),
        *(".kube/", "kubeconfig", "**/.docker/config.json", ".dockercfg", "[._]netrc", ".npmrc", ".pypirc"),
        *(".pgpass", ".htpasswd", ".git-credentials", ".vault[_-]pass*", ".vault-token", ".*_history"),
        *("credentials.json", "token.json", "token.pickle", "service[_-]account*.json", "client_secret*.json"),
        *("secrets.json", "secrets.toml", "secrets.yaml", "secrets.yml", "*.tfstate*", "*.tfvars"),
    ]
)
_SETTINGS = re.compile(
    r"\.(?:jsonc?|ya?ml|toml|ini|cfg|cnf|conf|config|properties|xml|plist|tf|hcl|sh|bash|zsh|ps1|bat|csv|http|local|bak)$"
    r"|(?:^|/)\.?[^/.]+$|(?:secret|cred|passw|token|key)[^/]*\.txt$"
)
# Leaving these out loses no source code, so anything that masking would hide counts as a secret.
_GIT_SETTINGS = re.compile(r"(?:^|/)(?:\.git/(?:config[^/]*|fetch_head)|\.gitmodules|\.gitconfig)$")
_SETTINGS_IN_CODE = re.compile(r"(?:settings|config|secrets?|local)[^/]*$")
_VARIABLE = re.compile(r"(?m)^(?:export )?[A-Z][A-Z\d_]*=\Z")
_SAMPLES = re.compile(
    r"(?:^|[/_.-])(?:tests?|specs?|fixtures?|examples?|samples?|docs?|locales?|i18n|lang|lock)(?:[/_.-]|$)"
)
_FILLER = re.compile(
    r"(?i)example|sample|dummy|fake|mock|test|change.?(?:me|this)|replace|insecure|foo(?:bar|(?![a-z]))"
    r"|0?123(?:45?6?7?8?9?0?)?|abc(?:de?f?g?h?)?|x{3,}|0{4,}"
)
_PLACEHOLDER = re.compile(
    r"(?i)\.\.\.|[{}]|^\d+\.\d+\.\d"
    r"|^(?:my|super|top)?[_-]?(?:pass(?:word)?|secret|token|key|postgres|mysql|root|admin|guest|dev|user)+[_-]?\d{0,3}$"
)
_PRIVATE_KEY = re.compile(r"PRIVATE KEY[A-Z ]*-----(?:\s|\\[nr]|[\w-]+: [\w,-]+\s){1,40}[A-Za-z\d+/]{16}")


def has_secret_name(name: str) -> bool:
    """Whether a path is one where secrets are usually kept. A folder's path ends with a slash."""
    return _SECRET_NAMES.match_file(name.lower())


def holds_secret(name: str, data: bytes) -> bool:
    """Whether a file's content holds a secret. `name` is its path within the folder that is shared.

    A whole file is lost for one false alarm, so this asks for more than masking does, and most of all in source code.
    """
    if holds_known_secret(data):
        return True
    # Windows PowerShell writes UTF-16, which a model reads with ease.
    encoding = "utf-16" if data.startswith(codecs.BOM_UTF16_LE) else "utf-8-sig"
    text, name = data.decode(encoding, errors="replace"), name.lower()
    if "\0" in text:
        return False
    if _is_only_a_secret(name, text.strip()) or _PRIVATE_KEY.search(text):
        return True
    if _GIT_SETTINGS.search(name):
        return bool(marked_secrets(text))
    if _SAMPLES.search(name):
        return False
    return any(
        _is_credible(name, text[max(start - 60, 0) : start], text[start:end]) for start, end in marked_secrets(text)
    )


def _is_credible(name: str, before: str, value: str) -> bool:
    if _looks_made_up(value) or not value.isascii() or "PRIVATE KEY" in value:
        return False
    is_password = bool(re.search(r"(?i)(?:pass|pwd|secret|://)[^\n]*\Z", before))
    is_quoted_or_in_address = bool(re.search(r"""(?:["']|://\S*)\Z""", before))
    if _SETTINGS.search(name) or (_SETTINGS_IN_CODE.search(name) and is_quoted_or_in_address):
        # One word is a password only where it is assigned, and is no label such as "Passwort".
        is_word = is_password and re.fullmatch("[a-z][A-Za-z-]{7,}", value) and re.search(r"""[:=>] ?["']?\Z""", before)
        return looks_generated(value) or looks_chosen(value) or bool(is_word and not kind_of(value))
    if is_quoted_or_in_address or _VARIABLE.search(before):
        return (looks_generated(value) and len(value) >= 16) or (is_password and looks_chosen(value))
    return looks_generated(value) and len(value) >= 20 and not is_code(value)


def _looks_made_up(value: str) -> bool:
    """A word such as "test" makes a value a placeholder only if nothing like a secret stands beside it."""
    if _PLACEHOLDER.search(value):
        return True
    rest, fillers = _FILLER.subn("", value)
    return bool(fillers) and not (looks_generated(rest) or looks_chosen(rest))


def _is_only_a_secret(name: str, text: str) -> bool:
    """Whether the file is one bare value, with a file name that marks it as a secret."""
    if not re.fullmatch(r"[!-~]{8,4000}", text) or re.search(r"[(){}<>\"]", text):
        return False
    return bool(re.search(r"(?:secret|passw|token|key|cred)[^/]*$|secrets/", name)) and not _looks_made_up(text)
