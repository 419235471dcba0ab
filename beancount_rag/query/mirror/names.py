"""What a ledger's collections are called, so that several ledgers can share a database."""

from __future__ import annotations

import os
import re
from hashlib import blake2b
from pathlib import Path

from beancount_rag.ledger.books import Books


def ledger_path(books: Books) -> Path:
    """The real path of the ledger's main file."""
    return Path(books.options["filename"]).resolve()


def mirror_name(books: Books) -> str:
    """main_5d41402a for a main.beancount: its own name, and a hash of its whole path."""
    path = ledger_path(books)
    stem = "_".join(re.findall("[a-z0-9]+", path.stem.lower()))[:24]
    digest = blake2b(os.fsencode(path), digest_size=4).hexdigest()
    return f"{stem if stem[:1].isalpha() else f'ledger{stem}'}_{digest}"
