"""A file named on the command line, or standard input, read up to a limit."""

from __future__ import annotations

import sys
from pathlib import Path

from beancount_rag.cli.terminal import CannotRunError


def read_input(file: str, what: str, megabytes: int) -> bytes:
    """The content of a file, or for - of standard input. Raises CannotRunError."""
    limit = megabytes * 1_000_000
    try:
        if file == "-":
            content = sys.stdin.buffer.read(limit + 1)
        else:
            with Path(file).expanduser().open("rb") as stream:
                content = stream.read(limit + 1)
    except OSError as error:
        raise CannotRunError(f"Cannot read the {what} {file}: {error.strerror}.") from error
    if len(content) > limit:
        raise CannotRunError(f"The {what} take more than {megabytes} MB: split the file.")
    return content
