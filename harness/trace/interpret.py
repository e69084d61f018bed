from followthrough.harness.trace.assessment import assess_call as interpret  # noqa MOVED
