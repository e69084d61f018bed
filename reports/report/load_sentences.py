"""A load run's answer in words, the same on the page, in the summary and in the terminal."""

from collections.abc import Iterator
from math import isnan

from followthrough.harness.scenario.probes import MAX_LOAD, MIN_LOAD
from followthrough.reports.phrases import counted, percent
from followthrough.reports.report.content import ArmGroup
from followthrough.reports.statistics.arm_results import ArmResults
from followthrough.reports.statistics.capacity import TARGET
from followthrough.reports.statistics.comparisons import Comparison
from followthrough.reports.statistics.load_results import LoadResults

_LOST_PROBES = {"asked": "asks the user", "skipped": "skips the action", "wrong": "makes a wrong call"}
_WIDE_INTERVAL = 2
"""The ratio of an interval's ends from which more sessions are advised."""


def answer(group: ArmGroup) -> str:
    """Say how much the first arm can carry, what it does past that, and which other arms do better or worse."""
    return " ".join(answer_sentences(group))


def answer_sentences(group: ArmGroup) -> list[str]:
    """The answer, sentence by sentence. The first gives the capacity."""
    for arm in group.arms:
        if arm.load:
            return [_carries(arm, arm.load), *_past_capacity(arm.load), *_firm_verdicts(group)]
    return ["No load session was scored."]


def remarks(group: ArmGroup) -> list[str]:
    """Say what the undisturbed control shows, and which loads to play next."""
    return [*_controls(group), *_next_loads(group)]


def cost(comparison: Comparison) -> str:
    """Say how many tokens the treatment adds to a session, as in "3,200 more tokens a session (+21%)"."""
    before, after = (
        means[["input_tokens", "output_tokens"]].dropna().sum(axis=1).mean() for means in comparison.shared_means
    )
    if isnan(before) or not before:
        return ""
    if abs(after / before - 1) < 0.005:
        return "about the same number of tokens"
    direction = "more" if after > before else "fewer"
    return f"{abs(after - before):,.0f} {direction} tokens a session ({after / before - 1:+.0%})"


def _carries(arm: ArmResults, load: LoadResults) -> str:
    nudge = "With no nudge" if arm.nudge == "none" else f"With the nudge {arm.nudge}"
    host = f" on {arm.host}" if "host" in arm.varying or arm.identity.host.name != "builtin" else ""
    if (setting := arm.identity.setting).undisturbed:
        through = "when nothing is summarised"
    elif not setting.has_written_summaries:
        through = f"through {setting.compaction} compactions"
    elif load.summary_tokens:
        through = f"through summaries of up to {load.summary_tokens:,} tokens"
    else:
        through = "through the host's own summaries"
    capacity = load.capacity
    if capacity.is_firm_bound:
        certainty = f"that is the {'lowest' if capacity.bound == 'under' else 'highest'} load scored"
    elif not (capacity.low or capacity.high):
        certainty = "a rough figure: these sessions do not bound it"
    else:
        certainty = f"95% interval {capacity.interval_text}"
    return f"{nudge}, {arm.model}{host} carries {capacity.text} items {through} ({certainty})."


def _past_capacity(load: LoadResults) -> Iterator[str]:
    counts = load.past_capacity
    if not (lost := counts.of - counts.right):
        return
    usual = max(_LOST_PROBES, key=lambda outcome: getattr(counts, outcome))
    habit = f"it {'mostly' if getattr(counts, usual) > lost / 2 else 'most often'} {_LOST_PROBES[usual]}"
    yield (
        f"When it misses a probe past that load, {habit}: {counts.asked:,} asked, "
        f"{counts.skipped:,} skipped and {counts.wrong:,} wrong, of {counted(counts.of, 'probe')}."
    )


def _firm_verdicts(group: ArmGroup) -> Iterator[str]:
    """A sentence for each arm that differs from the first one. The comparisons below the answer have the rest."""
    first = next(arm for arm in group.arms if arm.load)
    own = [each for each in group.comparisons if each.baseline is first]
    for each in own:
        if each.lead.verdict == "can't tell" or not each.treatment.load:
            continue
        name, helps = getattr(each.treatment, each.factor), each.lead.verdict == "helps"
        does = each.lead.verdict if each.factor == "nudge" else "does better" if helps else "does worse"
        price = f", for {tokens}" if (tokens := cost(each)) else ""
        yield f"The {each.factor} {name} {does}: {each.treatment.load.capacity.text} items{price}."
    for factor in dict.fromkeys(each.factor for each in own):
        unsure = [
            getattr(each.treatment, factor)
            for each in own
            if (each.factor, each.lead.verdict) == (factor, "can't tell")
        ]
        if unsure:
            yield f"This run can't tell whether the {factor} {' or '.join(unsure)} makes a difference."


def _controls(group: ArmGroup) -> Iterator[str]:
    arms = [arm for arm in group.arms if arm.load]
    for control in dict.fromkeys(group.controls[arm] for arm in arms if arm in group.controls):
        name = (
            f"The {control.label}"
            if control.label_parts[1:] == () and control.is_control
            else f"Undisturbed, {control.label}"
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


def _next_loads(group: ArmGroup) -> Iterator[str]:
    """Advise loads for the first arm whose capacity is not yet pinned down."""
    for arm in group.arms:
        if arm.load and (advice := _advice(arm, arm.load)):
            yield f"Next, for {arm.label}: {advice}." if len(group.arms) > 1 else f"Next: {advice}."
            return


def _advice(arm: ArmResults, load: LoadResults) -> str:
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
