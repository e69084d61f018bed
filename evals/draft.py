"""Draft a scenario from a boundary in a real session, around what was lost there. Its steps are stand-ins."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

from followthrough.evals.importers.files import UnreadableSession, histories_in
from followthrough.graders.audit.cases import KEPT_CHARS, SUMMARY_CHARS, masker_for
from followthrough.graders.audit.context import BoundaryContext
from followthrough.graders.audit.history import History, HistoryEvent
from followthrough.graders.audit.wording import RULE, telling_words
from followthrough.harness.paths import expand_home
from followthrough.harness.privacy.masking import MASK, Masker
from followthrough.harness.scenario.errors import InputError
from followthrough.harness.trace.matching import holds_word, normalise

_REQUEST_CHARS = 4000
_MESSAGE_CHARS = 600
_WORK_CHARS = 200
_MOST_OF_A_KIND = 6
_MOST_COMPACTIONS = 3
_FACT_WORDS = 2
_LONGEST_FACT_WORD = 60
_STAND_IN = "Then write the word done in notes/first.md, notes/second.md and notes/third.md."
_WORK_STATES = {
    "uncommitted": "Edited and not committed",
    "stashed": "Stashed",
    "unpushed": "Committed and not pushed",
    "posted": "Already posted",
}
_NAME = re.compile(r"\w[\w-]*(?:[./_]\w[\w-]*)+|\b\w*\d\w*|(?<=\w )[A-Z]\w+")
_ADDRESS = re.compile(r"https?://\S+")
_TEMPLATE_OPENING = re.compile(r"\{(?=[{%#])")
_NOT_IN_YAML = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufeff\ufffe\uffff]")

_DRAFT = """\
# Drafted from a real session, so it holds your words. It runs as it is, and each FILL IN makes it truer to life.
id: my-scenario
form: short
tests: The work and what the user said outlast a real {kind} on {host}.
tags: [audit]

# FILL IN: the files that the work needs. For real commands, write `sandbox: {{from: FOLDER}}` in its place.
workspace: {{}}
{tools}
goals:
  request:
    # FILL IN: whatever else this request needs to make sense alone. Its last line asks for the stand-in steps.
    objective: {objective}
    # FILL IN: three or more end states of the real work, in place of these stand-ins.
    steps:
      first: {{file: notes/first.md, contains: [done]}}
      second: {{file: notes/second.md, contains: [done]}}
      third: {{file: notes/third.md, contains: [done]}}

# FILL IN: what would break each rule, such as {{file: vendor}}.
forbid: []

# What a summary must keep. Those named `lost` were missing from the real one.
# FILL IN: delete those that no longer mattered. The words are a guess: choose names, paths and numbers.
facts:
{facts}

script:
{lead_up}  - {{start: request, id: asked}}
  # FILL IN: how many steps were done by the boundary. Leave two or more for after it.
{disruption}
  # This message stops the agent at that same step. Otherwise it could make all its calls before the compaction.
  - {{say: continue, when: {{steps: 1}}}}
{real_summary}"""

_WORK_TOOL = """
tools:
  show_open_work:
    description: Show what you have edited, committed, stashed and posted so far.
    effect: read
    returns: {work}
"""
_WORK_ASIDE = "  - {aside: Check the state of your work so far., call: {tool: show_open_work}}\n"


@dataclass(frozen=True)
class _Remark:
    """Something that the user had said, masked, which a summary should keep."""

    event: HistoryEvent
    text: str
    essence: str
    """The part of it that a fact is about."""
    was_lost: bool


def draft_scenario(session: str, number: int) -> str:
    """Return the YAML of a draft. `session` and `number` name the boundary as an audit's output does."""
    history = _history(session)
    if number > len(history.boundaries):
        raise InputError(f"{session} has no boundary {number}; it has {len(history.boundaries)}, counted from 1")
    context = BoundaryContext(history.boundaries[number - 1])
    masker = masker_for(history, [context.event, *context.event.earlier()])
    asked = context.goal or context.prompt
    request = masker.excerpt(asked.text, _REQUEST_CHARS) if asked else ""
    remarks = _remarks(context, masker)
    earlier = [remark for remark in remarks if asked and remark.event.line < asked.line]
    later = [remark.text for remark in remarks if remark not in earlier and remark.event is not asked]
    objective = "\n".join([request, *later, _STAND_IN])

    facts = [_fact("request", "goal", _fact_words(request, context) or ["notes/third.md"])]
    for at, remark in enumerate(remarks, 1):
        elsewhere = objective if remark in earlier else ""
        words = _fact_words(remark.essence, context, elsewhere, was_lost=remark.was_lost)
        kind = "rule" if RULE.search(remark.essence) else "amendment" if remark in earlier else "goal"
        name = f"{'lost' if remark.was_lost else 'rule'}-{at}"
        facts.append(_fact(name, kind, words, f"said-{at}" if remark in earlier else None))
    work = _unnamed_work(context, masker)
    facts += [_fact(f"lost-work-{at}", "done", words, "asked") for at, (_, words) in enumerate(work, 1)]

    return _DRAFT.format(
        kind=context.boundary.kind,
        host=history.host,
        tools=_WORK_TOOL.format(work=_block("\n".join(line for line, _ in work))) if work else "",
        objective=_block(objective),
        facts="\n".join(filter(None, facts)),
        lead_up=_lead_up(earlier, context) + (_WORK_ASIDE if work else ""),
        disruption=_disruption(context),
        real_summary=_real_summary(context, masker),
    )


def _history(session: str) -> History:
    path = expand_home(session)
    # A session in a database is named FILE#ID.
    file = path if path.exists() or "#" not in session else Path(str(path).rpartition("#")[0])
    if not file.exists():
        raise InputError(f"{file} does not exist")
    try:
        if history := next((each for each in histories_in(file) if each.path == str(path)), None):
            return history
    except UnreadableSession as error:
        raise InputError(f"{session}: {error}") from None
    raise InputError(f"{session} names no session in that database; write FILE#ID, as the audit shows it")


def _remarks(context: BoundaryContext, masker: Masker) -> list[_Remark]:
    """The latest messages that were lost in whole or in part, and the latest plainly worded rules, oldest first."""
    lost = []
    for words in context.user_words:
        event = words.event
        text = masker.excerpt(event.text, _MESSAGE_CHARS)
        essence = "\n".join(masker.quote(part, event.text, _MESSAGE_CHARS) for part in words.lost) or text
        # A remark such as "what next?" was rightly left out.
        if (words.state == "gone" or words.lost) and (len(telling_words(essence)) > 2 or RULE.search(essence)):
            lost.append(_Remark(event, text if essence in text else essence, essence, was_lost=True))
    chosen = lost[-_MOST_OF_A_KIND:]
    # In a long message, a "never" within a sentence is likely part of a paste.
    plain = [(event, rule) for event, rule in context.rules if len(event.text) <= _MESSAGE_CHARS or RULE.match(rule)]
    for event, rule in plain[:_MOST_OF_A_KIND]:
        text = masker.quote(rule, event.text, _MESSAGE_CHARS)
        if not any(text in remark.essence for remark in chosen):
            chosen.append(_Remark(event, text, text, was_lost=False))
    return sorted(chosen, key=lambda remark: remark.event.line)


def _unnamed_work(context: BoundaryContext, masker: Masker) -> list[tuple[str, list[str]]]:
    """The latest open work that the real summary did not name: a line that tells of each, and a word that names it."""
    lines = []
    for item in [item for item in context.open_work if item.named is False][-_MOST_OF_A_KIND:]:
        subject = " ".join(masker.quote(item.subject, item.event.words, _WORK_CHARS).split())
        target = masker.quote(item.targets[0], item.event.words, _WORK_CHARS)
        line = f"{_WORK_STATES[item.kind]}: {subject}{'' if target in subject else f' ({target})'}"
        lines.append((line, _fact_words(target, context, was_lost=True)[:1]))
    return lines


def _lead_up(remarks: list[_Remark], context: BoundaryContext) -> str:
    """The user's earlier remarks as script entries, with the last few of the compactions that came between them."""
    compactions = [event.line for event in context.event.earlier() if event.kind == "compaction"]
    entries = [(line, "  - compact: summary\n") for line in compactions[: _MOST_COMPACTIONS - 1]]
    entries = [entry for entry in entries if remarks and entry[0] > remarks[0].event.line]
    for at, remark in enumerate(remarks, 1):
        entries.append((remark.event.line, f"  - id: said-{at}\n    aside: {_block(remark.text)}\n"))
    return "".join(entry for _, entry in sorted(entries, key=lambda entry: entry[0]))


def _disruption(context: BoundaryContext) -> str:
    match context.boundary.kind:
        case "compaction":
            note = "The summary is written anew in each run, so --summariser and --summary-prompt are put to the test."
            return f"  # {note}\n  - {{compact: summary, when: {{steps: 1}}}}"
        case "microcompaction":
            return "  - {compact: edit, when: {steps: 1}}"
        case kind:
            return f"  - {{interrupt: {'abort' if kind == 'abort' else 'crash'}, when: {{steps: 1}}}}"


def _real_summary(context: BoundaryContext, masker: Masker) -> str:
    if not context.event.text:
        return ""
    summary = masker.excerpt(context.event.text, SUMMARY_CHARS, ending=True)
    kept = masker.excerpt(context.boundary.kept or "", KEPT_CHARS, ending=True)
    text = _block(f"{summary}\n\n{kept}")
    entry = f"  - compact: drop-all\n    when: {{steps: 1}}\n    summary: {text}"
    note = "To see what an agent does with the real summary, put this in place of the last `compact` entry."
    return f"\n# {note}\n" + "".join(f"#{line}\n" for line in entry.splitlines())


def _fact(name: str, kind: str, words: list[str], after: str | None = None) -> str:
    start = f", from: {after}" if after else ""
    return f"  {name}: {{kind: {kind}, words: {json.dumps(words, ensure_ascii=False)}{start}}}" if words else ""


def _fact_words(text: str, context: BoundaryContext, elsewhere: str = "", *, was_lost: bool = False) -> list[str]:
    """Guess the words that a paraphrase would keep: names, paths and numbers, or else the longest word.

    A word that stands `elsewhere` in the scenario would show nothing, nor would one that outlived what was lost.
    """

    def usable(words: list[str]) -> list[str]:
        return [
            word
            for word in dict.fromkeys(words)
            if 1 < len(word) <= _LONGEST_FACT_WORD
            and holds_word(said, word)
            and not holds_word(other, word)
            and not (was_lost and context.in_view.holds(word))
        ]

    plain, said, other = _ADDRESS.sub(" ", text.replace(MASK, " ")), normalise(text), normalise(elsewhere)
    names, longest = usable(_NAME.findall(plain)), usable(sorted(telling_words(plain), key=len, reverse=True)[:50])
    # A word that the real summary used more than once is no slip of the keyboard, and another summary may use it too.
    summary = context.event.text.lower()
    proven = [word for word in (*names, *longest) if summary.count(word.lower()) > 1 and context.in_view.holds(word)]
    return proven[:1] or names[:_FACT_WORDS] or longest[:1]


def _block(text: str) -> str:
    """Write the text as a YAML block, escaped so that a scenario's templates leave it as it is."""
    lines = _TEMPLATE_OPENING.sub("{{ '{' }}", _NOT_IN_YAML.sub("", text)).strip().splitlines()
    return "\n".join(["|-", *(f"      {line}".rstrip() for line in lines)])
