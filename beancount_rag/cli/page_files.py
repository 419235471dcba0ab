"""The HTML files that commands write."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path

from beancount_rag.cli.terminal import CannotRunError


def checked_target(file: Path, ledger_files: Iterable[Path]) -> Path:
    """The file, if it can be written and is no part of the ledger."""
    if file.exists() and any(file.samefile(own) for own in ledger_files if own.exists()):
        raise CannotRunError(f"{file} is part of the ledger: name another file for --html.")
    if file.is_dir() or not os.access(file if file.exists() else file.parent, os.W_OK):
        raise CannotRunError(f"Cannot write {file}: name a file in a folder you may write to.")
    return file


def write_page(file: Path, page: str) -> None:
    """Writes a page. Raises CannotRunError."""
    try:
        # It quotes the ledger, so a new file is for its owner alone.
        file.touch(mode=0o600)
        file.write_text(page, "utf-8", errors="replace")
    except OSError as error:
        raise CannotRunError(f"Cannot write {file}: {error.strerror}.") from error
