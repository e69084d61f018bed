"""What must hold of the gate on any data."""

import shutil
from dataclasses import replace
from itertools import combinations, product
from math import nan
from random import Random

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from followthrough.reports.data.sessions import load_sessions
from followthrough.reports.gate.decision import decide, decide_on_logs
from followthrough.reports.gate.permutation import drop_p
from followthrough.reports.gate.policy import GatePolicy, evidence_of_drop
from tests.reports.gate.folders import write_run
from tests.reports.made_logs import Session, numbered, unscored, write_log

LIVE = "openai/model"
OUTAGE = unscored("outage")
EPOCHS = st.lists(st.sampled_from([0, 0.25, 0.33, 1]), min_size=1, max_size=3)
seeded = settings(derandomize=True, deadline=None, database=None, max_examples=60)


def tables(variants):
    """From each variant's scores before and after."""
    return [
        pd.DataFrame(
            [(at // 2, at % 2, float(score)) for at, sides in enumerate(variants) for score in sides[side]],
            columns=["scenario", "variant", "value"],
        )
        for side in (0, 1)
    ]


@seeded
@given(st.lists(st.tuples(EPOCHS, EPOCHS), min_size=1, max_size=3))
def test_p_is_the_share_of_all_shuffles_that_are_no_better(variants):
    shuffles = product(*(map(sum, combinations(before + after, len(after))) for before, after in variants))
    seen = sum(sum(after) for _, after in variants)
    no_better = [sum(totals) <= seen + 1e-9 for totals in shuffles]
    assert drop_p(*tables(variants)) == pytest.approx(sum(no_better) / len(no_better))


@seeded
@given(st.lists(st.tuples(EPOCHS, EPOCHS), min_size=1, max_size=12), st.sampled_from([0, 0.02, 0.2]), st.data())
def test_a_better_score_is_never_more_evidence_of_a_drop(variants, tolerance, data):
    before, after = tables(variants)
    better = after.copy()
    better.loc[data.draw(st.sampled_from(after.index.tolist())), "value"] = 1.0
    assert evidence_of_drop(before, better, tolerance) >= evidence_of_drop(before, after, tolerance) - 1e-12


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(6))
def test_fixing_sessions_one_by_one_never_brings_a_regression_back(tmp_path, seed):
    random = Random(seed)
    form, epochs = ("short", "long")[seed % 2], 1 + seed % 3 // 2

    def draw(passing):
        failure = Session("stalled", measures={"recovery": random.choice([0, 0.5, 0.75])})
        return 1 if random.random() < passing else failure

    for (name, passing), nudge in product((("base", 0.9), ("new", 0)), ("none", "line")):
        outcomes = [[draw(passing) for _ in range(epochs)] for _ in range(14 // epochs)]
        for lost in random.sample(outcomes, random.randrange(3)):  # Few enough to leave the arm usable.
            lost[0] = OUTAGE
        write_log(tmp_path / name, numbered(outcomes), model=LIVE, form=form, nudge=nudge)
    baseline, current = load_sessions(tmp_path / "base"), load_sessions(tmp_path / "new")
    table, policy = current.table.copy(), GatePolicy(tolerance=random.choice([0, 0.02, 0.2]))
    broken = table.index[table["followthrough"] != 1].tolist()
    statuses = [decide(current, baseline, policy).status]
    for session in random.sample(broken, len(broken)):
        fixed = random.choice([(1.0, 1.0, ""), (nan, nan, "not_disrupted")])
        table.loc[session, ["followthrough", "recovery", "followthrough_reason"]] = fixed
        statuses.append(decide(replace(current, table=table), baseline, policy).status)

    assert (statuses[0], statuses[-1]) == ("regression", "no regression")
    assert "regression" not in statuses[statuses.index("no regression") :]


def truncate(path, random):
    path.write_bytes(path.read_bytes()[: random.randrange(path.stat().st_size)])


def overwrite(path, random):
    content = bytearray(path.read_bytes())
    start = random.randrange(len(content))
    content[start : start + 400] = random.randbytes(400)
    path.write_bytes(content)


def delete(path, _):
    path.unlink()


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(12))
def test_no_damage_to_the_newest_run_turns_a_regression_into_a_pass(tmp_path, seed):
    random = Random(seed)
    live, shards, beside_older = seed % 2, 1 + seed // 2 % 2, seed // 4 > 0
    facts = {"model": LIVE if live else "reference/forgetful", "shards": shards}
    clean, worse = [1] * 20, [1] * 20
    for at in (failed := random.sample(range(20), 7 + seed // 8 if live else 1)):
        worse[at] = 0
    logs, newest = tmp_path / "logs", tmp_path / "logs" / "newest"
    write_run(tmp_path / "base", {"none": clean, "line": clean}, day=1, **facts)
    if beside_older:
        write_run(logs / "older", {"none": clean, "line": clean}, day=2, **facts)

    def play(outcomes):
        shutil.rmtree(newest, ignore_errors=True)
        return write_run(newest, {"none": clean, "line": outcomes}, day=3, **facts)

    def status():
        return decide_on_logs([logs], [tmp_path / "base"], GatePolicy(allow_missing=True)).status

    play(clean)
    assert status() == "no regression"
    play(worse)
    assert status() == "regression"
    for damage in (truncate, overwrite, delete):
        paths = play(worse)
        for path in sorted({random.choice(paths[shards:]), *random.sample(paths, random.randrange(len(paths) + 1))}):
            damage(path, random)
        assert status() != "no regression", damage.__name__
    for loss in (OUTAGE, None, Session(error="ConnectionError")):
        lost = random.sample(failed, random.randint(1, min(4, len(failed))))
        play([loss if at in lost else outcome for at, outcome in enumerate(worse)])
        assert status() != "no regression", loss
