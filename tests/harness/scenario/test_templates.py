import pytest

from followthrough.harness.scenario.templates import TemplateProblem, names_used, render

VALUES = {"done": ["a", "b"], "args": {"items": "3", "who": "Åsa <b>"}, "n": "03", "long": "x" * 100_000}


@pytest.mark.parametrize(
    ("template", "text"),
    [
        ("{{ n }} {{ n | int + 1 }} {{ done | length }}", "03 4 2"),
        ("{{ args.who }}\n", "Åsa <b>\n"),
        ("{{ args.items }} {{ args.get('size', 'any') }}", "3 any"),
        ("{% for i in range(1, 4) if 's' ~ i not in done %}{{ i }}{{ ',' if not loop.last }}{% endfor %}", "1,2,3"),
        ("{% set left = ['a', 'c'] | reject('in', done) | list %}{{ left | join(', ') }}", "c"),
        ("{% for key, value in {'k': 'v'}.items() %}{{ key.upper() }}={{ value }}{% endfor %}", "K=v"),
        ("{% for step in done | reverse %}{{ step }}{% endfor %} {{ done | map('upper') | join }}", "ba AB"),
        ("{{ '%03d' | format(7) }} {{ '%.2f' % 2.5 }} {{ '-' * 3 }} {{ n | replace('0', '') }}", "007 2.50 --- 3"),
        ("{{ done | tojson }} {{ nothing | default('-') }}{{ 'x' if false }}", '["a", "b"] -'),
        ("{% raw %}${{ secrets.KEY }}{% endraw %} ${#list} {#id}", "${{ secrets.KEY }} ${#list} {#id}"),
    ],
)
def test_everyday_jinja_renders(template, text):
    assert render(template, VALUES) == text


@pytest.mark.parametrize(
    ("template", "cause"),
    [
        ("{{ missing }}", "'missing' is undefined"),
        ("{{ n ", "unexpected end"),
        ("{{ n | nofilter }}", "nofilter"),
        ("{{ n.__class__ }}", "unsafe"),
        ("{{ done.append('c') }}", "can be called"),
        ("{% include 'other.yaml' %}", "statements"),
        ("{% macro m() %}{% endmacro %}", "statements"),
        ("{{ 9 ** 9 ** 9 }}", "not allowed"),
        ("{{ 'x' * 10000000000 }}", "limit"),
        ("{{ long | join(long) }}", "limit"),
        ("{{ long.replace('x', long) }}", "limit"),
        ("{{ '%999999999d' % 1 }}", "widths"),
        ("{{ n | indent(9999999999, true) }}", "width"),
        ("{% for a in long %}{% for b in long %}{% endfor %}{% endfor %}", "limit"),
        ("{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}", "limit"),
        ("{% set a = n %}" + "{% set a = a ~ a %}" * 60, "limit"),
        ("{% set a = n %}" + "{% set a = [a, a] %}" * 60 + "{{ a }}", "limit"),
        ("{% set a = 9 %}" + "{% set a = a * a %}" * 60, "limit"),
    ],
    ids=lambda value: value[:40],
)
def test_a_broken_or_runaway_template_is_refused(template, cause):
    with pytest.raises(TemplateProblem, match=cause):
        render(template, VALUES)
    assert render("{{ n }}", VALUES) == "03"


def test_names_used_leaves_out_those_that_the_template_binds():
    assert names_used("{% set a = b %}{% for c in range(2) %}{{ a }}{{ c }}{{ d if e }}{% endfor %}") == {"b", "d", "e"}
