"""Read the history in a host's requests as Inspect's messages, and write it back with the session's changes."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from uuid import uuid4

from inspect_ai.model import ChatMessage, ChatMessageAssistant

from followthrough.harness.hosts.gateway.request import Json
from followthrough.harness.hosts.gateway.wire import Api, Piece
from followthrough.harness.models.model_call import NO_REPLY, UNSIGNED

_ADDED = -1


@dataclass(frozen=True)
class _Source:
    """Where in a request a message came from."""

    piece: int
    as_read: ChatMessage
    """It differs from the message that the session is shown, if that is the model's own reply."""


class History:
    """The system prompt and the messages of one request."""

    def __init__(self, api: Api, pieces: list[Piece], messages: list[ChatMessage], sources: list[_Source]) -> None:
        self.messages = messages
        self._api, self._pieces = api, pieces
        self._sources = {message.id: (message, source) for message, source in zip(messages, sources, strict=True)}

    def has(self, message: ChatMessage) -> bool:
        """Whether the host sent this message, perhaps with other content."""
        return message.id in self._sources

    def write(self, messages: Sequence[ChatMessage]) -> list[Piece]:
        """Return the pieces for a changed list of messages. One that is unchanged keeps the piece that the host sent.

        Pieces that hold no message, such as those of a kind that is new to us, stay in their places.
        """
        read = {source.piece for _, source in self._sources.values()}
        unread = [at for at in range(len(self._pieces)) if at not in read]
        written: list[Piece] = []
        last = None
        for at, piece in self._pieces_of(messages):
            while unread and unread[0] < at:
                written.append(self._pieces[unread.pop(0)])
            if at != last or at == _ADDED:
                written.append(piece)
            last = at
        return [*written, *(self._pieces[at] for at in unread)]

    def _pieces_of(self, messages: Sequence[ChatMessage]) -> Iterator[tuple[int, Piece]]:
        for message in messages:
            shown, source = self._sources.get((message.id or "").removesuffix(UNSIGNED), (None, None))
            if source is None:
                yield self._added(message)
            elif message is shown:
                yield source.piece, self._pieces[source.piece]
            elif message.role == source.as_read.role:
                # The call ids have to be the host's, as in the pieces around it.
                named = {"function": message.function} if message.role == "tool" else {}
                changed = source.as_read.model_copy(update={"content": message.content, **named})
                yield source.piece, self._pieces[source.piece]._replace(wire=self._api.write(changed))
            else:
                yield source.piece, Piece(_ADDED, self._api.write(message))

    def _added(self, message: ChatMessage) -> tuple[int, Piece]:
        """Write a new message. A nudge's system prompt is the host's with a suffix, so it keeps the host's piece."""
        for shown, source in self._sources.values() if message.role == "system" else ():
            if shown.role == "system" and message.text.startswith(f"{shown.text}\n"):
                piece, suffix = self._pieces[source.piece], message.text[len(shown.text) + 1 :]
                return source.piece, piece._replace(wire=self._api.with_suffix(piece.wire, suffix))
        return _ADDED, Piece(_ADDED, self._api.write(message))


class HistoryReader:
    """Reads the requests of one session. A message that comes again is the same object as before.

    That saves reading it, and Inspect's log stores it once. A reply comes back as the model's own object, with the
    reasoning that a host of another API was never sent, and that some providers demand back.
    """

    def __init__(self) -> None:
        self._read: dict[int, tuple[list[Json], list[tuple[str, ChatMessage]]]] = {}
        """For each place in a history, the piece that was last there, and its messages."""
        self._seen: dict[tuple[str, int, str | None], ChatMessage] = {}
        self._replies: defaultdict[tuple[str, str], list[ChatMessageAssistant]] = defaultdict(list)

    def note_reply(self, reply: ChatMessageAssistant, history: History) -> None:
        """Remember the model's reply to the request with this history."""
        if reply.tool_calls or not isinstance(reply.content, str):
            last_call = next((each for each in map(_last_call, reversed(history.messages)) if each), "")
            self._replies[_content_key(reply), "" if reply.tool_calls else last_call].append(reply)

    def read(self, api: Api, body: Json, plain: Callable[[str], str]) -> History:
        pieces = api.split(body, plain)
        found = [(at, key, each) for at, piece in enumerate(pieces) for key, each in self._messages_in(api, piece, at)]
        replies = self._own_replies([(key, message) for _, key, message in found])
        messages: list[ChatMessage] = []
        sources: list[_Source] = []
        # Equal messages in one history must stay separate objects, so each is numbered.
        copies: Counter[str] = Counter()
        calls: dict[str | None, tuple[str, str]] = {}
        for number, (at, key, as_read) in enumerate(found):
            message: ChatMessage | None = replies.get(number)
            if as_read.role == "assistant":
                made = replies.get(number, as_read).tool_calls or []
                pairs = zip(as_read.tool_calls or [], made, strict=True)
                calls |= {returned.id: (call.id, call.function) for returned, call in pairs}
            if message is None:
                copies[key] += 1
                call = calls.get(as_read.tool_call_id) if as_read.role == "tool" else None
                message = self._same_as_before(as_read, (key, copies[key], call and call[0]), call)
            messages.append(message)
            sources.append(_Source(at, as_read))
        return History(api, pieces, messages, sources)

    def _messages_in(self, api: Api, piece: Piece, at: int) -> list[tuple[str, ChatMessage]]:
        """Return a piece's messages, each with a key that stands for its content."""
        if at not in self._read or self._read[at][0] != piece.wire:
            messages = [message for message in api.read(piece.wire) if message.role != "system" or message.text]
            self._read[at] = piece.wire, [(_content_key(message), message) for message in messages]
        return self._read[at][1]

    def _own_replies(self, found: list[tuple[str, ChatMessage]]) -> dict[int, ChatMessageAssistant]:
        """Return the model's replies by their places in a history.

        A reply with no calls has no id, so it is known by its text and by the last call before it. Those that are
        alike even so are counted from the end, since a compaction removes the oldest.
        """
        places: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
        last_call = ""
        for number, (key, message) in enumerate(found):
            if message.role == "assistant":
                places[key, "" if message.tool_calls else last_call].append(number)
                last_call = _last_call(message) or last_call
        return {
            number: reply
            for key, numbers in places.items()
            for number, reply in zip(reversed(numbers), reversed(self._replies.get(key, [])), strict=False)
        }

    def _same_as_before(
        self, as_read: ChatMessage, key: tuple[str, int, str | None], call: tuple[str, str] | None
    ) -> ChatMessage:
        if key not in self._seen:
            changes = {"id": uuid4().hex} | ({"tool_call_id": call[0], "function": call[1]} if call else {})
            if as_read.role == "assistant" and not as_read.tool_calls and not as_read.text.strip():
                # Providers reject an empty reply in a history.
                changes["content"] = NO_REPLY
            self._seen[key] = as_read.model_copy(update=changes)
        return self._seen[key]


def _content_key(message: ChatMessage) -> str:
    """Identify a message. A reply is known by its text and calls alone, which are all that every host keeps of it."""
    if message.role != "assistant":
        return repr((message.role, message.content, getattr(message, "tool_call_id", None)))
    calls = [(_bare(call.id), call.function, call.arguments) for call in message.tool_calls or []]
    return repr((message.text.strip(), calls))


def _last_call(message: ChatMessage) -> str:
    return _bare(message.tool_calls[-1].id) if message.role == "assistant" and message.tool_calls else ""


def _bare(call_id: str) -> str:
    """Return a call's id without the punctuation that some hosts strip from it."""
    return re.sub(r"[\W_]", "", call_id)
