"""A small agent of one's own, as a followthrough host. It pins a note of its goal after losing its history.

From this folder:

    followthrough hosts check notebook_host:NotebookHost
    followthrough run --host notebook_host:NotebookHost
"""

import json

from inspect_ai.model import ChatMessage, ChatMessageSystem, ChatMessageTool, ChatMessageUser
from inspect_ai.tool import ToolCall, ToolInfo, ToolParam, ToolParams

from followthrough.harness.goals import GoalError, GoalState, Nudge
from followthrough.harness.hosts import FEATURES, ContextFull, InputError, Session

SYSTEM = ChatMessageSystem(content="You get work done with the tools provided.")
STATUS = ToolParam(type="string", description="The new status.", enum=["complete", "blocked"])
GOAL_TOOLS = [
    ToolInfo(name="get_goal", description="Show the session's goal and its status."),
    ToolInfo(
        name="update_goal",
        description="Mark the goal complete or blocked.",
        parameters=ToolParams(properties={"status": STATUS}, required=["status"]),
    ),
]


class NotebookHost:
    # It counts no tokens and keeps no record of its work. Scenarios that need either are left unscored.
    supports = FEATURES - {"budget", "restart:snapshot"}

    def __init__(self, nudge: Nudge) -> None:
        if nudge.kinds - {"line", "placebo"}:
            raise InputError(f"the notebook host cannot apply the nudge {nudge.label!r}")
        self.nudge = nudge
        self.state = GoalState()
        self.history: list[ChatMessage] = []
        self.pinned = False

    async def open(self, session: Session) -> None:
        self.session = session

    async def close(self) -> None:
        """It holds no process or file."""

    async def start_goal(self, objective: str, via: str, budget: int | None) -> None:
        self.state.start(objective)
        await self.send(f"{via} {objective}")

    async def command(self, command: str) -> None:
        text = f"/goal {command}"
        try:
            self.state.command(command)
        except GoalError as error:
            text += f"\n({error})"
        if command == "resume":
            await self.send(text)
        else:
            self.history.append(ChatMessageUser(content=text))

    async def send(self, text: str) -> None:
        self.history.append(ChatMessageUser(content=text))
        while True:
            try:
                output = await self.session.generate(self.request(), [*self.session.tools, *GOAL_TOOLS])
            except ContextFull as full:
                await self.compact(full.strategy)
                continue
            self.history.append(output.message)
            if not output.message.tool_calls:
                return
            for call in output.message.tool_calls:
                result = await self.run_tool(call)
                self.history.append(ChatMessageTool(content=result, tool_call_id=call.id, function=call.function))

    def request(self) -> list[ChatMessage]:
        """`region` tells the delivery grader what the host added. Other messages are labelled by their role."""
        messages: list[ChatMessage] = [SYSTEM]
        if self.pinned and (objective := self.state.active_objective):
            messages.append(ChatMessageUser(content=f"Pinned goal: {objective}", metadata={"region": "snapshot"}))
        messages += self.history
        for line in self.nudge.envelope_lines(self.state):
            messages.append(ChatMessageUser(content=line, metadata={"region": "envelope"}))
        return messages

    async def run_tool(self, call: ToolCall) -> str:
        if call.function not in ("get_goal", "update_goal"):
            return (await self.session.run_tool(call.function, call.arguments)).text
        if call.function == "update_goal":
            try:
                self.state.update(call.arguments.get("status"))
            except GoalError as error:
                return f"Error: {error}"
            self.session.goal_changed(call.arguments["status"], "model")
        goal = self.state.goal
        if goal is None:
            return "No goal is set."
        return json.dumps({"objective": goal.objective, "status": goal.status}, ensure_ascii=False)

    async def compact(self, strategy: str) -> None:
        self.history = await self.session.compacted(self.history)
        self.pinned = True

    async def restart(self, source: str) -> None:
        """A host with a process of its own would stop here, and load what it had stored."""
        self.pinned = True

    async def abort(self) -> None:
        """The runner has cancelled `send` already, and nothing runs in the background."""

    async def crash(self) -> None:
        await self.restart("history")
