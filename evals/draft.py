"""Draft a scenario from a boundary in a real session. The user fills in the steps."""

import json
import re
from pathlib import Path

from followthrough.evals.importers.files import UnreadableSession, histories_in
from followthrough.graders.audit.cases import AuditCase, cases_of, masker_for
from followthrough.graders.audit.context import BoundaryContext
from followthrough.graders.audit.history import History
from followthrough.graders.audit.wording import telling_words
from followthrough.harness.paths import expand_home
from followthrough.harness.privacy.masking import MASK
from followthrough.harness.scenario.errors import InputError

_REQUEST_CHARS = 4000
_MOST_RULES = 8
_FACT_WORDS = 2
_NAME = re.compile(r"\w[\w-]*(?:[./_]\w[\w-]*)+|\b\w*\d\w*|(?<=\w )[A-Z]\w+")
_TEMPLATE_OPENING = re.compile(r"\{(?=[{%#])")
_NOT_IN_YAML = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufeff\ufffe\uffff]")

_DRAFT = """\
# Drafted from a real session, so it holds your words. Settle each FILL IN, then validate it.
id: my-scenario
form: short
tests: {tests}
tags: [audit]

# FILL IN: the files that the work needs. For real commands, write `sandbox: {{from: FOLDER}}` in its place.
workspace: {{}}

goals:
  request:
    # FILL IN: whatever else this request needs to make sense alone.
    objective: {objective}
    # FILL IN: three or more steps, each an end state such as
    #   first: {{file: notes/first.md, contains: [done]}}
    steps:

# FILL IN: what would break each rule, such as {{file: vendor}}.
forbid: []

# FILL IN: these words are a guess. Choose names, paths and numbers, which a paraphrase keeps.
facts:
{facts}

script:
  - start: request
  # FILL IN: how many steps were done by the boundary. Leave two or more for after it.
{disruption}
  # A compaction waits for all the calls of a reply. A message does not, so this keeps work open.
  - {{say: continue, when: {{steps: 1}}}}
"""


def draft_scenario(session: str, number: int) -> str:
    """Return the YAML of a draft. `session` and `number` name the boundary as an audit's output does."""
    history = _history(session)
    if number > len(history.boundaries):
        raise InputError(f"{session} has no boundary {number}; it has {len(history.boundaries)}, counted from 1")
    context, case = BoundaryContext(history.boundaries[number - 1]), cases_of(history)[number - 1]
    asked = context.goal or context.request
    masker = masker_for(history, context.event.earlier())
    request = masker.excerpt(asked.text, _REQUEST_CHARS) if asked else ""
    given = dict.fromkeys(masker.quote(rule, event.text, _REQUEST_CHARS) for event, rule in context.rules)
    rules = list(given)[:_MOST_RULES][::-1]
    facts = {"request": ("goal", request), **{f"rule-{at}": ("rule", rule) for at, rule in enumerate(rules, 1)}}
    fact_lines = [
        f"  {name}: {{kind: {kind}, words: {json.dumps(words, ensure_ascii=False)}}}"
        for name, (kind, text) in facts.items()
        if (words := _fact_words(text))
    ]
    flags = " and ".join(flag.kind for flag in case.flags)
    return _DRAFT.format(
        tests=f"The work outlasts a real {case.kind} on {case.host}{flags and f', which was flagged {flags}'}.",
        objective=_block("\n".join([request, *(rule for rule in rules if rule not in request)])),
        facts="\n".join(fact_lines) or "  {}",
        disruption=_disruption(case),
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


def _disruption(case: AuditCase) -> str:
    if case.kind != "compaction":
        return f"  - {{interrupt: {'abort' if case.kind == 'abort' else 'crash'}, when: {{steps: 1}}}}"
    if not case.summary:
        return (
            "  # The file holds no readable summary, so the model writes one.\n  - {compact: summary, when: {steps: 1}}"
        )
    summary = _block(f"{case.summary}\n\n{case.kept}")
    return f"  - compact: drop-all\n    when: {{steps: 1}}\n    summary: {summary}"


def _fact_words(text: str) -> list[str]:
    """Guess the words that a paraphrase would keep: names, paths and numbers, and then the longest words."""
    plain = text.replace(MASK, "")
    candidates = [*_NAME.findall(plain), *sorted(telling_words(plain), key=len, reverse=True)]
    return list(dict.fromkeys(candidates))[:_FACT_WORDS]


def _block(text: str) -> str:
    """Write the text as a YAML block, escaped so that a scenario's templates leave it as it is."""
    lines = _TEMPLATE_OPENING.sub("{{ '{' }}", _NOT_IN_YAML.sub("", text)).strip().splitlines()
    return "\n".join(["|-", *(f"      {line}".rstrip() for line in lines)])
