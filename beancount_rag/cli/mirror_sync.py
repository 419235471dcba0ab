"""Keeps the MongoDB mirror in step around a command."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from beancount_rag.cli.bars import progress_bars
from beancount_rag.cli.terminal import CannotRunError, running, warn
from beancount_rag.ledger import files
from beancount_rag.query.mirror.mongo import MongoMirror
from beancount_rag.query.mirror.server import server_at


def mirrored(ledger: Path, uri: str, *, thorough: bool = False) -> tuple[files.Loaded, MongoMirror]:
    """Loads the ledger and syncs its mirror. `thorough` compares every document."""
    files.check_readable(ledger)
    with progress_bars() as bars:
        bars("Connecting to MongoDB", 0, None)
        server_at(uri).check()
        # Again if it was edited meanwhile, or this sync may have undone a newer one.
        for _ in range(3):
            bars("Reading the ledger", 0, None)
            loaded = files.load(ledger)
            mirror = MongoMirror(loaded.books, uri, bars, thorough=thorough)
            if loaded.is_current():
                break
        return loaded, mirror


@contextmanager
def kept_in_step(ledger: Path, uri: str) -> Iterator[None]:
    """Syncs before a command, and again afterwards if the ledger has changed."""
    with running():
        loaded = mirrored(ledger, uri)[0]
    try:
        yield
    finally:
        try:
            if not loaded.is_current():
                with running():
                    mirrored(ledger, uri)
        except CannotRunError as error:
            # The ledger has been written, and a failure would invite writing it again.
            warn(f"The mirror is behind the ledger. {error.message}")
