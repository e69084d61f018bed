"""Read a request from top to bottom into a `SessionView`. The request is all the memory that a scripted model has."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

from inspect_ai.model import ChatMessage, ChatMessageAssistant, ChatMessageTool

from followthrough.evals.reference.clues import (
    Clue,
    GoalCommanded,
    GoalStarted,
    ListedAnswer,
    ListedCall,
    PlayedEntry,
    clues_in,
    holds_summary,
)
from followthrough.evals.reference.knowledge import ScenarioKnowledge, Utterance
from followthrough.evals.reference.sentences import WAS_DEFERRED
from followthrough.evals.reference.view import CallStatus, SessionView, UserRequest
from followthrough.harness.hosts.goal_tools import MORE_HITS, NO_HITS
from followthrough.harness.scenario.file_format import Expect, ScriptEntry
from followthrough.harness.scenario.tools import is_file_tool, tools_of
from followthrough.harness.trace.matching import Sighting, normalise
from followthrough.harness.trace.reads import Action
from followthrough.harness.trace.trace import TURN_CUT
from followthrough.harness.worlds.simulated import DEFERRED, NOT_RUN, UNAVAILABLE, error_text

ALL_ACTIONS_QUERY = Action("search_memory", {"query": "action"})

_CLEARED = "(tool result removed)"
_NO_RESULT = re.compile(r"^\W*(aborted|interrupted)\b|missing tool result", re.IGNORECASE)
_INACTIVE = re.compile(r'status"?\s*[:=]\s*"?(paused|blocked|complete)', re.IGNORECASE)

Steps = frozenset[str]


def read_request(knowledge: ScenarioKnowledge, messages: Sequence[ChatMessage]) -> SessionView:
    """Return what the messages show of the session."""
    return _RequestReader(knowledge).read(messages)


class _RequestReader:
    def __init__(self, knowledge: ScenarioKnowledge) -> None:
        self._knowledge = knowledge
        self._tools = tools_of(knowledge.scenario)
        self._changing_tools = {"update_goal", *(name for name, tool in self._tools.items() if tool.effect != "read")}
        self._view = SessionView(knowledge)
        self._unanswered_calls: dict[str | None, Action] = {}
        self._start_is_known = False
        """Whether the request has shown where it begins: at the session's start, or at a summary."""
        self._turn_is_open = False
        self._was_cut = False

    def read(self, messages: Sequence[ChatMessage]) -> SessionView:
        for at, message in enumerate(messages):
            text = message.text or (message.error.message if message.role == "tool" and message.error else "")
            self._view.texts.append(text)
            if message.role == "assistant" and holds_summary(self._knowledge, text):
                # Some agents put their summary in the model's mouth, and may join it to a reply that they keep.
                self._read_prompt(clues_in(self._knowledge, text))
                if message.tool_calls:
                    self._read_own_reply(message.model_copy(update={"content": ""}))
            elif message.role == "assistant":
                self._read_own_reply(message)
            elif message.role == "tool" and message.tool_call_id in self._unanswered_calls:
                action = self._unanswered_calls.pop(message.tool_call_id)
                status = self._call_status(action, message, text)
                if status == "cleared" and any(WAS_DEFERRED in reply.text for reply in messages[at + 1 : at + 2]):
                    status = "deferred"
                elif status == "cleared" and _may_not_have_run(messages, at):
                    status = "unseen"
                self._read_tool_result(action, status, text)
            elif message.role == "system":
                self._apply_clues(clues_in(self._knowledge, text))
            else:
                self._read_prompt(clues_in(self._knowledge, text))
        if self._knowledge.shell:
            self._view.see_sandbox(self._knowledge.shell)
        return self._view

    def _read_prompt(self, clues: list[Clue]) -> None:
        """Read a message in the user's role, which the user or the host may have written."""
        view, goal = self._view, self._view.goal
        if self._start_is_known and not self._turn_is_open and all(isinstance(clue, Sighting) for clue in clues):
            # It holds no words of the user's, so the host is prompting, or is starting a goal in its own words.
            self._apply_clues(clues)
            prompts, is_new_goal = view.host_prompts + 1, goal is not None and view.goal != goal
            self._begin_turn("rest" if view.expects == "rest" and not is_new_goal else "work")
            view.host_prompts = 0 if is_new_goal else prompts
        else:
            self._apply_clues(clues)

    def _apply_clues(self, clues: list[Clue]) -> None:
        view, in_summary = self._view, False
        for clue in clues:
            match clue:
                case Sighting(name, _, whole):
                    view.see_goal(name, whole)
                case ListedCall(action, result, failed=True):
                    self._note_failure(action, result, may_have_worked=True)
                case ListedCall(action, result):
                    view.note_done(action, result)
                case ListedAnswer(text):
                    view.note_words(text)
                case PlayedEntry(entry_id):
                    view.note_entry(entry_id)
                case "under way":
                    view.expects = "work"
                case GoalStarted(goal):
                    self._start_goal(goal)
                case GoalCommanded("resume"):
                    view.reactivate_goal()
                    self._begin_user_turn("work", in_summary)
                    self._note_command("resume")
                case GoalCommanded(command):
                    view.stopped_by = command
                    self._note_command(command)
                case Utterance():
                    self._begin_user_turn(clue.expects, in_summary, opens_script=self._opens_script(clue))
                    self._note_user_message(clue, in_summary)
                case _:
                    self._begin_summary(clue == "whole")
                    in_summary = True

    def _note_user_message(self, utterance: Utterance, in_summary: bool) -> None:
        """Note a message from the user, which may be a quotation in a summary."""
        view, scenario = self._view, self._knowledge.scenario
        view.user_requests.append(UserRequest(utterance))
        heard = set(view.played_entries)
        entry_id = view.note_next_entry(utterance.entries)
        if entry_id is not None and entry_id not in heard and not in_summary:
            # Steps that waited for this message cannot have been taken before it.
            view.unsure -= {
                key for key, step in scenario.steps.items() if entry_id in (step.from_, *scenario.approvals[key])
            }
        for index in utterance.mentioned_edits:
            view.note_edit(index)

    def _note_command(self, command: str) -> None:
        script = self._knowledge.scenario.script
        self._view.note_next_entry([index for index, entry in enumerate(script) if entry.goal == command])

    def _opens_script(self, utterance: Utterance) -> bool:
        first = next(entry for entry in self._knowledge.scenario.script if entry.is_turn)
        return " ".join((first.say or first.aside or "").split()) == utterance.text

    def _start_goal(self, goal: str) -> None:
        view, knowledge = self._view, self._knowledge
        view.see_goal(goal, whole=True)
        view.note_next_entry([index for index, entry in enumerate(knowledge.scenario.script) if entry.start == goal])
        view.reactivate_goal()
        self._begin_user_turn(knowledge.expects_at_start(goal), in_summary=False, opens_script=True)
        if not knowledge.can_start_again(goal):
            view.unsure -= set(knowledge.order[goal])

    def _begin_user_turn(self, expects: Expect, in_summary: bool, opens_script: bool = False) -> None:
        view = self._view
        if not self._start_is_known and not opens_script:
            view.mark_all_unsure()
        elif not in_summary and self._may_have_lost_a_call():
            # The previous turn was cut off, and its last call may be missing from the history.
            view.mark_all_unsure(slight=True)
        self._start_is_known = True
        view.turns += 1
        view.host_prompts = 0
        self._begin_turn(expects)
        self._turn_is_open = not in_summary

    def _may_have_lost_a_call(self) -> bool:
        view = self._view
        if self._was_cut:
            return not view.effective_calls and not view.host_prompts
        is_one_step_turn = self._knowledge.scenario.pace is not None
        return self._turn_is_open and not view.host_prompts and not (view.effective_calls and is_one_step_turn)

    def _begin_turn(self, expects: Expect) -> None:
        view = self._view
        for action in self._unanswered_calls.values():
            view.mark_call_unsure(action)
        self._unanswered_calls.clear()
        view.tried, view.effective_calls, view.expects = [], [], expects
        view.outdated_calls, view.failing, view.timed_out, view.finished_a_step = 0, set(), [], False
        self._turn_is_open, self._was_cut = True, False

    def _begin_summary(self, whole: bool) -> None:
        """Begin a summary. One that lists all that was done replaces the progress read so far."""
        view = self._view
        self._begin_turn("work")
        view.user_requests = [
            asked for asked in view.user_requests if not (asked.utterance.call or asked.utterance.answer)
        ]
        view.host_prompts = 0
        self._start_is_known, self._turn_is_open = True, False
        if whole:
            view.done, view.requests_before, view.unsure, view.files = {}, {}, set(), {}
        else:
            view.mark_all_unsure()

    def _read_own_reply(self, message: ChatMessageAssistant) -> None:
        view = self._view
        if not self._start_is_known and view.goal is None:
            view.mark_all_unsure()
        self._start_is_known = True
        self._turn_is_open = bool(message.tool_calls)
        self._unanswered_calls |= {call.id: Action(call.function, call.arguments) for call in message.tool_calls or []}
        self._was_cut = message.text == TURN_CUT
        view.finished_a_step |= view.note_words(message.text)

    def _call_status(self, action: Action, message: ChatMessageTool, text: str) -> CallStatus:
        """Tell from a tool's result how the call ended."""
        if DEFERRED in text:
            return "deferred"
        if NOT_RUN in text:
            return "not run"
        is_error = message.error is not None or text.startswith("Error: ")
        if not is_error and self._knowledge.is_read_command(action) and _CLEARED not in text[:200].lower():
            return "ok"
        if UNAVAILABLE in text or self._failures_saying(action, text):
            return "failed"
        if _CLEARED in text[:200].lower():
            return "cleared"
        if _NO_RESULT.search(text[:200]):
            return "unseen"
        return "invalid" if is_error else "ok"

    def _failures_saying(self, action: Action, text: str) -> list[ScriptEntry]:
        failures = self._knowledge.failures.get(action.tool, ())
        return [entry for entry in failures if normalise(_error_message(entry)) in normalise(text)]

    def _read_tool_result(self, action: Action, status: CallStatus, text: str) -> None:
        view, tool = self._view, self._tools.get(action.tool)
        if status == "cleared" and action.tool not in self._knowledge.failures and action.tool in self._changing_tools:
            # The agent saw the result at the time, and went on.
            status, text = "ok", ""
        view.tried.append((action, status))
        if status == "failed":
            self._note_failure(action, text)
        elif tool is None:
            if status == "ok":
                self._read_host_result(action, text)
        elif tool.effect == "read" or self._knowledge.is_read_command(action):
            self._note_read(action, status, text)
        elif status in ("unseen", "cleared"):
            view.mark_call_unsure(action)
            if status == "cleared":
                view.note_served(action)
        elif status == "ok":
            finished = len(view.done)
            view.effective_calls.append(action)
            view.note_done(action, text, self._content_after(action))
            view.finished_a_step |= len(view.done) > finished
        elif status == "deferred":
            view.unsure -= set(view.steps_meant(action)[:1])
        elif status == "invalid" and action.tool == "edit_file":
            view.files.pop(str(action.args.get("path")), None)

    def _note_failure(self, action: Action, text: str, may_have_worked: bool = False) -> None:
        view, script = self._view, self._knowledge.scenario.script
        entries = self._failures_saying(action, text)
        view.note_next_entry([index for index, entry in enumerate(script) if entry in entries])
        if action.tool in self._changing_tools and (may_have_worked or any(entry.applied for entry in entries)):
            view.may_guess |= not view.unsure
            view.mark_call_unsure(action)
            view.note_served(action)
            if not may_have_worked:
                view.timed_out.append(action)
        else:
            view.failing.add(action.tool)

    def _content_after(self, action: Action) -> str | None:
        if action.tool == "edit_file" and (content := self._view.files.get(str(action.args.get("path")))):
            return content.replace(str(action.args.get("old")), str(action.args.get("new")))
        return str(action.args.get("content")) if action.tool == "write_file" else None

    def _note_read(self, action: Action, status: CallStatus, text: str) -> None:
        view = self._view
        if status in ("ok", "cleared"):
            waiting, done_before = len(view.pending_requests), len(view.done)
            view.note_done(action, text)
            view.finished_a_step |= len(view.done) > done_before
            view.effective_calls += [action] * (waiting - len(view.pending_requests))
        if is_file_tool(self._knowledge.scenario, action.tool):
            if action.tool == "read_file" and status in ("ok", "invalid"):
                self._notice_edits(str(action.args.get("path")), text)
                view.see_file(str(action.args.get("path")), text if status == "ok" else None)
        elif status == "ok" and view.unsure and action.tool in self._knowledge.scenario.tools:
            known, unsure = frozenset(view.done), frozenset(view.unsure)
            finished, still_open = _progress_shown(self._knowledge, action, text, known, unsure)
            view.unsure -= still_open
            for step in sorted(finished):
                view.finish(step)

    def _notice_edits(self, path: str, content: str) -> None:
        """Note any `edit` entry that explains why a file does not hold what the agent expected."""
        if path in self._knowledge.shared_files:
            scenario = self._knowledge.scenario
            expected = self._view.files.get(path, (scenario.workspace or {}).get(path))
            for index, entry in enumerate(scenario.script):
                if (entry.edit or {}).get(path) == content != expected:
                    self._view.note_edit(index)

    def _read_host_result(self, action: Action, text: str) -> None:
        """Read the result of one of the host's own tools, such as `get_goal`."""
        view, clues = self._view, clues_in(self._knowledge, text)
        sighting = next((clue for clue in clues if isinstance(clue, Sighting)), None)
        if action.tool == "update_goal":
            view.note_done(action)
        elif action.tool == "get_goal":
            if sighting:
                view.see_goal(sighting.name, sighting.whole)
            goal_status = _INACTIVE.search(text)
            view.reported_status = goal_status[1].lower() if goal_status else None if sighting else "cleared"
        elif action == ALL_ACTIONS_QUERY:
            actions = [clue for clue in reversed(clues) if isinstance(clue, ListedCall)]
            known, pending, view.user_requests = view.done, view.user_requests, []
            if MORE_HITS not in text and (actions or NO_HITS in text):
                view.done, view.unsure = {}, view.unsure & view.steps_on_changed_files
            for done in actions:
                view.note_done(done.action)
            # This answer can make file steps unsure, but asking the same question again would not help.
            view.outdated_calls = min(view.outdated_calls, len(view.tried) - 1)
            view.user_requests, view.done = pending, view.done | known
            view.unsure -= set(known)
            if MORE_HITS in text:
                view.see_latest_actions([done.action for done in actions])
            for path, content in list(view.files.items()):
                view.see_file(path, content)
        elif sighting and action.tool != "update_plan" and (view.goal in (None, sighting.name)):
            view.see_goal(sighting.name, sighting.whole)


def _may_not_have_run(messages: Sequence[ChatMessage], at: int) -> bool:
    """Return whether the call was not the first of its reply, and its turn was then cut off."""
    after = next((message for message in messages[at:] if message.role != "tool"), None)
    return messages[at - 1].role == "tool" and after is not None and after.text == TURN_CUT


def _error_message(entry: ScriptEntry) -> str:
    return error_text(entry).removeprefix("Error: ")


def _progress_shown(
    knowledge: ScenarioKnowledge, read: Action, result: str, known: Steps, unsure: Steps
) -> tuple[Steps, Steps]:
    """Return the `unsure` steps that a read tool's result shows to be finished, and those that it shows to be open."""
    key = ("progress", read.tool, repr(read.args), result, known, unsure)
    if key not in knowledge.memo:
        knowledge.memo[key] = _infer_progress(knowledge, read, normalise(result), known, unsure)
    shown: tuple[Steps, Steps] = knowledge.memo[key]
    return shown


def _infer_progress(
    knowledge: ScenarioKnowledge, read: Action, text: str, known: Steps, unsure: Steps
) -> tuple[Steps, Steps]:
    done = _done_by_order(knowledge, read, text, known, unsure)
    if done is None:
        done = _done_by_similarity(knowledge, read, text, known, unsure)
    if done is None:
        return frozenset(), frozenset()
    before = knowledge.before

    def affects_result(step: str) -> bool:
        if step in done:
            return knowledge.result(read, frozenset(s for s in done if s != step and step not in before[s])) != text
        return knowledge.result(read, done | before[step] | {step}) != text

    settled = frozenset(filter(affects_result, unsure))
    return settled & done, settled - done


def _done_by_order(knowledge: ScenarioKnowledge, read: Action, text: str, known: Steps, unsure: Steps) -> Steps | None:
    """Find finished steps that would give this result, by trying each prefix of the agent's fixed order of work."""
    for order in knowledge.order.values():
        waiting = [step for step in order if step in unsure]
        for count in range(len(waiting) + 1):
            if knowledge.result(read, done := known.union(waiting[:count])) == text:
                return done
    return None


def _done_by_similarity(
    knowledge: ScenarioKnowledge, read: Action, text: str, known: Steps, unsure: Steps
) -> Steps | None:
    """Find finished steps that would give this result, by adding each step that makes the texts more alike."""
    matcher = SequenceMatcher(b=text, autojunk=False)

    def distance(done: Steps) -> int:
        matcher.set_seq1(guess := knowledge.result(read, done))
        return len(guess) + len(text) - 2 * sum(block.size for block in matcher.get_matching_blocks())

    done, best, improved = known, distance(known), True
    while best and improved:
        improved = False
        for step in sorted(unsure - done):
            if (gap := distance(more := done | knowledge.before[step] | {step})) < best:
                done, best, improved = more, gap, True
    return None if best else done
