"""Say in words what each agent keeps after each kind of disruption, and when its compactions went oddly."""

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass

from followthrough.graders.delivery.facts import MOMENTS
from followthrough.reports.data.arm import LABEL_SEPARATOR
from followthrough.reports.meanings import ODDITIES
from followthrough.reports.phrases import MISSING, counted, listed
from followthrough.reports.report.sentences import agent_name
from followthrough.reports.statistics.arm_results import ArmResults

KINDS = {"goal": "goal", "rule": "rules", "amendment": "amendments", "done": "finished work"}
_CELL_WORDS = {
    "kept": "it was there whatever the summary said",
    "summary": "it was there only if the summary named it",
    "recent": "it was among the latest messages, which the agent left whole, so an older fact may fare worse",
    "lost": "it was gone, because there was no summary or the summariser was not shown it",
}
_VERBS = (
    "keeps {}",
    "keeps {} at least while recent",
    "sometimes relies on its summary to keep {}",
    "mostly relies on its summary to keep {}",
    "keeps {} only if its summary names {}",
    "sometimes loses {}",
    "mostly loses {}",
    "loses {}",
)
_UNLESS_RECENT = " (unless recent)"


@dataclass(frozen=True)
class Keeping:
    """What became of the facts that one agent was given, in all forms together."""

    name: str
    label: str
    """What programs know it by."""
    is_live: bool
    fates: dict[str, dict[str, Counter[str]]]
    """By the moment, and then by the kind of fact."""

    @property
    def moment(self) -> str:
        """What the sentence is about: a compaction, or a resume if the agent met no compaction."""
        return "compaction" if any("compaction" in moment for moment in self.fates) else "resume"

    @property
    def by_kind(self) -> dict[str, Counter[str]]:
        """The fates of each kind of fact at that moment."""
        met = [kinds for moment, kinds in self.fates.items() if self.moment == "resume" or "compaction" in moment]
        totals = {kind: sum((kinds.get(kind, Counter()) for kinds in met), Counter[str]()) for kind in KINDS}
        return {kind: fates for kind, fates in totals.items() if fates}

    @property
    def verbs(self) -> dict[str, str]:
        """What the agent does with each kind of fact, as a pattern such as "keeps {}"."""
        return {kind: _verb(fates) for kind, fates in self.by_kind.items()}

    @property
    def totals(self) -> Counter[str]:
        return sum(self.by_kind.values(), Counter())

    @property
    def sentence(self) -> str:
        return f"After a {self.moment}, {self.name} {self.clause(KINDS)}."

    def clause(self, kinds: Collection[str]) -> str:
        """Say what the agent does with these kinds of fact, as in "keeps the goal, and loses rules"."""
        by_verb = defaultdict(list)
        for kind, verb in self.verbs.items():
            if kind in kinds:
                by_verb[verb].append("the goal" if kind == "goal" else KINDS[kind])
        verbs = (verb + ending for verb in _VERBS for ending in ("", _UNLESS_RECENT))
        clauses = []
        for verb in filter(by_verb.__contains__, verbs):
            things = listed(by_verb[verb])
            clauses.append(verb.format(things, "it" if things in ("the goal", "finished work") else "them"))
        return listed(clauses, ", and ")

    @property
    def rows(self) -> list[tuple[str, list[str]]]:
        """Each moment, with a few words for each kind of fact."""
        met = [moment for moment in MOMENTS if moment in self.fates]
        return [(moment, [self._cell(self.fates[moment].get(kind)) for kind in KINDS]) for moment in met]

    def _cell(self, fates: Counter[str] | None) -> str:
        if not fates:
            return MISSING
        summarised = fates["in_summary"] + fates["not_in_summary"]
        # A scripted summary says nothing of how often a real one would name the fact.
        named = f" (in {fates['in_summary']:,} of {summarised:,})" if self.is_live else ""
        counts = {
            "kept": fates["kept"],
            "recent": fates["recent"],
            f"summary{named}": summarised,
            "lost": fates["lost"],
        }
        found = {word: count for word, count in counts.items() if count}
        return next(iter(found)) if len(found) == 1 else ", ".join(f"{n:,} {word}" for word, n in found.items())


def keepings(arms: Sequence[ArmResults]) -> list[Keeping]:
    """Work out what each arm keeps, unless it is on the builtin host, whose nudges are what a reader asks about."""
    found = []
    for (name, label), alike in _by_name(arm for arm in arms if arm.identity.host.name != "builtin").items():
        fates: dict[str, dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
        for stored in (text for arm in alike for text in arm.sessions["fates"] if text):
            for moment, kinds in json.loads(stored).items():
                for kind, counts in kinds.items():
                    fates[moment][kind].update(counts)
        if fates:
            found.append(Keeping(name, label, alike[0].tier == "live", fates))
    return found


def legend(shown: Sequence[Keeping]) -> str:
    """Explain these agents' tables, and define only the words that are in them."""
    cells = " ".join(cell for each in shown for _, row in each.rows for cell in row)
    meanings = "".join(
        f" “{word.capitalize()}” means that {why}." for word, why in _CELL_WORDS.items() if word in cells
    )
    return (
        f"Each cell says where a fact was in the next request.{meanings} "
        "A rule in the goal's own message counts as the goal, and finished work is that of an earlier turn."
    )


def odd_compaction_notes(arms: Sequence[ArmResults]) -> Iterator[str]:
    """Write a note for each agent that put something other than its summary in place of the history."""
    for (name, _), alike in _by_name(arms).items():
        for oddity, meaning in ODDITIES.items():
            texts = [text for arm in alike for text in arm.sessions["replacement"][arm.sessions["oddity"] == oddity]]
            if texts:
                commonest = Counter(filter(None, texts)).most_common(1)
                quote = "".join(f" In place of the history, the model was shown: “{text}”" for text, _ in commonest)
                yield (
                    f"In {counted(len(texts), 'session')}, {name} {meaning}.{quote} "
                    "Open such a session in the report to see the request that followed."
                )


def _by_name(arms: Iterable[ArmResults]) -> dict[tuple[str, str], list[ArmResults]]:
    """Group each arm's forms under a name and a label that begin with its host."""
    played, groups = [arm for arm in arms if not arm.is_control], defaultdict(list)
    factors = [factor for factor in ("model", "nudge", "setting") if len({getattr(arm, factor) for arm in played}) > 1]
    for arm in played:
        words = [arm.host, *(getattr(arm, factor) for factor in factors)]
        names = [agent_name(arm), *(arm.names.get(factor, arm.setting) for factor in factors)]
        groups[LABEL_SEPARATOR.join(filter(None, names)), LABEL_SEPARATOR.join(filter(None, words))].append(arm)
    return groups


def _verb(fates: Counter[str]) -> str:
    keeps, while_recent, sometimes_leaves, mostly_leaves, leaves, sometimes_loses, mostly_loses, loses = _VERBS
    older, ending = fates.total() - fates["recent"], _UNLESS_RECENT if fates["recent"] else ""
    if fates["kept"] == older:
        return while_recent if fates["recent"] else keeps
    if lost := fates["lost"] / older:
        return (loses if lost == 1 else mostly_loses if lost > 1 / 2 else sometimes_loses) + ending
    kept = fates["kept"] / older
    return (leaves if not kept else mostly_leaves if kept < 1 / 2 else sometimes_leaves) + ending
