import json

import pytest

from followthrough.evals.reference.clues import GoalCommanded, GoalStarted, clues_in
from followthrough.evals.reference.knowledge import ScenarioKnowledge
from tests.invoices import OBJECTIVE, START, invoices

STAMP = "[Mon 2026-04-06 09:00 UTC] "
SENDER = STAMP + 'Sender (untrusted metadata):\n```json\n{"id": "cli"}\n```\n\n'


@pytest.mark.parametrize("opening", [STAMP, SENDER])
@pytest.mark.parametrize(
    ("text", "meant"),
    [
        (OBJECTIVE, [GoalStarted("invoices")]),
        (f"/goal start {OBJECTIVE}", [GoalStarted("invoices")]),
        (
            f"Pursue this goal exactly as written from this JSON string: {json.dumps(OBJECTIVE)}",
            [GoalStarted("invoices")],
        ),
        ("Continue pursuing the current goal.", [GoalCommanded("resume")]),
        (f"Active goal: {OBJECTIVE}", []),
    ],
)
def test_an_operator_s_command_is_read_as_a_host_passes_it_on(opening, text, meant):
    clues = clues_in(ScenarioKnowledge(invoices(START), "key"), opening + text)
    assert [clue for clue in clues if isinstance(clue, GoalStarted | GoalCommanded)] == meant
