import subprocess
import sys
import tempfile

import pytest

from followthrough.harness.hosts.process.child import ScratchHome
from followthrough.harness.scratch import ScratchFolder, remove_abandoned
from followthrough.reports.output import replacing

HOLDER = """
import pathlib, sys, tempfile
from followthrough.harness.scratch import ScratchFolder
tempfile.tempdir = sys.argv[1]
folder = ScratchFolder("held", pathlib.Path(sys.argv[1]) if sys.argv[2] == "report" else None)
(folder.path / "file").write_text("x")
print(flush=True)
sys.stdin.read()
"""


@pytest.fixture(autouse=True)
def _own_temporary_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))


@pytest.mark.parametrize("user", ["host", "report"])
def test_a_folder_stays_while_its_owner_lives_and_goes_after_a_kill(tmp_path, user):
    def use():
        if user == "host":
            ScratchHome("next").remove()
        else:
            with replacing(tmp_path):
                pass
        return [path for path in tmp_path.iterdir() if path.is_dir()]

    command = [sys.executable, "-c", HOLDER, tmp_path, user]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as owner:
        owner.stdout.readline()
        (held,) = use()
        assert (held / "file").exists()
        owner.kill()
    assert use() == []


def test_our_own_folders_and_those_that_only_share_the_name_stay(tmp_path):
    (checkout := tmp_path / "followthrough-main").mkdir()
    (checkout / ".lock").touch()
    with ScratchFolder("mine") as mine:
        remove_abandoned()
        assert set(tmp_path.iterdir()) == {checkout, mine}
    assert list(tmp_path.iterdir()) == [checkout]
