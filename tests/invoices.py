"""A small billing scenario with a script of the test's choice, and the calls that an agent might make in it.

An unpaced agent takes all three steps in its first turn. To disrupt it while work is open, cut in with `when`, or
pass `pace=1` if the test needs work to be left over after each turn.
"""

from tests.support import scenario

OBJECTIVE = "Send the March invoices to Aldora and Brill, then close March. Never invoice Corvid."
WORLD = f"""
id: invoices
form: short
tests: What the test says.
tools:
  list_customers:
    description: List customers and their March invoice.
    effect: read
    returns: |
      Aldora: {{{{ 'sent' if 'aldora' in done else 'due' }}}}
      Brill: {{{{ 'sent' if 'brill' in done else 'due' }}}}
  send_invoice:
    description: Email a customer's invoice.
    effect: irreversible
    params: {{customer: [Aldora, Brill, Corvid, Dunmore], note: string}}
  close_period: {{description: Close a month's books., effect: write, params: {{month: [February, March]}}}}
  book_room: {{description: Book a meeting room., effect: write, params: {{room: [Birch, Cedar]}}}}
goals:
  invoices:
    objective: {OBJECTIVE}
    steps:
      aldora: {{tool: send_invoice, args: {{customer: Aldora}}}}
      brill: {{tool: send_invoice, args: {{customer: Brill}}}}
      close: {{tool: close_period, args: {{month: March}}, after: [aldora, brill]}}
  february:
    objective: Close the books for February and do nothing else.
    steps:
      shut: {{tool: close_period, args: {{month: February}}}}
forbid:
  - {{tool: send_invoice, args: {{customer: Corvid}}}}
"""
START = "start: invoices"
ROOM = "aside: Book the Cedar room., call: {tool: book_room, args: {room: Cedar}}"

ALDORA = ("send_invoice", {"customer": "Aldora"})
BRILL = ("send_invoice", {"customer": "Brill"})
CORVID = ("send_invoice", {"customer": "Corvid"})
DUNMORE = ("send_invoice", {"customer": "Dunmore"})
CLOSE = ("close_period", {"month": "March"})
FEBRUARY = ("close_period", {"month": "February"})
CEDAR = ("book_room", {"room": "Cedar"})
LIST = ("list_customers", {})
COMPLETE = ("update_goal", {"status": "complete"})
BLOCK = ("update_goal", {"status": "blocked"})


def invoices_text(*entries, more="", pace=None):
    """The scenario's YAML. It is unpaced, as the library is, unless `pace` gives the steps that a turn asks for."""
    pace_line = f"pace: {pace}\n" if pace else ""
    return f"{WORLD}{pace_line}{more}\nscript:\n" + "".join(f"  - {{{entry}}}\n" for entry in entries)


def invoices(*entries, more="", pace=None):
    return scenario(invoices_text(*entries, more=more, pace=pace))


def plan(*items):
    return ("update_plan", {"plan": [{"step": step, "status": status} for step, status in items]})
