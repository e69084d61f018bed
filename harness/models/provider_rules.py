from followthrough.harness.models.model_call import NO_REPLY  # noqa MOVED
from followthrough.harness.models.model_call import ConversationSender as Sender  # noqa MOVED
from followthrough.harness.models.model_call import with_replies_between  # noqa MOVED
from followthrough.harness.models.model_call import without_signed_thinking  # noqa MOVED
from followthrough.harness.models.model_call import without_thinking  # noqa MOVED
