"""Links into a report's page. `templates/address.js` reads them, and docs/reference/reports.md lists their keys."""

from urllib.parse import urlencode

from followthrough.reports.data.sessions import LABEL_SEPARATOR
from followthrough.reports.statistics.comparisons import Comparison


def full_name(model: str, host: str, nudge: str) -> str:
    """An arm's label depends on the other arms in its report. This name does not."""
    return LABEL_SEPARATOR.join((model, host, nudge))


def session_address(session: str, *, model: str, host: str, nudge: str, form: str, setting: str = "") -> str:
    """What follows `index.html` to open a sample, or a scenario at its first failure, in one arm."""
    return _address(form=form, setting=setting, session=session, arm=full_name(model, host, nudge))


def pair_address(comparison: Comparison) -> str:
    """The samples on which the two arms differ."""
    arm, against = comparison.treatment, comparison.baseline
    return _address(form=arm.form, setting=arm.setting, compare=arm.label, against=against.label, show="differ")


def _address(**view: str) -> str:
    return "#" + urlencode({key: value for key, value in view.items() if value})
