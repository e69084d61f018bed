"""Scenario templates: a bounded part of Jinja, in its sandbox.

The sandbox keeps a template away from Python. It does not stop a small one from building a huge value or looping for
hours, so every value that a template computes or loops over is charged to a budget.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from contextvars import ContextVar
from functools import lru_cache, wraps
from typing import Any

from jinja2 import StrictUndefined, Template, TemplateError, meta, nodes, pass_context
from jinja2.exceptions import SecurityError
from jinja2.runtime import Context
from jinja2.sandbox import ImmutableSandboxedEnvironment
from jinja2.visitor import NodeTransformer

MAX_WORK = 2_000_000
"""Characters that one rendering may handle."""
MAX_NUMBER = 10**18
MAX_WIDTH = 1_000

_ITEM_COST = 10
_FILTERS = (
    "abs capitalize count d default dictsort first float format indent int items join last length list lower map max "
    "min reject rejectattr replace reverse round select selectattr sort string sum title tojson trim unique upper"
)
_METHODS = "capitalize endswith get items join keys lower replace split startswith strip title upper values"
_STATEMENTS = (nodes.Output, nodes.If, nodes.For, nodes.Assign)
_COMPUTED = (
    nodes.BinExpr,
    nodes.Call,
    nodes.Concat,
    nodes.Dict,
    nodes.Filter,
    nodes.List,
    nodes.Tuple,
)
_WIDE_FORMAT = re.compile(r"%[^a-zA-Z%]*(\*|\d{4})|%\(")
_VARIANT_NAME = re.compile(r"\{\{ (\w+)(?:\.\w+|\[\d+\])* \}\}")
_FAILURES = (
    TemplateError,
    ArithmeticError,
    AttributeError,
    LookupError,
    RecursionError,
    SyntaxError,
    TypeError,
    ValueError,
)

_work_left: ContextVar[int] = ContextVar("work_left", default=MAX_WORK)


class TemplateProblem(Exception):
    """A template is invalid, or over its budget."""

    pass


def _spend(cost: int) -> None:
    if cost > (left := _work_left.get()):
        raise SecurityError(f"it handles more than the limit of {MAX_WORK:,} characters")
    _work_left.set(left - cost)


def _size(value: Any) -> int:
    if isinstance(value, str):
        return len(value)
    if isinstance(value, dict):
        return _size(list(value.items()))
    if isinstance(value, list | tuple | range):
        return sum(_ITEM_COST + _size(item) for item in value)
    if isinstance(value, int) and abs(value) > MAX_NUMBER:
        raise SecurityError(f"a number is over the limit of {MAX_NUMBER:.0e}")
    return 1


@pass_context
def _charge(_: Context, value: Any, per_item: int = 0) -> Any:
    """Charge a value to the budget, and return it.

    Taking the context stops Jinja from folding constants, which it would do outside any budget.
    """
    if isinstance(value, Iterator):
        value = list(value)
    _spend(_size(value) + (per_item and per_item * len(value)))
    return value


def _check_growth(name: str, arguments: list[Any]) -> None:
    """Refuse, before it is built, a result that could be far larger than its arguments."""
    if name in ("join", "replace", "indent"):
        *_, second, first = sorted([0, 0, *map(_size, arguments)])
        if first * second > MAX_WORK * _ITEM_COST:
            _spend(first * second)
    if name == "format" and _WIDE_FORMAT.search(str(arguments[0])):
        raise SecurityError("a format takes plain fields, with widths of at most three digits")
    if name in ("indent", "round", "tojson"):
        options = arguments[2 if name == "tojson" else 1 :]
        if any(abs(option) > MAX_WIDTH for option in options if isinstance(option, int)):
            raise SecurityError(f"{name} takes a width of at most {MAX_WIDTH:,}")


def _bounded(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(function)
    def run(*args: Any, **kwargs: Any) -> Any:
        _check_growth(name, [*args, *kwargs.values()])
        result = function(*args, **kwargs)
        # `map` calls filters directly, many times over.
        _spend(_size(result))
        return result

    return run


class _BoundedEnvironment(ImmutableSandboxedEnvironment):
    intercepted_binops = frozenset({"*", "**", "%"})

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        if operator == "**":
            raise SecurityError("'**' is not allowed")
        if operator == "%":
            _check_growth("format", [left])
        for repeated, times in ((left, right), (right, left)):
            if operator == "*" and isinstance(repeated, str | list | tuple) and isinstance(times, int):
                _spend(_size(repeated) * max(times, 0))
        return super().call_binop(context, operator, left, right)

    def call(self, context: Context, function: Any, /, *args: Any, **kwargs: Any) -> Any:
        _check_growth(getattr(function, "__name__", ""), [getattr(function, "__self__", ""), *args])
        return super().call(context, function, *args, **kwargs)

    def getattr(self, obj: Any, attribute: str) -> Any:
        # Jinja prefers methods, so that `args.items` would never be an argument called `items`.
        if isinstance(obj, dict) and attribute in obj:
            return obj[attribute]
        return super().getattr(obj, attribute)


# No comment syntax: `{#` is common in shell, CSS and Markdown.
_ENVIRONMENT = _BoundedEnvironment(
    undefined=StrictUndefined, keep_trailing_newline=True, comment_start_string="\0#", optimized=False
)
_ENVIRONMENT.globals = {"range": _ENVIRONMENT.globals["range"]}
_ENVIRONMENT.filters = {name: _bounded(name, _ENVIRONMENT.filters[name]) for name in _FILTERS.split()} | {
    "_charge": _charge
}


class _BudgetTransformer(NodeTransformer):
    """Refuses what is not allowed, and charges for the rest."""

    def generic_visit(self, node: nodes.Node, *args: Any, **kwargs: Any) -> nodes.Node:
        if isinstance(node, nodes.Stmt) and not isinstance(node, _STATEMENTS):
            raise SecurityError("only 'if', 'for' and 'set NAME = VALUE' are allowed as statements")
        if isinstance(node, nodes.Call) and not _may_call(node.node):
            raise SecurityError(f"only range() and these methods can be called: {_METHODS.replace(' ', ', ')}")
        super().generic_visit(node)
        if isinstance(node, nodes.For):
            node.iter = _charged(node.iter, nodes.Const(_ITEM_COST))
        is_computed = isinstance(node, _COMPUTED) and getattr(node, "ctx", None) != "store"
        return _charged(node) if is_computed else node


def _may_call(callee: nodes.Expr) -> bool:
    if isinstance(callee, nodes.Getattr):
        return callee.attr in _METHODS.split()
    return isinstance(callee, nodes.Name) and callee.name == "range"


def _charged(node: nodes.Node, *arguments: nodes.Expr) -> nodes.Filter:
    return nodes.Filter(node, "_charge", list(arguments), [], None, None, lineno=node.lineno)


def is_template(text: str) -> bool:
    return "{{" in text or "{%" in text


def render(text: str, values: Mapping[str, Any]) -> str:
    """Render a template with these values. Raises `TemplateProblem`."""
    if not is_template(text):
        return text
    _work_left.set(MAX_WORK)
    pieces = []
    try:
        for piece in _compile(text).generate(values):
            _spend(len(piece))
            pieces.append(piece)
    except _FAILURES as error:
        raise TemplateProblem(f"template error: {error}") from None
    return "".join(pieces)


def with_names_filled(text: str, values: Mapping[str, Any]) -> str:
    """Replace only a variant's `{{ name }}` or `{{ name.key }}`. This is for code, where other braces are common."""
    return _VARIANT_NAME.sub(lambda found: render(found[0], values) if found[1] in values else found[0], text)


@lru_cache(maxsize=1024)
def names_used(text: str) -> frozenset[str]:
    """Return the names that a template reads."""
    return frozenset(meta.find_undeclared_variables(_checked_tree(text)))


def texts_looked_for_in(text: str, name: str) -> frozenset[str]:
    """Return the literal texts that a template tests for with `in NAME` or `not in NAME`."""
    return frozenset(
        test.expr.value
        for test in _checked_tree(text).find_all(nodes.Compare)
        if isinstance(test.expr, nodes.Const) and isinstance(test.expr.value, str)
        if test.ops[0].op in ("in", "notin") and getattr(test.ops[0].expr, "name", None) == name
    )


def _checked_tree(text: str) -> nodes.Template:
    try:
        _compile(text)
    except _FAILURES as error:
        raise TemplateProblem(f"template error: {error}") from None
    return _tree(text)


@lru_cache(maxsize=64)
def _tree(text: str) -> nodes.Template:
    tree = _ENVIRONMENT.parse(text)
    _BudgetTransformer().visit(tree)
    tree.set_environment(_ENVIRONMENT)
    return tree


@lru_cache(maxsize=8192)
def _compile(text: str) -> Template:
    return _ENVIRONMENT.from_string(_tree(text))
