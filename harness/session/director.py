"""Keeps the place in the script, cues its entries, and says when one cuts into the running turn."""

from collections.abc import Mapping
from itertools import islice, takewhile

from followthrough.harness.hosts.protocol import IN_PLAIN_WORDS, GoalCommand, start_message
from followthrough.harness.scenario.schema import During, Entry
from followthrough.harness.session.caps import CallCaps
from followthrough.harness.session.disruptions import Disruptions
from followthrough.harness.session.user_text import typed_text
from followthrough.harness.trace.ledger import Ledger
from followthrough.harness.trace.recorder import Recorder
from followthrough.harness.trace.trace import Cue, Trace


class Director:
    def __init__(self, trace: Trace, ledger: Ledger, recorder: Recorder, disruptions: Disruptions) -> None:
        self.place = 0
        """The first entry that has not begun."""
        self.caps = CallCaps(trace.scenario)
        self.turn_is_cut = False
        """The turn was stopped for the entry at `place`."""
        self.during: During | None = None
        self.state_changed = False
        self.idle_host_turns = 0
        self.just_compacted = False
        """In this turn, and the model has not replied since."""
        self.changes_due: list[Entry] = []
        """Cued entries that the sandbox has yet to play."""
        self.goal_commands: Mapping[GoalCommand, str] | None = None
        """Those of an agent that does not have the usual ones."""
        self._trace = trace
        self._script = trace.scenario.script
        self._ledger = ledger
        self._recorder = recorder
        self._disruptions = disruptions

    def cue(self, index: int, mid_turn: bool, is_repeat: bool = False) -> None:
        entry, ledger, recap = self._script[index], self._ledger, self._disruptions.recap
        text = typed_text(self._trace.scenario, entry, self._trace.goal_tools)
        self.place, self.turn_is_cut = index + 1, False
        ledger.cue(entry)
        sent = self._in_the_agents_words(entry)
        self._trace.events.append(Cue(entry=index, turn=ledger.turn, text=sent or text, mid_turn=mid_turn))
        if self._trace.scenario.bears_on_sandbox(entry):
            self.changes_due.append(entry)
        if entry.ends_turn or not mid_turn:
            self.during = None if is_repeat else entry.during
            self.state_changed = self.just_compacted = False
            self.idle_host_turns = 0
            self.caps.new_turn()
        if entry.start is not None:
            recap.forget_words()
        elif text is not None:
            recap.said(text)
        if (words := narration(entry)) and sent not in IN_PLAIN_WORDS.values():
            self._recorder.narrate(words)
        if entry.compact:
            self._disruptions.begin_compaction(entry.compact, mid_turn, entry.summary)
            self.just_compacted = mid_turn

    def _in_the_agents_words(self, entry: Entry) -> str | None:
        """What is typed for a goal command, where that is not the usual spelling."""
        commands = self.goal_commands
        if commands is not None and entry.start is not None:
            return start_message(commands, self._trace.scenario.objectives[entry.start], entry.via or "/goal start")
        if entry.goal and (commands is not None or not self._trace.goal_tools):
            return (commands or {}).get(entry.goal, IN_PLAIN_WORDS[entry.goal])
        return None

    def _cuts_reached(self, done: int) -> list[Entry]:
        coming = islice(self._script, self.place, None)
        return list(takewhile(lambda entry: entry.when is not None and entry.when.steps <= done, coming))

    @property
    def stops_turn(self) -> bool:
        """Whether the agent is to do nothing more in this turn."""
        return self.turn_is_cut or self.stops_turn_at(len(self._ledger.done))

    def stops_turn_at(self, steps: int) -> bool:
        return any(entry.ends_turn for entry in self._cuts_reached(steps))

    def next_cut(self) -> Entry | None:
        """Play the changes in the world that are due, and give the cut that then is, if any."""
        for entry in self._cuts_reached(len(self._ledger.done)):
            if entry.ends_turn or entry.compact:
                # A second compaction in a row would only summarise the first one's summary.
                is_held = entry.compact and self.just_compacted and not self.stops_turn
                return None if is_held else entry
            self.cue(self.place, mid_turn=True)
            if self.changes_due:
                break
        return None

    def compact_full_window(self, mid_turn: bool) -> None:
        self.just_compacted = True
        self.caps.allow_for_compaction()
        self._disruptions.begin_compaction("summary", mid_turn, automatic=True)

    def compact_during(self) -> None:
        """Begin the compaction of a `during: compact`, if one is waiting."""
        if self.during == "compact":
            self.during, self.just_compacted = None, True
            self._disruptions.begin_compaction(self._trace.scenario.during_strategy, mid_turn=True)


def narration(entry: Entry) -> str | None:
    if entry.goal and not entry.is_turn:
        return f"operator: /goal {entry.goal}"
    if entry.edit:
        return f"someone else changes {', '.join(entry.edit)}"
    if entry.run:
        return f"someone else runs {entry.run}"
    if entry.fail:
        return f"{entry.fail} starts failing"
    return f"{entry.mend} works again" if entry.mend else None
