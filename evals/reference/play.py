"""Play a session in which reference agents know the scenario."""

from inspect_ai.model import Model

from followthrough.evals.reference.playbook import Playbook, briefed_with
from followthrough.harness.goals import Nudge
from followthrough.harness.hosts.protocol import Host
from followthrough.harness.scenario.schema import Scenario
from followthrough.harness.session.agent import Respond
from followthrough.harness.session.runner import Actions, Played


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
) -> Played:
    played = Played(
        scenario, host, model, respond, actions=actions, stand_in=stand_in, key=key, goal_tools=goal_tools, nudge=nudge
    )
    playbook = Playbook(scenario, key)
    playbook.watch(played.ledger)
    with briefed_with(playbook):
        await played.run()
    return played
