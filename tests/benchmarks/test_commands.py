from benchmarks.commands import CASES
from followthrough.cli.main import COMMANDS


def test_every_command_is_timed():
    assert {case.command.split()[1] for case in CASES} >= set(COMMANDS)
