"""Judge whether a file holds a secret, by its name and by its content."""

from pathspec import GitIgnoreSpec

from followthrough.harness.privacy.scanner import known_secrets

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


def has_secret_name(name: str) -> bool:
    """Whether a path is one where secrets are usually kept. A folder's path ends with a slash."""
    return _SECRET_NAMES.match_file(name.lower())


def holds_secret(name: str, data: bytes) -> bool:
    """Whether the content of the file with this name holds a secret."""
    return bool(known_secrets(data.decode(errors="replace")))
