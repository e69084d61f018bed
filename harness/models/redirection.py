"""Redirect the model calls of code that runs in this process, as the gateway does for a program.

Inspect has no public way to give an agent another model than the one that it asks for, so the methods of `Model` are
wrapped, once a redirection is first needed. Outside a redirection they work as before.
"""

import logging
import os
import sys
from collections.abc import Awaitable, Callable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from functools import cache, wraps
from inspect import signature
from typing import Any

from inspect_ai.agent import react
from inspect_ai.model import Model, compaction, get_model

_REDIRECTED_METHODS = ("generate", "count_tokens", "compact")
_MODEL_VARIABLE = "INSPECT_EVAL_MODEL"
_UNKNOWN_WINDOW = "Unable to determine context window"

_receiver: ContextVar[object | None] = ContextVar("model_call_receiver", default=None)


@contextmanager
def model_calls_sent_to(receiver: object | None) -> Iterator[None]:
    """Send each `generate`, `count_tokens` and `compact`, of any model, to the receiver's method of that name.

    That method gets the model as its first argument. The calls that the receiver makes itself reach their models.
    """
    _wrap_methods()
    token = _receiver.set(receiver)
    try:
        yield
    finally:
        _receiver.reset(token)


@contextmanager
def some_default_model() -> Iterator[None]:
    """Make `get_model()` work outside an eval too, as in `hosts check`. Its calls are redirected, so any will do."""
    with ExitStack() as stack:
        try:
            get_model()
        except ValueError:
            os.environ[_MODEL_VARIABLE] = "mockllm/model"
            stack.callback(os.environ.pop, _MODEL_VARIABLE, None)
        yield


@cache
def _wrap_methods() -> None:
    for name in _REDIRECTED_METHODS:
        setattr(Model, name, _redirectable(getattr(Model, name)))
    logging.getLogger(compaction.__module__).addFilter(_is_news)
    # Inspect's checkpointer takes one run of `react` in each sample. Here there are many, and in a dry run no sample.
    names, inert = vars(sys.modules[react.__module__]), signature(compaction).parameters["checkpointer"].default
    checkpointer = names["checkpointer"]
    names["checkpointer"] = lambda: checkpointer() if _receiver.get() is None else inert


def _redirectable(method: Callable[..., Awaitable[Any]]) -> Callable[..., Awaitable[Any]]:
    @wraps(method)
    async def call(model: Model, *args: Any, **kwargs: Any) -> Any:
        if (receiver := _receiver.get()) is None:
            return await method(model, *args, **kwargs)
        with model_calls_sent_to(None):
            return await getattr(receiver, method.__name__)(model, *args, **kwargs)

    return call


_warned: set[str] = set()


def _is_news(record: logging.LogRecord) -> bool:
    """Let the warning of an unknown context window through once for each real model. Inspect gives it in every turn."""
    message = record.getMessage()
    if _receiver.get() is None or not message.startswith(_UNKNOWN_WINDOW):
        return True
    is_new = message not in _warned and " reference/" not in message
    _warned.add(message)
    return is_new
