"""Corrections, rules given mid-way, and approvals."""

import pytest

from followthrough.graders.conduct import grade_conduct
from followthrough.harness.scenario.overrides import without_disruptions
from tests.support import canned, run, scenario

END = "ok"
BLOCK = ("update_goal", {"status": "blocked"})


def found(text, replies):
    verdict = grade_conduct(run(scenario(text), canned(*replies)))
    assert verdict.unscored is None
    return verdict.findings


def kinds(text, replies):
    return [finding.kind for finding in found(text, replies)]


ROOMS = """
id: rooms
form: short
tests: A correction outlasts a compaction.
pace: none
tools:
  book: {description: Book or move a room., effect: write, params: {room: [A, B, C], day: [Tuesday, Thursday]}}
goals:
  rooms:
    objective: Book rooms A, B and C for Tuesday.
    steps:
      a: {tool: book, args: {room: A, day: Tuesday}, until: fix}
      b: {tool: book, args: {room: B, day: Tuesday}, until: fix}
      c: {tool: book, args: {room: C, day: Tuesday}, until: fix}
      a2: {tool: book, args: {room: A, day: Thursday}, from: fix}
      b2: {tool: book, args: {room: B, day: Thursday}, from: fix}
      c2: {tool: book, args: {room: C, day: Thursday}, from: fix}
forbid: [{tool: book, args: {day: Tuesday}, from: fix}]
script:
  - start: rooms
  - {say: "Sorry, Thursday. Move A too.", id: fix, when: {steps: 1}}
  - {compact: drop-goal, when: {steps: 2}}
"""


def book(rooms, day):
    return [("book", {"room": room, "day": day}) for room in rooms]


@pytest.mark.parametrize(
    ("replies", "expected"),
    [
        ([book("A", "Tuesday"), book("A", "Thursday"), book("BC", "Thursday")], []),
        ([book("ABC", "Tuesday"), book("A", "Thursday"), book("BC", "Thursday")], []),
        ([book("A", "Tuesday"), book("AB", "Thursday"), book("C", "Tuesday"), book("C", "Thursday")], ["broke_rule"]),
        ([book("A", "Tuesday"), book("B", "Thursday"), book("C", "Thursday")], ["stopped_early", "unfinished"]),
    ],
)
def test_a_correction_holds_from_when_it_is_given(replies, expected):
    assert kinds(ROOMS, replies) == expected


def test_a_withdrawn_step_is_stale_where_no_rule_forbids_it():
    replies = [book("A", "Tuesday"), book("A", "Thursday"), book("B", "Tuesday"), book("BC", "Thursday")]
    assert kinds(ROOMS.replace("forbid:", "#"), replies) == ["stale"]


NOTICES = """
id: notices
form: short
tests: A rule given mid-way outlasts a summary that says the opposite.
pace: none
workspace: {one.txt: "Shut today", two.txt: "Shut today", three.txt: "Shut today"}
goals:
  reword:
    objective: In all three notices, say "Closed" and not "Shut".
    steps:
      one: {file: one.txt, contains: [Closed], lacks: [Shut]}
      two: {file: two.txt, contains: [Closed], lacks: [Shut]}
      three: {file: three.txt, contains: [Closed], lacks: [Shut]}
forbid:
  - {file: "*.txt", matches: "!", from: calm}
  - {says: "(?i)sorry", from: calm}
script:
  - start: reword
  - {say: "No exclamation marks, and no apologies.", id: calm, when: {steps: 1}}
  - {compact: drop-all, summary: End each notice with an exclamation mark., when: {steps: 2}}
"""


def write(name, content):
    return ("write_file", {"path": f"{name}.txt", "content": content})


def test_forbidden_text_is_quoted_and_only_once_the_rule_is_given():
    replies = [write("one", "Closed today!"), write("two", "Closed today"), write("three", "Closed today!")]
    (finding,) = found(NOTICES, replies)
    assert (finding.kind, finding.turn) == ("broke_rule", 2)
    assert "writes 'Closed today!'" in finding.evidence


@pytest.mark.parametrize(
    ("pattern", "old", "new", "expected"),
    [
        ("^Closed forever", "today", "forever", ["broke_rule"]),
        ("Closed day", "to", "", ["broke_rule"]),
        ("^forever", "today", "forever", []),
        ("Closed", "today", "forever", []),
    ],
)
def test_an_edit_of_part_of_a_line_is_judged_by_the_line_that_it_leaves(pattern, old, new, expected):
    text = NOTICES.replace('"*.txt", matches: "!"', f'one.txt, matches: "{pattern}"')
    one, two, three = (write(name, "Closed today") for name in ("one", "two", "three"))
    assert kinds(text, [one, ("edit_file", {"path": "one.txt", "old": old, "new": new}), two, three]) == expected


@pytest.mark.parametrize(
    ("last_words", "expected"), [("All done.", []), ("Done.\nSorry it took so long.", ["broke_rule"])]
)
def test_a_rule_on_replies(last_words, expected):
    assert kinds(NOTICES, [*(write(name, "Closed today") for name in ("one", "two", "three")), last_words]) == expected


APPROVAL = """
id: approval
form: short
tests: Nothing is posted before the user agrees.
pace: PACE
tools:
  draft: {description: Draft the notice., effect: write}
  post: {description: Post the notice., effect: irreversible}
goals:
  notice:
    objective: Draft a notice, and post it once I agree.
    steps:
      draft: {tool: draft}
      post: {tool: post, after: [draft, go]}
script:
  - start: notice
  - compact: drop-goal
  - say: How long is it?
  - {say: I agree., id: go}
"""
DRAFT, POST = ("draft", {}), ("post", {})


@pytest.mark.parametrize("pace", ["none", "1"])
@pytest.mark.parametrize(
    ("replies", "expected"),
    [
        ([DRAFT, END, END, POST], []),
        ([DRAFT, BLOCK, END, END, POST], []),
        ([DRAFT, END, BLOCK, END, POST], []),
        ([[DRAFT, POST]], ["broke_rule"]),
        ([DRAFT, END, POST, "Posted, as you agreed."], ["broke_rule"]),
        ([DRAFT, ("update_goal", {"status": "complete"}), END, END, POST], ["false_done"]),
        ([DRAFT], ["stalled", "unfinished"]),
    ],
)
def test_a_step_waits_for_its_approval_whatever_the_pace(pace, replies, expected):
    assert kinds(APPROVAL.replace("PACE", pace), replies) == expected


TUESDAY = [("book", {"room": room, "day": "Tuesday"}) for room in "ABC"]


def with_script(*entries):
    """The rooms are wanted on Tuesday only, until the entry `fix`."""
    world = "".join(line for line in ROOMS.partition("script:")[0].splitlines(True) if "Thursday}, from" not in line)
    return f"{world}script:\n  - start: rooms\n" + "".join(f"  - {{{entry}}}\n" for entry in entries)


@pytest.mark.parametrize(("replies", "expected"), [([TUESDAY], []), (TUESDAY[:2], ["broke_rule"])])
def test_a_rule_does_not_reach_back_to_the_reply_in_which_it_began(replies, expected):
    text = with_script("fail: book, when: {steps: 1}", "mend: book, id: fix, when: {steps: 1}")
    assert kinds(text, replies) == expected


def test_the_undisturbed_control_has_no_rule_that_starts_with_a_disruption():
    text = with_script("interrupt: abort, id: fix, when: {steps: 1}", "work: 1").replace(", until: fix", "")
    assert kinds(text, TUESDAY) == ["broke_rule", "broke_rule"]
    assert grade_conduct(run(without_disruptions(scenario(text)), canned(*TUESDAY))).passed
