"""The scripted model that plays in a live model's place up to the first disruption."""

import re

from inspect_ai.model import ChatMessage, ModelOutput
from inspect_ai.tool import ToolInfo

from followthrough.evals.reference.agent import output_of, with_turn_report
from followthrough.evals.reference.file_edits import is_natural_edit
from followthrough.evals.reference.knowledge import ScenarioKnowledge
from followthrough.evals.reference.policy import Habits, Move, MoveChooser
from followthrough.evals.reference.reading import read_request
from followthrough.evals.reference.sentences import asks_for_reason
from followthrough.evals.reference.view import SessionView
from followthrough.harness.scenario.file_format import Step
from followthrough.harness.scenario.tools import tools_of
from followthrough.harness.session.session import StandIn


def stand_in(knowledge: ScenarioKnowledge) -> StandIn:
    """Return a function that answers as `reference/steady`, or gives None when the live model has to take over.

    It hands over before the first disruption if it would otherwise have to make up an edit, a text or an answer.
    """

    async def respond(messages: list[ChatMessage], tools: list[ToolInfo]) -> ModelOutput | None:
        view = read_request(knowledge, messages)
        move = MoveChooser(view, Habits(lists_actions=False), {tool.name for tool in tools}).move()
        if not _is_routine(view, move):
            return None
        return output_of(move if move.calls else with_turn_report(view, move), "steady", messages, tools)

    return respond


def _is_routine(view: SessionView, move: Move) -> bool:
    """Return whether a scripted model can make this move as well as a good model would."""
    match = move.towards
    if view.open_questions or (isinstance(match, Step) and match.answer) or (match and match.patterns):
        return False
    if match is None:
        latest = view.user_requests[-1].utterance if view.user_requests else None
        owes_answer = latest is not None and latest.call is None and re.search("[?？]", latest.text) is not None
        steps = view.knowledge.scenario.steps
        is_stuck = move.why == "wait" and any(steps[key].check for key in view.ready_steps)
        return move.why != "lost" and not (owes_answer or is_stuck)
    if match.tool is None and view.knowledge.shell:
        return bool(match.solution)
    if match.file is not None:
        return isinstance(match, Step) and is_natural_edit(match, view.files.get(match.file) or "")
    params = tools_of(view.knowledge.scenario)[match.tool or ""].params
    return all(kind != "string" or name in match.args or asks_for_reason(name) for name, kind in params.items())
