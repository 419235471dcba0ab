"""What every command does with its streams, its signals and its failures."""

from __future__ import annotations

import json
import os
import signal
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, redirect_stdout
from typing import IO, Any

import click

from beancount_rag.errors import BeancountRagError, without_passwords
from beancount_rag.text.normalise import UNPRINTABLE

#: What a shell reports for a program whose reader has gone away.
BROKEN_PIPE = 141


class CannotRunError(click.ClickException):
    """A failure that ends the command with status 2."""

    exit_code = 2

    def format_message(self) -> str:
        return printable(self.message)


class Commands(click.Group):
    """Errors repeat stray arguments, and one of those may be a URI with a password."""

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except click.ClickException as error:
            message = error.format_message()
            if without_passwords(message) == message:
                raise
            raise CannotRunError(without_passwords(message)) from None


def printable(text: str) -> str:
    """`text` on one line, with nothing in it that a terminal would obey."""
    return UNPRINTABLE.sub(lambda match: " " if match[0].isspace() else "\ufffd", text)


def warn(message: str) -> None:
    """Prints a warning on standard error."""
    click.echo(f"Warning: {printable(message)}", err=True)


def unexpected(error: Exception) -> str:
    """The message for an error that nothing foresaw."""
    return f"beancount-rag failed ({type(error).__name__}: {error}). Please report this."


class Output:
    """Standard output, in UTF-8 whatever the locale."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self.is_terminal = stream.isatty()

    def write(self, text: str) -> None:
        """Writes text at once. A closed pipe ends the command quietly."""
        try:
            self._stream.write(text.encode(errors="replace"))
            self._stream.flush()
        except OSError as error:
            # Python flushes once more on its way out, and would complain again.
            os.dup2(os.open(os.devnull, os.O_WRONLY), self._stream.fileno())
            if isinstance(error, BrokenPipeError):
                raise SystemExit(BROKEN_PIPE) from error
            raise CannotRunError(f"Cannot write the output: {error.strerror}.") from error

    def write_lines(self, lines: Iterable[str]) -> None:
        """Writes each line. Click's styles are kept only on a terminal."""
        text = "".join(f"{line}\n" for line in lines)
        self.write(text if self.is_terminal else click.unstyle(text))

    def write_json(self, value: Any) -> None:
        """Writes a value as one line of JSON."""
        line = json.dumps(value, ensure_ascii=False)
        self.write(UNPRINTABLE.sub(lambda match: f"\\u{ord(match[0]):04x}", line) + "\n")


@contextmanager
def ended_by_ctrl_c() -> Iterator[None]:
    """Native libraries turn a KeyboardInterrupt into errors of their own, or lose it.

    So Ctrl-C ends the process outright, which the store and the cache are built to survive.
    """
    on_main_thread = threading.current_thread() is threading.main_thread()
    if not on_main_thread or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield
        return
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)


@contextmanager
def running() -> Iterator[Output]:
    """Around a command's work. Whatever else prints, a ledger's plugin say, goes to stderr."""
    output = Output(sys.stdout.buffer)
    try:
        with ended_by_ctrl_c(), redirect_stdout(sys.stderr):
            yield output
    except click.ClickException:
        raise
    except BeancountRagError as error:
        raise CannotRunError(str(error)) from error
    except Exception as error:
        raise CannotRunError(unexpected(error)) from error
