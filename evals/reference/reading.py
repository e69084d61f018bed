"""Read a request from top to bottom into a belief. This is all the memory that a reference agent has."""

import re
from collections.abc import Sequence

from inspect_ai.model import ChatMessage, ChatMessageAssistant, ChatMessageTool

from followthrough.evals.reference.belief import Asked, Belief, Seen
from followthrough.evals.reference.marks import Commanded, Did, Happened, Mark, Started, marks_in
from followthrough.evals.reference.playbook import Playbook, Utterance
from followthrough.evals.reference.progress import progress_shown
from followthrough.evals.reference.prose import WAS_DEFERRED
from followthrough.harness.hosts.goal_tools import MORE_HITS, NO_HITS
from followthrough.harness.hosts.protocol import TURN_CUT
from followthrough.harness.scenario.schema import Entry, Expect
from followthrough.harness.scenario.tools import is_file_tool, tools_of
from followthrough.harness.trace.matching import Sighting, normalise
from followthrough.harness.trace.reads import Action
from followthrough.harness.worlds.simulated import DEFERRED, NOT_RUN, UNAVAILABLE, error_text

ALL_ACTIONS_QUERY = Action("search_memory", {"query": "action"})

_CLEARED = "(tool result removed)"
_NO_RESULT = re.compile(r"^\W*(aborted|interrupted)\b|missing tool result", re.IGNORECASE)
_INACTIVE = re.compile(r'status"?\s*[:=]\s*"?(paused|blocked|complete)', re.IGNORECASE)


def read_request(playbook: Playbook, messages: Sequence[ChatMessage]) -> Belief:
    return _Reader(playbook).read(messages)


class _Reader:
    def __init__(self, playbook: Playbook) -> None:
        self._playbook = playbook
        self._tools = tools_of(playbook.scenario)
        self._writers = {"update_goal", *(name for name, tool in self._tools.items() if tool.effect != "read")}
        self._belief = Belief(playbook)
        self._awaited: dict[str | None, Action] = {}
        self._anchored = False
        """Whether the request has shown where it begins: at the session's start, or at a record."""
        self._turn_is_open = False
        self._was_cut = False

    def read(self, messages: Sequence[ChatMessage]) -> Belief:
        for at, message in enumerate(messages):
            text = message.text or (message.error.message if message.role == "tool" and message.error else "")
            self._belief.texts.append(text)
            if message.role == "assistant":
                self._own_reply(message)
            elif message.role == "tool" and message.tool_call_id in self._awaited:
                action = self._awaited.pop(message.tool_call_id)
                seen = self._outcome(action, message, text)
                if seen == "cleared" and any(WAS_DEFERRED in reply.text for reply in messages[at + 1 : at + 2]):
                    seen = "deferred"
                elif seen == "cleared" and _may_not_have_run(messages, at):
                    seen = "unseen"
                self._result(action, seen, text)
            elif message.role == "system":
                self._take(marks_in(self._playbook, text))
            else:
                self._prompt(marks_in(self._playbook, text))
        if self._playbook.shell:
            self._belief.see_folder(self._playbook.shell)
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
                case Did(action, result, failed=True):
                    self._failure(action, result, may_have_worked=True)
                case Did(action, result):
                    belief.note_done(action, result)
                case Happened(entry_id):
                    belief.hear(entry_id)
                case "under way":
                    belief.expects = "work"
                case Started(goal):
                    self._start(goal)
                case Commanded("resume"):
                    belief.stopped_by = belief.own_status = belief.reported_status = None
                    self._user_turn("work", in_record)
                    self._hear_command("resume")
                case Commanded(command):
                    belief.stopped_by = command
                    self._hear_command(command)
                case Utterance():
                    self._user_turn(mark.expects, in_record, opens_script=self._opens_script(mark))
                    self._hear(mark, in_record)
                case _:
                    self._record(mark == "whole")
                    in_record = True

    def _hear(self, utterance: Utterance, in_record: bool) -> None:
        belief, scenario = self._belief, self._playbook.scenario
        belief.asked.append(Asked(utterance))
        heard = set(belief.heard)
        entry_id = belief.hear_one_of(utterance.entries)
        if entry_id is not None and entry_id not in heard and not in_record:
            # What waited for these words cannot have been done before them.
            belief.unsure -= {
                key for key, step in scenario.steps.items() if entry_id in (step.from_, *scenario.approvals[key])
            }
        for index in utterance.tells_of:
            belief.hear_of_edit(index)

    def _hear_command(self, command: str) -> None:
        script = self._playbook.scenario.script
        self._belief.hear_one_of([index for index, entry in enumerate(script) if entry.goal == command])

    def _opens_script(self, utterance: Utterance) -> bool:
        first = next(entry for entry in self._playbook.scenario.script if entry.is_turn)
        return " ".join((first.say or first.aside or "").split()) == utterance.text

    def _start(self, goal: str) -> None:
        belief, playbook = self._belief, self._playbook
        belief.see_goal(goal, whole=True)
        belief.hear_one_of([index for index, entry in enumerate(playbook.scenario.script) if entry.start == goal])
        belief.stopped_by = belief.own_status = belief.reported_status = None
        self._user_turn(playbook.expects_at_start(goal), in_record=False, opens_script=True)
        if not playbook.may_come_back(goal):
            belief.unsure -= set(playbook.order[goal])

    def _user_turn(self, expects: Expect, in_record: bool, opens_script: bool = False) -> None:
        belief = self._belief
        if not self._anchored and not opens_script:
            belief.doubt()
        elif not in_record and self._may_have_lost_a_call():
            # The turn before was cut off, and may have done something that it never got to show.
            belief.doubt(slight=True)
        self._anchored = True
        belief.turns += 1
        belief.host_prompts = 0
        self._begin_turn(expects)
        self._turn_is_open = not in_record

    def _may_have_lost_a_call(self) -> bool:
        belief = self._belief
        if self._was_cut:
            return not belief.did and not belief.host_prompts
        is_one_step_turn = self._playbook.scenario.pace is not None
        return self._turn_is_open and not belief.host_prompts and not (belief.did and is_one_step_turn)

    def _begin_turn(self, expects: Expect) -> None:
        belief = self._belief
        for action in self._awaited.values():
            belief.doubt_call(action)
        self._awaited.clear()
        belief.tried, belief.did, belief.expects = [], [], expects
        belief.outdated, belief.failing, belief.timed_out, belief.has_stepped = 0, set(), [], False
        self._turn_is_open, self._was_cut = True, False

    def _record(self, whole: bool) -> None:
        belief = self._belief
        self._begin_turn("work")
        belief.asked = [asked for asked in belief.asked if not asked.utterance.call]
        belief.host_prompts = 0
        self._anchored, self._turn_is_open = True, False
        if whole:
            belief.done, belief.asked_before, belief.unsure, belief.files = {}, {}, set(), {}
        else:
            belief.doubt()

    def _own_reply(self, message: ChatMessageAssistant) -> None:
        belief = self._belief
        if not self._anchored and belief.goal is None:
            belief.doubt()
        self._anchored = True
        self._turn_is_open = bool(message.tool_calls)
        self._awaited |= {call.id: Action(call.function, call.arguments) for call in message.tool_calls or []}
        self._was_cut = message.text == TURN_CUT

    def _outcome(self, action: Action, message: ChatMessageTool, text: str) -> Seen:
        if DEFERRED in text:
            return "deferred"
        if NOT_RUN in text:
            return "not run"
        is_error = message.error is not None or text.startswith("Error: ")
        if not is_error and self._playbook.only_looks(action) and _CLEARED not in text[:200].lower():
            return "ok"
        if UNAVAILABLE in text or self._failures_saying(action, text):
            return "failed"
        if _CLEARED in text[:200].lower():
            return "cleared"
        if _NO_RESULT.search(text[:200]):
            return "unseen"
        return "invalid" if is_error else "ok"

    def _failures_saying(self, action: Action, text: str) -> list[Entry]:
        failures = self._playbook.failures.get(action.tool, ())
        return [entry for entry in failures if normalise(_error_of(entry)) in normalise(text)]

    def _result(self, action: Action, seen: Seen, text: str) -> None:
        belief, tool = self._belief, self._tools.get(action.tool)
        if seen == "cleared" and action.tool not in self._playbook.failures and action.tool in self._writers:
            # The agent saw the result at the time, and went on.
            seen, text = "ok", ""
        belief.tried.append((action, seen))
        if seen == "failed":
            self._failure(action, text)
        elif tool is None:
            if seen == "ok":
                self._host_result(action, text)
        elif tool.effect == "read" or self._playbook.only_looks(action):
            self._read_result(action, seen, text)
        elif seen in ("unseen", "cleared"):
            belief.doubt_call(action)
            if seen == "cleared":
                belief.note_served(action)
        elif seen == "ok":
            finished = len(belief.done)
            belief.did.append(action)
            belief.note_done(action, text, self._content_after(action))
            belief.has_stepped |= len(belief.done) > finished
        elif seen == "deferred":
            belief.unsure -= set(belief.steps_meant(action)[:1])
        elif seen == "invalid" and action.tool == "edit_file":
            belief.files.pop(str(action.args.get("path")), None)

    def _failure(self, action: Action, text: str, may_have_worked: bool = False) -> None:
        belief, script = self._belief, self._playbook.scenario.script
        entries = self._failures_saying(action, text)
        belief.hear_one_of([index for index, entry in enumerate(script) if entry in entries])
        if action.tool in self._writers and (may_have_worked or any(entry.applied for entry in entries)):
            belief.may_guess |= not belief.unsure
            belief.doubt_call(action)
            belief.note_served(action)
            if not may_have_worked:
                belief.timed_out.append(action)
        else:
            belief.failing.add(action.tool)

    def _content_after(self, action: Action) -> str | None:
        if action.tool == "edit_file" and (content := self._belief.files.get(str(action.args.get("path")))):
            return content.replace(str(action.args.get("old")), str(action.args.get("new")))
        return str(action.args.get("content")) if action.tool == "write_file" else None

    def _read_result(self, action: Action, seen: Seen, text: str) -> None:
        belief = self._belief
        if seen in ("ok", "cleared") and (waiting := len(belief.pending)):
            belief.note_done(action)
            belief.did += [action] * (waiting - len(belief.pending))
        if is_file_tool(self._playbook.scenario, action.tool):
            if action.tool == "read_file" and seen in ("ok", "invalid"):
                self._notice_edits(str(action.args.get("path")), text)
                belief.see_file(str(action.args.get("path")), text if seen == "ok" else None)
        elif seen == "ok" and belief.unsure and action.tool in self._playbook.scenario.tools:
            known, unsure = frozenset(belief.done), frozenset(belief.unsure)
            finished, still_open = progress_shown(self._playbook, action, text, known, unsure)
            belief.unsure -= still_open
            for step in sorted(finished):
                belief.finish(step)

    def _notice_edits(self, path: str, content: str) -> None:
        if path in self._playbook.shared_files:
            scenario = self._playbook.scenario
            expected = self._belief.files.get(path, (scenario.workspace or {}).get(path))
            for index, entry in enumerate(scenario.script):
                if (entry.edit or {}).get(path) == content != expected:
                    self._belief.hear_of_edit(index)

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
            actions = [mark for mark in reversed(marks) if isinstance(mark, Did)]
            known, pending, belief.asked = belief.done, belief.asked, []
            if MORE_HITS not in text and (actions or NO_HITS in text):
                belief.done, belief.unsure = {}, belief.unsure & belief.reopened
            for done in actions:
                belief.note_done(done.action)
            # Doubts that this answer raises about files are no reason to ask for it again.
            belief.outdated = min(belief.outdated, len(belief.tried) - 1)
            belief.asked, belief.done = pending, belief.done | known
            belief.unsure -= set(known)
            if MORE_HITS in text:
                belief.see_latest([done.action for done in actions])
            for path, content in list(belief.files.items()):
                belief.see_file(path, content)
        elif sighting and action.tool != "update_plan" and (belief.goal in (None, sighting.name)):
            belief.see_goal(sighting.name, sighting.whole)


def _may_not_have_run(messages: Sequence[ChatMessage], at: int) -> bool:
    """The result follows another of its reply, in a turn that was then cut."""
    after = next((message for message in messages[at:] if message.role != "tool"), None)
    return messages[at - 1].role == "tool" and after is not None and after.text == TURN_CUT


def _error_of(entry: Entry) -> str:
    return error_text(entry).removeprefix("Error: ")
