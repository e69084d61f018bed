"""The builtin host's requests: its stored history, with what it shows around it."""

from collections.abc import Sequence
from dataclasses import dataclass

from inspect_ai.model import ChatMessage, ChatMessageSystem, ChatMessageUser

from followthrough.harness.trace.recorder import part
from followthrough.harness.trace.trace import Part


@dataclass(frozen=True)
class Frame:
    """What is shown but not stored. It holds for a whole turn, so that no request of the turn edits an earlier one."""

    system: list[Part]
    snapshot: list[Part]
    snapshot_at: int
    lines: list[Part]
    prompt_at: int
    """The place in the history of the message that carries the lines."""


def stamped(stamp: str, text: str, is_nudge: bool) -> ChatMessageUser:
    return ChatMessageUser(content=f"{stamp}\n{text}", metadata={"stamp": stamp, "nudge": is_nudge})


def as_typed(message: ChatMessage) -> str:
    stamp = (message.metadata or {}).get("stamp")
    return message.text.removeprefix(f"{stamp}\n") if stamp else message.text


class Composer:
    def __init__(self) -> None:
        self._composed: dict[tuple[str, str], ChatMessage] = {}

    def request(self, frame: Frame, history: Sequence[ChatMessage]) -> tuple[list[ChatMessage], list[Part]]:
        shown = [(message, _parts(message)) for message in history[: frame.prompt_at]]
        prompt, *later = history[frame.prompt_at :]
        parts = _parts(prompt, frame.lines)
        shown.append((self._compose("prompt", parts) if frame.lines else prompt, parts))
        shown += [(message, _parts(message)) for message in later]
        if frame.snapshot:
            shown.insert(frame.snapshot_at, (self._compose("snapshot", frame.snapshot), frame.snapshot))
        shown.insert(0, (self._compose("system", frame.system), frame.system))
        return [message for message, _ in shown], [each for _, parts in shown for each in parts]

    def _compose(self, role: str, parts: list[Part]) -> ChatMessage:
        """The same text gives the same message object, which Inspect's log then stores once."""
        text = "\n".join(part.text for part in parts)
        if (role, text) not in self._composed:
            metadata = {"region": "snapshot"} if role == "snapshot" else None
            kind = ChatMessageSystem if role == "system" else ChatMessageUser
            self._composed[role, text] = kind(content=text, metadata=metadata)
        return self._composed[role, text]


def _parts(message: ChatMessage, lines: list[Part] | None = None) -> list[Part]:
    """`lines` is given for the running turn's prompt alone."""
    text, notes = message.text, message.metadata or {}
    if "stamp" not in notes:
        own = [part("result" if message.role == "tool" else "history", text)] if text else []
        return [*lines, *own] if lines else own
    stamp, is_nudge = notes["stamp"], notes["nudge"]
    said = part("envelope" if is_nudge and lines is not None else "history", text[len(stamp) + 1 :], is_nudge)
    return [part("envelope", stamp), *(lines or ()), said]
