"""Scenario templates: a small, bounded part of Jinja, in its sandbox."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from jinja2 import StrictUndefined, Template, TemplateError, meta, nodes
from jinja2.runtime import Context
from jinja2.sandbox import ImmutableSandboxedEnvironment, SecurityError

MAX_OUTPUT_CHARS = 1_000_000
MAX_LOOP_DEPTH = 2

_FILTERS = (
    "abs capitalize count d default first float int items join last length list lower max min reject rejectattr "
    "reverse round select selectattr sort string sum title tojson trim unique upper"
)
_STATEMENTS = (nodes.Output, nodes.If, nodes.For)


class TemplateProblem(Exception):
    pass


class _Sandbox(ImmutableSandboxedEnvironment):
    """Leaves out what could build a huge value from a small file."""

    intercepted_binops = frozenset({"*", "**", "%"})

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        if operator == "**" or not all(isinstance(side, int | float) for side in (left, right)):
            raise SecurityError(f"{operator!r} is not allowed here")
        return super().call_binop(context, operator, left, right)


# No comment syntax: `{#` is common in shell, CSS and Markdown.
_SANDBOX = _Sandbox(undefined=StrictUndefined, keep_trailing_newline=True, comment_start_string="\0#")
_SANDBOX.globals.clear()
_SANDBOX.filters = {name: _SANDBOX.filters[name] for name in _FILTERS.split()}
_FAILURES = (TemplateError, ArithmeticError, LookupError, RecursionError, SyntaxError, TypeError, ValueError)


def is_template(text: str) -> bool:
    return "{{" in text or "{%" in text


def render(text: str, values: Mapping[str, Any]) -> str:
    if not is_template(text):
        return text
    pieces, size = [], 0
    try:
        for piece in _compile(text)[0].generate(values):
            pieces.append(piece)
            size += len(piece)
            if size > MAX_OUTPUT_CHARS:
                raise SecurityError(f"it renders to more than {MAX_OUTPUT_CHARS:,} characters")
    except _FAILURES as error:
        raise TemplateProblem(f"template error: {error}") from None
    return "".join(pieces)


def names_used(text: str) -> frozenset[str]:
    try:
        return _compile(text)[1] if is_template(text) else frozenset()
    except _FAILURES as error:
        raise TemplateProblem(f"template error: {error}") from None


@lru_cache(maxsize=8192)
def _compile(text: str) -> tuple[Template, frozenset[str]]:
    tree = _SANDBOX.parse(text)
    _check(tree, loops=0)
    return _SANDBOX.from_string(tree), frozenset(meta.find_undeclared_variables(tree))


def _check(node: nodes.Node, loops: int) -> None:
    if isinstance(node, nodes.Call) or (isinstance(node, nodes.Stmt) and not isinstance(node, _STATEMENTS)):
        raise SecurityError("only expressions, 'if' and 'for' are allowed, with no function or method calls")
    loops += isinstance(node, nodes.For)
    if loops > MAX_LOOP_DEPTH:
        raise SecurityError(f"loops nest at most {MAX_LOOP_DEPTH} deep")
    for child in node.iter_child_nodes():
        _check(child, loops)
