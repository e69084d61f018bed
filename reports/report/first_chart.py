"""The one chart beside a report's answer. It shows the figures that the sentence rests on."""

from collections import Counter
from collections.abc import Sequence

from markupsafe import Markup

from followthrough.reports.charts import BAD, GOOD, LINE, MUTED, SERIES, WARN, Row, Segment, stacked_bars
from followthrough.reports.meanings import DISRUPTIONS, UNSCORED
from followthrough.reports.phrases import counted, percent
from followthrough.reports.report import load_plots, sentences
from followthrough.reports.report.addresses import address, arm_address
from followthrough.reports.report.answer import Answer
from followthrough.reports.report.content import ArmGroup, Report
from followthrough.reports.report.keeping import KINDS, Keeping
from followthrough.reports.statistics.arm_results import ArmResults, Proportion
from followthrough.reports.statistics.estimates import rate

_MOST_DISRUPTIONS = 5
_FATES = {
    "kept": ("kept", GOOD),
    "recent": ("kept while recent", SERIES[3]),
    "in_summary": ("named in the summary", SERIES[1]),
    "not_in_summary": ("not in the summary", BAD),
    "lost": ("lost", BAD),
}
_LEFT_TO_SUMMARY = ("depend on the summary", WARN)


def first_chart(report: Report, answer: Answer) -> tuple[str, Markup]:
    """Draw the answer's chart. Returns its title too."""
    assert answer.group
    match answer.chart:
        case "load":
            return "Probes right, by the number of items to hold", load_plots.success_by_load(answer.group)
        case "arms":
            return _arms(answer.group)
        case "kept":
            return _kept(report.keepings)
        case "disruptions":
            return _disruptions(next(arm for arm in answer.group.arms if arm.rates))
        case "unscored":
            return _unscored(report)


def _arms(group: ArmGroup) -> tuple[str, Markup]:
    """A bar for each arm, over the same sessions as the verdicts."""
    lead = next((each.lead for each in group.comparisons if each.lead.effect), None)
    metric = lead.metric if lead else group.leading_metric
    # An arm that no pair reached has no split of its own, and is drawn over the same kind of compaction.
    compaction = lead and lead.compaction
    is_counted = group.is_deterministic and metric == group.arms[0].scorer
    tones = {each.treatment: each.lead.verdict for each in reversed(group.comparisons)}
    rows = []
    for arm in group.arms:
        table = arm.measures.get(metric)
        if table is not None and compaction:
            table = table[table["compaction_kind"] == compaction]
        found = None if table is None else rate(table)
        if not found:
            rows.append(Row(arm.name, "not scored", arm.full_name, arm_address(arm), [Segment("", 1, LINE)]))
            continue
        share = arm.passes.share or 0 if is_counted else found.mean
        figure = f"{arm.passes.count:,} of {arm.passes.of:,}" if is_counted else percent(share)
        if metric == arm.scorer and not is_counted and table is not None:
            figure += f" ({table['value'].sum():,.0f} of {found.sessions:,})"
        hover = f"{arm.full_name}\n{percent(share)} in {counted(found.sessions, 'scored session')}"
        colour = {"helps": GOOD, "hurts": BAD, "mixed": WARN}.get(tones.get(arm, ""), MUTED)
        segments = [Segment("", share, colour), Segment("", 1 - share, LINE)]
        rows.append(Row(arm.name, figure, hover, arm_address(arm), segments))
    name = "sessions passed" if is_counted else sentences.METRIC_NAMES[metric]
    title = name.capitalize() + (sentences.scope(lead) if lead else "")
    return title, stacked_bars(rows, title)


def _kept(keepings: Sequence[Keeping]) -> tuple[str, Markup]:
    """A bar for each kind of fact that one agent met, or for each of several agents."""
    first, rows = keepings[0], []
    by_kind = [(KINDS[kind].capitalize(), fates, first) for kind, fates in first.by_kind.items()]
    for label, fates, keeping in by_kind if len(keepings) == 1 else [(one.name, one.totals, one) for one in keepings]:
        counts: Counter[tuple[str, str]] = Counter()
        for fate, count in fates.items():
            # A scripted summary says nothing of how often a real one would name the fact.
            counts[_LEFT_TO_SUMMARY if "summary" in fate and not keeping.is_live else _FATES[fate]] += count
        total = fates.total()
        segments = [
            Segment(name, count / total, colour, f"{count:,} of {total:,} {name}")
            for (name, colour), count in counts.items()
            if count
        ]
        rows.append(Row(label, counted(total, "fact"), link="#sessions", segments=segments))
    title = f"Facts after a {first.moment}"
    return title, stacked_bars(rows, title)


def _disruptions(arm: ArmResults) -> tuple[str, Markup]:
    def row(name: str, passes: Proportion, search: str = "") -> Row:
        share, figure = passes.share or 0, f"{passes.count:,} of {passes.of:,}"
        segments = [Segment("passed", share, GOOD), Segment("failed", 1 - share, BAD)]
        link = address(form=arm.form, setting=arm.setting, search=search, show="all")
        return Row(name, figure, f"{DISRUPTIONS.get(name, name)}\n{figure} passed", link, segments)

    worst = sorted(arm.by_disruption.items(), key=lambda item: (item[1].count - item[1].of, -item[1].of))
    rows = [row(name, passes, name) for name, passes in worst if name != "none"][:_MOST_DISRUPTIONS]
    title = "Sessions passed" + (", by disruption" if len(rows) > 1 else "")
    return title, stacked_bars([row("All sessions", arm.passes), *(rows if len(rows) > 1 else ())], title)


def _unscored(report: Report) -> tuple[str, Markup]:
    reasons = sum((Counter(arm.unscored) for arm in report.arms), Counter[str]())
    rows = [
        Row(reason, f"{count:,}", UNSCORED.get(reason, reason), "#sessions", [Segment("", count, WARN)])
        for reason, count in reasons.most_common()
    ]
    title = "Sessions with no score, by reason"
    return title, stacked_bars(rows, title, counts=True)
