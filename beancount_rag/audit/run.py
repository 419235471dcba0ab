"""One audit of a ledger, for the command line and the page alike."""

from __future__ import annotations

from datetime import date
from pathlib import Path

from beancount_rag.audit import tuning
from beancount_rag.audit.case import Case
from beancount_rag.audit.checks import flags
from beancount_rag.audit.findings import finding_of
from beancount_rag.audit.language import Language
from beancount_rag.ledger.books import Books
from beancount_rag.progress import Progress, silent
from beancount_rag.review.places import Places
from beancount_rag.review.queue import Queue
from beancount_rag.review.report import Report
from beancount_rag.settings import Settings


def audit_ledger(
    ledger: str | Path, books: Books, today: date, settings: Settings, progress: Progress = silent
) -> Report:
    """Audits `books` and records the result in the ledger's queue, which tells what is open.

    Importing this module imports torch. Failures are BeancountRagErrors.
    """
    queue = Queue(ledger)
    tuned = queue.store.folder.read(tuning.FILE, lambda text: tuning.parse(text, settings.min_use))
    case = Case(books, today, tuned, queue.store.taught().roles, Language(settings, progress))
    places = Places(books.entries, books.errors)
    found = [finding_of(one, places) for one in flags.check(case) if case.queues(one)]
    return queue.record(found, [], today)
