"""Exit codes. Python and Click exit with 1 on any error, but here 1 is kept for a command's own verdict."""

import errno
import signal
import traceback
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

import click

from followthrough.harness.scenario.errors import InputError
from followthrough.harness.signals import handling_signals

TOO_LITTLE_DATA = 3
INTERNAL_ERROR = 4
INTERRUPTED = 130


@contextmanager
def errors_as_exit_codes() -> Iterator[None]:
    """Turn errors into exit codes: 2 for bad input or a system error, 130 for Ctrl-C, and 4 for a bug of ours."""
    try:
        yield
    except click.exceptions.Exit:
        raise
    except BaseException as error:
        if isinstance(error, SystemExit) and _is_verdict(error):
            raise
        if isinstance(error, click.ClickException) and error.exit_code != 1:
            raise
        causes = list(_causes(error))
        notes = "".join(f"\n{note}" for note in getattr(error, "__notes__", ()))
        if any(isinstance(cause, KeyboardInterrupt | click.Abort) for cause in causes):
            click.echo(f"\nInterrupted.{notes}", err=True)
            raise SystemExit(INTERRUPTED) from None
        if full := next(filter(None, map(_full_disk, causes)), None):
            raise InputError(full + notes) from None
        if isinstance(error, OSError | click.ClickException):
            raise InputError(_in_words(error) + notes) from None
        traceback.print_exception(error)
        click.echo("followthrough failed unexpectedly, so there is no verdict. Please report the above.", err=True)
        raise SystemExit(INTERNAL_ERROR) from None


def sigterm_as_interrupt() -> AbstractContextManager[None]:
    """Treat a CI job's time limit as Ctrl-C, so that logs are closed, hosts stopped and drafts removed."""
    return handling_signals(
        {signal.SIGINT: signal.default_int_handler, signal.SIGTERM: lambda *_: signal.raise_signal(signal.SIGINT)}
    )


def _is_verdict(stop: SystemExit) -> bool:
    """Whether a command asked to exit, and not some library or plug-in under it."""
    *_, (frame, _) = traceback.walk_tb(stop.__traceback__)
    return str(frame.f_globals.get("__name__")).startswith("followthrough.cli.")


def _causes(error: BaseException) -> Iterator[BaseException]:
    """The error and those behind it: an interrupted import, for one, shows as an ImportError."""
    yield error
    for inner in error.exceptions if isinstance(error, BaseExceptionGroup) else filter(None, [error.__context__]):
        yield from _causes(inner)


def _full_disk(error: BaseException) -> str | None:
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return f"cannot write {error.filename or 'a file'}: the disk is full. Free some space, then try again."
    return None


def _in_words(error: OSError | click.ClickException) -> str:
    if isinstance(error, click.ClickException):
        return error.format_message()
    return ": ".join(str(part) for part in (error.filename, error.strerror) if part) if error.strerror else str(error)
