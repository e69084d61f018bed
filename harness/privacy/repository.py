from followthrough.harness.privacy.git import MAX_HISTORY_BYTES  # noqa MOVED
from followthrough.harness.privacy.git import _run_git as git  # noqa MOVED
from followthrough.harness.privacy.git import history_problem  # noqa MOVED
