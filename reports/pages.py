"""Render the templates in `templates/`. Values are escaped unless they are `Markup`."""

from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from followthrough.reports import phrases


@cache
def environment() -> Environment:
    jinja = Environment(
        loader=PackageLoader("followthrough.reports"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    for phrase in (phrases.percent, phrases.points, phrases.count, phrases.counted, phrases.p_value):
        jinja.filters[phrase.__name__] = phrase
    return jinja


def render(template: str, **context: Any) -> str:
    """Render a template to HTML."""
    return phrases.printable(environment().get_template(template).render(context))
