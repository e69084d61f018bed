from followthrough.evals.reference.knowledge import current_knowledge as current_playbook  # noqa MOVED
from followthrough.evals.reference.knowledge import ScenarioKnowledge as Playbook  # noqa MOVED
from followthrough.evals.reference.knowledge import use_knowledge as briefed_with  # noqa MOVED
