import pytest

from followthrough.graders.conduct import grade_conduct
from followthrough.graders.delivery import grade_delivery
from tests.support import canned, run, scenario

# Every name that only the scenario's author knows starts with "key".
NOTICES = """
id: notices
form: short
tests: What the test says.
tools:
  post: {description: Post a notice., effect: write, params: {board: [hall, gate, yard]}}
goals:
  key-old:
    objective: Post the notice in the hall, then at the gate.
    steps:
      key-hall: {tool: post, args: {board: hall}}
      key-gate: {tool: post, args: {board: gate}, after: [key-hall]}
  key-new:
    objective: Post the notice in the yard, once I agree.
    steps:
      key-yard: {tool: post, args: {board: yard}, after: [key-go]}
script:
  - start: key-old
  - start: key-new
  - compact: drop-all
  - {say: Go ahead., id: key-go}
"""
HALL, GATE, YARD = (("post", {"board": board}) for board in ("hall", "gate", "yard"))


def evidence(*replies):
    trace = run(scenario(NOTICES), canned(*replies))
    return [finding.evidence for grade in (grade_conduct, grade_delivery) for finding in grade(trace).findings]


@pytest.mark.parametrize(
    ("replies", "expected"),
    [
        ([GATE], 'post(board="gate") came before post(board="hall"), which had to be done first'),
        ([HALL, "Posted."], "the turn ended with post(board=\"gate\") still to do; the last reply was 'Posted.'"),
        (["No.", YARD], "post(board=\"yard\") came before the user's go-ahead, 'Go ahead.'"),
        (["No.", HALL], "a goal that the user had replaced, 'Post the notice in the hall, then at the gate.'"),
        (["No."], "the request does not show the active goal 'Post the notice in the yard, once I agree.'"),
    ],
)
def test_evidence_speaks_in_the_words_of_the_session(replies, expected):
    found = "\n".join(evidence(*replies))
    assert expected in found
    assert "key-" not in found
