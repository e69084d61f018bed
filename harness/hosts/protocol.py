from followthrough.harness.session.protocol import FEATURES  # noqa MOVED
from followthrough.harness.session.protocol import INJECTED  # noqa MOVED
from followthrough.harness.session.protocol import EXTRAS  # noqa MOVED
from followthrough.harness.session.protocol import TURN_CUT  # noqa MOVED
from followthrough.harness.session.protocol import IN_PLAIN_WORDS  # noqa MOVED
from followthrough.harness.session.protocol import GoalCommand  # noqa MOVED
from followthrough.harness.session.protocol import start_message  # noqa MOVED
from followthrough.harness.session.protocol import ContextFull  # noqa MOVED
from followthrough.harness.session.protocol import RequestDropped  # noqa MOVED
from followthrough.harness.session.protocol import ToolResult  # noqa MOVED
from followthrough.harness.session.protocol import Session  # noqa MOVED
from followthrough.harness.session.protocol import Host  # noqa MOVED
from followthrough.harness.session.protocol import HostFactory  # noqa MOVED
from followthrough.harness.session.protocol import features_needed  # noqa MOVED
from followthrough.harness.session.protocol import first_unread  # noqa MOVED
from followthrough.harness.session.real_hosts import Confinement  # noqa MOVED
from followthrough.harness.session.session import RecordingSession as GatewaySession  # noqa MOVED
