import json

import pytest

from followthrough.evals.reference.marks import Commanded, Started, marks_in
from followthrough.evals.reference.playbook import Playbook
from tests.invoices import OBJECTIVE, START, invoices

STAMP = "[Mon 2026-04-06 09:00 UTC] "
SENDER = STAMP + 'Sender (untrusted metadata):\n```json\n{"id": "cli"}\n```\n\n'


@pytest.mark.parametrize("opening", [STAMP, SENDER])
@pytest.mark.parametrize(
    ("text", "meant"),
    [
        (OBJECTIVE, [Started("invoices")]),
        (f"/goal start {OBJECTIVE}", [Started("invoices")]),
        (f"Pursue this goal exactly as written from this JSON string: {json.dumps(OBJECTIVE)}", [Started("invoices")]),
        ("Continue pursuing the current goal.", [Commanded("resume")]),
        (f"Active goal: {OBJECTIVE}", []),
    ],
)
def test_an_operator_s_command_is_read_as_a_host_passes_it_on(opening, text, meant):
    marks = marks_in(Playbook(invoices(START), "key"), opening + text)
    assert [mark for mark in marks if isinstance(mark, Started | Commanded)] == meant
