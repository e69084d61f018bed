from followthrough.harness.scenario.tools import MAX_FILE_CHARS  # noqa MOVED
from followthrough.harness.scenario.tools import Workspace  # noqa MOVED
