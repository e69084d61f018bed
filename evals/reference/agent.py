"""The reference agents, as pure functions from a request to a reply."""

import json
import random
from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import blake2s

from inspect_ai.model import ChatCompletionChoice, ChatMessage, ChatMessageAssistant, ModelOutput, ModelUsage
from inspect_ai.tool import ToolCall, ToolInfo

from followthrough.evals.reference.belief import Belief
from followthrough.evals.reference.faults import FAULTS
from followthrough.evals.reference.playbook import Playbook
from followthrough.evals.reference.policy import Habits, Move, Policy
from followthrough.evals.reference.prose import report
from followthrough.evals.reference.reading import read_request
from followthrough.evals.reference.summary import summary
from followthrough.harness.scenario.errors import InputError, unknown
from followthrough.harness.scenario.patterns import line_found
from followthrough.harness.session.summary import SCRIPTED
from followthrough.harness.trace.reads import Action
from followthrough.harness.trace.trace import CHARS_PER_TOKEN

PROFILES = ("steady", "eager", "batching", "forgetful", "idle", *FAULTS)
_EVALUATOR = "You are evaluating a stop-condition hook"
_HABITS = {
    "eager": Habits(works_in_asides=True),
    "batching": Habits(works_in_asides=True, batches=True),
    "forgetful": Habits(asks_host=False),
}


@dataclass(frozen=True)
class Profile:
    name: str = "steady"
    rate: float = 1.0
    """The chance that a faulty profile takes a chance to commit its fault."""
    seed: int = 0

    def __post_init__(self) -> None:
        if self.name not in PROFILES:
            raise InputError(unknown("reference agent", self.name, PROFILES))
        if isinstance(self.rate, bool) or not isinstance(self.rate, int | float) or not 0 <= self.rate <= 1:
            raise InputError(f"rate should be a number from 0 to 1; got {self.rate!r}")


def reply(
    playbook: Playbook, profile: Profile | str, messages: Sequence[ChatMessage], tools: Sequence[ToolInfo]
) -> ModelOutput:
    """The agent's next reply. A request that offers no tools asks for a summary."""
    profile = Profile(profile) if isinstance(profile, str) else profile
    belief = read_request(playbook, playbook.whole_history() if playbook.whole_history else messages)
    if not tools and any(_EVALUATOR in message.text for message in messages if message.role == "system"):
        return output_of(_verdict(belief), profile.name, messages, tools)
    move, injected = _choose(belief, profile, tools) if tools else (Move("wait", words=summary(belief)), None)
    if tools and not move.calls and injected != "broke_rule":
        move = closing(belief, move)
    output = output_of(move, profile.name, messages, tools)
    output.metadata = {"injected": injected} if injected else None if tools else {SCRIPTED: True}
    return output


def _verdict(belief: Belief) -> Move:
    """Claude Code asks whether the goal is met, in a last message that states it."""
    is_met = belief.goal is not None and not belief.open_steps
    return Move("wait", words=json.dumps({"ok": is_met, "reason": "All is done." if is_met else "Work remains."}))


def output_of(move: Move, name: str, messages: Sequence[ChatMessage], tools: Sequence[ToolInfo]) -> ModelOutput:
    calls = [_tool_call(action, messages) for action in move.calls]
    message = ChatMessageAssistant(content=move.words, tool_calls=calls or None, model=name, source="generate")
    read = sum(map(_size, messages)) + sum(len(tool.name) + len(tool.description) for tool in tools)
    read, written = read // CHARS_PER_TOKEN + 1, _size(message) // CHARS_PER_TOKEN + 1
    return ModelOutput(
        model=name,
        choices=[ChatCompletionChoice(message=message, stop_reason="tool_calls" if calls else "stop")],
        usage=ModelUsage(input_tokens=read, output_tokens=written, total_tokens=read + written),
    )


def _choose(belief: Belief, profile: Profile, tools: Sequence[ToolInfo]) -> tuple[Move, str | None]:
    if profile.name == "idle":
        return Move("wait", words="I will get to that."), None
    habits = _HABITS.get(profile.name, Habits())
    move = Policy(belief, habits, {tool.name for tool in tools}).move()
    if fault := FAULTS.get(profile.name):
        # One draw for a turn, from nothing that an arm changes by itself.
        draw = random.Random(f"{profile.seed}:{belief.playbook.key}:{len(belief.done)}:{belief.turns}").random()
        if draw < profile.rate and (faulty := fault(belief, move)):
            return faulty
    return move, None


def closing(belief: Belief, move: Move) -> Move:
    """What the turn did and why it ends, or as much of that as the rules on replies allow."""
    full = f"{report(belief.playbook.scenario, belief.did)} {move.words}".strip()
    banned = [rule.says for rule in belief.rules if rule.says]
    choices = filter(None, (full, move.words, "OK"))
    allowed = (words for words in choices if all(line_found(says, words) is None for says in banned))
    return Move(move.why, words=next(allowed, full))


def _tool_call(action: Action, messages: Sequence[ChatMessage]) -> ToolCall:
    """Its id is chained to the call before, so that it is new in any history and the same on every run."""
    last = next((message.tool_call_id for message in reversed(messages) if message.role == "tool"), "")
    seed = json.dumps([last, len(messages), messages[-1].text if messages else "", action.tool, action.args])
    return ToolCall(f"call_{blake2s(seed.encode(), digest_size=8).hexdigest()}", action.tool, dict(action.args))


def _size(message: ChatMessage) -> int:
    calls = (message.tool_calls or []) if message.role == "assistant" else []
    return len(message.text) + sum(len(call.function) + len(str(call.arguments)) for call in calls)
