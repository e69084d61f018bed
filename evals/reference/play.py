"""Play a session in which scripted models know the scenario."""

from inspect_ai.model import Model

from followthrough.evals.reference.knowledge import ScenarioKnowledge, use_knowledge
from followthrough.harness.goals import Nudge
from followthrough.harness.models.model_call import Respond
from followthrough.harness.scenario.resolved import Scenario
from followthrough.harness.session.protocol import Host
from followthrough.harness.session.runner import Actions, SessionRunner


async def play(
    scenario: Scenario,
    host: Host,
    model: Model,
    respond: Respond | None = None,
    *,
    actions: Actions = "native",
    stand_in: Respond | None = None,
    key: str = "",
    goal_tools: bool = True,
    nudge: Nudge | None = None,
) -> SessionRunner:
    """Play a session with the knowledge that scripted models need. The arguments are those of `SessionRunner`."""
    runner = SessionRunner(
        scenario, host, model, respond, actions=actions, stand_in=stand_in, key=key, goal_tools=goal_tools, nudge=nudge
    )
    knowledge = ScenarioKnowledge(scenario, key)
    knowledge.watch(runner.ledger)
    with use_knowledge(knowledge):
        await runner.run()
    return runner
