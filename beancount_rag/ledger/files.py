"""Reading a ledger from disk, and noticing when any of its files has changed."""

from __future__ import annotations

import glob
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from beancount.utils.encryption import is_encrypted_file

from beancount_rag.errors import LedgerError, without_passwords
from beancount_rag.ledger import encodings, fava_helpers
from beancount_rag.ledger.books import Books

Stamp = tuple[int, int, int] | None

# Beancount keeps the files that an include matched, but not the pattern.
_INCLUDE = re.compile(rb'^include[ \t]+"([^"\n]*)"', re.MULTILINE)


def _stamp(path: Path) -> Stamp:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size


def _matches(pattern: str) -> list[Path]:
    found = glob.glob(pattern, recursive=True)  # noqa: PTH207 (as Beancount matches them)
    return sorted(Path(os.path.normpath(name)) for name in found)


@dataclass
class _Sources:
    """A ledger's files and include patterns, as they were before it was parsed."""

    stamps: dict[Path, Stamp] = field(default_factory=dict)
    matches: dict[str, list[Path]] = field(default_factory=dict)
    misencoded: bool = False

    def add(self, file: Path) -> None:
        if file in self.stamps:
            return
        self.stamps[file] = _stamp(file)
        if is_encrypted_file(file):
            return
        content = file.read_bytes()
        mended = encodings.as_utf8(content)
        self.misencoded |= mended != content
        for name in _INCLUDE.findall(mended):
            pattern = str(file.parent / os.fsdecode(name))
            self.matches[pattern] = _matches(pattern)
            for included in self.matches[pattern]:
                self.add(included)


@dataclass(frozen=True)
class Loaded:
    books: Books
    stamps: dict[Path, Stamp]
    matches: dict[str, list[Path]]

    def is_current(self) -> bool:
        unchanged = all(_stamp(file) == stamp for file, stamp in self.stamps.items())
        return unchanged and all(_matches(p) == files for p, files in self.matches.items())


def _unreadable(error: OSError, path: Path) -> LedgerError:
    cause = error.strerror or error
    return LedgerError(f"Cannot read the ledger {error.filename or path}: {cause}.")


def check_readable(path: Path) -> None:
    try:
        path.open("rb").close()
    except OSError as error:
        raise _unreadable(error, path) from error


def load(path: Path) -> Loaded:
    check_readable(path)
    main, sources = Path(os.path.normpath(path.absolute())), _Sources()
    try:
        sources.add(main)
        if sources.misencoded and not any(map(is_encrypted_file, sources.stamps)):
            unmatched = [pattern for pattern, files in sources.matches.items() if not files]
            books = Books(*encodings.load_mended(list(sources.stamps), unmatched))
        else:
            books = Books(*fava_helpers.load(str(main)))
    except OSError as error:
        raise _unreadable(error, path) from error
    except UnicodeError as error:
        raise LedgerError(f"The ledger {path} is not UTF-8 text: save it as UTF-8.") from error
    # What an encrypted file includes is known only now.
    included = {file: _stamp(file) for file in map(Path, books.options["include"])}
    return Loaded(books, included | sources.stamps, sources.matches)


def _sources(path: Path) -> _Sources:
    sources = _Sources()
    try:
        sources.add(Path(os.path.normpath(path.absolute())))
    except OSError as error:
        raise _unreadable(error, path) from error
    return sources


def source_files(path: Path) -> list[Path]:
    """The main file, and then all that it includes."""
    return list(_sources(path).stamps)


def errors_with(path: Path, contents: Mapping[Path, bytes]) -> list[Any]:
    """The ledger's errors, were these the contents of the files with these real paths."""
    sources = _sources(path)
    if any(map(is_encrypted_file, sources.stamps)):
        raise LedgerError("Part of the ledger is encrypted, so a change to it cannot be checked.")

    def read(file: Path) -> bytes:
        real = Path(os.path.realpath(file))
        return contents[real] if real in contents else file.read_bytes()

    return list(encodings.load_mended(list(sources.stamps), [], read)[1])


def error_warning(books: Books) -> str | None:
    """What to tell someone whose ledger did not load cleanly."""
    if not books.errors:
        return None
    count, first = len(books.errors), books.errors[0]
    source = first.source or {}
    file, line = Path(source.get("filename", "")).name, source.get("lineno")
    where = f" at {file}:{line}" if file and line else ""
    message = without_passwords(str(first.message)).partition("\n")[0].rstrip(".")
    faults = filter(None, (encodings.fault(Path(name)) for name in books.options["include"]))
    summary = (
        f"The ledger has {count} error{'s' * (count > 1)}, so figures may be incomplete."
        f" The first is{where}: {message}."
    )
    return " ".join([summary, *faults])
