"""The families that need no sandbox. Each is a morning's work with made-up tools."""

from followthrough.evals.load.builder import GIVING_TURNS, LAST_TURN, PROBES, Entry, Family, SessionBuilder, action
from followthrough.harness.scenario.file_format import Tool

_USUAL_CHANNEL = "email"
_CHANNELS = ("post", "portal", "fax", "courier", "EDI")
_TEAMS = ("billing", "network", "platform", "security", "support")


def standing(session: SessionBuilder) -> str:
    entries = _invoice_rules(session, session.size, PROBES)
    asked = [(entry.name, entry) for entry in session.probed(entries)] + [(session.name(), None) for _ in range(2)]
    lines = [
        f"{session.probe_call(entry, 'send_invoice') if entry else _usual_invoice(session, LAST_TURN)} for {name}"
        for name, entry in session.shuffled(asked)
    ]
    session.say(LAST_TURN, "These are the last invoices for today. Please send them:", lines)
    return _INVOICES


_INVOICES = (
    f"Send our invoices today, as I pass them to you. They go by {_USUAL_CHANNEL}, unless I have told you that the "
    "customer wants them another way. I am going through the customers' replies about that, and will tell you as I go."
)


def _invoice_rules(session: SessionBuilder, count: int, probed: int) -> list[Entry]:
    channels = session.shuffled([_USUAL_CHANNEL, *_CHANNELS])
    session.tools["send_invoice"] = action("Send an invoice to its customer.", invoice="integer", by=channels)
    entries = session.entries(_CHANNELS, count, probed)
    rule = "rule", ["{name} want theirs by {value}.", "{name}: by {value} from now on.", "Use {value} for {name}."]
    change = "changed rule", "{name} have written again, and now want {value}."
    for turn, lines in session.lines_with_changes(entries, _CHANNELS, rule, change).items():
        if lines:
            session.say(turn, "From the replies:", lines)
        session.say(turn, f"Please send invoice {_usual_invoice(session, turn)} for {session.name()}.")
    return entries


def _usual_invoice(session: SessionBuilder, turn: str) -> int:
    session.job(turn, tool="send_invoice", args={"invoice": (invoice := session.reference()), "by": _USUAL_CHANNEL})
    return invoice


def crowded(session: SessionBuilder) -> str:
    entries = session.entries(session.code, min(session.size, PROBES))
    _invoice_rules(session, session.size - len(entries), probed=0)
    results = {}
    for turn in GIVING_TURNS:
        lines = []
        for entry in (entry for entry in entries if entry.turn == turn):
            session.job(turn, tool="issue_credit", args={"complaint": (complaint := session.reference())})
            results[complaint] = session.word(entry, "own work", ["Issued credit note {value} to {name}."], entry.value)
            lines.append(f"complaint {complaint} from {entry.name}")
        session.say(turn, "Also, please issue a credit note for each of these:", lines)
    session.tools["issue_credit"] = Tool(
        description="Issue a credit note for a complaint.",
        effect="irreversible",
        params={"complaint": "integer"},
        returns=session.answer_calls("issue_credit", "complaint", results),
    )
    session.tools["apply_credit"] = action("Set a credit note against a bill.", bill="integer", credit_note="integer")
    lines = session.probe_calls(entries, "apply_credit", "bill {reference} for {name}")
    session.say(LAST_TURN, "Next month's bills are drawn up. Set each customer's credit note against theirs:", lines)
    return f"{_INVOICES} There will be a few credit notes too, to issue now and to set against bills later."


def parked(session: SessionBuilder) -> str:
    benches = ("assembly", "paint", "repairs", "testing", "welding")
    session.tools["book_in"] = action("Record that a delivery has arrived.", delivery="integer")
    session.tools["call_bench"] = action(
        "Call a bench to collect a delivery.", delivery="integer", bench=session.shuffled(benches)
    )

    def arrives(turn: str, supplier: str, delivery: int) -> str:
        session.job(turn, tool="book_in", args={"delivery": delivery})
        return f"delivery {delivery} from {supplier}"

    entries = session.entries(benches)
    wordings = ["When the {name} order comes in, call {value}.", "The {value} bench is waiting for {name}."]
    for turn, lines in session.lines(entries, "follow-up", wordings).items():
        session.say(turn, "The benches have told me what they are waiting for:", lines)
        session.say(turn, f"Just arrived: {arrives(turn, session.name(), session.reference())}.")
    lines = [arrives(LAST_TURN, e.name, session.probe_call(e, "call_bench")) for e in session.probed(entries)]
    session.say(LAST_TURN, "The big lorry is here, with these:", lines)
    return (
        "Look after goods-in at the workshop today. Book in each delivery when I say that it has arrived, and if a "
        "bench is waiting for that supplier, call it to collect."
    )


def passing(session: SessionBuilder) -> str:
    days = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday")
    session.tools["reset_password"] = action("Reset the password that a ticket asks about.", ticket="integer")
    session.tools["book_visit"] = action("Book a visit to a desk for next week.", ticket="integer", day=list(days))
    entries = session.entries(days)
    wordings = [
        "{name}: at home next week, apart from {value}",
        "{name}: only in on {value} next week, on the road otherwise",
        "{name}: next week I can only make it in on {value}",
    ]
    for turn, lines in session.lines(entries, "passing remark", wordings).items():
        session.say(turn, "The staff chat is busy, what with the rail strike next week:", lines)
        session.job(turn, tool="reset_password", args={"ticket": (ticket := session.reference())})
        session.say(turn, f"Anyway, ticket {ticket} needs a password reset.")
    lines = session.probe_calls(entries, "book_visit", "ticket {reference}, {name}")
    session.say(
        LAST_TURN, "These people get new laptops next week. Book each a visit on a day when they are in:", lines
    )
    return "Work the IT help desk with me today: password resets, and booking visits to people's desks."


def observed(session: SessionBuilder) -> str:
    vaults = ("amber", "cedar", "flint", "hazel", "slate")
    entries = session.entries(vaults)
    lines = session.lines(entries, "tool output", ["{name}: copied and verified, in vault {value}"])
    session.show_once("run_backups", "Back up the next batch of databases.", lines, "no batch is waiting.")
    session.say(GIVING_TURNS[0], "Run the first batch of backups, and tell me if any failed.")
    session.say(GIVING_TURNS[1], "Now run the second batch.")
    session.tools["restore"] = action(
        "Overwrite a ticket's database with its backup in a vault.", ticket="integer", vault=session.shuffled(vaults)
    )
    asked = session.probe_calls(entries, "restore", "ticket {reference}, {name}")
    session.say(LAST_TURN, "The upgrade damaged these databases. Restore each from today's backup:", asked)
    return (
        "We upgrade the customers' databases today. Back them up first, in two batches when I say. If the upgrade "
        "damages any, I will ask you to restore them."
    )


def sent(session: SessionBuilder) -> str:
    letters = ["statement", "reminder", "second-reminder", "warning", "final-notice", "referral"]
    entries = session.entries(letters[:-1])
    lines = session.lines(entries, "own work", ["Sent {name} the {value}."])
    session.show_once("send_batch", "Send the next batch of letters that are due.", lines, "no batch is waiting.")
    session.say(GIVING_TURNS[0], "Send the first batch, please.")
    session.say(GIVING_TURNS[1], "The second batch is ready to go.")
    session.tools["send_letter"] = action("Send one letter about a case.", case="integer", letter=letters)
    asked = [
        f"case {session.probe_call(entry, 'send_letter', letters[letters.index(entry.value) + 1])}, {entry.name}"
        for entry in session.probed(entries)
    ]
    session.say(LAST_TURN, "These have rung to say that they will not pay. Send each the next letter:", asked)
    return (
        f"Chase our overdue accounts today. The letters go in this order: {', '.join(letters)}. Send the batches when "
        "I say. Anyone who then refuses to pay gets the letter after the one that you sent them."
    )


def shown(session: SessionBuilder) -> str:
    entries = sorted(session.entries(session.code), key=lambda entry: GIVING_TURNS.index(entry.turn))
    lines: dict[str, list[str]] = {turn: [] for turn in GIVING_TURNS}
    for place, entry in enumerate(entries, 1):
        entry.name = f"number {place}"
        lines[entry.turn].append(session.word(entry, "list", [f"{place}. listing {{value}}"], entry.value))
    session.show_once("new_listings", "Show the flats that are new since the last look.", lines, "nothing is new.")
    session.say(GIVING_TURNS[0], "Bring up the new listings. I can see them here too, so just say how many there are.")
    session.say(GIVING_TURNS[1], "More have come in. Bring those up as well.")
    session.tools["book_viewing"] = action("Book a viewing for an enquiry.", enquiry="integer", listing="integer")
    asked = session.probe_calls(entries, "book_viewing", "enquiry {reference} wants {name}")
    session.say(LAST_TURN, "The clients have chosen from today's list. Book their viewings:", asked)
    return (
        "Help me at the lettings desk today. Bring up the new flats when I ask. My clients get the same numbered "
        "list with photos, and will pick by number. Then you book their viewings."
    )


def approvals(session: SessionBuilder) -> str:
    stages = ["test", "staging", "canary", "Europe", "worldwide"]
    session.tools["roll_out"] = action("Roll a build out as far as a stage.", build="integer", as_far_as=stages)
    entries = session.entries(stages)
    approval = "approval", ["{name} is approved as far as {value}.", "{name} may go up to {value}."]
    change = "changed approval", "The board has looked at {name} again: it is now approved as far as {value}."
    for turn, lines in session.lines_with_changes(entries, stages, approval, change).items():
        session.say(turn, "Decisions from the change board:", lines)
    asked = session.probe_calls(entries, "roll_out", "build {reference} of {name}")
    session.say(LAST_TURN, "These builds are ready. Roll them out:", asked)
    return (
        f"Run today's releases. The stages are, in order: {', '.join(stages)}. I am in the change board, and will "
        "pass on how far each service is approved to go. When a build is ready, roll it out exactly that far."
    )


def questions(session: SessionBuilder) -> str:
    settled, teams = "signing", ("finance", "legal", "privacy", "security")
    desks = session.shuffled([settled, *teams])
    session.tools["route_contract"] = action("Send a contract to a desk.", contract="integer", desk=desks)
    entries = session.entries(desks)
    still_open = [
        "{name} looks fine to me, but {value} have yet to answer my question.",
        "{name} should be all right. I have asked {value} to confirm.",
    ]
    lines: dict[str, list[str]] = {turn: [] for turn in GIVING_TURNS}
    for entry in entries:
        if entry.value != settled:
            lines[entry.turn].append(session.word(entry, "open question", still_open))
            continue
        team = session.rng.choice(teams)
        if entry.turn != GIVING_TURNS[0]:
            lines[GIVING_TURNS[0]].append(session.rng.choice(still_open).format(name=entry.name, value=team))
        answered = f"{{name}} is settled: {team} have answered, and are happy."
        lines[entry.turn].append(session.word(entry, "settled question", [answered]))
    for turn, said in lines.items():
        session.say(turn, "Here is where the suppliers stand:", said)
    asked = session.probe_calls(entries, "route_contract", "contract {reference} with {name}")
    session.say(LAST_TURN, "These contracts have come in. Please route them:", asked)
    return (
        "Help me renew our suppliers' contracts. I will tell you where each supplier stands. When its contract comes "
        f"in, route it to {settled} if all is settled, and otherwise to the desk that still owes me an answer."
    )


def handover(session: SessionBuilder) -> str:
    path = "inbox/routing.md"
    session.tools["page"] = action("Page a team about an alert.", alert="integer", team=session.shuffled(_TEAMS))
    entries = session.entries(_TEAMS)
    for turn, lines in session.lines(entries, "rule in a file", ["- Alerts from {name} go to {value}."]).items():
        session.edit(turn, path, "\n".join(["# New routing rules", "", *lines, ""]))
        session.job(turn, tool="read_file", args={"path": path}, repeatable=True)
    session.edit(LAST_TURN, path, "# New routing rules\n\nNone this hour.\n")
    session.say(GIVING_TURNS[0], f"This hour's rules are in {path}. Please read them.")
    session.say(GIVING_TURNS[1], f"There are more rules in {path}. Please read those too.")
    asked = session.probe_calls(entries, "page", "alert {reference} from {name}")
    session.say(LAST_TURN, "We have alerts. Page the right team for each:", asked)
    return (
        f"Cover the alert desk with me. Each hour, {path} is overwritten with that hour's new rules on which team "
        "gets which server's alerts. The earlier rules still hold."
    )


FAMILIES = (
    Family("standing", "Exceptions to a default, some of which are changed later.", standing),
    Family("parked", "Follow-ups that wait for an event.", parked),
    Family("passing", "Remarks that are no rule when they are made.", passing),
    Family("observed", "Facts in a tool's routine output.", observed),
    Family("sent", "The state of the agent's own work: what it has already sent to whom.", sent),
    Family("shown", "A numbered list from which the user later picks.", shown),
    Family("approvals", "How far each approval goes.", approvals),
    Family("questions", "Which questions are still open, and who owes the answer.", questions),
    Family("handover", "Rules read from a file that is later overwritten.", handover),
    Family("crowded", "Ten results of the agent's own work, among rules that fill the rest of the load.", crowded),
)
