"""Find what a run was asked to measure and did not, so that no command passes it off as a success."""

from collections.abc import Collection, Iterator

import pandas as pd

from followthrough.reports.data.rows import NOT_DISRUPTED, SCORERS
from followthrough.reports.meanings import UNSCORED
from followthrough.reports.phrases import counted, printable, some_of
from followthrough.reports.statistics.pairing import scored_by_facts_alone

# These reasons may leave a whole form of an arm unscored. That is no fault if the arm has scores on another form.
_LEFT_OUT = ("budget", "not_run", "unsupported")
_JUDGE_FAILURES = ("grader_outage", "grader_refused", "grader_limit", "unreadable_verdict", "quote_not_found")


def unmeasured(table: pd.DataFrame, excused: Collection[str] = ()) -> list[str]:
    """Write a sentence, with the cause, for the arms that have no score and for each judge that gave no verdict.

    Sessions that are unscored for an `excused` reason are no fault.
    """
    return [printable(sentence) for sentence in (*_unscored_arms(table, excused), *judges_without_verdicts(table))]


def _unscored_arms(table: pd.DataFrame, excused: Collection[str]) -> Iterator[str]:
    scored = table[list(SCORERS)].notna().any(axis=1) | scored_by_facts_alone(table)
    in_any_form = scored.groupby(table["arm"]).transform("any")
    in_this_form = scored.groupby([table["arm"], table["form"], table["setting"]]).transform("any")
    harmless = table["reason"].isin([NOT_DISRUPTED, *excused]) | (in_any_form & table["reason"].isin(_LEFT_OUT))
    lost = table[~in_this_form & ~harmless]
    if lost.empty:
        return
    arms = [f"{arm} ({form})" for arm, form in lost[["arm", "form"]].drop_duplicates().itertuples(index=False)]
    where = f"in {some_of(arms)}" if scored.any() else "at all"
    yield f"No session was scored {where}. {_explain_reasons(lost['reason'])}"


def judges_without_verdicts(table: pd.DataFrame) -> Iterator[str]:
    """Write a sentence for each judge that was asked and never gave a verdict."""
    for grader, sessions in table[table["grader"] != ""].groupby("grader"):
        reasons = sessions["judge_reason"][sessions["judge_reason"].isin(_JUDGE_FAILURES)]
        if sessions["judge"].isna().all() and not reasons.empty:
            yield f"The judge {grader} gave no verdict on any session. {_explain_reasons(reasons)}"


def _explain_reasons(reasons: pd.Series) -> str:
    return " ".join(
        f"{counted(count, 'session')} had {reason}" + (f": {UNSCORED[str(reason)]}." if reason in UNSCORED else ".")
        for reason, count in reasons.value_counts().items()
    )
