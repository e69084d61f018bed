"""A load run's figures in words, the same on the page, in the summary and in the terminal."""

from collections.abc import Iterator

from followthrough.harness.scenario.probes import MAX_LOAD, MIN_LOAD
from followthrough.reports.phrases import counted, percent
from followthrough.reports.report.content import ArmGroup
from followthrough.reports.statistics.arm_results import ArmResults
from followthrough.reports.statistics.capacity import TARGET
from followthrough.reports.statistics.load_results import LoadResults

_WIDE_INTERVAL = 2
"""The ratio of an interval's ends from which more sessions are advised."""


def carries(arm: ArmResults) -> str:
    """Give an arm's capacity, as in "carries about 305 items through summaries of up to 500 tokens"."""
    assert arm.load
    if (setting := arm.identity.setting).undisturbed:
        through = "when nothing is summarised"
    elif not setting.has_written_summaries:
        through = f"through {setting.compaction} compactions"
    elif arm.load.summary_tokens:
        through = f"through summaries of up to {arm.load.summary_tokens:,} tokens"
    else:
        through = "through its own summaries"
    capacity = arm.load.capacity
    is_sure = capacity.is_firm_bound if capacity.bound else capacity.low and capacity.high
    return f"{'' if is_sure else 'probably '}carries {capacity.bound or 'about'} {capacity.items:,} items {through}"


def remarks(group: ArmGroup) -> list[str]:
    """Say how sure the first arm's capacity is, what it does past that load, and what the undisturbed control shows."""
    for arm in group.arms:
        if arm.load:
            return [*_certainty(arm, arm.load), *_past_capacity(arm.load), *_controls(group), *_next(group)]
    return []


def _certainty(arm: ArmResults, load: LoadResults) -> Iterator[str]:
    capacity, whose = load.capacity, f" with {arm.name}" if arm.varying else ""
    if capacity.is_firm_bound:
        yield f"{capacity.items:,} is the {'lowest' if capacity.bound == 'under' else 'highest'} load that was scored."
    elif not (capacity.low or capacity.high):
        yield "These sessions are too few to bound the capacity, so it is a rough figure."
    elif not arm.is_deterministic:
        yield f"The 95% interval of the capacity{whose} is {capacity.interval_text} items."


def _past_capacity(load: LoadResults) -> Iterator[str]:
    counts, looped = load.past_capacity, load.skipped_by_looping
    if not (lost := counts.of - counts.right):
        return
    habits = {
        "asks the user": counts.asked,
        "skips the action": counts.skipped - looped,
        "makes a wrong call": counts.wrong,
        "loops until its session is ended": looped,
    }
    usual = max(habits, key=habits.__getitem__)
    loops = f" Loops account for {looped:,} of the skipped ones." if looped else ""
    yield (
        f"When it misses a probe past that load, it {'mostly' if habits[usual] > lost / 2 else 'most often'} {usual}: "
        f"{counts.asked:,} asked, {counts.skipped:,} skipped and {counts.wrong:,} wrong, "
        f"of {counted(counts.of, 'probe')}.{loops}"
    )


def _controls(group: ArmGroup) -> Iterator[str]:
    arms = [arm for arm in group.arms if arm.load]
    for control in dict.fromkeys(group.controls[arm] for arm in arms if arm in group.controls):
        name = (
            f"The {control.name}"
            if control.label_parts[1:] == () and control.is_control
            else f"Undisturbed, {control.name}"
        )
        if not (load := control.load):
            yield f"{name} has no scored session, so the load alone may be the obstacle."
        elif failed := load.failed_loads:
            shares = ", ".join(f"{percent(load.by_load[each].share)} right at {each:,} items" for each in failed)
            yield f"{name} fails too ({shares}). There the load alone is an obstacle, even with no summary."
        else:
            yield (
                f"{name} got {load.total.right:,} of {counted(load.total.of, 'probe')} right, "
                f"so up to {load.loads[-1]:,} items the load alone is no obstacle."
            )
    has_losses = any(arm.load and arm.load.failed_loads for arm in arms if arm not in group.controls)
    if has_losses and not group.arms[0].identity.setting.undisturbed:
        yield "Add --control to learn whether the summaries cause these losses, or the load alone."


def _next(group: ArmGroup) -> Iterator[str]:
    """Advise loads for the first arm whose capacity is open, where the answer's own advice is about a verdict."""
    if any(each.lead.verdict in ("helps", "hurts") for each in group.comparisons):
        for arm in group.arms:
            if advice := next_loads(arm):
                yield f"Next, for {arm.name}, {advice}."
                return


def next_loads(arm: ArmResults) -> str:
    """Advise which loads to play next, unless the arm's capacity is pinned down."""
    if not (load := arm.load):
        return ""
    capacity, lowest, highest = load.capacity, load.loads[0], load.loads[-1]
    if capacity.bound == "at least":
        if arm.sessions["items"].max() > highest:
            return f"no session above {highest:,} items was scored, so see why before you raise the load"
        higher = {min(MAX_LOAD, highest * factor) for factor in (2, 4)} - {highest}
        return f"try {_option(higher)} to find where it falls under {percent(TARGET)}" if higher else ""
    if capacity.bound == "under":
        lower = {max(MIN_LOAD, lowest // factor) for factor in (2, 4)} - {lowest}
        return f"try {_option(lower)} to find where it reaches {percent(TARGET)}" if lower else ""
    if capacity.high and capacity.high < _WIDE_INTERVAL * capacity.low:
        return ""
    near = {min(MAX_LOAD, max(MIN_LOAD, round(float(f"{capacity.items * factor:.2g}")))) for factor in (0.7, 1, 1.5)}
    return f"try {_option(near)} --variants 3 to narrow the interval"


def _option(loads: set[int]) -> str:
    return f"--load {','.join(map(str, sorted(loads)))}"
