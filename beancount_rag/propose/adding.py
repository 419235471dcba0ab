"""Adds drafts to the ledger, where Fava's `insert-entry` and `default-file` options say."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from beancount.core import data

from beancount_rag.errors import DraftError, ReviewError, StaleError, StoreError
from beancount_rag.history.duplicates.originals import Originals
from beancount_rag.ledger import files
from beancount_rag.ledger.books import Books
from beancount_rag.ledger.source import Change, LineEdit, SourceFile, checksum, read_bytes
from beancount_rag.propose.checking import Checker, one_line, parse
from beancount_rag.propose.draft import repeating
from beancount_rag.review import queued
from beancount_rag.review.items import Item
from beancount_rag.review.session import ReviewSession
from beancount_rag.review.steps import Put, Step


class AlreadyThereError(DraftError):
    """The ledger has the very same entry."""


class RepeatError(AlreadyThereError):
    """The ledger has an entry that this one seems to repeat in other words."""


class AddedError(StoreError):
    """The entries were added, but the store could not note it."""


def _essence(entry: data.Transaction) -> tuple[object, ...]:
    postings = sorted((p.account, *(p.units or ())) for p in entry.postings)
    return entry.date, entry.payee or "", entry.narration or "", postings


def changes_adding(
    texts: Sequence[str], books: Books, ledger: Path, directives: Sequence[str] = ()
) -> list[Change]:
    """One change for each file. `directives` are entries other than transactions."""
    checker = Checker(books)
    checked = [(parse(text, books)[0][0], text) for text in directives]
    checked += [(checker.checked(text), text) for text in texts]
    checked.sort(key=lambda pair: pair[0].date)
    places = [checker.layout.place(entry, str(ledger)) for entry, _ in checked]
    by_file: dict[str, dict[int | None, list[list[str]]]] = defaultdict(lambda: defaultdict(list))
    for (file, lineno), (_, text) in zip(places, checked, strict=True):
        lines = [line.rstrip() for line in text.strip().split("\n")]
        by_file[os.path.realpath(file)][lineno].append(lines)
    changes = []
    for file, entries_at in by_file.items():
        source, edits = SourceFile(file), []
        for lineno, entries in entries_at.items():
            lines = [line for entry in entries for line in (*entry, "")]
            if lineno is None:
                apart = [""] * bool(source.lines and source.lines[-1].strip())
                lines = [*apart, *lines[:-1]]
            edits.append(LineEdit(lineno or len(source.lines) + 1, 0, lines))
        changes.append(source.change(edits))
    return changes


def add(
    session: ReviewSession,
    loaded: files.Loaded,
    texts: Sequence[str],
    settles: Sequence[str] = (),
    directives: Sequence[str] = (),
) -> Step:
    """Adds entries as one step. `settles` are the ids of the queued drafts that this books."""
    changes = changes_adding(texts, loaded.books, session.queue.ledger, directives)
    # The places were worked out from the ledger as it was loaded.
    if not loaded.is_current():
        raise StaleError("The ledger has changed meanwhile, so nothing was added. Try again.")
    every = [*texts, *directives]
    head = next(line for line in every[0].strip().split("\n") if not line.lstrip().startswith(";"))
    first = one_line(head).removesuffix(' ""')[:80]
    label = f"Added {len(every):,} entries" if every[1:] else f"Added {first}"
    waiting = queued.table(session.queue.store).rows() if settles else {}
    updates = [Put(queued.FILE, draft_id) for draft_id in settles if draft_id in waiting]
    try:
        return session.take(label, (), changes, updates)
    except StoreError as error:
        if all(checksum(read_bytes(Path(change.file))) == change.after for change in changes):
            raise AddedError(f"{label}, but the queue still has the draft. {error}") from error
        raise


def add_queued(session: ReviewSession, item: Item) -> Step:
    """Adds a queued draft to the ledger, and takes it out of the queue."""
    if not isinstance(item.subject, queued.QueuedDraft):
        raise ReviewError(f"Item {item.id} is no draft.")
    draft = item.subject
    try:
        step = add_once(session, draft.entry, settles=[item.id], warned=draft.text)
    except RepeatError as error:
        warned = replace(draft, text=f"{error} {draft.text}")
        queued.table(session.queue.store).put({draft.id: warned})
        raise RepeatError(f"{error} Dismiss the draft, or add it once more if it is new.") from None
    return replace(step, items=(item.id,))


def add_once(
    session: ReviewSession,
    text: str,
    *,
    again: bool = False,
    settles: Sequence[str] = (),
    warned: str = "",
) -> Step:
    """Unless it is wanted `again`, an entry that the ledger has already is refused.

    So is one that seems to repeat another, unless the owner was `warned` of just that.
    """

    def attempt() -> Step:
        loaded = files.load(session.queue.ledger)
        entry = Checker(loaded.books).checked(text)
        twins = (t for t in loaded.books.transactions if t.date == entry.date)
        if not again and _essence(entry) in map(_essence, twins):
            raise AlreadyThereError("The ledger has this very entry already.")
        (original,) = Originals(loaded.books).originals([entry])
        if not again and original and repeating(original) not in warned:
            raise RepeatError(repeating(original))
        return add(session, loaded, [text], settles)

    try:
        return attempt()
    except StaleError:
        if again:
            raise
        return attempt()  # the other click of a double click may have got there first
