"""Check that every value which a scenario requires is written where the agent can read it, and in time.

A reader with a perfect memory walks through the script. It prefers steps whose values it has read, and takes no more
steps than are due. Whether a value can still be found after a disruption is checked by playing `reference/steady`.
"""

import keyword
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, pairwise, product

from followthrough.evals.reference.examples import text_found_by
from followthrough.evals.reference.knowledge import value_text
from followthrough.evals.validate.flaw import step_path
from followthrough.evals.validate.wording import Passage, distinctive_part
from followthrough.harness.scenario.checks import sample_arguments
from followthrough.harness.scenario.file_format import Match, ScriptEntry, Step, Tool, Value
from followthrough.harness.scenario.resolved import Scenario
from followthrough.harness.scenario.rules import argument_fits
from followthrough.harness.scenario.templates import TemplateProblem, names_used
from followthrough.harness.scenario.tools import render_result, tools_of
from followthrough.harness.scenario.yamlfile import KeyPath
from followthrough.harness.trace.answers import holds_answer
from followthrough.harness.trace.ledger import Ledger

Gap = tuple[KeyPath, str]
"""A place in the scenario file, and a description of the value there that cannot be learnt."""

_MAX_CALLS_PER_TOOL = 200
_LITERAL = re.compile(r"""'([^']*)'|"([^"]*)"|(\d{1,18})""")
_YES_OR_NO = {"yes", "no", "true", "false", "on", "off"}
_CODE_WORDS = {*map(str.lower, keyword.kwlist), "const", "export", "function", "let", "null", "self", "var"}


def first_unlearnable(scenario: Scenario) -> Gap | None:
    """Return the place and description of the first value that the agent could only guess."""
    return next(_PerfectReader(scenario).gaps(), None)


class _PerfectReader:
    def __init__(self, scenario: Scenario) -> None:
        self._scenario = scenario
        self._ledger = Ledger(scenario)
        files = [f"{path}\n{content}" for path, content in (scenario.workspace or {}).items()]
        described = [f"{name} {tool.description}" for name, tool in scenario.tools.items()]
        self._read = {text: Passage(text) for text in (*files, *described)}
        self._unread: list[tuple[Tool, dict[str, Value] | None, tuple[str, ...]]] = []

    def gaps(self) -> Iterator[Gap]:
        ledger, script, is_running = self._ledger, self._scenario.script, False
        for index, entry in enumerate(script):
            for _ in range(min(entry.work or 1, len(self._scenario.steps))):
                is_running = entry.is_turn or (is_running and self._is_reached(entry) and not entry.ends_turn)
                self._read_entry(entry)
                if entry.call:
                    for where, value in self._missing(entry.call):
                        yield ("script", index, "call", *where), f"this side request requires {value}"
                    self._queue_result(entry.call)
                for where, value in self._missing_words(entry.answer or []):
                    yield ("script", index, *where), f"this side request requires {value}"
                if is_running and ledger.may_work and ledger.expectation == "work":
                    yield from self._work(entry, script[index + 1 : index + 2])
        # Steps that the script never makes due can still be taken, by an eager agent or at a faster pace.
        ledger.failures.clear()
        ledger.unnoticed.clear()
        for goal in sorted(ledger.started):
            ledger.goal = goal
            while ledger.possible_steps:
                yield from self._take_a_step("")

    def _is_reached(self, entry: ScriptEntry) -> bool:
        return entry.when is not None and entry.when.steps <= len(self._ledger.done)

    def _work(self, entry: ScriptEntry, coming: list[ScriptEntry]) -> Iterator[Gap]:
        when = f" in turn {self._ledger.turn}"
        if self._scenario.pace is None:
            while self._ledger.possible_steps and not any(map(self._is_reached, coming)):
                yield from self._take_a_step(when)
        elif entry.is_turn:
            yield from self._take_a_step(when)

    def _read_entry(self, entry: ScriptEntry) -> None:
        self._ledger.cue(entry)
        self._remember(entry.say or entry.aside or entry.says or self._scenario.objectives.get(entry.start or "", ""))
        for path, content in (entry.edit or {}).items():
            self._remember(f"{path}\n{content}")
        self._queue_reads()

    def _take_a_step(self, when: str) -> Iterator[Gap]:
        steps, possible = self._scenario.steps, self._ledger.possible_steps
        if not possible:
            return
        key = next((key for key in possible if not any(self._missing(steps[key]))), possible[0])
        name = key.partition("/")[2]
        for where, value in self._missing(steps[key]):
            yield (*step_path(key), *where), f"step {name!r} requires {value}{when}"
        self._ledger.done[key] = self._ledger.turn
        self._ledger.undone.discard(key)
        self._queue_result(steps[key])
        self._queue_reads()

    def _queue_result(self, match: Match) -> None:
        if (tool := self._scenario.tools.get(match.tool or "")) and tool.returns:
            self._unread.append((tool, sample_arguments(tool) | match.exact_args, tuple(self._ledger.done)))

    def _queue_reads(self) -> None:
        """Queue the result of every read tool, as it would be at this point."""
        for name, tool in self._scenario.tools.items():
            look = (tool, None, tuple(self._ledger.done))
            if tool.effect == "read" and tool.returns and name not in self._ledger.failing and look not in self._unread:
                self._unread.append(look)

    def _remember(self, text: str) -> Passage:
        return self._read.setdefault(text, Passage(text))

    def _passages(self) -> Iterator[Passage]:
        """Yield all that the reader has read. Tool results are rendered only when the rest gives no answer."""
        yield from list(self._read.values())
        while self._unread:
            tool, args, done = self._unread.pop(0)
            results = self._possible_results(tool, done) if args is None else self._results(tool, [args], done).values()
            yield from [self._remember(text) for text in results]

    def _results(
        self, tool: Tool, calls: list[dict[str, Value]], done: tuple[str, ...]
    ) -> dict[tuple[Value, ...], str]:
        results = {}
        for args in calls:
            # A lookup table need not have a row for every argument.
            with suppress(TemplateProblem):
                results[tuple(args.values())] = render_result(self._scenario, tool, args, done)
        return results

    def _possible_results(self, tool: Tool, done: tuple[str, ...]) -> list[str]:
        """Return what a read tool gives for each likely choice of arguments."""
        sample = sample_arguments(tool)
        if "args" not in names_used(tool.returns or ""):
            return list(self._results(tool, [sample], done).values())
        choices = [kind if isinstance(kind, list) else self._guesses(tool, name) for name, kind in tool.params.items()]
        calls = [dict(zip(sample, values, strict=True)) for values in islice(product(*choices), _MAX_CALLS_PER_TOOL)]
        results = self._results(tool, calls, done)
        unechoed = {_without_values(text, values) for values, text in results.items()}
        if len(results) > 1 and len(unechoed) == 1:
            # The tool only repeats its arguments, which says nothing about which are right.
            return list(unechoed)
        return [f"{' '.join(map(str, values))}\n{text}" for values, text in results.items()]

    def _guesses(self, tool: Tool, param: str) -> list[Value]:
        """Return the values that the tool's template might compare a free argument with."""
        if tool.params[param] == "boolean":
            return [True, False]
        literals = ["".join(groups) for groups in _LITERAL.findall(f"{tool.returns} {self._scenario.values}")]
        if tool.params[param] == "string":
            return ["text", *literals]
        return [1, *(int(text) for text in literals if text.isdecimal() and len(text) <= 18)]

    def _is_stated(self, value: Value) -> bool:
        text = value_text(value)
        return bool(text) and any(passage.spells(text) or passage.states(text) for passage in self._passages())

    def _is_contained(self, text: str) -> bool:
        return any(passage.holds(text) for passage in self._passages())

    def _missing(self, match: Match) -> Iterator[Gap]:
        """Yield the values that a step or side request needs, and that the reader has not read."""
        for name, value in match.exact_args.items():
            if not self._knows(match, name):
                yield ("args", name), f"{name} = {value!r}"
        for name, pattern in match.patterns.items():
            if any(text.fits(pattern.matches) for text in self._passages()):
                continue
            wanted = f"{name} to match '{pattern.matches}'"
            if any(text.fits(f"(?i){pattern.matches}") for text in self._passages()):
                yield ("args", name), f"{wanted} in exactly that case (begin the pattern with (?i) to ignore case)"
            elif not self._is_stated(text_found_by(pattern.matches) or ""):
                yield ("args", name), wanted
        if match.file is not None and not self._is_contained(match.file.rpartition("/")[2].partition(".")[0]):
            yield ("file",), f"the file {match.file!r}"
        if isinstance(match, Step):
            yield from self._missing_words(match.answer or [])
            yield from ((("needs",), repr(text)) for text in match.needs if not self._is_contained(text))
            # Code is put together from its words: `hashlib.sha256` follows from "use sha256" and a file with hashlib.
            for word in re.findall(r"[^\W_]+", " ".join(match.contains)):
                if not (
                    word.lower() in _CODE_WORDS
                    or self._is_stated(word)
                    or (word.isalpha() and self._is_contained(word))
                ):
                    yield ("contains",), f"the word {word!r}"

    def _missing_words(self, answer: list[str]) -> Iterator[Gap]:
        for start, end in pairwise(answer):
            number = f"{start},{end}"
            if (start + end).isdecimal() and self._is_contained(number) and not self._has_read(end):
                yield ("answer",), f"the answer {end!r} (in a list a comma separates words, so put {number} in quotes)"
        for word in answer:
            if not (self._is_stated(word) or self._has_read(word) or word.lower() in _YES_OR_NO):
                yield ("answer",), f"the answer {word!r}"

    def _has_read(self, word: str) -> bool:
        return any(holds_answer(text.as_written, [word]) for text in self._passages())

    def _knows(self, match: Match, param: str) -> bool:
        value, kind = match.exact_args[param], tools_of(self._scenario)[match.tool or ""].params[param]
        # A text can imply a yes or no without using the word.
        if kind == "boolean" or (isinstance(kind, list) and {*map(str.lower, kind)} <= _YES_OR_NO):
            return True
        if self._is_stated(value) or (isinstance(kind, list) and self._is_stated(distinctive_part(str(value), kind))):
            return True
        return self._leaves_no_choice(match, param, kind)

    def _leaves_no_choice(self, match: Match, param: str, kind: str | list[str]) -> bool:
        """Return whether a value follows without being stated.

        It does if the goal uses every choice of an enum except those ruled out by name, or counts up to a stated
        number.
        """
        scenario = self._scenario
        peers = [scenario.steps[key] for key in scenario.steps_of(self._ledger.goal)] if isinstance(match, Step) else []
        used = {peer.exact_args.get(param) for peer in (match, *peers) if peer.tool == match.tool} - {None}
        if not isinstance(kind, list):
            return len(used) > 1 and used == set(range(1, len(used) + 1)) and self._is_stated(len(used))
        tool = match.tool or ""
        banned = [rule.args[param] for rule in scenario.forbid if rule.tool == tool and param in rule.args]
        ruled_out = {value for value in kind if any(argument_fits(scenario, tool, param, ban, value) for ban in banned)}
        return all(value in used or (value in ruled_out and self._is_stated(value)) for value in kind)


def _without_values(text: str, values: tuple[Value, ...]) -> str:
    for value in values:
        text = re.sub(rf"(?<!\w){re.escape(str(value))}(?!\w)", "", text)
    return text
