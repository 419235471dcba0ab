"""The ledger as it is this moment, and Fava kept in step with the queue."""

from __future__ import annotations

import threading
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from beancount import loader
from fava.core import FavaLedger

from beancount_rag.ledger import encodings, files
from beancount_rag.plugin import Includes
from beancount_rag.review.places import Places


class Current:
    def __init__(self, ledger: FavaLedger) -> None:
        self._ledger, self._lock = ledger, threading.Lock()
        self._known: tuple[Any, Places] | None = None

    def _reload(self, changed: Iterable[str | Path]) -> None:
        # Through the watcher where it can be, so that open pages hear of it and it loads once.
        for file in changed:
            self._ledger.watcher.notify(Path(file))
        if not self._ledger.changed():
            self._ledger.load_file()

    def follow_queue(self) -> None:
        """Has the plugin, if the ledger uses it, mark what is open now."""
        if isinstance(self._ledger.options["include"], Includes):
            with self._lock:
                includes = self._ledger.options["include"]
                if isinstance(includes, Includes) and includes.is_outdated():
                    self._reload(())

    def places(self) -> Places:
        with self._lock:
            ledger: Any = self._ledger
            # Fava's watcher is a moment behind the files.
            if loader.needs_refresh(ledger.options):
                self._reload(ledger.options["include"])
            entries, errors = ledger.all_entries, ledger.load_errors
            if not self._known or self._known[0] is not entries:
                self._known = entries, Places(entries, errors)
                # Fava drops entries of a file that is not plain UTF-8. The audit read them.
                if errors and any(encodings.fault(Path(f)) for f in ledger.options["include"]):
                    books = files.load(Path(ledger.beancount_file_path)).books
                    self._known = entries, Places(books.entries, books.errors)
            return self._known[1]
