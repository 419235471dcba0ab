"""Reconciles the statements in a folder, as the nightly audit does, and queues the differences."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import date
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from beancount_rag.audit import tuning
from beancount_rag.errors import StatementError, UnclearStatementError
from beancount_rag.ledger import files
from beancount_rag.ledger.source import checksum
from beancount_rag.progress import Progress, silent
from beancount_rag.reconcile.reading import content_of
from beancount_rag.reconcile.telling import verdict
from beancount_rag.reconciling.mending import Mending
from beancount_rag.reconciling.reconciler import Reconciler
from beancount_rag.review import queued, suggested
from beancount_rag.review.queue import Queue
from beancount_rag.settings import Settings
from beancount_rag.store.table import Table

if TYPE_CHECKING:
    from beancount_rag.propose.proposer import Proposer

FILE, MAX_FILES = "statements.jsonl", 5000
_SUFFIXES = (".csv", ".tsv", ".txt", ".ofx", ".qfx", ".xml", ".camt", ".053")


@dataclass(frozen=True)
class Seen:
    """A statement, by the checksum of its content. One with differences is compared again."""

    id: str
    is_reconciled: bool
    #: The checksum of what was said of it.
    told: str


@dataclass
class FolderRun:
    """What came of reconciling a folder."""

    #: A sentence for each statement that was compared, and those that say something new.
    notes: list[str] = field(default_factory=list)
    news: list[str] = field(default_factory=list)
    #: The queue's items, those that are new among them, and the file and line of each missing row.
    ids: set[str] = field(default_factory=set)
    new: set[str] = field(default_factory=set)
    rows: dict[str, tuple[str, int]] = field(default_factory=dict)


def _statements(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        own = (Path(parent, name) for name in sorted(names) if not name.startswith("."))
        yield from (file for file in own if file.suffix.lower() in _SUFFIXES and file.is_file())


def _queued(
    mending: Mending,
    file: Path,
    reconciler: Reconciler,
    proposer: Callable[[], Proposer],
    run: FolderRun,
) -> None:
    queue = Queue(reconciler.path)
    known = {*queued.table(queue.store).rows(), *suggested.table(queue.store).rows()}
    known |= queue.decisions.rows().keys()
    drafts = mending.drafts(proposer(), known) if mending.missing.keys() - known else []
    mending.enqueue(drafts)
    ids = {*mending.missing, *(finding.id for finding in mending.findings)}
    run.ids |= ids
    run.new |= ids - known
    run.rows |= {key: (str(file), row.line) for key, row in mending.missing.items()}


def reconcile_folder(
    ledger: Path,
    loaded: files.Loaded,
    today: date,
    settings: Settings,
    progress: Progress = silent,
    folder: Path | None = None,
) -> FolderRun:
    """Reconciles the statements in `folder`, or else in that of audit.toml, if any.

    A statement's account is its subfolder, as Assets/Bank, or else the one that has its rows.
    """
    run, queue = FolderRun(), Queue(ledger)
    if not folder and (named := queue.store.folder.read(tuning.FILE, tuning.parse).statements):
        folder = queue.ledger.parent / Path(named).expanduser()
    if not folder:
        return run
    reconciler = Reconciler(ledger, today=today, loaded=loaded)
    if not folder.is_dir():
        run.notes = run.news = [f"The folder of statements, {folder}, does not exist."]
        return run

    @cache
    def proposer() -> Proposer:
        from beancount_rag.propose.proposer import Proposer

        return Proposer(loaded.books, settings, progress=progress)

    table = Table(queue.store.folder, FILE, Seen, MAX_FILES)
    seen, done = table.rows(), {}
    for file in _statements(folder):
        name, key, is_reconciled = file.relative_to(folder), "", False
        account = ":".join(name.parent.parts)
        try:
            key = checksum(content_of(file))[:16]
            if key in done or (key in seen and seen[key].is_reconciled):
                continue
            progress(f"Reconciling {name}", 0, None)
            found = reconciler.statement(
                file, account if account in loaded.books.accounts else None
            )
            reconciler.remember(found)
            mending = Mending(found, reconciler.loaded, queue)
            _queued(mending, file, reconciler, proposer, run)
            offers = (f"You can assert: {line}" for line in mending.assertion_lines)
            told, is_reconciled = (
                " ".join([verdict(found), *found.warnings, *offers]),
                found.is_reconciled,
            )
        except UnclearStatementError as error:
            told = f"{error} Reconcile it once yourself, and the answer is kept."
            if error.topic == "account":
                told = f"{error} Put it in a subfolder with the account's name, as Assets/Bank."
        except StatementError as error:
            told = str(error)
        key = key or checksum(os.fsencode(name))[:16]
        done[key] = Seen(key, is_reconciled, checksum(told.encode(errors="replace"))[:16])
        run.notes.append(f"{name.as_posix()}: {told}")
        run.news += run.notes[-1:] if done[key] != seen.get(key) else []
    table.put(done)
    return run
