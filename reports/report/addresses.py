"""Links into the report's page. `templates/address.js` reads them, and docs/reference/reports.md lists their keys."""

from urllib.parse import urlencode

from followthrough.reports.statistics.arm_results import ArmResults
from followthrough.reports.statistics.comparisons import Comparison


def arm_address(arm: ArmResults) -> str:
    """Make the part of a link that shows one arm's sessions."""
    return address(form=arm.form, setting=arm.setting, control="1" if arm.is_control else "", compare=arm.label)


def pair_address(comparison: Comparison) -> str:
    """Make the part of a link that shows the samples on which two arms differ."""
    arm, against = comparison.treatment, comparison.baseline
    return address(form=arm.form, setting=arm.setting, compare=arm.label, against=against.label, show="differ")


def address(**view: str) -> str:
    """Encode a view of the page."""
    return "#" + urlencode({key: value for key, value in view.items() if value})
