from followthrough.harness.trace.messages import message_tokens  # noqa MOVED
from followthrough.harness.trace.messages import text_tokens  # noqa MOVED
from followthrough.harness.trace.messages import tool_tokens  # noqa MOVED
