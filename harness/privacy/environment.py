from followthrough.harness.privacy.known_secrets import known_keys  # noqa MOVED
