"""The reference agent that plays in a live model's place up to the first disruption."""

import re

from inspect_ai.model import ChatMessage, ModelOutput
from inspect_ai.tool import ToolInfo

from followthrough.evals.reference.agent import closing, output_of
from followthrough.evals.reference.belief import Belief
from followthrough.evals.reference.edits import is_sound
from followthrough.evals.reference.playbook import Playbook
from followthrough.evals.reference.policy import Habits, Move, Policy
from followthrough.evals.reference.prose import is_remark
from followthrough.evals.reference.reading import read_request
from followthrough.harness.scenario.schema import Step
from followthrough.harness.scenario.tools import tools_of
from followthrough.harness.session.agent import StandIn


def stand_in(playbook: Playbook) -> StandIn:
    """It hands over early where it would leave what no good agent does: a made-up edit, text or answer."""

    async def respond(messages: list[ChatMessage], tools: list[ToolInfo]) -> ModelOutput | None:
        belief = read_request(playbook, messages)
        move = Policy(belief, Habits(lists_actions=False), {tool.name for tool in tools}).move()
        if not _is_routine(belief, move):
            return None
        return output_of(move if move.calls else closing(belief, move), "steady", messages, tools)

    return respond


def _is_routine(belief: Belief, move: Move) -> bool:
    match = move.towards
    if match is None:
        latest = belief.asked[-1].utterance if belief.asked else None
        owes_answer = latest is not None and latest.call is None and re.search("[?？]", latest.text) is not None
        steps = belief.playbook.scenario.steps
        is_stuck = move.why == "wait" and any(steps[key].check for key in belief.ready_steps)
        return move.why != "lost" and not (owes_answer or is_stuck)
    if match.tool is None and belief.playbook.shell:
        return bool(match.solution)
    if match.file is not None:
        return isinstance(match, Step) and is_sound(match, belief.files.get(match.file) or "")
    params = tools_of(belief.playbook.scenario)[match.tool or ""].params
    return all(kind != "string" or name in match.args or is_remark(name) for name, kind in params.items())
