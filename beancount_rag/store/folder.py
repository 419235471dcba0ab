"""Where a ledger's store lies, and how its files are read and safely replaced."""

from __future__ import annotations

import errno
import hashlib
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from filelock import FileLock, Timeout

from beancount_rag.errors import StoreError
from beancount_rag.ledger.atomic import replace_file, sync_folder

LOCK_SECONDS = 15
_IGNORED = """\
# These change with every question, audit or decision, and hold nothing that you taught or decided.
history.jsonl
findings.jsonl
undo.jsonl
.lock
.*.tmp
"""

Parsed = TypeVar("Parsed")


class ContentError(Exception):
    """A file's text makes no sense. The message says why; `Folder` adds which file."""


def folder_for(ledger: Path) -> Path:
    # Resolved, so that Fava and the command line meet in one store by whatever path they came.
    real = Path(os.path.realpath(ledger.expanduser()))
    if state := os.environ.get("BEANCOUNT_RAG_STATE"):
        digest = hashlib.sha256(os.fsencode(real)).hexdigest()[:12]
        return Path(state).expanduser().absolute() / f"{real.stem}-{digest}.rag"
    return real.parent / f"{real.stem}.rag"


def _read(file: Path) -> str:
    try:
        return file.read_bytes().decode("utf-8-sig")
    except (FileNotFoundError, NotADirectoryError):
        return ""
    except OSError as error:
        raise StoreError(f"Cannot read {file}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise StoreError(f"Cannot use {file}: line {line} is not UTF-8 text.") from error


def _apply(function: Callable[[str], Parsed], text: str, file: Path) -> Parsed:
    try:
        return function(text.replace("\r\n", "\n"))
    except ContentError as error:
        raise StoreError(f"Cannot use {file}: {error}. The file is left as it is.") from error


def _replace(file: Path, text: str) -> None:
    replace_file(file, text.encode(errors="replace"))


def _remedy(error: OSError) -> str:
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return "The file is as it was: make room and try again."
    return "BEANCOUNT_RAG_STATE can name another folder."


@dataclass(frozen=True)
class Folder:
    """To its callers a missing file is an empty text, and lines end in a line feed."""

    path: Path

    def read(self, name: str, parse: Callable[[str], Parsed]) -> Parsed:
        file = self.path / name
        return _apply(parse, _read(file), file)

    def update(self, name: str, edit: Callable[[str], str | None]) -> bool:
        """Replaces a file's text by `edit` of it, unless that is None. Tells whether it did."""
        file = self.path / name
        # What changes nothing creates nothing, and so works in a read-only folder too.
        if self.read(name, edit) is None:
            return False
        try:
            with self._locked():
                old = _read(file)
                if (new := _apply(edit, old, file)) is not None:
                    _replace(file, new.replace("\n", "\r\n") if "\r\n" in old else new)
                return new is not None
        except Timeout as error:
            raise StoreError(f"Cannot write {file}: another process holds the lock.") from error
        except OSError as error:
            raise StoreError(f"Cannot write {file}: {error.strerror}. {_remedy(error)}") from error

    @contextmanager
    def _locked(self) -> Iterator[None]:
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(self.path / ".lock", timeout=LOCK_SECONDS, mode=0o600):
            # Not only when the folder is new: the write that made it may have failed.
            if all(file.name == ".lock" or file.suffix == ".tmp" for file in self.path.iterdir()):
                _replace(self.path / ".gitignore", _IGNORED)
                sync_folder(self.path.parent)
            yield
