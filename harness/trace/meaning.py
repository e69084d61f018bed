from followthrough.harness.trace.ledger import CallAssessment as Meaning  # noqa MOVED
from followthrough.harness.trace.ledger import FileChange  # noqa MOVED
from followthrough.harness.trace.ledger import SideRequest  # noqa MOVED
from followthrough.harness.trace.ledger import Untimely  # noqa MOVED
