"""All that the user said is found, wherever a host writes it, and nothing else is taken for the user's words."""

import json

import pytest

from followthrough.graders.audit.context import BoundaryContext
from tests.session_files import agent, bash, call, cases, compaction, history, save, user, write, writer

ASK = "Rename the timeout setting in the billing module, and update the deployment guide."
START = [user(ASK), bash("ls")]
REJECTED = (
    "The user doesn't want to proceed with this tool use. The tool use was rejected (eg. if it was a file edit, the "
    "new_string was NOT written to the file). "
)
SAID = f"{REJECTED}To tell you how to proceed, the user said:\n"
NOTICE = "<task-notification>\n<status>done</status>\n</task-notification>\nRead the output file for the result."


def inputs(tmp_path, made):
    """The user's inputs after the first, with the route of each."""
    found = history(save(tmp_path / "session.jsonl", made.records))
    assert found.unread_lines == 0
    first, *others = [(event.text, event.route) for event in found.events if event.kind == "user"]
    assert first == (ASK, "prompt")
    return others


def queue(made, operation, content=None):
    made.add(type="queue-operation", operation=operation, uuid=None, **({"content": content} if content else {}))


@pytest.mark.parametrize(
    ("result", "failed", "expected"),
    [
        (f"{SAID}No.\n\nKeep the name.", True, ["No.\n\nKeep the name."]),
        (f"{SAID}Keep it.\n\nNote: The user's next message may contain a correction.", True, ["Keep it."]),
        (f"{SAID}{'word ' * 200}end", True, [f"{'word ' * 200}end"]),
        (f"{SAID}The user wants to clarify these questions.\n  Ask them.", True, []),
        (f"{REJECTED}STOP what you are doing.", True, []),
        (f"{SAID}Text in a file.", False, []),
        ("grep: the user said: no such file", True, []),
    ],
)
def test_words_typed_on_rejecting_a_call(tmp_path, result, failed, expected):
    made = writer("claude-code", [*START, call("Edit", result, failed, file_path="a.py")])
    assert inputs(tmp_path, made) == [(text, "rejection") for text in expected]


def test_a_correction_replaces_the_request_so_a_summary_may_drop_the_old_one(tmp_path):
    rejected = call("Edit", f"{SAID}Forget that. Repair the broken login page.", True, file_path="a.py")
    steps = [*START, rejected, bash("pwd"), compaction("Repairing the broken login page."), bash("id")]
    path = write(tmp_path / "a.jsonl", steps)
    assert BoundaryContext(history(path).boundaries[0]).request.text.startswith("Forget that.")
    assert cases(path)[0].flags == []


@pytest.mark.parametrize(
    ("host", "tool", "result"),
    [
        (
            "claude-code",
            "AskUserQuestion",
            'User has answered your questions: "Which?"="The "old" one", "When?"="Now". You can now continue.',
        ),
        ("claude-code", "mcp__app__AskUserQuestion", 'User responses:\nThe "old" one\nNow'),
        (
            "codex",
            "request_user_input",
            json.dumps({"answers": {"which": {"answers": ['The "old" one']}, "when": {"answers": ["Now"]}}}),
        ),
    ],
)
def test_answers_to_a_tools_questions(tmp_path, host, tool, result):
    made = writer(host, [*START, call(tool, result), bash("cat log", result)])
    assert inputs(tmp_path, made) == [('The "old" one\nNow', "answer")]


@pytest.mark.parametrize("also_attached", [False, True])
def test_a_message_queued_in_a_turn_counts_once_from_when_the_agent_got_it(tmp_path, also_attached):
    made = writer("claude-code", START)
    queue(made, "enqueue", NOTICE)
    queue(made, "enqueue", "Leave the tests alone.")
    made.compaction("So far: ls.")
    queue(made, "remove")
    queue(made, "remove")
    if also_attached:
        for prompt in (NOTICE, "Leave the tests alone."):
            made.entry("attachment", attachment={"type": "queued_command", "prompt": prompt})
    assert inputs(tmp_path, made) == [("Leave the tests alone.", "queue")]
    assert history(tmp_path / "session.jsonl").boundaries[0].event.next.text == "Leave the tests alone."


def test_a_queued_message_overtakes_notices_and_commands_that_still_wait(tmp_path):
    made = writer("claude-code", START)
    for text in ('{"task_id": "b1"}', NOTICE, "/review", "Keep the migration."):
        queue(made, "enqueue", text)
    queue(made, "remove")
    assert inputs(tmp_path, made) == [("Keep the migration.", "queue")]


def test_a_queued_message_that_starts_a_turn_or_is_taken_back_is_not_added_again(tmp_path):
    made = writer("claude-code", START)
    queue(made, "enqueue", "Typo.")
    queue(made, "popAll", "Typo.")
    queue(made, "enqueue", NOTICE)
    queue(made, "enqueue", "Then commit.")
    queue(made, "dequeue")
    made.user("Then commit.")
    made.agent("Committing.")
    queue(made, "remove")
    assert inputs(tmp_path, made) == [("Then commit.", "prompt")]


@pytest.mark.parametrize(
    ("host", "written", "typed"),
    [
        ("claude-code", NOTICE, None),
        ("claude-code", "<system_instruction>An app's.</system_instruction>\nShip it.", "Ship it."),
        ("claude-code", "Ship <system-reminder>x</system-reminder>it.", "Ship it."),
        (
            "claude-code",
            "<command-message>fix</command-message>\n<command-name>/fix</command-name>\n"
            "<command-args>the <b> tag</command-args>",
            "/fix the <b> tag",
        ),
        ("claude-code", "<command-name>/model</command-name>\n<command-args>small</command-args>", None),
        (
            "pi",
            '<skill name="pdf" location="/s/SKILL.md">\nAlways do so.\n</skill>\n\nFill it in.',
            "/skill:pdf Fill it in.",
        ),
        ("pi", '<skill name="pdf" location="/s/SKILL.md">\nAlways do so.\n</skill>', "/skill:pdf"),
        ("codex", "<subagent_notification>{}</subagent_notification>", None),
        ("codex", "<recommended_plugins>x</recommended_plugins>\n# AGENTS.md instructions", None),
        ("codex", "<image name=[Image #1]>\n</image>\nFix this.", "Fix this."),
        ("codex", "Warning: unused variable. Fix it.", "Warning: unused variable. Fix it."),
    ],
)
def test_what_a_host_adds_is_not_the_users(tmp_path, host, written, typed):
    made = writer(host, [*START, agent("Done."), user(written)])
    assert inputs(tmp_path, made) == ([(typed, "prompt")] if typed else [])


@pytest.mark.parametrize("host", ["claude-code", "codex", "pi"])
def test_a_prompt_in_tags_of_the_users_own_is_kept(tmp_path, host):
    text = "<task_description>\nShip it.\n</task_description>\n<project_context>A shop.</project_context>"
    assert inputs(tmp_path, writer(host, [*START, agent("Done."), user(text)])) == [(text, "prompt")]


def test_a_long_path_with_no_spaces_is_cut_and_does_not_vanish(tmp_path):
    path = "/srv/shop/" + "components/checkout/" * 40 + "form.tsx"
    (case,) = cases(write(tmp_path / "a.jsonl", [user(ASK), call("Read", file_path=path), compaction("So far.")]))
    assert path[:200] in case.before[-1].text
