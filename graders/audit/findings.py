from followthrough.graders.audit.cases import Audit  # noqa MOVED
