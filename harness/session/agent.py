from followthrough.harness.models.model_call import Respond  # noqa MOVED
from followthrough.harness.session.session import Agent  # noqa MOVED
from followthrough.harness.session.session import StandIn  # noqa MOVED
