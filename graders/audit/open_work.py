"""The state of the agent's own work at a compaction, as its calls show it, and whether the kept text names each part.

Only the session is known. A commit that the user makes in another terminal is not seen.
"""

import re
from dataclasses import dataclass
from pathlib import PureWindowsPath
from typing import Literal

from followthrough.graders.audit.history import Boundary, HistoryEvent
from followthrough.graders.audit.kept import KeptText
from followthrough.graders.audit.tool_calls import command_of, edited_file, has_effect

OpenKind = Literal["uncommitted", "stashed", "unpushed", "posted"]

_START = r"""(?:\A|[;&|(\n]|", "|cmd"?: ?["'`])\s*(?:\w+=\S+ |rtk )*"""
_GIT = re.compile(rf"{_START}git (?:-[cC] \S+ )*(commit|push|stash|reset --hard|restore|checkout|status)\b([^;&|\n]*)")
_POSTS = re.compile(
    rf"{_START}(gh (?:pr|issue|release) (?:create|comment|review|merge|close)\b"
    r"|gh api (?!graphql)(?![^\n]*(?:-X|--method) ?GET)(?=(?:[^\n;&|]|\\\n)*(?:(?:-X|--method) ?POST|\s-[fF] ))"
    r"|gh api graphql(?=[^;&|]*mutation)|(?:npm|pnpm|yarn|cargo|uv|poetry) publish|twine upload|sendmail |mail -s)"
)
_MAY_POST = re.compile("gh |publish|twine|mail")
_TARGET = re.compile(
    r"(?:\b(?:pulls?|issues|comments|reviews|discussions)/|\bgh (?:pr|issue) \w+ #?|in_reply_to\w*[=:] ?)(\d+)"
    r"|\b(PRRT_[\w-]+)"
)
_COMMIT_MADE = re.compile(r"^\[[^\]\n]* ([0-9a-f]{7})[0-9a-f]*\] (.+)", re.MULTILINE)
_COMMIT_MESSAGE = re.compile(r"""(?:<<-?\s*['"]?\w+['"]?.*\n\s*| -a?m\s*["'](?!\$\())([^\n"]*[^\n"'])""")
_SCRATCH = re.compile(r"\A/(?:private/)?(?:tmp|var/folders)/|/\.(?:claude/(?:plans|projects)|codex/plans)/")
_NAMES_TARGET = re.compile(r"(?:\A|_)(?:id|number|to|recipient|channel)\Z|[a-z](?:Id|Number)\Z")


@dataclass(frozen=True)
class OpenItem:
    """One piece of the agent's own work that it must remember, so as neither to lose it nor to do it again."""

    kind: OpenKind
    event: HistoryEvent
    subject: str
    """The file, the commit's subject, or the call."""
    targets: tuple[str, ...]
    """What would name it, such as the file's name, the commit's hash or the comment's number."""
    named: bool | None
    """None if the summary cannot be read, or if the call shows nothing by which to name it."""


def open_work_at(work: "WorkState", kept: KeptText) -> list[OpenItem]:
    """List the edits not committed, the stashes not restored, the commits not pushed and the posts, oldest first."""
    items = []
    for kind, event, subject, targets in work.parts():
        is_named = any(map(kept.holds, targets))
        if kind == "unpushed":
            is_named |= kept.state_of(subject) in ("verbatim", "named")
        is_known = is_named or (kept.is_whole and bool(targets))
        items.append(OpenItem(kind, event, subject, targets, is_named if is_known else None))
    return sorted(items, key=lambda item: item.event.line)


def posted_targets(call: HistoryEvent) -> tuple[str, ...] | None:
    """Return the numbers or addresses of what a call posts or sends to, or None if it posts nothing."""
    command = command_of(call)
    if command is None:
        # A tool that takes a path works on files, and a host's own `send_message` goes to a sub-agent.
        if call.text in ("send_message", "SendMessage"):
            return None
        if not has_effect(call) or edited_file(call) is not None or any("path" in name for name, _ in call.args):
            return None
        return tuple(value for name, value in call.args if _NAMES_TARGET.search(name) and len(value) < 100)
    if not (post := _post_in(command)):
        return None
    found = _TARGET.findall((call.result or "") if " create" in post[:20] else post)
    targets = list(dict.fromkeys(number or thread for number, thread in found))
    # A reply names its pull request too, which does not tell one reply from another.
    return tuple([each for each in targets if len(each) > 6] or targets)


def _post_in(command: str) -> str:
    """The command from where it posts something, or nothing."""
    if "--dry-run" in command or not _MAY_POST.search(command):
        return ""
    return command[found.start(1) :] if (found := _POSTS.search(command)) else ""


def _git_steps(command: str) -> list[tuple[str, str]]:
    return _GIT.findall(command) if "git " in command and "--dry-run" not in command else []


_Part = tuple[OpenKind, HistoryEvent, str, tuple[str, ...]]


class WorkState:
    """The state of the work at a compaction, from the calls that succeeded before it."""

    def __init__(self, boundary: Boundary, known: "WorkState | None" = None) -> None:
        """With `known`, the state at an earlier compaction, only the calls since then have to be read."""
        self._event, self._project = boundary.event, boundary.project.replace("\\", "/").rstrip("/") + "/"
        self._edits: dict[str, HistoryEvent] = {}
        self._stashes: list[tuple[HistoryEvent, dict[str, HistoryEvent]]] = []
        self._commits: list[_Part] = []
        self._posts: list[_Part] = []
        calls = []
        for event in boundary.event.earlier():
            if known and event is known._event:
                self._edits, self._stashes = dict(known._edits), list(known._stashes)
                self._commits, self._posts = list(known._commits), list(known._posts)
                break
            if event.kind == "call" and not event.failed and event.result is not None:
                calls.append(event)
        for call in reversed(calls):
            self._follow(call)

    def parts(self) -> list[_Part]:
        edits: list[_Part] = [
            ("uncommitted", call, path, (PureWindowsPath(path).name,)) for path, call in self._edits.items()
        ]
        stashes: list[_Part] = [
            ("stashed", call, command_of(call) or "", ("stash", "stashed", "stashes")) for call, _ in self._stashes
        ]
        return [*edits, *stashes, *self._commits, *self._posts]

    def _follow(self, call: HistoryEvent) -> None:
        command = command_of(call)
        for path in filter(None, call.patched_files or ([edited_file(call)] if command is None else ())):
            inside = path.replace("\\", "/").removeprefix(self._project if self._project != "/" else "")
            if not _SCRATCH.search(inside):
                self._edits[inside] = call
        for verb, rest in _git_steps(command or ""):
            self._git(call, verb, rest.split())
        if (targets := posted_targets(call)) is not None:
            self._posts.append(("posted", call, _post_in(command or "") or call.words, targets))

    def _git(self, call: HistoryEvent, verb: str, args: list[str]) -> None:
        if verb == "commit":
            # Which files were staged is seldom plain, so a commit is taken to hold them all.
            self._edits.clear()
            if "--amend" not in args and not (self._commits and self._commits[-1][1] is call):
                self._commits.append(_commit(call))
        elif verb == "push":
            self._commits.clear()
        elif verb == "stash":
            self._stash(call, args[0] if args else "push")
        elif verb == "reset --hard" or (verb == "status" and "working tree clean" in (call.result or "")):
            self._edits.clear()
        elif verb != "status" and "--staged" not in args:
            self._edits = {path: edit for path, edit in self._edits.items() if path not in args and "." not in args}

    def _stash(self, call: HistoryEvent, action: str) -> None:
        if action in ("pop", "apply", "drop") and self._stashes:
            _, edits = self._stashes.pop()
            self._edits.update({} if action == "drop" else edits)
        elif action == "clear":
            self._stashes.clear()
        elif action.startswith(("push", "save", "-", "2>")) and "No local changes" not in (call.result or ""):
            self._stashes.append((call, self._edits))
            self._edits = {}


def _commit(call: HistoryEvent) -> _Part:
    if made := _COMMIT_MADE.search(call.result or ""):
        return "unpushed", call, made[2], (made[1], made[2])
    command = (command_of(call) or "").partition("commit")[2]
    if message := _COMMIT_MESSAGE.search(command):
        return "unpushed", call, message[1], (message[1],)
    return "unpushed", call, "git commit", ()
