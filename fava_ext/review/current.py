"""The ledger as it is this moment, and Fava kept in step with the queue."""

from __future__ import annotations

import threading
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from beancount import loader
from fava.core import FavaLedger

from beancount_rag.ledger import files
from beancount_rag.plugin import Includes
from beancount_rag.review.places import Places
from fava_ext.misread import encoding_faults


class Current:
    """Keeps Fava's ledger up to date with its files and with the queue."""

    def __init__(self, ledger: FavaLedger) -> None:
        self._ledger, self._lock = ledger, threading.Lock()
        self._known: tuple[Any, Places] | None = None
        self._reread: files.Loaded | None = None

    def _reload(self, changed: Iterable[str | Path]) -> None:
        # Through the watcher where it can be, so that open pages hear of it and it loads once.
        for file in changed:
            self._ledger.watcher.notify(Path(file))
        if not self._ledger.changed():
            self._ledger.load_file()

    @property
    def has_plugin(self) -> bool:
        """Whether the ledger uses the plugin that marks findings."""
        return isinstance(self._ledger.options["include"], Includes)

    def follow_queue(self) -> None:
        """Has the plugin, if the ledger uses it, mark what is open now."""
        if self.has_plugin:
            with self._lock:
                includes = self._ledger.options["include"]
                if isinstance(includes, Includes) and includes.is_outdated():
                    self._reload(())

    def follow_files(self) -> None:
        """Reloads if a file has changed, since Fava's watcher is a moment behind."""
        with self._lock:
            options: Any = self._ledger.options
            if loader.needs_refresh(options):
                self._reload(options["include"])

    def places(self) -> Places:
        """The places of the ledger as its files are now."""
        self.follow_files()
        with self._lock:
            ledger: Any = self._ledger
            entries, errors = ledger.all_entries, ledger.load_errors
            is_stale = self._reread and not self._reread.is_current()
            if not self._known or self._known[0] is not entries or is_stale:
                is_misread = encoding_faults(errors, ledger.options)
                self._reread = files.load(Path(ledger.beancount_file_path)) if is_misread else None
                books = self._reread.books if self._reread else None
                places = Places(books.entries, books.errors) if books else Places(entries, errors)
                self._known = entries, places
            return self._known[1]
