import pytest

from tests.reports.gate.folders import Folders
from tests.reports.made_logs import probed, write_load_log, write_log


def gated(tmp_path, before, after, *options, **facts):
    folders = Folders(tmp_path)
    write_load_log(folders.base, before, **facts)
    write_load_log(folders.new, after, day=2, **facts)
    return folders.gate(*options)


@pytest.mark.parametrize(
    ("before", "after", "facts", "code", "said"),
    [
        (60, 60, {}, 0, "No regression"),
        (60, 120, {}, 0, "No regression"),
        (120, 60, {}, 1, "capacity about 1"),
        (900, 100, {}, 1, "capacity at least 200 → about 1"),
        (900, 500, {}, 0, "a fall that stays beyond it cannot be seen"),
        (0, 0, {}, 3, "play lower loads"),
        (120, 60, {"families": 2}, 3, "may have halved"),
        (60, 60, {"families": 1}, 3, "no drop could be significant"),
        (60, 54, {"families": 1, "model": "reference/memory"}, 1, "family-a-100.v0: 60% → 50% (asked)"),
        (10, 10, {"families": 1, "model": "reference/memory"}, 0, "capacity under 25 → under 25"),
    ],
)
def test_a_fall_in_capacity_fails_and_too_little_evidence_does_not_pass(tmp_path, before, after, facts, code, said):
    exit_code, output = gated(tmp_path, before, after, **facts)
    assert exit_code == code and said in output, output


def test_an_unchanged_cliff_passes_though_its_capacity_is_vague(tmp_path):
    folders = Folders(tmp_path)
    lost = {80: 1, 160: 4, 320: 9}
    outcomes = {f"f{at}-{load}": probed(0 if at < lost[load] else 10) for at in range(10) for load in lost}
    for day, folder in enumerate([folders.base, folders.new], 1):
        write_log(folder, outcomes, form="load", model="openai/large", day=day)
    assert folders.gate()[0] == 0


def test_gains_at_high_loads_do_not_hide_a_fall_in_capacity(tmp_path):
    folders = Folders(tmp_path)
    for day, (folder, rights) in enumerate([(folders.base, (10, 10, 10, 0)), (folders.new, (8, 8, 7, 7))], 1):
        outcomes = {
            f"f{at}-{load}": probed(right)
            for at in range(9)
            for load, right in zip((25, 50, 100, 200), rights, strict=True)
        }
        write_log(folder, outcomes, form="load", model="openai/large", day=day)
    assert folders.gate()[0] == 1


def test_metric_picks_between_load_and_the_other_forms(tmp_path):
    folders = Folders(tmp_path).write([1], [1])
    write_load_log(folders.base, 120)
    write_load_log(folders.new, 60, day=2)
    assert [folders.gate("--metric", metric)[0] for metric in ("load", "followthrough")] == [1, 0]
