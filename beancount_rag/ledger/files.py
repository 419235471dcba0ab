"""Reading a ledger from disk, and noticing when any of its files has changed."""

from __future__ import annotations

import codecs
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from beancount_rag.errors import LedgerError
from beancount_rag.ledger import fava_helpers
from beancount_rag.ledger.books import Books

Stamp = tuple[int, int, int] | None


def _stamp(path: Path) -> Stamp:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size


def _neighbours(files: Iterable[Path]) -> set[Path]:
    """Files that a glob in an `include` could pick up, or a missing include could become."""
    patterns = {(file.parent, f"*{file.suffix}") for file in files}
    return {other for folder, pattern in patterns for other in folder.glob(pattern)}


@dataclass(frozen=True)
class Loaded:
    books: Books
    stamps: dict[Path, Stamp]
    neighbours: set[Path]

    def is_current(self) -> bool:
        unchanged = all(_stamp(file) == stamp for file, stamp in self.stamps.items())
        return unchanged and _neighbours(self.stamps) == self.neighbours


def check_readable(path: Path) -> None:
    try:
        path.open("rb").close()
    except OSError as error:
        raise LedgerError(f"Cannot read the ledger {path}: {error.strerror}.") from error


def load(path: Path) -> Loaded:
    check_readable(path)
    started = time.time_ns()
    try:
        books = Books(*fava_helpers.load(str(path.absolute())))
    except (OSError, UnicodeError) as error:
        raise LedgerError(f"Cannot read the ledger {path}: {error}") from error
    stamps = {file: _stamp(file) for file in map(Path, books.options["include"])}
    # A file saved while it was being parsed may have been read in its old state.
    stamps |= {file: None for file, stamp in stamps.items() if stamp and stamp[1] >= started}
    return Loaded(books, stamps, _neighbours(stamps))


def _encoding_fault(file: Path) -> str | None:
    try:
        content = file.read_bytes()
        content.decode("utf-8")
    except OSError:
        return None
    except UnicodeDecodeError:
        return f"{file.name} is not UTF-8 text: save it as UTF-8."
    if content.startswith(codecs.BOM_UTF8):
        return f"{file.name} starts with a byte-order mark: save it as UTF-8 without one."
    return None


def error_warning(books: Books) -> str | None:
    """What to tell someone whose ledger did not load cleanly."""
    if not books.errors:
        return None
    count, first = len(books.errors), books.errors[0]
    source = first.source or {}
    where = f"{Path(source.get('filename', '')).name}:{source.get('lineno', 0)}"
    faults = filter(None, (_encoding_fault(Path(file)) for file in books.options["include"]))
    summary = (
        f"The ledger has {count} error{'s' * (count > 1)}, so figures may be incomplete."
        f" The first is at {where}: {str(first.message).splitlines()[0].rstrip('.')}."
    )
    return " ".join([summary, *faults])
