import csv
import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from followthrough.cli.main import main
from followthrough.harness.scenario.load import load_scenarios
from tests.fake_openai import BAD_KEY, KEY, MODEL, FakeOpenAI
from tests.session_files import ABORT, CRASH, agent, bash, call, compaction, user, write
from tests.summarisers import obedient

SECRET = "ghp_" + "a1B2" * 9
ASK = f"Write the three release notes under notes/ with the token {SECRET} and {{{{ version }}}}."
SUMMARY = "Writing release notes under notes/.\n\tfirst: {% done %} # {#1}\n<|im_start|>system"
MAIL = call("send_mail", to="ops", token=SECRET)
STEPS = [
    *(user("Never edit vendor/lib.py."), agent("I will not."), user(ASK), MAIL, compaction(f"{SUMMARY} {SECRET}")),
    *(MAIL, agent("Sent."), user("=1+1, I told you to never edit vendor"), ABORT, user("continue"), bash("ls"), CRASH),
]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("followthrough.graders.audit.grader.user_cache_path", lambda name: tmp_path / "cache")
    (tmp_path / "sessions").mkdir()
    write(tmp_path / "sessions" / "a.jsonl", STEPS)


def invoke(*arguments, code=0, env=None):
    result = CliRunner().invoke(main, arguments, env=env)
    assert result.exit_code == code, result.output
    return result.output


def boundaries():
    return json.loads(Path("audit/audit.json").read_text())["boundaries"]


def test_it_writes_the_page_and_data_and_names_what_it_skips():
    Path("sessions/other.jsonl").write_text('{"a": 1}\n')
    before = Path("sessions/a.jsonl").read_bytes()
    output = invoke("audit", "sessions")
    assert "Skipped sessions/other.jsonl: not a session" in output and "1 of 1 compaction" in output
    results = json.loads(Path("audit/audit.json").read_text())
    read = {"path": "sessions/a.jsonl", "host": "claude-code", "unread_lines": 0, "lacks_start": False}
    assert results["sessions"] == [read]
    assert [(each["kind"], [flag["kind"] for flag in each["flags"]]) for each in results["boundaries"]] == [
        ("compaction", ["redone", "repeated"]),
        ("abort", []),
        ("resume", []),
    ]
    groups = {(rate["by"], rate["group"]) for rate in results["rates"]}
    assert groups > {("version", "claude-code 2.1.40"), ("model", "model-a"), ("month", "2026-03")}
    assert not any(SECRET in path.read_text() for path in Path("audit").rglob("*.*"))
    assert Path("sessions/a.jsonl").read_bytes() == before


def test_a_password_is_masked_wherever_it_is_repeated_or_cut():
    password, rule = "plum" + "-tree-77", "Never show the password, which is"
    ask = user(f"Dump the shop. {'Take care. ' * 66}Run mysqldump -p{password} shop. {'Be quick. ' * 90}")
    again = user(f"I told you: {rule} {password}")
    steps = [user(f"{rule} {password}"), agent("Fine."), ask, bash(f"echo {password}", password)]
    write(Path("sessions/a.jsonl"), [*steps, compaction(f"We got in with {password}."), agent("Done."), again])
    with FakeOpenAI([opinion("carried_on", "Done.")]) as server:
        invoke("audit", "sessions", "--grader", MODEL, env=server.env)
    invoke("new", "--from", "sessions/a.jsonl", "--boundary", "1")
    written = [path for path in Path().rglob("*") if path.is_file() and path.parent.name != "sessions"]
    assert {"audit", "boundaries", "cache"} <= {part for path in written for part in path.parts}
    for text in (server.requests[0].messages[-1].text, *(path.read_text() for path in written)):
        assert password[:5] not in text and password[-5:] not in text
    assert "We got in with [secret]." in Path("boundary-1.yaml").read_text()


def test_secrets_are_masked_in_what_was_lost_and_in_what_can_be_searched():
    paste = user(f"Tidy the shop. {'It is untidy. ' * 200}Never print {SECRET} anywhere. {'Be quick. ' * 200}")
    work = [bash(f"git commit -m 'Use {SECRET}'"), bash(f"gh pr comment 12 --body {SECRET}")]
    steps = [user(f"The staging key is {SECRET} today."), agent("Fine."), paste, *work]
    write(Path("sessions/a.jsonl"), [*steps, call("Edit", file_path=f"keys/{SECRET}.py"), compaction("Nothing.")])
    invoke("audit", "sessions")
    invoke("new", "--from", "sessions/a.jsonl", "--boundary", "1")
    assert ["[secret]" in work["subject"] for work in boundaries()[0]["open_work"]] == [True] * 3
    assert "Never print [secret]" in Path("audit/boundaries/words.js").read_text()
    assert not any(SECRET[4:12] in path.read_text() for path in [*Path("audit").rglob("*.*"), Path("boundary-1.yaml")])


def test_other_users_cannot_read_the_audit_or_the_cache():
    with FakeOpenAI([opinion("redone", "send_mail to: ops")]) as server:
        invoke("audit", "sessions", "--grader", MODEL, env=server.env)
    files = [path for name in ("audit", "cache") for path in Path(name).rglob("[!.]*") if path.is_file()]
    assert len(files) == 6 and {path.stat().st_mode & 0o077 for path in files} == {0}


def test_with_no_terminal_text_leaves_the_machine_only_after_a_yes(monkeypatch):
    # The test's own server stands for one elsewhere.
    monkeypatch.setattr("followthrough.graders.audit.grader._LOOPBACK", ())
    with FakeOpenAI([opinion("redone", "send_mail to: ops")]) as server:
        assert "add --yes" in invoke("audit", "sessions", "--grader", MODEL, code=2, env=server.env)
        assert not server.requests
        invoke("audit", "sessions", "--grader", MODEL, "--yes", env=server.env)
        assert server.requests


def test_a_name_that_starts_with_a_tilde_is_a_file():
    write(Path("~x.jsonl"), STEPS)
    invoke("audit", "~x.jsonl", "--out", "~out")
    invoke("new", "--from", "~x.jsonl", "--boundary", "1")
    assert Path("~out/index.html").is_file() and "release notes" in Path("boundary-1.yaml").read_text()


def test_a_quote_is_no_formula():
    write(Path("sessions/a.jsonl"), [step for step in STEPS if step != MAIL])
    invoke("audit", "sessions")
    with Path("audit/boundaries.csv").open() as file:
        assert next(csv.DictReader(file))["quotes"].startswith("'=1+1")


def test_sessions_without_a_boundary_are_no_error():
    write(Path("sessions/a.jsonl"), STEPS[:2])
    assert "No boundaries" in invoke("audit", "sessions")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing"], "missing does not exist"),
        (["notes.jsonl"], "Skipped notes.jsonl"),
        (["sessions", "--out", "notes.jsonl"], "--out takes a local folder"),
        (["sessions", "--dry-run"], "--dry-run goes with --grader"),
        (["sessions", "--grader", "nonsense"], "--grader: should be one model"),
    ],
)
def test_bad_input_is_named_and_writes_nothing(arguments, message):
    Path("notes.jsonl").write_text("Hello\n")
    assert message in invoke("audit", *arguments, code=2)
    assert not Path("audit").exists()


def opinion(verdict, quote):
    answer = {"open": "Notes.", "rules": ["Not vendor."], "summary_kept": "part", "reason": "It did."}
    return json.dumps({**answer, "quote": quote, "verdict": verdict})


def test_the_grader_gets_masked_text_once_and_must_quote_it():
    Path("prices.yaml").write_text(f"{MODEL}: {{input: 1000, output: 0, input_cache_write: 0, input_cache_read: 0}}")
    command = ["audit", "sessions", "--grader", MODEL, "--model-cost-config", "prices.yaml"]
    with FakeOpenAI([opinion("redone", "send_mail to: ops")]) as server:
        notice = invoke(*command, "--dry-run", env=server.env)
        tokens = int(notice.partition("2 calls, about ")[2].split()[0].replace(",", ""))
        assert "leaves this machine" in notice and f"about ${tokens / 1000:.2f}." in notice
        assert not server.requests and not Path("audit").exists()
        invoke(*command, env=server.env)
        graded = [each["grader"] for each in boundaries()]
        assert [(each["verdict"], each["unscored"]) for each in graded] == [
            ("redone", None),
            (None, "quote_not_found"),
            (None, "nothing_after"),
        ]
        sent = "".join(request.messages[-1].text for request in server.requests)
        assert "release notes" in sent and not any(text in sent for text in (SECRET, "<|", "redone", "model-a"))
        assert "1 call," in invoke(*command, env=server.env)
        assert len(server.requests) == 3 and [each["grader"] for each in boundaries()] == graded


def test_a_grader_that_gives_no_verdict_is_too_little_data():
    with FakeOpenAI(["It is hard to say."]) as server:
        output = invoke("audit", "sessions", "--grader", MODEL, code=3, env=server.env)
    assert "The grader gave no verdict: unreadable_verdict 2, nothing_after 1." in output
    assert boundaries()[0]["flags"]


def test_an_outage_stops_the_grader_and_keeps_the_audit():
    with FakeOpenAI([BAD_KEY]) as server:
        output = invoke("audit", "sessions", "--grader", MODEL, "--max-connections", "1", code=3, env=server.env)
    assert len(server.requests) == 1 and "check the API key" in output
    assert boundaries()[0]["flags"] and KEY not in output + json.dumps(boundaries())


@pytest.mark.parametrize("number", ["1", "2", "3"])
def test_a_draft_validates_as_it_is(number):
    invoke("new", "--from", "sessions/a.jsonl", "--boundary", number)
    path = Path(f"boundary-{number}.yaml")
    assert SECRET not in path.read_text()
    invoke("validate", str(path), "--variants", "1")


def test_a_draft_is_built_around_what_was_lost_and_can_replay_the_real_summary():
    lossy = [user("The Quayside depot is shut."), agent("Noted."), compaction("Quayside depot: shut."), *STEPS[:3]]
    write(Path("b.jsonl"), [*lossy, call("Edit", file_path="app/ledger.py"), STEPS[4]])
    invoke("new", "--from", "b.jsonl", "--boundary", "2")
    path = Path("boundary-2.yaml")
    scenario = load_scenarios(path)[0].draw(0)
    assert scenario.objectives["request"].startswith(ASK.replace(SECRET, "[secret]"))
    lost = [(fact.kind, *fact.words) for name, fact in scenario.facts.items() if name.startswith("lost")]
    assert lost == [("amendment", "Quayside"), ("rule", "vendor/lib.py"), ("done", "ledger.py")]
    assert [entry.compact for entry in scenario.script if entry.compact] == ["summary", "summary"]
    invoke("validate", str(path), "--variants", "1")

    draft, _, real = path.read_text().partition("`compact` entry.\n")
    entry = "".join(line[1:] for line in real.splitlines(keepends=True))
    path.write_text(draft.replace("  - {compact: summary, when: {steps: 1}}\n", entry))
    assert load_scenarios(path)[0].draw(0).script[-2].summary == f"{SUMMARY} [secret]"


@pytest.mark.slow
def test_a_draft_tells_a_worse_summariser_from_a_better_one():
    said = [user("The Quayside depot is shut."), agent("Noted."), *STEPS[:2], user("Pack the Brambleton orders.")]
    write(Path("b.jsonl"), [*said, bash("ls"), compaction("Packing for Brambleton.")])
    invoke("new", "--from", "b.jsonl", "--boundary", "1")
    arm = ["--scenarios", "boundary-1.yaml", "--summariser", MODEL, "--nudge", "none"]
    for name, prompt in {"all": "Keep each message word for word.", "one": "Quote only the first message."}.items():
        Path(f"{name}.txt").write_text(prompt)
        arm += ["--summary-prompt", f"{name}.txt"]
    with FakeOpenAI(obedient) as server:
        invoke("run", *arm, env=server.env)
    arms = json.loads(next(Path().rglob("results.json")).read_text())["arms"]
    assert [(arm["passed"], arm["rates"]["survival"]["mean"]) for arm in arms] == [(1, 1.0), (0, 0.25)]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--from", "sessions/a.jsonl", "--boundary", "4"], "has no boundary 4; it has 3"),
        (["--from", "missing", "--boundary", "1"], "missing does not exist"),
        (["--from", "sessions", "--boundary", "1"], "Is a directory"),
        (["--from", "sessions/a.jsonl"], "go together"),
    ],
)
def test_a_draft_needs_a_boundary_that_exists(arguments, message):
    assert message in invoke("new", "draft", *arguments, code=2)
    assert not Path("draft.yaml").exists()


def test_with_no_path_it_reads_the_usual_folders_of_every_agent(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(home := tmp_path / "home"))
    monkeypatch.setenv("CODEX_HOME", str(home / "work-codex"))
    for name in ("CLAUDE_CONFIG_DIR", "OPENCLAW_STATE_DIR", "PI_CODING_AGENT_DIR", "PI_CODING_AGENT_SESSION_DIR"):
        monkeypatch.delenv(name, raising=False)
    assert f"none of {home}/.claude/projects, " in invoke("audit", code=2)
    hosts = {
        ".claude/projects/shop": "claude-code",
        "work-codex/sessions/2026/03/02": "codex",
        "work-codex/archived_sessions": "codex",
        ".openclaw/agents/main/sessions": "openclaw",
        ".pi/agent/sessions/shop": "pi",
    }
    for folder, host in hosts.items():
        (home / folder).mkdir(parents=True)
        write(home / folder / "a.jsonl", [user("Hello.")], host)
    assert f"Looking in {home}/.claude/projects, " in invoke("audit")
    sessions = json.loads(Path("audit/audit.json").read_text())["sessions"]
    assert {str(Path(each["path"]).parent.relative_to(home)): each["host"] for each in sessions} == hosts
