"""Keep output errors from changing an exit code: a console may lack a character, and a pipe may be closed."""

import codecs
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any

_STAND_INS = {"→": "->", "−": "-", "–": "-", "…": "...", "·": "-", "×": "x", "±": "+/-"}
_SPELL_OUT = "followthrough-spell-out"


def _spell_out(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    lacking = error.object[error.start : error.end]
    return "".join(_STAND_INS.get(char) or char.encode("unicode_escape").decode() for char in lacking), error.end


codecs.register_error(_SPELL_OUT, _spell_out)


@contextmanager
def forgiving_console() -> Iterator[None]:
    """Let a command finish when its output is closed, and spell out the characters that the console lacks."""
    # A failure of the error stream has nowhere to be reported.
    with redirect_stdout(_forgiving(sys.stdout, BrokenPipeError)), redirect_stderr(_forgiving(sys.stderr, OSError)):
        yield


def _forgiving(stream: Any, harmless: type[OSError]) -> Any:
    if not isinstance(stream, io.TextIOWrapper):
        return stream
    stream.reconfigure(errors=_SPELL_OUT)
    return _Stream(stream, harmless)


class _Stream:
    """Wraps an output stream. After a failed write it discards all output, and raises unless the error is harmless."""

    def __init__(self, stream: Any, harmless: type[OSError]) -> None:
        self._stream, self._harmless = stream, harmless

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    @property
    def buffer(self) -> "_Stream":
        """Click writes here when the console is ASCII."""
        return _Stream(self._stream.buffer, self._harmless)

    def write(self, data: str | bytes) -> int:
        if not data:
            # Click probes a stream with empty writes and ignores their errors. If the output were dropped now, later
            # writes would succeed, and the failure would never be reported.
            return int(self._stream.write(data))
        with self._dropped_on_failure():
            self._stream.write(data)
        return len(data)

    def flush(self) -> None:
        with self._dropped_on_failure():
            self._stream.flush()

    @contextmanager
    def _dropped_on_failure(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            # What is buffered would fail again as Python exits, and that changes the exit code.
            with open(os.devnull, "wb") as nowhere:  # noqa: PTH123
                os.dup2(nowhere.fileno(), self._stream.fileno())
            if not isinstance(error, self._harmless):
                error.filename = "the output"
                raise
