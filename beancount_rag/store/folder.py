"""How the files of a ledger's store are read and safely replaced."""

from __future__ import annotations

import errno
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from filelock import FileLock, Timeout

from beancount_rag.errors import LedgerError, StoreError
from beancount_rag.ledger.atomic import replace_file, sync_folder
from beancount_rag.ledger.files import encrypted_files
from beancount_rag.store import encryption
from beancount_rag.store.encryption import SUFFIX, Encrypter
from beancount_rag.store.formats import ContentError, parse_lines, render_lines
from beancount_rag.store.location import OWNER, Location

__all__ = ["ContentError", "Folder"]

LOCK_SECONDS = 15
_IGNORED = """\
# These change with every question, audit or decision, and hold nothing that you taught or decided.
history.jsonl
findings.jsonl
undo.jsonl
.lock
.*.tmp
"""
_ATTRIBUTES = """\
# What two branches added is all kept.
*.jsonl merge=union
saved.toml merge=union
taught.toml merge=union
*.gpg binary
"""
#: Beside an encrypted ledger these stay readable, so that git can merge them, with these fields.
_UNENCRYPTED = {"decisions.jsonl": ("id", "until", "before", "removed")}
#: The program writes the others, but never this one.
_USERS_OWN = "audit.toml"

Parsed = TypeVar("Parsed")


def _encrypted(file: Path) -> Path:
    return file.with_name(file.name + SUFFIX)


def _read(file: Path) -> str:
    try:
        content = encryption.decrypted(file) if file.suffix == SUFFIX else file.read_bytes()
        return content.decode("utf-8-sig")
    except (FileNotFoundError, NotADirectoryError):
        return ""
    except OSError as error:
        raise StoreError(f"Cannot read {file}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise StoreError(f"Cannot use {file}: line {line} is not UTF-8 text.") from error


def _text(file: Path) -> str:
    """Of the file or of its encrypted form, whichever there is."""
    text = _read(file)
    if file.name in _UNENCRYPTED or not (decrypted := _read(_encrypted(file))):
        return text
    if text.strip() and text != decrypted and file.exists():
        raise StoreError(f"Cannot use {file}: it differs from {file.name}{SUFFIX}. Keep one.")
    return decrypted


def _redacted(text: str, file: Path) -> str:
    def redact(text: str) -> str:
        fields, records = _UNENCRYPTED[file.name], parse_lines(text, {})
        kept = [{key: record[key] for key in record if key in fields} for record in records]
        return text if kept == records else render_lines(kept)

    return _apply(redact, text, file)


def _apply(function: Callable[[str], Parsed], text: str, file: Path) -> Parsed:
    try:
        return function(text.replace("\r\n", "\n"))
    except ContentError as error:
        raise StoreError(f"Cannot use {file}: {error}. The file is left as it is.") from error


def _replace(file: Path, text: str, encrypt: Encrypter | None = None) -> None:
    content = text.encode(errors="replace")
    # A hidden file is bookkeeping, and must hold nothing of the ledger.
    if not encrypt or file.name.startswith("."):
        replace_file(file, content)
    elif file.name in _UNENCRYPTED:
        replace_file(file, _redacted(text, file).encode())
    else:
        replace_file(_encrypted(file), encrypt(content))
        file.unlink(missing_ok=True)


def _remedy(error: OSError) -> str:
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return "The file is as it was: make room and try again."
    if error.errno == errno.EIO:
        return "The file is as it was."
    return "BEANCOUNT_RAG_STATE can name another folder."


class Folder:
    """A store's files. A missing one is an empty text, lines end in LF, and none is encrypted."""

    def __init__(self, location: Location) -> None:
        self._location, self.path = location, location.folder

    def _source(self, name: str) -> Path:
        own, inherited = self.path / name, self._location.inherited
        if inherited and not (self._location.is_claimed() or own.exists()):
            return inherited / name
        return own

    def file(self, name: str) -> Path:
        """The file on disk that now holds `name`."""
        file = self._source(name)
        is_encrypted = name not in _UNENCRYPTED and os.access(_encrypted(file), os.F_OK)
        return _encrypted(file) if is_encrypted else file

    def read(self, name: str, parse: Callable[[str], Parsed]) -> Parsed:
        """What `parse` makes of a file's text. Raises StoreError."""
        return _apply(parse, _text(self._source(name)), self.file(name))

    def update(self, name: str, edit: Callable[[str], str | None]) -> bool:
        """Replaces a file's text by `edit` of it, unless that is None. Tells whether it did."""
        file = self.path / name
        # What changes nothing creates nothing, and so works in a read-only folder too.
        if self.read(name, edit) is None:
            return False
        try:
            with self._locked():
                if encrypt := self._encrypter():
                    self._encrypt_all(encrypt)
                old = _text(file)
                if (new := _apply(edit, old, file)) is not None:
                    _replace(file, new.replace("\n", "\r\n") if "\r\n" in old else new, encrypt)
                return new is not None
        except Timeout as error:
            raise StoreError(f"Cannot write {file}: another process holds the lock.") from error
        except OSError as error:
            raise StoreError(f"Cannot write {file}: {error.strerror}. {_remedy(error)}") from error
        except LedgerError as error:
            raise StoreError(f"Cannot write {file}. {error}") from error

    def _encrypter(self) -> Encrypter | None:
        # Once encrypted it stays so: an include may be missing for a moment.
        like = encrypted_files(self._location.ledger) or [*self.path.glob(f"*{SUFFIX}")]
        return encryption.encrypter(self.path, like) if like else None

    def _encrypt_all(self, encrypt: Encrypter) -> None:
        """What was written before the ledger was encrypted, or by a release that did not."""
        ignored = _read(self.path / ".gitignore")
        names = [f"{line}{SUFFIX}" for line in ignored.split() if line.endswith(".jsonl")]
        if missing := [name for name in names if name not in ignored]:
            _replace(self.path / ".gitignore", "\n".join([ignored.rstrip(), *missing, ""]))
        for file in [*self.path.glob("*.jsonl"), *self.path.glob("*.toml")]:
            # A damaged file is reported by whatever needs it, and holds up no other.
            with suppress(StoreError):
                text = _text(file)
                if file.name in _UNENCRYPTED:
                    if _redacted(text, file) == text.replace("\r\n", "\n"):
                        continue
                    whole = _read(_encrypted(file)) + text
                    replace_file(_encrypted(file), encrypt(whole.encode()))
                if file.name != _USERS_OWN:
                    _replace(file, text, encrypt)

    def _prepare(self) -> None:
        location = self._location
        # Not only when the folder is new: the write that made it may have failed.
        is_new = all(f.name == ".lock" or f.suffix == ".tmp" for f in self.path.iterdir())
        if is_new:
            _replace(self.path / ".gitignore", _IGNORED)
            sync_folder(self.path.parent)
        if not location.is_claimed():
            for file in location.inherited.glob("[!.]*") if location.inherited else ():
                if file.is_file() and not (self.path / file.name).exists():
                    replace_file(self.path / file.name, file.read_bytes())
            if is_new or not location.may_be_inherited():
                replace_file(self.path / OWNER, os.fsencode(location.ledger.name) + b"\n")
        if not (self.path / ".gitattributes").exists():
            _replace(self.path / ".gitattributes", _ATTRIBUTES)

    @contextmanager
    def _locked(self) -> Iterator[None]:
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(self.path / ".lock", timeout=LOCK_SECONDS, mode=0o600):
            self._prepare()
            yield
