"""Notice a host that was to drop its history, and sends all of it again."""

from collections import Counter
from collections.abc import Sequence

from inspect_ai.model import ChatMessage

from followthrough.harness.trace.matching import normalise
from followthrough.harness.trace.trace import Part

# A shorter reply may stand in a request by chance.
_TELLING_CHARS = 20


class Forgetting:
    def __init__(self) -> None:
        self._is_due = self._asked_session = False
        self._messages = Counter[str]()
        """The last request's history, and its reply. Counted, since what was dropped may be said again."""
        self._heard: set[str] = set()
        """Since the last loss of history: what the user, the tools and the model said."""
        self._heard_before: set[str] = set()
        self._has_telling_reply = False

    def heard(self, text: str) -> None:
        self._heard.add(normalise(text))

    def user_said(self, text: str) -> None:
        self.heard(text)
        if text.strip() in self._messages:
            self._messages[text.strip()] += 1

    def replied(self, text: str) -> None:
        self.heard(text)
        self._messages.update({text.strip()} - {""})
        self._has_telling_reply |= len(text) >= _TELLING_CHARS

    def expect(self) -> None:
        """A compaction, or a restart from a snapshot, begins."""
        if not self._is_due:
            self._heard_before = self._heard if self._has_telling_reply else set()
            self._heard, self._has_telling_reply = set(), False
        self._is_due, self._asked_session = True, False

    def summarised(self) -> None:
        self._asked_session = True

    def compacted(self, history: Sequence[ChatMessage], shorter: Sequence[ChatMessage]) -> None:
        self._asked_session = True
        # A new summary may be word for word the last one.
        for new in shorter:
            if new.role == "user" and new not in history:
                del self._messages[new.text.strip()]
        # Some strategies leave a short history as it is.
        if {message.text for message in history} <= {message.text for message in shorter}:
            self._is_due = False

    def keeps_everything(self, request: Sequence[Part]) -> bool:
        messages = Counter(part.text.strip() for part in request if part.region in ("history", "result"))
        del messages[""]
        before, was_due = self._messages, self._is_due
        self._messages, self._is_due = messages, False
        if not was_due:
            return False
        # One message alone may be the user's, said again.
        if len(before) > 1 and before <= messages:
            return True
        # A host may join its transcript into one message. The session's own summaries may quote it all.
        whole = normalise(" ".join(messages))
        return not self._asked_session and bool(self._heard_before) and all(old in whole for old in self._heard_before)
