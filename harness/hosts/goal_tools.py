"""The builtin host's own tools, the same in every arm."""

import json
from typing import Any

from followthrough.harness.goals import GoalError, GoalState, Memory
from followthrough.harness.session.protocol import Session, ToolResult
from followthrough.harness.worlds.simulated import tool_info

MAX_SEARCH_HITS = 200
MORE_HITS = "More events match; narrow the query."
NO_HITS = "No event matches."

GOAL_TOOLS = [
    tool_info("get_goal", "Show the session's goal and its status.", {}),
    tool_info(
        "update_goal",
        "Mark the goal complete when all of it is done, or blocked when nothing more can be done without the user.",
        {"status": ["complete", "blocked"]},
    ),
]
SEARCH_TOOL = tool_info(
    "search_memory",
    "Search this session's memory for events that hold every given word. 'goal' and 'action' are kinds of event.",
    {"query": "string"},
)


def get_goal(state: GoalState) -> ToolResult:
    """Show the goal and its status."""
    if state.goal is None:
        return ToolResult("No goal is set.", "ok")
    return ToolResult(
        json.dumps({"objective": state.goal.objective, "status": state.goal.status}, ensure_ascii=False), "ok"
    )


def update_goal(state: GoalState, arguments: dict[str, Any], session: Session) -> ToolResult:
    """Set the goal's status for the model, and report a change to the session."""
    before = state.goal
    try:
        state.update(arguments.get("status"))
    except GoalError as error:
        return ToolResult(f"Error: {error}", "invalid")
    if state.goal and state.goal != before:
        session.goal_changed(state.goal.status, "model")
    return ToolResult(f"The goal is now {arguments['status']}.", "ok")


def search_memory(state: GoalState, memory: Memory, arguments: dict[str, Any]) -> ToolResult:
    """Return the remembered events that hold every word of the query."""
    if not isinstance(query := arguments.get("query"), str):
        return ToolResult("Error: query should be a string", "invalid")
    hits = memory.search(query, state)
    if len(hits) > MAX_SEARCH_HITS:
        hits[MAX_SEARCH_HITS:] = [MORE_HITS]
    return ToolResult("\n".join(hits) or NO_HITS, "ok")
