from followthrough.harness.privacy.known_secrets import known_secrets  # noqa MOVED
from followthrough.harness.privacy.known_secrets import holds_known_secret  # noqa MOVED
from followthrough.harness.privacy.known_secrets import prepare_scanner  # noqa MOVED
