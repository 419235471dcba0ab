"""The one way to change a ledger's files: atomic, guarded by checksums, and adding no error.

change = SourceFile(file).change([LineEdit(lineno, count, lines)])
write(ledger, [change])
undo(ledger, [change])

`ReviewSession.take` does the same and also keeps the change, so that the user can undo it.
"""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from itertools import takewhile
from operator import eq
from pathlib import Path
from typing import Any

from beancount.core import data
from filelock import FileLock, Timeout

from beancount_rag.errors import StaleError, WriteError
from beancount_rag.ledger import files
from beancount_rag.ledger.atomic import drafted, replace_file
from beancount_rag.ledger.marks import FindingError
from beancount_rag.ledger.source import Change, checksum, read_bytes
from beancount_rag.settings import cache_folder

#: The lock is held while the ledger is checked, which takes as long as loading it.
LOCK_SECONDS = 120


def _lock_of(ledger: Path) -> Path:
    """Beside the ledger it is litter, so it goes there only if the cache cannot be written."""
    folder = cache_folder() / "locks"
    with suppress(OSError):
        folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.mkdir(exist_ok=True)
    if os.access(folder, os.W_OK):
        return folder / checksum(os.fsencode(ledger))[:16]
    return ledger.with_name(f".{ledger.name}.lock")


@contextmanager
def _locked(ledger: Path) -> Iterator[None]:
    try:
        with FileLock(_lock_of(Path(os.path.realpath(ledger))), timeout=LOCK_SECONDS):
            yield
    except Timeout as error:
        raise WriteError("Another process is changing the ledger. Try again.") from error
    except OSError as error:
        raise WriteError(f"Cannot write {error.filename or ledger}: {error.strerror}.") from error


def _unchanged(change: Change) -> bytes:
    file = Path(change.file)
    content = read_bytes(file)
    if checksum(content) != change.before:
        raise StaleError(f"{file.name} has changed meanwhile, so it was left as it is.")
    return content


def _contents(ledger: Path, changes: Sequence[Change]) -> dict[Path, bytes]:
    """By real path."""
    own, contents = {Path(os.path.realpath(file)) for file in files.source_files(ledger)}, {}
    for change in changes:
        file = Path(os.path.realpath(change.file))
        if file not in own or file in contents:
            raise WriteError(f"{change.file} is not a file of this ledger, or is changed twice.")
        contents[file] = change.applied(_unchanged(change))
        if checksum(contents[file]) != change.after:
            raise WriteError(f"The change to {file.name} is damaged, so it was not made.")
        # Renaming would get round the file's mode.
        if not file.stat().st_mode & 0o222 or not os.access(file, os.W_OK):
            raise WriteError(f"{file} is read-only.")
    return contents


def _fault(error: Any) -> tuple[object, ...]:
    """An assertion that fails already is no new error for failing by another amount."""
    entry = getattr(error, "entry", None)
    if isinstance(entry, data.Balance):
        return type(error), entry.date, entry.account, entry.amount
    return getattr(entry, "date", None), str(error.message)


def added_errors(ledger: Path, contents: Mapping[Path, bytes]) -> list[Any]:
    """What Beancount would newly report if the files with these real paths held `contents`."""
    after = [e for e in files.errors_with(ledger, contents) if not isinstance(e, FindingError)]
    known = Counter(map(_fault, files.errors_with(ledger, {}) if after else ()))
    added = []
    for error in after:
        known[_fault(error)] -= 1
        if known[_fault(error)] < 0:
            added.append(error)
    return added


@contextmanager
def _naming(file: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise WriteError(f"Cannot write {file}: {error.strerror}.") from error


def _take_back(made: Sequence[Change]) -> None:
    """As far as can be. What is left is whole, and `undo` can take it back later."""
    for change in map(Change.reversed, made):
        with suppress(OSError, WriteError):
            replace_file(Path(change.file), change.applied(_unchanged(change)))


def _replace(changes: Sequence[Change], contents: Mapping[Path, bytes]) -> None:
    with ExitStack() as drafts:
        # Every draft before any renaming, so that a full disk leaves no change half made.
        renames = []
        for change, (file, content) in zip(changes, contents.items(), strict=True):
            with _naming(change.file):
                renames.append(drafts.enter_context(drafted(file, content)))
        # An editor takes no lock, so the checksums are compared again, as late as can be.
        for change in changes:
            _unchanged(change)
        for done, (change, rename) in enumerate(zip(changes, renames, strict=True)):
            try:
                _unchanged(change)
                with _naming(change.file):
                    rename()
            except WriteError:
                _take_back(changes[:done])
                raise


def checked(ledger: Path, changes: Sequence[Change]) -> dict[Path, bytes]:
    """What the files would hold, by real path, or the WriteError that `write` would raise."""
    contents = _contents(ledger, changes)
    if added := added_errors(ledger, contents):
        cause = str(added[0].message).partition("\n")[0].rstrip(".")
        day = getattr(getattr(added[0], "entry", None), "date", None)
        where = f" on {day}" if day else ""
        raise WriteError(f"That would add an error{where}, so nothing was changed: {cause}.")
    return contents


def write(ledger: Path, changes: Sequence[Change], ready: Callable[[], None] | None = None) -> None:
    """One change for each file. `ready` is called once all checks have passed, before any write."""
    with _locked(ledger):
        contents = checked(ledger, changes)
        if ready:
            ready()
        _replace(changes, contents)


def relocated(ledger: Path, changes: Sequence[Change]) -> list[Change]:
    """The changes, to the files that they meant, if the ledger was moved or copied since."""
    own = files.source_files(ledger)
    real = {os.path.realpath(file) for file in own}

    def moved(change: Change) -> Change:
        if os.path.realpath(change.file) in real:
            return change
        former = Path(change.file).parts[::-1]

        def shared(file: Path) -> int:
            return sum(takewhile(bool, map(eq, former, reversed(file.parts))))

        # The checksum tells the file even if it was renamed. If it was edited, its name does.
        as_left = [file for file in own if checksum(read_bytes(file)) == change.after]
        candidates = as_left or [file for file in own if shared(file)]
        return replace(change, file=str(max(candidates, key=shared))) if candidates else change

    return [moved(change) for change in changes]


def undo(ledger: Path, changes: Sequence[Change]) -> None:
    """Gives each file its former bytes. One that has them already is passed over."""
    with _locked(ledger):
        changes = relocated(ledger, changes)
        made = [c.reversed() for c in changes if checksum(read_bytes(Path(c.file))) != c.before]
        _replace(made, _contents(ledger, made))
