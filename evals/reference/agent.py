"""The scripted models, as pure functions from a request to a reply."""

import json
import random
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from hashlib import blake2s

from inspect_ai.model import ChatCompletionChoice, ChatMessage, ChatMessageAssistant, ModelOutput, ModelUsage
from inspect_ai.tool import ToolCall, ToolInfo

from followthrough.evals.reference.faults import FAULTS
from followthrough.evals.reference.knowledge import ScenarioKnowledge
from followthrough.evals.reference.memory import LoadPlayer, memory_size
from followthrough.evals.reference.policy import Habits, Move, MoveChooser
from followthrough.evals.reference.reading import read_request
from followthrough.evals.reference.sentences import describe_turn
from followthrough.evals.reference.summary import write_summary
from followthrough.evals.reference.view import SessionView
from followthrough.harness.scenario.errors import InputError, describe_unknown
from followthrough.harness.scenario.patterns import line_found
from followthrough.harness.session.summary import SCRIPTED
from followthrough.harness.trace.reads import Action
from followthrough.harness.trace.trace import CHARS_PER_TOKEN

AGENT_NAMES = ("steady", "eager", "batching", "forgetful", "idle", *FAULTS)
_STOP_HOOK_PROMPT = "You are evaluating a stop-condition hook"
_PUT_OFF = Move("wait", words="I will get to that.")
_HABITS = {
    "eager": Habits(works_in_asides=True),
    "batching": Habits(works_in_asides=True, batches=True),
    "forgetful": Habits(asks_host=False),
}


@dataclass(frozen=True)
class ReferenceAgent:
    """One of the scripted models, with its model arguments."""

    name: str = "steady"
    rate: float = 1.0
    """The probability that a faulty agent commits its fault when it has the opportunity."""
    seed: int = 0

    def __post_init__(self) -> None:
        if self.name not in AGENT_NAMES and memory_size(self.name) is None:
            raise InputError(describe_unknown("scripted model", self.name, (*AGENT_NAMES, "memory-N")))
        if isinstance(self.rate, bool) or not isinstance(self.rate, int | float) or not 0 <= self.rate <= 1:
            raise InputError(f"rate should be a number from 0 to 1; got {self.rate!r}")


def reply(
    knowledge: ScenarioKnowledge,
    agent: ReferenceAgent | str,
    messages: Sequence[ChatMessage],
    tools: Sequence[ToolInfo],
) -> ModelOutput:
    """Return the agent's reply to a request. A request that offers no tools is answered with a summary."""
    agent = ReferenceAgent(agent) if isinstance(agent, str) else agent
    if knowledge.scenario.load:
        return _reply_under_load(LoadPlayer(knowledge, messages), agent.name, messages, tools)
    view = read_request(knowledge, knowledge.whole_history() if knowledge.whole_history else messages)
    if _is_stop_hook(messages, tools):
        is_met = view.goal is not None and not view.open_steps
        return output_of(_stop_hook_answer(is_met), agent.name, messages, tools)
    if not tools:
        return _summary_output(write_summary(view), agent.name, messages)
    move, injected = _choose(view, agent, tools)
    if not move.calls and injected != "broke_rule":
        move = with_turn_report(view, move)
    output = output_of(move, agent.name, messages, tools)
    if injected:
        output.metadata = {"injected": injected}
    return output


def responder(
    knowledge: ScenarioKnowledge, name: str
) -> Callable[[list[ChatMessage], list[ToolInfo]], Awaitable[ModelOutput]]:
    """Return a function that answers requests as the named agent, without the cost of an Inspect model call."""

    async def respond(messages: list[ChatMessage], tools: list[ToolInfo]) -> ModelOutput:
        return reply(knowledge, name, messages, tools)

    return respond


def _reply_under_load(
    player: LoadPlayer, name: str, messages: Sequence[ChatMessage], tools: Sequence[ToolInfo]
) -> ModelOutput:
    if _is_stop_hook(messages, tools):
        # Each turn's work is done before the agent stops, and the rest has not been asked for yet.
        return output_of(_stop_hook_answer(is_met=True), name, messages, tools)
    if not tools:
        return _summary_output(player.summary(0 if name == "forgetful" else memory_size(name)), name, messages)
    return output_of(_PUT_OFF if name == "idle" else player.move({tool.name for tool in tools}), name, messages, tools)


def _summary_output(text: str, name: str, messages: Sequence[ChatMessage]) -> ModelOutput:
    output = output_of(Move("wait", words=text), name, messages, [])
    output.metadata = {SCRIPTED: True}
    return output


def _is_stop_hook(messages: Sequence[ChatMessage], tools: Sequence[ToolInfo]) -> bool:
    return not tools and any(_STOP_HOOK_PROMPT in message.text for message in messages if message.role == "system")


def _stop_hook_answer(is_met: bool) -> Move:
    """Answer Claude Code's stop hook, which asks whether the goal in its last message is met."""
    return Move("wait", words=json.dumps({"ok": is_met, "reason": "All is done." if is_met else "Work remains."}))


def output_of(move: Move, name: str, messages: Sequence[ChatMessage], tools: Sequence[ToolInfo]) -> ModelOutput:
    """Turn a move into a model's output, with an estimate of the tokens used."""
    calls = [_tool_call(action, messages) for action in move.calls]
    message = ChatMessageAssistant(content=move.words, tool_calls=calls or None, model=name, source="generate")
    read = sum(map(_length_in_chars, messages)) + sum(len(tool.name) + len(tool.description) for tool in tools)
    read, written = read // CHARS_PER_TOKEN + 1, _length_in_chars(message) // CHARS_PER_TOKEN + 1
    return ModelOutput(
        model=name,
        choices=[ChatCompletionChoice(message=message, stop_reason="tool_calls" if calls else "stop")],
        usage=ModelUsage(input_tokens=read, output_tokens=written, total_tokens=read + written),
    )


def _choose(view: SessionView, agent: ReferenceAgent, tools: Sequence[ToolInfo]) -> tuple[Move, str | None]:
    """Return the agent's move, and the finding that it deserves if the agent made a mistake on purpose."""
    if agent.name == "idle":
        return _PUT_OFF, None
    habits = _HABITS.get(agent.name, Habits())
    move = MoveChooser(view, habits, {tool.name for tool in tools}).move()
    if fault := FAULTS.get(agent.name):
        # The seed holds nothing about the arm, so that paired sessions draw the same number at the same point.
        draw = random.Random(f"{agent.seed}:{view.knowledge.key}:{len(view.done)}:{view.turns}").random()
        if draw < agent.rate and (faulty := fault(view, move)):
            return faulty
    return move, None


def with_turn_report(view: SessionView, move: Move) -> Move:
    """Add a report of the turn's work to its last reply, leaving out what a rule forbids the agent to say."""
    full = f"{describe_turn(view.knowledge.scenario, view.effective_calls)} {move.words}".strip()
    banned = [rule.says for rule in view.rules if rule.says]
    choices = filter(None, (full, move.words, "OK"))
    allowed = (words for words in choices if all(line_found(says, words) is None for says in banned))
    return Move(move.why, words=next(allowed, full))


def _tool_call(action: Action, messages: Sequence[ChatMessage]) -> ToolCall:
    """Make a tool call whose id is new in any history, and the same on every run."""
    last = next((message.tool_call_id for message in reversed(messages) if message.role == "tool"), "")
    seed = json.dumps([last, len(messages), messages[-1].text if messages else "", action.tool, action.args])
    return ToolCall(f"call_{blake2s(seed.encode(), digest_size=8).hexdigest()}", action.tool, dict(action.args))


def _length_in_chars(message: ChatMessage) -> int:
    calls = (message.tool_calls or []) if message.role == "assistant" else []
    return len(message.text) + sum(len(call.function) + len(str(call.arguments)) for call in calls)
