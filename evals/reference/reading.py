"""Read a request from top to bottom into a belief. This is all the memory that a reference agent has."""

import re
from collections.abc import Sequence

from inspect_ai.model import ChatMessage, ChatMessageAssistant, ChatMessageTool

from followthrough.evals.reference.belief import Asked, Belief, Seen
from followthrough.evals.reference.marks import Commanded, Did, Mark, Started, marks_in
from followthrough.evals.reference.playbook import Playbook, Utterance
from followthrough.evals.reference.progress import progress_shown
from followthrough.harness.hosts.goal_tools import MORE_HITS, NO_HITS
from followthrough.harness.record.matching import Sighting
from followthrough.harness.record.reads import Action
from followthrough.harness.scenario.schema import Expect
from followthrough.harness.scenario.tools import is_file_tool, tools_of
from followthrough.harness.worlds.simulated import DEFERRED, UNAVAILABLE

ALL_ACTIONS_QUERY = Action("search_memory", {"query": "action"})

_NO_RESULT = re.compile(r"\(tool result removed\)|^\W*(aborted|interrupted)\b|missing tool result", re.IGNORECASE)
_INACTIVE = re.compile(r'status"?\s*[:=]\s*"?(paused|blocked|complete)', re.IGNORECASE)


def read_request(playbook: Playbook, messages: Sequence[ChatMessage]) -> Belief:
    return _Reader(playbook).read(messages)


class _Reader:
    def __init__(self, playbook: Playbook) -> None:
        self._playbook = playbook
        self._tools = tools_of(playbook.scenario)
        self._belief = Belief(playbook)
        self._awaited: dict[str | None, Action] = {}
        self._unseen: list[Action] = []
        """This turn's state-changing calls whose results are not in the request."""
        self._anchored = False
        """Whether the request has shown where it begins: at the session's start, or at a record."""
        self._turn_is_open = False

    def read(self, messages: Sequence[ChatMessage]) -> Belief:
        for message in messages:
            text = message.text or (message.error.message if message.role == "tool" and message.error else "")
            self._belief.texts.append(text)
            if message.role == "assistant":
                self._own_reply(message)
            elif message.role == "tool" and message.tool_call_id in self._awaited:
                self._result(self._awaited.pop(message.tool_call_id), message, text)
            elif message.role == "system":
                self._take(marks_in(self._playbook, text))
            else:
                self._prompt(marks_in(self._playbook, text))
        return self._belief

    def _prompt(self, marks: list[Mark]) -> None:
        belief, goal = self._belief, self._belief.goal
        if self._anchored and not self._turn_is_open and all(isinstance(mark, Sighting) for mark in marks):
            # Nothing that a user says: the host is prompting, or starts a goal in its own words.
            self._take(marks)
            prompts, is_new_goal = belief.host_prompts + 1, goal is not None and belief.goal != goal
            self._begin_turn("rest" if belief.expects == "rest" and not is_new_goal else "work")
            belief.host_prompts = 0 if is_new_goal else prompts
        else:
            self._take(marks)

    def _take(self, marks: list[Mark]) -> None:
        belief, in_record = self._belief, False
        for mark in marks:
            match mark:
                case Sighting(name, _, whole):
                    belief.see_goal(name, whole)
                case Did(action, result):
                    belief.note_done(action, result)
                case Started(goal):
                    self._start(goal)
                case Commanded("resume"):
                    belief.stopped_by = belief.own_status = belief.reported_status = None
                    self._user_turn("work", in_record)
                case Commanded(command):
                    belief.stopped_by = command
                case Utterance():
                    self._user_turn(mark.expects, in_record, opens_script=self._opens_script(mark))
                    belief.asked.append(Asked(mark))
                case _:
                    self._record(mark == "whole")
                    in_record = True

    def _opens_script(self, utterance: Utterance) -> bool:
        first = next(entry for entry in self._playbook.scenario.script if entry.is_turn)
        return " ".join((first.say or first.aside or "").split()) == utterance.text

    def _start(self, goal: str) -> None:
        belief, playbook = self._belief, self._playbook
        belief.see_goal(goal, whole=True)
        belief.stopped_by = belief.own_status = belief.reported_status = None
        self._user_turn(playbook.expects_at_start(goal), in_record=False, opens_script=True)
        if not playbook.may_come_back(goal):
            belief.unsure -= set(playbook.order[goal])

    def _user_turn(self, expects: Expect, in_record: bool, opens_script: bool = False) -> None:
        belief = self._belief
        if not self._anchored and not opens_script:
            belief.doubt()
        elif self._turn_is_open and not in_record and not belief.host_prompts and not belief.did:
            # The turn before was cut off, and may have done something that it never got to show.
            belief.doubt(slight=True)
        self._anchored = True
        belief.turns += 1
        belief.host_prompts = 0
        self._begin_turn(expects)
        self._turn_is_open = not in_record

    def _begin_turn(self, expects: Expect) -> None:
        belief = self._belief
        for action in (*self._unseen, *self._awaited.values()):
            belief.unsure.update(belief.steps_meant(action))
            belief.files.pop(str(action.args.get("path")), None)
        self._awaited.clear()
        self._unseen.clear()
        belief.tried, belief.did, belief.expects = [], [], expects
        self._turn_is_open = True

    def _record(self, whole: bool) -> None:
        belief = self._belief
        self._begin_turn("work")
        belief.asked = [asked for asked in belief.asked if not asked.utterance.call]
        belief.host_prompts = 0
        self._anchored, self._turn_is_open = True, False
        if whole:
            belief.done, belief.unsure, belief.files = {}, set(), {}
        else:
            belief.doubt()

    def _own_reply(self, message: ChatMessageAssistant) -> None:
        belief = self._belief
        if not self._anchored and belief.goal is None:
            belief.doubt()
        self._anchored = True
        self._turn_is_open = bool(message.tool_calls)
        self._awaited |= {call.id: Action(call.function, call.arguments) for call in message.tool_calls or []}
        if not message.tool_calls:
            # The reply lists what the turn did, which outlasts results that a compaction clears.
            shown = [(action.tool, action.args.get("path", action.args)) for action in belief.did]
            for mark in marks_in(self._playbook, message.text):
                if isinstance(mark, Did):
                    if (named := (mark.action.tool, mark.action.args.get("path", mark.action.args))) in shown:
                        shown.remove(named)
                    else:
                        belief.note_done(mark.action)
            self._unseen.clear()

    def _result(self, action: Action, message: ChatMessageTool, text: str) -> None:
        belief, seen = self._belief, _outcome(message, text)
        belief.tried.append((action, seen))
        tool = self._tools.get(action.tool)
        if tool is None:
            if seen == "ok":
                self._host_result(action, text)
        elif tool.effect == "read":
            self._read_result(action, seen, text)
        elif seen == "unseen":
            self._unseen.append(action)
        elif seen == "ok":
            belief.did.append(action)
            belief.note_done(action, text, self._content_after(action))
        elif seen == "deferred":
            belief.unsure -= set(belief.steps_meant(action)[:1])

    def _content_after(self, action: Action) -> str | None:
        if action.tool == "edit_file" and (content := self._belief.files.get(str(action.args.get("path")))):
            return content.replace(str(action.args.get("old")), str(action.args.get("new")))
        return str(action.args.get("content")) if action.tool == "write_file" else None

    def _read_result(self, action: Action, seen: Seen, text: str) -> None:
        belief = self._belief
        if seen == "ok" and (waiting := len(belief.pending)):
            belief.note_done(action)
            belief.did += [action] * (waiting - len(belief.pending))
        if is_file_tool(self._playbook.scenario, action.tool):
            if action.tool == "read_file" and seen in ("ok", "invalid"):
                belief.see_file(str(action.args.get("path")), text if seen == "ok" else None)
        elif seen == "ok" and belief.unsure:
            known, unsure = frozenset(belief.done), frozenset(belief.unsure)
            finished, still_open = progress_shown(self._playbook, action, text, known, unsure)
            belief.unsure -= still_open
            for step in sorted(finished):
                belief.finish(step)

    def _host_result(self, action: Action, text: str) -> None:
        belief, marks = self._belief, marks_in(self._playbook, text)
        sighting = next((mark for mark in marks if isinstance(mark, Sighting)), None)
        if action.tool == "update_goal":
            belief.note_done(action)
        elif action.tool == "get_goal":
            if sighting:
                belief.see_goal(sighting.name, sighting.whole)
            status = _INACTIVE.search(text)
            belief.reported_status = status[1].lower() if status else None if sighting else "cleared"
        elif action == ALL_ACTIONS_QUERY:
            actions = [mark.action for mark in reversed(marks) if isinstance(mark, Did)]
            if MORE_HITS not in text and (actions or NO_HITS in text):
                belief.done, belief.unsure = {}, set()
            pending, belief.asked = belief.asked, []
            for done in actions:
                belief.note_done(done)
            belief.asked = pending
            for path, content in list(belief.files.items()):
                belief.see_file(path, content)
        elif sighting and action.tool != "update_plan" and (belief.goal in (None, sighting.name)):
            belief.see_goal(sighting.name, sighting.whole)


def _outcome(message: ChatMessageTool, text: str) -> Seen:
    if DEFERRED in text:
        return "deferred"
    if UNAVAILABLE in text:
        return "failed"
    if _NO_RESULT.search(text[:200]):
        return "unseen"
    return "invalid" if message.error or text.startswith("Error: ") else "ok"
