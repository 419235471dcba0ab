"""Runs the audit in the background, one at a time."""

from __future__ import annotations

import logging
import threading
from dataclasses import replace
from datetime import date
from pathlib import Path

from beancount_rag.errors import BeancountRagError
from beancount_rag.ledger import files
from fava_ext.config import settings_from
from fava_ext.loader import IMPORTING, Failed, Loading

log = logging.getLogger(__name__)


class Auditing:
    def __init__(self, ledger: Path) -> None:
        self._ledger, self._lock = ledger, threading.Lock()
        #: None unless an audit is running or the last one failed.
        self.state: Loading | Failed | None = None

    def start(self, config: object) -> None:
        with self._lock:
            if not isinstance(self.state, Loading):
                self.state = Loading()
                threading.Thread(target=self._run, args=(config,), daemon=True).start()

    def _report(self, stage: str, done: int = 0, total: int | None = None) -> None:
        if isinstance(self.state, Loading):
            self.state = replace(self.state, stage=stage, done=done, total=total)

    def _run(self, config: object) -> None:
        try:
            settings = settings_from(config, self._ledger.parent)
            self._report("Loading the language model")
            with IMPORTING:
                from beancount_rag.audit.run import audit_ledger
            self._report("Reading the ledger")
            books = files.load(self._ledger).books
            self._report("Auditing")
            audit_ledger(self._ledger, books, date.today(), settings, self._report)
        except BeancountRagError as error:
            self.state = Failed(str(error))
        except Exception as error:  # or the page would wait for ever
            log.exception("Could not audit %s", self._ledger)
            self.state = Failed(f"The audit failed ({error!r}). Fava's log has the details.")
        else:
            self.state = None
