"""Reading a ledger from disk, and noticing when any of its files has changed."""

from __future__ import annotations

import glob
import logging
import os
import re
import time
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from traceback import walk_tb
from typing import TYPE_CHECKING, Any

from beancount.core import data
from beancount.utils.encryption import is_encrypted_file

from beancount_rag.collector import collector_paused
from beancount_rag.errors import LedgerError, without_passwords
from beancount_rag.ledger import encodings, fava_helpers, gpg
from beancount_rag.ledger.atomic import check_whole
from beancount_rag.ledger.division import line_dividing_by_zero

if TYPE_CHECKING:
    from beancount_rag.ledger.books import Books

log = logging.getLogger(__name__)

Stamp = tuple[int, int, int] | None

#: An editor empties a file before it writes it, so a file must stand for so many seconds, and
#: one that is empty for longer: on a busy machine the writing can be held up.
_SETTLING, _SETTLING_EMPTY, _TRIES = 0.05, 1.5, 20
# Beancount keeps the files that an include matched, but not the pattern.
_INCLUDE = re.compile(rb'^include[ \t]*"([^"\n]*)"', re.MULTILINE)


def _stamp(path: Path) -> Stamp:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size


def _matches(pattern: str) -> list[Path]:
    found = glob.glob(pattern, recursive=True)  # noqa: PTH207 (as Beancount matches them)
    return sorted(Path(os.path.normpath(name)) for name in found)


def _unchanged(stamps: Mapping[Path, Stamp], matches: Mapping[str, list[Path]]) -> bool:
    as_stamped = all(_stamp(file) == stamp for file, stamp in stamps.items())
    return as_stamped and all(_matches(pattern) == files for pattern, files in matches.items())


def _check_parsable(file: Path, content: bytes) -> None:
    """Refuses what Beancount would crash on, or pass over without a word."""
    if lineno := line_dividing_by_zero(content):
        raise LedgerError(f"{file}:{lineno}: an amount is divided by zero.")
    # All of it would be one line, and so perhaps one comment.
    if b"\n" not in content and b"\r" in content.strip():
        raise LedgerError(f"{file} has lines that end in CR alone: save it with LF or CRLF.")


def _decrypted(file: Path) -> bytes:
    message = file.read_bytes()
    try:
        return gpg.decrypt(message)
    except OSError as error:
        raise LedgerError(f"Cannot decrypt {file}: {error.strerror}.") from error


@dataclass
class _Sources:
    """A ledger's files and include patterns, as they were before it was parsed."""

    stamps: dict[Path, Stamp] = field(default_factory=dict)
    matches: dict[str, list[Path]] = field(default_factory=dict)
    misencoded: bool = False
    #: Those whose encoding had to be guessed, since no byte-order mark tells it.
    guessed: list[Path] = field(default_factory=list)
    #: Whether encrypted files are opened too, and every file is checked.
    is_loading: bool = False
    decrypted: dict[Path, bytes] = field(default_factory=dict)

    def read(self, file: Path) -> bytes:
        return self.decrypted[file] if file in self.decrypted else file.read_bytes()

    def add(self, file: Path) -> None:
        if file in self.stamps:
            return
        self.stamps[file] = _stamp(file)
        if is_encrypted_file(file):
            if not self.is_loading:
                return
            self.decrypted[file] = _decrypted(file)
        content = self.read(file)
        mended = encodings.as_utf8(content)
        self.misencoded |= mended != content
        if mended != content and not content.startswith(encodings.MARKS):
            self.guessed.append(file)
        if self.is_loading:
            check_whole(file, content)
            _check_parsable(file, mended)
        for name in _INCLUDE.findall(mended):
            pattern = str(file.parent / os.fsdecode(name))
            self.matches[pattern] = _matches(pattern)
            for included in self.matches[pattern]:
                self.add(included)

    def are_settled(self) -> bool:
        """Whether they are as they were read, and not caught in the middle of a save."""
        now, wait = time.time(), 0.0
        for _, changed, size in filter(None, self.stamps.values()):
            least = _SETTLING if size else _SETTLING_EMPTY
            wait = max(wait, min(least - (now - changed / 1e9), least))
        time.sleep(wait)
        return _unchanged(self.stamps, self.matches)


_scanned: dict[Path, _Sources] = {}


@dataclass(frozen=True)
class Loaded:
    """A ledger's books, and the state of the files that they were read from."""

    books: Books
    stamps: dict[Path, Stamp]
    matches: dict[str, list[Path]]

    def is_current(self) -> bool:
        """Whether no file has changed since, and no include matches others."""
        return _unchanged(self.stamps, self.matches)


def _unreadable(error: OSError, path: Path) -> LedgerError:
    cause = error.strerror or error
    return LedgerError(f"Cannot read the ledger {error.filename or path}: {cause}.")


def _incalculable(error: ArithmeticError, path: Path) -> LedgerError:
    # Only the frames of Beancount's booking know which entry it was.
    held = (value for frame, _ in walk_tb(error.__traceback__) for value in frame.f_locals.values())
    metas = [value.meta for value in held if isinstance(value, data.Transaction)]
    where = f"{metas[-1].get('filename')}:{metas[-1].get('lineno')}" if metas else path
    return LedgerError(
        f"{where}: Beancount cannot work out an amount. The usual causes are a total cost for"
        " 0 units, and an amount left out that would have more than 28 digits."
    )


def check_readable(path: Path) -> None:
    """Raises LedgerError if the file cannot be opened."""
    try:
        path.open("rb").close()
    except OSError as error:
        raise _unreadable(error, path) from error


def _load_once(path: Path, sources: _Sources) -> Loaded:
    from beancount_rag.ledger.books import Books  # Fava's start does not wait for NumPy

    check_readable(path)
    main = Path(os.path.normpath(path.absolute()))
    try:
        sources.add(main)
        # Beancount would call an encrypted file "<string>", and look for its documents and
        # includes in the working directory.
        if sources.misencoded or sources.decrypted:
            unmatched = [pattern for pattern, files in sources.matches.items() if not files]
            books = Books(*encodings.load_mended(list(sources.stamps), unmatched, sources.read))
        else:
            books = Books(*fava_helpers.load(str(main)))
    except OSError as error:
        raise _unreadable(error, path) from error
    except UnicodeError as error:
        raise LedgerError(f"The ledger {path} is not UTF-8 text: save it as UTF-8.") from error
    except ArithmeticError as error:
        raise _incalculable(error, path) from error
    included = {file: _stamp(file) for file in map(Path, books.options["include"])}
    return Loaded(books, included | sources.stamps, sources.matches)


def load(path: Path) -> Loaded:
    """One version of the ledger: if a file is saved while it is read, it is read again."""
    for _ in range(_TRIES):
        sources = _Sources(is_loading=True)
        try:
            with collector_paused():
                loaded = _load_once(path, sources)
        except LedgerError:
            if sources.are_settled():
                raise
        else:
            if sources.are_settled():
                for fault in filter(None, map(encodings.fault, sources.guessed)):
                    log.warning("%s", fault)
                return loaded
    raise LedgerError(f"The ledger {path} keeps changing while it is read. Try again in a moment.")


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


def encrypted_files(path: Path) -> list[Path]:
    """The ledger's files that are encrypted, as far as is seen without decrypting any."""
    known = _scanned.get(path)
    if not known or not _unchanged(known.stamps, known.matches):
        if not os.access(path, os.F_OK):
            return []
        known = _scanned[path] = _sources(path)
    return [file for file in known.stamps if is_encrypted_file(file)]


def may_be_encrypted(books: Books) -> bool:
    """Whether any entry is from an encrypted file, or from "<string>" as Beancount calls one."""
    names = {entry.meta.get("filename") for entry in books.entries} | {books.options["filename"]}
    endings = (".gpg", ".asc")
    return any(name == "<string>" or str(name).endswith(endings) for name in names)


def errors_with(path: Path, contents: Mapping[Path, bytes]) -> list[Any]:
    """The ledger's errors, were these the contents of the files with these real paths."""
    sources = _sources(path)
    if any(map(is_encrypted_file, sources.stamps)):
        raise LedgerError("Part of the ledger is encrypted, so a change to it cannot be checked.")

    def read(file: Path) -> bytes:
        real = Path(os.path.realpath(file))
        content = encodings.as_utf8(contents[real] if real in contents else file.read_bytes())
        _check_parsable(file, content)
        return content

    try:
        return list(encodings.load_mended(list(sources.stamps), [], read)[1])
    except ArithmeticError as error:
        raise _incalculable(error, path) from error


def _in_one_line(message: str) -> str:
    first, _, rest = message.strip().partition("\n")
    # A plugin's failure comes as a traceback, which has the cause at its end.
    head, traceback, _ = first.partition("Traceback (most recent call last):")
    return (head + rest.rpartition("\n")[2].strip() if traceback else first).rstrip(".")


def _twin_accounts(books: Books) -> str | None:
    decomposed = (a for a in books.accounts if not unicodedata.is_normalized("NFC", a))
    twin = next((a for a in decomposed if encodings.other_spellings(a, books.accounts)), None)
    return twin and (
        f"{unicodedata.normalize('NFC', twin)} is written with its accents in two Unicode forms,"
        " which are two accounts to Beancount: use one form throughout."
    )


def error_warning(books: Books) -> str | None:
    """What to tell someone whose ledger did not load cleanly."""
    if not books.errors:
        return _twin_accounts(books)
    count, first = len(books.errors), books.errors[0]
    source = first.source or {}
    file, line = Path(source.get("filename", "")).name, source.get("lineno")
    where = f" at {file}:{line}" if file and line else ""
    message = _in_one_line(without_passwords(str(first.message)))
    stray = encodings.stray_character(Path(source["filename"]), line) if file and line else None
    faults = [stray, *(encodings.fault(Path(name)) for name in books.options["include"])]
    summary = (
        f"The ledger has {count} error{'s' * (count > 1)}, so figures may be incomplete."
        f" The first is{where}: {message}."
    )
    return " ".join(filter(None, [summary, *faults, _twin_accounts(books)]))
