"""Where a ledger's store lies, and how its files are read and safely replaced."""

from __future__ import annotations

import hashlib
import os
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from filelock import FileLock, Timeout

from beancount_rag.errors import StoreError

LOCK_SECONDS = 15
_IGNORED = "# The history changes with every question.\nhistory.jsonl\n.lock\n.*.tmp\n"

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
        raise StoreError(f"Cannot use {file}: it is not UTF-8 text.") from error


def _apply(function: Callable[[str], Parsed], text: str, file: Path) -> Parsed:
    try:
        return function(text.replace("\r\n", "\n"))
    except ContentError as error:
        raise StoreError(f"Cannot use {file}: {error}. The file is left as it is.") from error


def _sync_folder(folder: Path) -> None:
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _replace(file: Path, text: str) -> None:
    """A reader, or a crash, finds the old text or the new one and nothing in between."""
    file = Path(os.path.realpath(file))
    # Writers hold the lock, so one name will do, and a killed writer's draft does not pile up.
    draft = file.with_name(f".{file.name}.tmp")
    draft.unlink(missing_ok=True)
    try:
        draft.touch(mode=0o600, exist_ok=False)
        with draft.open("wb") as stream:
            stream.write(text.encode(errors="replace"))
            stream.flush()
            os.fsync(stream.fileno())
        if file.exists():
            draft.chmod(stat.S_IMODE(file.stat().st_mode))
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)
    _sync_folder(file.parent)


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
            raise StoreError(
                f"Cannot write {file}: {error.strerror}."
                " BEANCOUNT_RAG_STATE can name another folder."
            ) from error

    @contextmanager
    def _locked(self) -> Iterator[None]:
        is_new = not self.path.exists()
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(self.path / ".lock", timeout=LOCK_SECONDS, mode=0o600):
            if is_new:
                _replace(self.path / ".gitignore", _IGNORED)
                _sync_folder(self.path.parent)
            yield
