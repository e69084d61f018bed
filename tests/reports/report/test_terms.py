from typing import get_args

from followthrough.harness.goals import Nudge
from followthrough.harness.scenario.file_format import WINDOW, During, RestartFrom, Strategy
from followthrough.reports.meanings import DISRUPTIONS
from followthrough.reports.report import terms
from tests.reports.report.test_build import Page


def test_every_nudge_and_disruption_is_explained():
    kinds = {"compact": Strategy, "restart": RestartFrom, "during": During}
    assert {f"{kind}:{name}" for kind, names in kinds.items() for name in get_args(names)} == set(DISRUPTIONS) - {
        WINDOW
    }
    assert WINDOW in DISRUPTIONS
    assert {"none", *Nudge.KINDS} == set(terms.NUDGES)


def test_a_term_is_marked_once_and_text_stays_text():
    text = "<b>Pairs</b> of a pair, repaired: unscored"
    page = Page(terms.marker()(text))
    assert (page.text, page.tags) == (text, ["button"] * 2)
