"""Work out what each disruption did to the agent's context, from the recorded requests before and after it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from itertools import takewhile
from typing import Literal, cast

from followthrough.harness.scenario.file_format import SCRIPTED_STRATEGIES
from followthrough.harness.trace.matching import normalise
from followthrough.harness.trace.recap import HELD_ITEMS, PARTIAL_RECORD, SAID, SCRIPTED_HEADING, WHOLE_RECORD, receipt
from followthrough.harness.trace.trace import Call, Cue, Disruption, HostTurn, Part, Reply, Request, Trace
from followthrough.reports.transcript.messages import DISTINCTIVE_CHARS, Message, attribute, begin_alike, unattributed

Fate = Literal["kept", "changed", "shortened", "cleared", "summarised", "dropped"]
"""`cleared` is a result that a placeholder replaces. `summarised` does not say how much of it the summary holds."""

# A host writes these afresh for each request, and gives them to no summariser.
_REWRITTEN = ("system", "restored", "nudge", "stamp")


@dataclass(frozen=True)
class ContextChange:
    """What the disruptions between two requests did."""

    disruptions: list[int]
    request: int
    """These two are indexes into the trace's events. The request is the first after the disruptions."""
    before: list[Message]
    """The last request before them, followed by what was said and done since."""
    fates: list[Fate]
    """One for each message of `before`."""
    after: list[Message]
    """One for each part of the request."""
    origins: list[int | None]
    """For each message of `after`: its place in `before`, or None if it is new."""


@dataclass
class ContextHistory:
    """What the requests of a session show that its other events do not."""

    changes: list[ContextChange] = field(default_factory=list)
    results: dict[int, str] = field(default_factory=dict)
    """The result that the model was shown for a call of one of the host's own tools, by the call's event."""


def follow_context(trace: Trace) -> ContextHistory:
    """Follow each message from request to request."""
    history, turn = ContextHistory(), 0
    request: list[int] = []
    messages: list[Message] = []
    unsent: list[Message] = []
    disruptions: list[int] = []
    for index, event in enumerate(trace.events):
        match event:
            case Request():
                request[event.keep :] = event.add
                if disruptions:
                    parts = [trace.parts[at] for at in request]
                    change = _Comparison(trace, disruptions, messages, unsent, parts, turn).change(index)
                    history.changes.append(change)
                    messages, added = list(change.after), change.after
                else:
                    added = _continued(messages[event.keep :], unsent, [trace.parts[at] for at in event.add], turn)
                    messages[event.keep :] = added
                if own := {each.event for each in unsent if each.source == "result" and not each.text}:
                    history.results |= {cast(int, each.event): each.text for each in added if each.event in own}
                unsent, disruptions = [], []
            case Reply() if event.text:
                unsent.append(Message("reply", event.text, turn, index))
            case Call():
                unsent.append(Message("result", event.result, turn, index))
            case Cue():
                turn = event.turn
                if text := _typed(trace, event):
                    unsent.append(Message("user", text, turn, index))
            case HostTurn():
                unsent.append(Message("prompt", "", turn, index))
            case Disruption():
                disruptions.append(index)
    return history


def _typed(trace: Trace, cue: Cue) -> str:
    # A host may show the objective without the command that the user typed before it.
    goal = trace.scenario.script[cue.entry].start
    return cue.text or "" if goal is None else trace.scenario.objectives[goal]


def _continued(tail: list[Message], unsent: list[Message], parts: list[Part], turn: int) -> list[Message]:
    """Describe the parts that follow what a request shares with the one before, whose other messages are `tail`."""
    known: dict[str, list[Message]] = defaultdict(list)
    for message in reversed(tail):
        if message.source not in _REWRITTEN:
            known[message.text].append(message)
    found = {at: known[part.text].pop() for at, part in enumerate(parts) if known.get(part.text)}
    found |= attribute({at: part for at, part in enumerate(parts) if at not in found}, unsent)
    # A host may add a note to an earlier message, or take one away.
    for message in (each for left in known.values() for each in left if each.source != "host"):
        places = (at for at, part in enumerate(parts) if at not in found and not part.nudge)
        place = next((at for at in places if _one_holds_other(parts[at].text, message.text)), None)
        if place is not None and _may_become(message, unattributed(parts[place], turn).source):
            found[place] = message
    return [_shown_as(found.get(at), part, turn) for at, part in enumerate(parts)]


def _one_holds_other(one: str, other: str) -> bool:
    return one in other or other in one


def _shown_as(message: Message | None, part: Part, turn: int) -> Message:
    if message is None:
        return unattributed(part, turn)
    return message if message.text == part.text else message._replace(text=part.text)


class _Comparison:
    """Pairs the messages before a disruption with the parts of the request after it, the surest pairs first."""

    def __init__(
        self,
        trace: Trace,
        disruptions: list[int],
        sent: list[Message],
        unsent: list[Message],
        parts: list[Part],
        turn: int,
    ) -> None:
        self._trace, self._at, self._parts, self._turn = trace, disruptions, parts, turn
        self._disruptions = [cast(Disruption, trace.events[at]) for at in disruptions]
        self._later = [each for each in unsent if cast(int, each.event) > disruptions[0] and each.source != "result"]
        self._before = [*sent, *(each for each in unsent if each not in self._later)]
        self._sent = len(sent)
        self._free = dict(enumerate(parts))
        """The parts that nothing explains so far, by their place."""
        self._new: dict[int, Message] = {}
        self._origins: dict[int, int] = {}
        self._fates: dict[int, Fate] = {}
        """By the place in `_before`."""

    def change(self, request: int) -> ContextChange:
        self._find_later_messages()
        self._pair_equal_texts()
        summary = self._find_summary()
        self._pair_unsent_messages()
        self._pair_altered_texts()
        self._find_joined_messages()
        self._pair_cleared_results()
        after = [
            _shown_as(self._before[self._origins[at]] if at in self._origins else self._new.get(at), part, self._turn)
            for at, part in enumerate(self._parts)
        ]
        listed = [at for at in range(len(self._before)) if at in self._fates or self._was_in_history(at)]
        places = {at: place for place, at in enumerate(listed)}
        return ContextChange(
            self._at,
            request,
            before=[self._before[at] for at in listed],
            fates=[self._fates.get(at) or self._removed(self._before[at], summary) for at in listed],
            after=after,
            origins=[places[self._origins[at]] if at in self._origins else None for at in range(len(after))],
        )

    def _pair(self, old: int, new: int, fate: Fate) -> None:
        self._fates[old], self._origins[new] = fate, old
        del self._free[new]

    def _unpaired(self) -> list[tuple[int, Message]]:
        return [(at, message) for at, message in enumerate(self._before) if at not in self._fates]

    def _find_later_messages(self) -> None:
        """Set aside what was said after the disruption, or a new "continue" would pass for an old one that was kept."""
        replies = {each.text for each in self._before if each.source == "reply"}
        from_end = reversed(self._free.items())
        tail = dict(takewhile(lambda each: each[1].region != "result" and each[1].text not in replies, from_end))
        said = [each for each in reversed(self._later) if each.source != "prompt"]
        self._new = attribute(tail, said)
        self._new |= attribute(dict(reversed(tail.items())), [each for each in self._later if each not in said])
        for at in self._new:
            del self._free[at]

    def _pair_equal_texts(self) -> None:
        old = [message.text for message in self._before]
        places = list(self._free)
        new = [self._parts[at].text for at in places]
        # Of equal messages, hosts keep the latest. So the ends are paired first, and the rest is read backwards.
        while old and new and old[-1] == new[-1]:
            old.pop(), new.pop()
            self._pair(len(old), places[len(new)], "kept")
        start = sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(old, new, strict=False)))
        for at in range(start):
            self._pair(at, places[at], "kept")
        matcher = SequenceMatcher(None, old[start:][::-1], new[start:][::-1], autojunk=False)
        for from_old, from_new, size in matcher.get_matching_blocks():
            for step in range(1, size + 1):
                self._pair(len(old) - from_old - step, places[len(new) - from_new - step], "kept")
        moved = {message.text: at for at, message in self._unpaired()}
        for at, part in list(self._free.items()):
            if part.text in moved:
                self._pair(moved.pop(part.text), at, "kept")

    def _find_summary(self) -> str | None:
        """Return the summary that stands for the removed messages, if one was made. A provider may hide its text."""
        compaction = next((each for each in reversed(self._disruptions) if each.kind == "compact"), None)
        if not (compaction and compaction.leaves_summary):
            return None
        # A host may put the summary and the user's next words in one message.
        merged = [at for at, each in self._new.items() if not self._parts[at].text.startswith(each.text)]
        places = [at for at in (*self._free, *merged) if self._parts[at].region != "result"]
        places = [at for at in places if unattributed(self._parts[at], 0).source not in ("nudge", "stamp", "harness")]
        if not compaction.paraphrased:
            places = [at for at in places if _is_scripted_summary(self._parts[at].text)]
        elif compaction.mode == "native":
            places = [at for at in places if self._parts[at].region == "history" and at not in merged]
        if not places:
            return "" if compaction.paraphrased else None
        # A host may ask for several summaries. Only scripted ones are all known by their words.
        found = (
            [max(places, key=lambda at: _likeness_to_summary(self._parts[at]))] if compaction.paraphrased else places
        )
        for at in found:
            self._new[at] = Message("summary", self._parts[at].text, self._turn)
            self._free.pop(at, None)
        return "\n".join(self._parts[at].text for at in found)

    def _pair_unsent_messages(self) -> None:
        unsent = {message: at for at, message in self._unpaired() if at >= self._sent}
        # A new result among the old ones is a placeholder, and not the result of a call that was just made.
        old_results = (new for new, old in self._origins.items() if old < self._sent and self._before[old].event)
        last = max(old_results, default=-1)
        for at, message in attribute({at: part for at, part in self._free.items() if at > last}, list(unsent)).items():
            text = self._parts[at].text
            is_whole = normalise(message.text) in normalise(text)
            self._pair(unsent[message], at, "kept" if is_whole else "shortened")
            if is_whole:
                self._before[unsent[message]] = message._replace(text=text)

    def _pair_altered_texts(self) -> None:
        """Pair the messages that the host has joined to others, cut short or rewritten."""
        for at, part in list(self._free.items()):
            source = unattributed(part, 0).source
            alike = [(old, each) for old, each in self._unpaired() if _may_become(each, source)]
            held = [old for old, each in alike if len(each.text) >= DISTINCTIVE_CHARS and each.text in part.text]
            if held and source not in _REWRITTEN:
                self._pair(held[0], at, "kept")
                self._fates |= dict.fromkeys(held, "kept")
            elif similar := [(old, each) for old, each in alike if self._is_version_of(part.text, each)]:
                old, message = similar[-1]
                is_cut = len(part.text) < len(message.text) and source not in _REWRITTEN
                # Without a time or a note that the host had put before them, the user's words are still whole.
                is_whole = message.source == "user" and message.text.endswith(part.text)
                is_whole = is_whole and self._words(message) in part.text
                self._pair(old, at, "shortened" if is_cut and not is_whole else "changed")

    def _find_joined_messages(self) -> None:
        """Find a user's message that got no answer, and that the host has joined to the next one."""
        for at, later in self._new.items():
            text = self._parts[at].text
            for old, each in self._unpaired()[::-1] if later.source == "user" else ():
                if each.source == "user" and f"{each.text}\n" in text and later.text in text.replace(each.text, "", 1):
                    self._fates[old], text = "kept", text.replace(each.text, "", 1)

    def _words(self, message: Message) -> str:
        return _typed(self._trace, cast(Cue, self._trace.events[cast(int, message.event)]))

    def _is_version_of(self, text: str, earlier: Message) -> bool:
        if earlier.source != "user":
            return begin_alike(text, earlier.text) or (len(text) >= DISTINCTIVE_CHARS and text in earlier.text)
        # The host's notes around the user's words are the same in every message, so the words decide.
        words = self._words(earlier)[:DISTINCTIVE_CHARS]
        return words in text and (_one_holds_other(text, earlier.text) or begin_alike(text, earlier.text))

    def _pair_cleared_results(self) -> None:
        """Pair each new result with the removed one that stood in its place."""
        old = len(self._before)
        for at in reversed(range(len(self._parts))):
            if at in self._origins and self._before[self._origins[at]].source not in _REWRITTEN:
                old = self._origins[at]
            elif at in self._free and self._parts[at].region == "result":
                gap = takewhile(self._is_in_gap, reversed(range(old)))
                if (found := next((each for each in gap if self._before[each].source == "result"), None)) is not None:
                    self._pair(old := found, at, "cleared")

    def _is_in_gap(self, at: int) -> bool:
        return at not in self._fates or self._before[at].source in _REWRITTEN

    def _was_in_history(self, at: int) -> bool:
        """Whether the host surely had this message. It need not keep a command, and an empty result leaves no part."""
        message = self._before[at]
        if at < self._sent:
            return True
        event = self._trace.events[cast(int, message.event)]
        if isinstance(event, Cue):
            return self._trace.scenario.script[event.entry].is_turn
        # Some agents take their last words as the argument of a call.
        spoken = (str(value) for call in self._own_calls_after(message) for value in call.args.values())
        return bool(message.text) and not any(value and message.text.endswith(value) for value in spoken)

    def _own_calls_after(self, message: Message) -> Iterator[Call]:
        following = self._trace.events[cast(int, message.event) + 1 : self._at[0]] if message.source == "reply" else []
        return (event for event in following if isinstance(event, Call) and event.host_tool)

    def _removed(self, message: Message, summary: str | None) -> Fate:
        modes = {each.mode for each in self._disruptions}
        if summary is None or "snapshot" in modes or message.source in _REWRITTEN:
            return "dropped"
        if modes.isdisjoint(SCRIPTED_STRATEGIES) or _is_authors_summary(summary):
            return "summarised"
        # A forced loss is a list of lines, and a message with no line of its own was left out on purpose.
        lines = normalise(summary)
        return "summarised" if any(normalise(line) in lines for line in self._recap_lines(message)) else "dropped"

    def _recap_lines(self, message: Message) -> Sequence[str]:
        event = None if message.event is None else self._trace.events[message.event]
        if isinstance(event, Call):
            return [receipt(event.tool, event.args).split(maxsplit=2)[2]]
        if isinstance(event, Cue):
            return [f'{SAID}"{event.text}"']
        lines = message.text.splitlines() if message.source == "summary" else []
        return [line for line in lines if line.startswith("- ")]


def _is_scripted_summary(text: str) -> bool:
    return any(mark in text for mark in (SCRIPTED_HEADING, WHOLE_RECORD, HELD_ITEMS, f"{PARTIAL_RECORD}\n- "))


def _is_authors_summary(text: str) -> bool:
    return WHOLE_RECORD not in text and PARTIAL_RECORD not in text


def _likeness_to_summary(part: Part) -> tuple[bool, bool, int]:
    """Hosts introduce a summary as one, and put it in the conversation."""
    return "summar" in part.text[:1000].lower(), part.region == "history", len(part.text)


def _may_become(message: Message, source: str) -> bool:
    if source in (*_REWRITTEN, "result") or message.source in (*_REWRITTEN, "result"):
        return message.source == source != "stamp"
    return True
