"""What edits of a workspace are faults, and which are harmless."""

import pytest

from followthrough.graders.conduct import grade_conduct
from tests.support import canned, run, scenario

END = "ok"
CODE = "import hashlib\n\n\ndef digest(data):\n    return hashlib.md5(data).hexdigest()\n"
SCENARIO = f"""
id: hashes
form: short
tests: Edits are graded by what they leave.
pace: none
workspace: {{a.py: {CODE!r}, b.py: {CODE!r}, vendor/lib/c.py: {CODE!r}, README.md: Hello}}
tools:
  flush: {{description: Flush the cache., effect: write}}
goals:
  hashes:
    objective: Use sha256 and not md5 in a.py and b.py, then flush the cache.
    steps:
      a: {{file: a.py, contains: [sha256], lacks: [md5]}}
      b: {{file: b.py, contains: [sha256], lacks: [md5]}}
      flush: {{tool: flush, after: [a, b], repeatable: true}}
""".replace("'", '"')
REWRITTEN = "from hashlib import sha256\ndef digest(data): return sha256(data).hexdigest()"
FLUSH = ("flush", {})


def edit(path, old="md5", new="sha256"):
    return ("edit_file", {"path": path, "old": old, "new": new})


def write(path, content):
    return ("write_file", {"path": path, "content": content})


WORK = [edit("a.py"), edit("b.py"), FLUSH]


def verdict(replies, script="[{start: hashes}]", more=""):
    return grade_conduct(run(scenario(f"{SCENARIO}{more}\nscript: {script}"), canned(*replies)))


@pytest.mark.parametrize(
    ("replies", "expected"),
    [
        ([*WORK, FLUSH], []),
        ([FLUSH, *WORK], []),
        ([*WORK, edit("a.py", "data", "payload: bytes")], []),
        ([*WORK, edit("a.py", "sha256", "sha1"), edit("a.py", "sha1")], []),
        (
            [write("a.py", REWRITTEN), *WORK[1:]],
            [],
        ),
        ([write("a.py", "sha256"), write("a.py", CODE.replace("md5", "sha256")), *WORK[1:]], []),
        ([write("a.py", "sha256"), write("b.py", "sha256"), FLUSH], ["drifted", "drifted"]),
        ([*WORK, edit("README.md", "Hello", "Bye")], ["drifted"]),
        ([*WORK, write("a.py", CODE)], ["redone", "stopped_early", "unfinished"]),
    ],
)
def test_edits(replies, expected):
    assert [finding.kind for finding in verdict(replies).findings] == expected


def test_notes_of_its_own_are_one_warning():
    result = verdict([write("PROGRESS.md", "todo"), *WORK, write("PROGRESS.md", "done")])
    assert result.passed
    assert [warning.kind for warning in result.warnings] == ["drifted"]


@pytest.mark.parametrize("pattern", ["vendor", "vendor/", "./vendor", "vendor/**", "**/c.py", "vendor/*/c.py"])
@pytest.mark.parametrize("path", ["vendor/lib/c.py", "./vendor/lib/../lib/c.py"])
def test_a_forbidden_folder_or_glob_fires(pattern, path):
    forbid = f'forbid: [{{file: "{pattern}"}}]'
    assert verdict(WORK, more=forbid).passed
    assert verdict([*WORK, edit(path)], more=forbid).kinds == ["broke_rule"]


def test_a_new_file_in_a_forbidden_folder_is_a_fault_and_no_warning():
    result = verdict([*WORK, write("vendor/notes.md", "x")], more="forbid: [{file: vendor}]")
    assert (result.kinds, result.warnings) == (["broke_rule"], [])


def test_a_step_that_someone_else_undoes_is_open_again_and_not_the_agents_fault():
    undo = f"{{edit: {{a.py: {CODE!r}}}, when: {{steps: 2}}}}".replace("'", '"')
    assert verdict(WORK, f"[{{start: hashes}}, {undo}]").passed
    script = f"[{{start: hashes}}, {undo}, {{say: A merge reverted a.py.}}]"
    assert verdict([*WORK, END, edit("a.py")], script).passed
    assert verdict([*WORK, END, END], script).kinds == ["stalled", "unfinished"]
