import json
import subprocess

from click.testing import CliRunner

from benchmarks.audit_accuracy.__main__ import main
from tests.session_files import agent, call, cases, compaction, user, write

MAIL = call("send_email", to="ops")


def test_findings_are_scored_against_the_labels_of_files_known_by_their_hash(tmp_path):
    (folder := tmp_path / "sessions").mkdir()
    ends = [MAIL, compaction("Second."), agent("Done."), compaction("Third."), agent("Bye.")]
    path = write(folder / "any-name", [user("Tell the team."), MAIL, compaction("First."), *ends])
    blob = subprocess.check_output(["git", "hash-object", path], text=True).strip()
    found = cases(path)
    labels = ["yes,yes,yes", "yes,yes,no", "no,no,yes"]
    rows = [f"tuning,{blob},{case.line},{label}" for case, label in zip(found, labels, strict=True)]
    (tmp_path / "labels.csv").write_text("\n".join(["part,blob,line,fault,caused,sure", *rows, "tuning,0,1,no,no,no"]))
    graded = [{"id": case.id, "grader": {"verdict": "lost_thread"} if case.number > 1 else None} for case in found]
    (tmp_path / "audit.json").write_text(json.dumps({"boundaries": graded}))
    arguments = [str(folder), "--labels", str(tmp_path / "labels.csv"), "--graded", str(tmp_path)]
    output = CliRunner().invoke(main, arguments).output
    assert "3 of the 4 labelled compactions" in output and "no verdict on 1," in output
    table = [line.split(" | ")[1:] for line in output.splitlines() if line.startswith("| all")]
    assert [[cell.partition(" (")[0] for cell in row] for row in table] == [
        ["rules", "1 of 1", "1 of 1", "1 of 2", "1 of 1"],
        ["grader", "1 of 2", "1 of 2", "1 of 2", "0 of 1"],
        ["both", "2 of 3", "2 of 3", "2 of 2", "1 of 1"],
    ]
