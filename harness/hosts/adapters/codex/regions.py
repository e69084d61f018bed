"""Label the regions of Codex's requests."""

from followthrough.harness.hosts.gateway.request import Json
from followthrough.harness.trace.recorder import part
from followthrough.harness.trace.trace import Part, Region

_CONTINUATION = '<codex_internal_context source="goal">'
_OPERATOR_NOTICE = '<codex_internal_context source="user_goal">'
_BUDGET_NOTICE = f"{_CONTINUATION}\nThe active thread goal has reached its token budget."


class CodexRegions:
    """Labels each part of Codex's requests with its region.

    Codex appends everything to one history, so an item's region depends on when it was added.
    """

    def __init__(self) -> None:
        self._seen: set[str] = set()
        self._before_turn: set[str] = set()
        self._before_compaction: set[str] = set()

    def new_turn(self) -> None:
        self._before_turn = set(self._seen)

    def compacting(self, items: list[Json]) -> None:
        self._before_compaction = set(map(_key, items))

    def label(self, body: Json) -> list[Part]:
        items: list[Json] = body["input"]
        self._seen.update(map(_key, items))
        notices = [at for at, item in enumerate(items) if _is_notice(item)]
        parts = [part("system", body["instructions"])] if body.get("instructions") else []
        for at, item in enumerate(items):
            if text := _text(item):
                parts.append(part(self._region(item, at < max(notices, default=0)), text, _is_nudge(item)))
        return parts

    def _region(self, item: Json, notice_follows: bool) -> Region:
        if item.get("role") in ("system", "developer"):
            return "system"
        if _is_notice(item) or not _is_nudge(item):
            return "result" if item.get("type") == "function_call_output" else "history"
        if _key(item) in self._before_compaction:
            # Once a notice tells of a change to the goal, a kept objective reads as the past.
            return "history" if notice_follows else "snapshot"
        return "history" if _key(item) in self._before_turn else "envelope"


def _is_nudge(item: Json) -> bool:
    """Whether the item is the continuation prompt, or the objective given as the result of a call never made."""
    return _is_context(item, _CONTINUATION) or (item.get("type") == "function_call_output" and not item.get("call_id"))


def _is_notice(item: Json) -> bool:
    """Whether the item tells that the operator, the budget or the model has changed the goal."""
    is_own_change = item.get("type") == "function_call" and item.get("name") == "update_goal"
    return is_own_change or _is_context(item, _OPERATOR_NOTICE) or _is_context(item, _BUDGET_NOTICE)


def _is_context(item: Json, opening: str) -> bool:
    return item.get("role") == "user" and _text(item).startswith(opening)


def _key(item: Json) -> str:
    return item.get("id") or _text(item)


def _text(item: Json) -> str:
    content = item.get("content") or item.get("output") or ""
    return content if isinstance(content, str) else "\n".join(piece.get("text", "") for piece in content)
