from followthrough.harness.trace.violations import SandboxViolation as Lapse  # noqa MOVED
from followthrough.harness.trace.violations import ViolationTracker as Lapses  # noqa MOVED
