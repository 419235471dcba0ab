"""Which folder is a ledger's store. No two ledgers have the same."""

from __future__ import annotations

import glob
import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

#: Holds the file name of the ledger that the store belongs to. A version 1 store may lack it.
OWNER = ".ledger"
_EXTENSIONS = (".beancount", ".bean", ".gpg", ".asc")


@dataclass(frozen=True)
class Location:
    """A ledger, and the folder of its store."""

    #: Its real path.
    ledger: Path
    folder: Path
    #: A store that the ledger shared with others. It is read until the first write copies it.
    inherited: Path | None = None

    def is_claimed(self) -> bool:
        """Whether the folder names this ledger as its owner."""
        return _owner(self.folder) == self.ledger.name

    def may_be_inherited(self) -> bool:
        """Whether another ledger may have a share in what the folder holds."""
        has_namesakes = set(_files_named(self.folder)) - {self.ledger}
        return bool(has_namesakes) and not (self.inherited or _owner(self.folder))


def _owner(folder: Path) -> str | None:
    try:
        return os.fsdecode((folder / OWNER).read_bytes().strip()) or None
    except OSError:
        return None


def _files_named(folder: Path) -> list[Path]:
    """For books.rag: books, books.2024, books.beancount and so on."""
    found = folder.parent.glob(f"{glob.escape(folder.stem)}*")
    return [f for f in found if f.stem == folder.stem and f.is_file() and not f.is_symlink()]


def _is_free(folder: Path, ledger: Path) -> bool:
    owner = _owner(folder)
    if owner and (owner == ledger.name or (ledger.parent / owner).exists()):
        return owner == ledger.name
    if ledger == folder.with_suffix(".beancount"):
        return True
    others = set(_files_named(folder)) - {ledger}
    if folder.stem.startswith(ledger.name) or ledger.suffix in _EXTENSIONS:
        return not any(other.suffix in _EXTENSIONS for other in others)
    # The 2024 of books.2024 is part of its name, but books.rag may be its store already.
    return folder.is_dir() and not owner and not others


def locate(ledger: Path) -> Location:
    """main.beancount has main.rag, and books.2024 has books.2024.rag."""
    # Resolved, so that Fava and the command line meet in one store by whatever path they came.
    real = Path(os.path.realpath(ledger.expanduser()))
    if state := os.environ.get("BEANCOUNT_RAG_STATE"):
        digest = hashlib.sha256(os.fsencode(real)).hexdigest()[:12]
        return Location(real, Path(state).expanduser().absolute() / f"{real.stem}-{digest}.rag")
    short, whole = real.parent / f"{real.stem}.rag", real.parent / f"{real.name}.rag"
    if _owner(whole) != real.name and _is_free(short, real):
        return Location(real, short)
    while not _is_free(whole, real):
        whole = whole.with_name(f"{whole.name}.rag")
    is_shared = os.access(short, os.F_OK) and not _owner(short)
    return Location(real, whole, short if is_shared else None)
