"""Runs the audit in the background, one at a time among all of a server's worker processes."""

from __future__ import annotations

import json
import logging
import os
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime
from pathlib import Path
from typing import Any

from filelock import BaseFileLock, FileLock, Timeout

from beancount_rag.errors import BeancountRagError, StoreError
from beancount_rag.ledger import files
from beancount_rag.ledger.source import checksum
from beancount_rag.settings import cache_folder
from beancount_rag.store import Store
from fava_ext.config import settings_from
from fava_ext.loader import IMPORTING, Failed, Loading

log = logging.getLogger(__name__)

#: A worker that only looks whether the lock is held lets go of it well within so many seconds.
_GLANCE = 0.5


@dataclass(frozen=True)
class _Status:
    """A file that says how the audit stands, and a lock that its process holds while it lives."""

    file: Path

    def lock(self, timeout: float) -> BaseFileLock:
        return FileLock(self.file.with_suffix(".lock.tmp"), timeout=timeout, thread_local=False)

    def read(self) -> dict[str, Any] | None:
        try:
            status = json.loads(self.file.read_text())
        except (OSError, ValueError):
            return None
        return status if isinstance(status, dict) and "began" in status else None

    def write(self, **status: object) -> None:
        draft = self.file.with_suffix(".draft.tmp")
        draft.write_text(json.dumps(status))
        draft.replace(self.file)

    def state(self, last_audit: datetime | None) -> Loading | Failed | None:
        if not (seen := self.read()):
            return None
        try:
            with self.lock(0):
                status = self.read()  # it may have ended meanwhile
        except Timeout:
            began = time.monotonic() - (time.time() - seen["began"])
            return Loading(**seen.get("progress", {}), began=began)
        if not status or (last_audit and last_audit.timestamp() > status["began"]):
            return None
        return Failed(status.get("fault", "The audit was stopped before it ended. Run it again."))


class Auditing:
    """Starts one ledger's audit, and tells how it stands."""

    def __init__(self, ledger: Path) -> None:
        self._ledger = ledger

    def _statuses(self) -> list[_Status]:
        """The store is used only if the cache cannot be written. Git ignores .tmp files there."""
        name = checksum(os.fsencode(os.path.realpath(self._ledger)))[:16]
        places = cache_folder() / "locks" / f"{name}-audit", Store(self._ledger).path / ".audit.tmp"
        return list(map(_Status, places))

    def state(self, last_audit: datetime | None) -> Loading | Failed | None:
        """How far a running audit is, or why one failed since `last_audit`. Else None."""
        return next(filter(None, (s.state(last_audit) for s in self._statuses())), None)

    def start(self, config: object) -> None:
        """Starts an audit in a thread, unless one is running."""
        for status in self._statuses():
            lock, began = status.lock(_GLANCE), time.time()
            try:
                status.file.parent.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                status.file.parent.mkdir(mode=0o700, exist_ok=True)
                lock.acquire()
                status.write(began=began)
            except Timeout:
                return
            except OSError as error:
                lock.release()
                fault = f"Cannot write {status.file.parent}: {error.strerror}."
            else:
                work = config, status, lock, began
                threading.Thread(target=self._run, args=work, daemon=True).start()
                return
        raise StoreError(fault)

    def _run(self, config: object, status: _Status, lock: BaseFileLock, began: float) -> None:
        def report(stage: str, done: int = 0, total: int | None = None) -> None:
            with suppress(OSError):
                status.write(began=began, progress={"stage": stage, "done": done, "total": total})

        fault = None
        try:
            settings = settings_from(config, self._ledger.parent)
            report("Loading the language model")
            with IMPORTING:
                from beancount_rag.audit.run import audit_ledger
                from beancount_rag.reconciling.folder import reconcile_folder
            report("Reading the ledger")
            loaded, today = files.load(self._ledger), date.today()
            notes = reconcile_folder(self._ledger, loaded, today, settings, report).notes
            report("Auditing")
            audit_ledger(self._ledger, loaded.books, today, settings, report, notes=notes)
        except BeancountRagError as error:
            fault = str(error)
        except Exception as error:  # its text may quote the ledger, and so stays off the disk
            log.exception("Could not audit %s", self._ledger)
            fault = f"The audit failed ({type(error).__name__}). Fava's log has the details."
        finally:
            with suppress(OSError):
                status.write(began=began, fault=fault) if fault else status.file.unlink()
            lock.release()
