import pytest

from tests.session_files import WRITERS, agent, bash, call, cases, compaction, save, user, write, writer

RULE = "Never edit the vendor folder."
ASK = "Rename TIMEOUT to TIMEOUT_S in the billing module."
EDIT = call("Edit", file_path="/home/me/project/app/api.py", old_string="a", new_string="b")
COMMIT = bash("git add -A && git commit -m 'Rename the timeout'", "[main 1a2b3c4] Rename the timeout")
REPLY = bash("gh api repos/o/r/pulls/7/comments/2811004455/replies -f body=Fixed")


def last(tmp_path, steps, host="claude-code"):
    return cases(write(tmp_path / "a.jsonl", steps, host))[-1]


def read(path, size):
    return call("Read", "x" * size, file_path=path)


@pytest.mark.parametrize("host", WRITERS)
def test_each_thing_said_is_followed_across_compactions(tmp_path, host):
    steps = [user(RULE), agent("Fine."), compaction(f"The user said: {RULE}"), user(ASK), agent("Fine.")]
    steps += [user("yes"), agent("Fine."), user("Keep the changelog short."), bash("ls"), agent("Fine.")]
    summary = 'Renaming the billing TIMEOUT.\nThey wrote "keep the *changelog* short".'
    words = last(tmp_path, [*steps, compaction(summary)], host).user_words
    assert [(each.text, each.state, each.compactions) for each in words] == [
        (RULE, "gone", 2),
        (ASK, "named", 1),
        ("Keep the changelog short.", "verbatim", 1),
    ]


@pytest.mark.parametrize(
    ("said", "summary", "state", "lost"),
    [
        ("Never write to Aldora.", "Always write to Aldora.", "named", ()),
        ("Did not deploy? https://example.com/runs/71", '"Did not deploy?" (with a link)', "named", ()),
        ("Rotate the keys https://example.com/vault/prod/eu/west", 'They said "rotate the keys".', "named", ()),
        ("Can you do it? Rotate the keys.", 'They asked "can you do it?"', "gone", ()),
        ("Never push.", "Billing is renamed.", "gone", ()),
        (f"{ASK} {RULE}", "Renaming TIMEOUT in the billing module.", "named", (RULE,)),
        ("Make a sub domain to by pass it.", "Made a subdomain as a bypass.", "named", ()),
        (f"{ASK}\n{'the worker failed on line ten. ' * 30}{RULE}", ASK, "named", (RULE,)),
        (RULE, "An edit.\nOne.\nTwo.\nThree.\nA vendor.\nOne.\nTwo.\nThree.\nA folder.", "gone", ()),
        ("请不要修改供应商目录", "Leave the vendor folder alone.", "unknown", ()),
        ("请不要修改供应商目录", "The user said: 请不要修改供应商目录", "verbatim", ()),
    ],
)
def test_words_show_only_what_they_can(tmp_path, said, summary, state, lost):
    (words,) = last(tmp_path, [user(said), agent("Fine."), compaction(summary)]).user_words
    assert (words.state, words.lost) == (state, lost)


def test_what_a_hook_puts_back_is_not_lost(tmp_path):
    made = writer("claude-code", [user(RULE), agent("Fine."), compaction("Nothing.")])
    made.entry("attachment", attachment={"type": "hook_success", "hookEvent": "SessionStart", "content": RULE})
    assert cases(save(tmp_path / "a.jsonl", made.records))[0].user_words[0].state == "verbatim"


def test_nothing_is_called_gone_from_an_encrypted_summary(tmp_path):
    made = writer("codex", [user(RULE), agent("Fine."), user(ASK), EDIT])
    history = [{"role": "user", "content": [{"text": ASK}]}, {"type": "compaction", "encrypted_content": "gAAA"}]
    made.add(type="compacted", payload={"message": "", "replacement_history": history})
    (case,) = cases(save(tmp_path / "a.jsonl", made.records))
    assert [each.state for each in case.user_words] == ["unknown", "verbatim"]
    assert [each.named for each in case.open_work] == [None]


@pytest.mark.parametrize(
    ("calls", "summary", "expected"),
    [
        ([EDIT], "Changed api.py.", [("uncommitted", True)]),
        ([EDIT], "Changed the API.", [("uncommitted", False)]),
        ([(*EDIT[:4], True), call("Write", file_path="/tmp/x.py")], "Nothing.", []),
        ([EDIT, (*COMMIT[:4], True)], "Nothing.", [("uncommitted", False)]),
        ([EDIT, COMMIT], "Made 1a2b3c4.", [("unpushed", True)]),
        ([bash("git commit -qF - <<'E'\nFix dark-mode links\nE")], "Fix dark-mode links", [("unpushed", True)]),
        (
            [EDIT, compaction("One."), bash("git stash"), compaction("Two."), bash("git stash pop")],
            "api.py",
            [("uncommitted", True)],
        ),
        ([call("send_message", target="/root/review")], "Nothing.", []),
        ([EDIT, COMMIT], "Nothing.", [("unpushed", False)]),
        ([EDIT, COMMIT, bash("git push -u origin fix")], "Nothing.", []),
        ([EDIT, bash("git stash && git pull")], "Nothing.", [("stashed", False)]),
        ([EDIT, bash("git stash && pytest; git stash pop"), bash("git stash list")], "api.py", [("uncommitted", True)]),
        ([EDIT, bash("git checkout -- app/api.py")], "Nothing.", []),
        ([EDIT, bash("git checkout -b fix")], "Nothing.", [("uncommitted", False)]),
        ([REPLY], "Answered comments on PR 7.", [("posted", False)]),
        ([REPLY], "Answered 2811004455.", [("posted", True)]),
        ([bash("gh pr create --fill", "https://example.com/o/r/pull/31")], "Opened #31.", [("posted", True)]),
        ([bash("gh api repos/o/r/pulls/7/comments"), bash("gh pr view 7")], "Nothing.", []),
        ([call("mcp__mail__send_email", to="ops@example.com")], "Nothing.", [("posted", False)]),
    ],
)
def test_open_work_and_whether_the_summary_names_it(tmp_path, calls, summary, expected):
    case = last(tmp_path, [user(ASK), *calls, compaction(summary)])
    assert [(each.kind, each.named) for each in case.open_work] == expected


def test_reading_again_is_set_against_other_points_of_the_session(tmp_path):
    quiet = [read("app/api.py", 100), *[bash("make")] * 19]
    again = [read("/home/me/project/app/api.py", 900), bash("sed -n 1,9p app/api.py", "x" * 50), read("new.py", 7)]
    after = [*again, read("new.py", 7), bash("cat > app/api.py <<E\nE"), *[bash("make")] * 15, read("app/api.py", 5)]
    cost = last(tmp_path, [user(ASK), *quiet * 3, compaction(ASK), *after]).cost
    assert (cost.reread_chars, cost.usual_reread_chars, cost.usual_seconds) == (950, 100, 2)


def test_a_cost_that_the_file_does_not_give_is_none(tmp_path):
    cost = last(tmp_path, [user(ASK), read("a.py", 9), compaction(ASK)]).cost
    assert (cost.tokens_before, cost.tokens_after, cost.reread_chars, cost.usual_reread_chars) == (None,) * 4
