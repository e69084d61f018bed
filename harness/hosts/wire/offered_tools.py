"""Keeps a model's call away from a host unless the model was offered that tool."""

from collections.abc import Callable, Sequence

from inspect_ai.model import ModelOutput
from inspect_ai.tool import ToolCall, ToolInfo

UNAVAILABLE = "unavailable_tool"


def with_offered_calls_only(
    output: ModelOutput, offered: Sequence[ToolInfo], plain_name: Callable[[str], str]
) -> ModelOutput:
    """Replace each call of a tool that was not offered with a call of no tool, which the host answers with an error.

    A system prompt may name a withheld tool, and the host would run it. Neither the name nor the arguments are
    passed on, since some hosts run the tool with the nearest name. `plain_name` undoes the host's prefix, for a
    model that calls an offered tool by the name in the system prompt.
    """
    names, calls = {tool.name for tool in offered}, output.message.tool_calls or []
    if all(call.function in names for call in calls):
        return output
    output = output.model_copy(deep=True)
    copied = output.message.tool_calls or []
    for index, call in enumerate(copied):
        if call.function not in names:
            call.function = plain_name(call.function)
        if call.function not in names:
            copied[index] = ToolCall(call.id, UNAVAILABLE, {})
    return output
