from followthrough.harness.trace.messages import common_prefix_length as shared_start  # noqa MOVED
