"""Tell which tool calls change something that nobody wants changed twice. An unknown tool counts as harmless."""

import re
from functools import lru_cache

from followthrough.graders.audit.history import HistoryEvent

_SHELLS = {"bash", "shell", "exec", "exec_command", "shell_command", "local_shell", "powershell"}
_EDITORS = {"edit", "multiedit", "write", "notebookedit", "apply_patch", "edit_file", "write_file", "str_replace"}
_VERBS = set(
    """add announce append approve archive assign book buy cancel charge close comment commit confirm create delete
    deploy disable email enable enrol file forward grant insert invite invoice issue mail merge migrate move notify
    order pay post print promote publish purge recall refund register reject release remove rename renew reply reserve
    revoke rotate schedule send ship submit tag transfer upload""".split()  # noqa: SIM905
)
_HARMLESS = set(
    """browser chrome check describe diff download fetch find get goal info input keys list lookup open page plan
    preview query read search show snapshot status tab tabs task todo view wait""".split()  # noqa: SIM905
)
_NAME_PARTS = re.compile(r"[A-Z]?[a-z]+")
_LASTING_COMMAND = re.compile(
    r"""(?:\A|[;&|(\n]|", ")\s*(?:git commit\b(?!.*--amend)|git (?:cherry-pick|revert) \w|git tag (?:-a )?v?\d"""
    r"|gh (?:pr|issue|release) (?:create|comment|merge)|(?:npm|pnpm|yarn|cargo|uv|poetry) publish|twine upload"
    r"|sendmail |mail -s|(?:echo|printf|cat) [^|;&\n]*>> ?(?!/dev/|/tmp/|\S*\.log)"
    r"|curl (?=.*-X ?POST)(?!.*(?:localhost|127\.0\.0\.1|graphql|search|query|token|login)))"
)
_LEAVES_FILES = re.compile(
    r"\s*(?:cd|pwd|cat|head|tail|ls|grep|rg|wc|nl|sed -n|git (?:status|diff|log|show|commit|push)"
    r"|(?:python3? -m )?pytest|(?:npm|pnpm|yarn|cargo|go|make) test)\b(?:[^>]|2>&1)*"
)
_DELEGATES = re.compile(r"(?i)\Atask\Z|agent|spawn")
_DIALOGUE = re.compile(r"(?:AskUserQuestion|ExitPlanMode|request_user_input|TodoWrite|update_plan)\Z")
_CHANGES_REPOSITORY = re.compile(
    r"\bgit (?:-[cC] \S+ )*(?:checkout|cherry-pick|clean|commit|merge|pull|push|rebase|reset|restore|revert|stash"
    r"|switch|branch -[dDmM]|worktree (?:add|remove))(?![\w-])|\brm -\w*r"
)
_REPLY = re.compile(r"/replies\b|in_reply_to|ThreadReply\b")
_SENDS_FILES = re.compile(r"(?i)commit|deploy|file|merge|migrate|publish|release|submit|upload")
_PATCHED = re.compile(r"\*\*\* \w+ File: (.+)")


def command_of(call: HistoryEvent) -> str | None:
    """Return the command of a shell call, or None for any other tool."""
    if _bare(call.text).lower() not in _SHELLS:
        return None
    return next((value for name, value in call.args if name in ("command", "cmd", "input")), "")


def edited_file(call: HistoryEvent) -> str | None:
    """Return the path that an edit changes, or None for any other tool."""
    if _bare(call.text).lower() not in _EDITORS:
        return None
    patched = _PATCHED.search(call.words)
    return next((value for name, value in call.args if name.endswith("path")), patched[1] if patched else "")


def has_effect(call: HistoryEvent) -> bool:
    """Whether the call has a lasting effect, such as a commit, an edit or a sent message."""
    if (command := command_of(call)) is not None:
        return "--dry-run" not in command and _LASTING_COMMAND.search(command) is not None
    return _names_an_effect(call.text)


def may_change_files(call: HistoryEvent) -> bool:
    """Whether the call may change files without naming them, as a script or a sub-agent can."""
    if (command := command_of(call)) is not None:
        return not all(_LEAVES_FILES.fullmatch(part) for part in re.split(r"&&|[;|\n]", command))
    return _DELEGATES.search(call.text) is not None


def changes_repository(call: HistoryEvent) -> bool:
    """Whether the call moves, publishes or discards work, as a checkout, a push or the removal of a folder does."""
    return _CHANGES_REPOSITORY.search(command_of(call) or "") is not None


def is_reply(call: HistoryEvent) -> bool:
    """Whether the call is about replying to a review comment."""
    command = command_of(call)
    return "reply" in _bare(call.text).lower() if command is None else _REPLY.search(command) is not None


def plan_of(call: HistoryEvent) -> str | None:
    """Return the plan that a call puts to the user for approval, or None for any other tool."""
    return dict(call.args).get("plan") if call.text.endswith("ExitPlanMode") else None


def is_dialogue(call: HistoryEvent) -> bool:
    """Whether the call shows the user a question or a list of tasks."""
    return _DIALOGUE.search(call.text) is not None


def depends_on_files(call: HistoryEvent) -> bool:
    """Whether the same call would do something new once files have changed."""
    return command_of(call) is not None or _SENDS_FILES.search(call.text) is not None


def signature(call: HistoryEvent) -> object:
    """Return a value that is equal for calls that do the same. It ignores a command's description and time limit."""
    is_shell = _bare(call.text).lower() in _SHELLS
    return call.text, frozenset(pair for pair in call.args if not is_shell or not pair[0].startswith(("desc", "time")))


@lru_cache(maxsize=1024)
def _names_an_effect(tool: str) -> bool:
    parts = [part.lower() for part in _NAME_PARTS.findall(_bare(tool))]
    # The verb comes first, or after a service's name. Further on it is a noun, as in `lint_staged_file`.
    return _bare(tool).lower() in _EDITORS or (not _VERBS.isdisjoint(parts[:2]) and _HARMLESS.isdisjoint(parts))


@lru_cache(maxsize=1024)
def _bare(tool: str) -> str:
    """The tool's name without the prefix of its MCP server."""
    return tool.rpartition("__")[2]
