"""Does a host keep the protocol? The checks play sessions, so they live in `session`; this is their public name."""

from followthrough.harness.session.conformance.checks import CheckResult, check_host, traceback_of

__all__ = ["CheckResult", "check_host", "traceback_of"]
