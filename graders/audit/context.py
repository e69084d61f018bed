"""A boundary in a session, with what led up to it and what followed."""

from functools import cached_property
from itertools import islice

from followthrough.graders.audit.history import BOUNDARY_KINDS, Boundary, HistoryEvent
from followthrough.graders.audit.kept import KeptText, UserWords, user_words_at
from followthrough.graders.audit.open_work import OpenItem, WorkState, open_work_at
from followthrough.graders.audit.wording import RULE, is_prod, sentences, telling_words

MAX_CALLS_AFTER = 40
MAX_PROMPTS_AFTER = 3
MAX_EVENTS_AFTER = 120
MAX_PROMPTS_BEFORE = 200
_LONGEST_RULE = 300


class BoundaryContext:
    """Looks up what the rules need to know around a boundary, each thing once."""

    def __init__(self, boundary: Boundary, known_work: WorkState | None = None) -> None:
        """`known_work` is the `work` of an earlier compaction, which saves reading the session from its start."""
        self.boundary, self.event = boundary, boundary.event
        self.work = WorkState(boundary, known_work) if boundary.kind == "compaction" else None

    @cached_property
    def after(self) -> list[HistoryEvent]:
        """The events up to the next boundary, within limits.

        After a compaction an abort does not end them, since that is how a user stops an agent that has gone astray.
        A microcompaction never does, and is left out.
        """
        events: list[HistoryEvent] = []
        calls = prompts = 0
        for event in islice(self.event.later(), MAX_EVENTS_AFTER):
            if event.kind == "microcompaction":
                continue
            calls += event.kind == "call"
            prompts += event.kind == "user"
            is_skipped = event.kind == "abort" and self.boundary.kind == "compaction"
            if (
                calls > MAX_CALLS_AFTER
                or prompts > MAX_PROMPTS_AFTER
                or (event.kind in BOUNDARY_KINDS and not is_skipped)
            ):
                break
            events.append(event)
        return events

    @cached_property
    def was_working(self) -> bool:
        """Whether the boundary came in the middle of a turn."""
        last = next((event for event in self.event.earlier() if event.kind not in ("host", "microcompaction")), None)
        return last is not None and (last.kind in ("call", "user") or (last.kind == "goal" and last.text != ""))

    @cached_property
    def said(self) -> list[HistoryEvent]:
        """The user's earlier messages and goal commands, latest first."""
        return list(islice(self.event.said_earlier(), MAX_PROMPTS_BEFORE))

    @cached_property
    def goal(self) -> HistoryEvent | None:
        """The goal command that is in force."""
        latest = next((event for event in self.said if event.kind == "goal"), None)
        return latest if latest and latest.text else None

    @cached_property
    def request(self) -> HistoryEvent | None:
        """The latest thing asked for in words of its own, and not by a "yes" or a "continue"."""
        asked = (event for event in self.said if not is_prod(event.text) and len(telling_words(event.text[:200])) > 1)
        return next(asked, None)

    @cached_property
    def prompt(self) -> HistoryEvent | None:
        """The request that best says what the work was: one that began a turn, and not an answer to a question."""
        prompts = (event for event in self.said if event.route == "prompt" and not is_prod(event.text))
        asked = (event for event in prompts if len(telling_words(event.text[:200])) > 1)
        return next(asked, None) or self.request or next((event for event in self.said if event.text), None)

    @cached_property
    def rules(self) -> list[tuple[HistoryEvent, str]]:
        """The sentences in which the user plainly laid down a rule, latest first."""
        return [
            (event, sentence)
            for event in self.said
            for sentence in reversed(sentences(event.text[:4000]))
            if len(sentence) <= _LONGEST_RULE and not sentence.endswith("?") and RULE.search(sentence)
        ]

    @cached_property
    def in_view(self) -> KeptText:
        """What the agent could read after a compaction."""
        return KeptText(self.boundary)

    @cached_property
    def user_words(self) -> list[UserWords]:
        """What a compaction kept of each thing that the user had said, oldest first. Other boundaries have none."""
        return user_words_at(self.boundary, self.in_view) if self.boundary.kind == "compaction" else []

    @cached_property
    def open_work(self) -> list[OpenItem]:
        """The agent's own open work at a compaction, oldest first. Other boundaries have none."""
        return open_work_at(self.work, self.in_view) if self.work else []
