from followthrough.harness.trace.trace import Effects  # noqa MOVED
from followthrough.harness.trace.trace import FileEffect  # noqa MOVED
