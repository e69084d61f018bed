"""Change what a signal does for a while."""

import signal
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from types import FrameType


@contextmanager
def handling_signals(handlers: Mapping[signal.Signals, Callable[[int, FrameType | None], object]]) -> Iterator[None]:
    """Use these signal handlers within the block."""
    with ExitStack() as stack:
        # Python runs handlers in the main thread, and lets no other set them.
        if threading.current_thread() is threading.main_thread():
            for number, handler in handlers.items():
                stack.callback(signal.signal, number, signal.signal(number, handler))
        yield


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Hold back Ctrl-C and SIGTERM until the block has ended."""
    held: list[int] = []
    try:
        with handling_signals(dict.fromkeys((signal.SIGINT, signal.SIGTERM), lambda number, _: held.append(number))):
            yield
    finally:
        for number in held[:1]:
            signal.raise_signal(number)
