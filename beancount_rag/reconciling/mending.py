"""Mends what reconciling found: drafts for missing rows, fixes for the rest, and the assertion."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from beancount_rag.errors import StaleError, WriteError
from beancount_rag.ledger import files
from beancount_rag.ledger.books import Books
from beancount_rag.ledger.source import Change, checksum, read_bytes
from beancount_rag.propose import adding
from beancount_rag.reconcile import fixes
from beancount_rag.reconcile.result import Reconciliation
from beancount_rag.reconcile.statement import Row
from beancount_rag.review import kinds, queued, suggested
from beancount_rag.review.finding import Finding, stable_id
from beancount_rag.review.fixing import changes_for
from beancount_rag.review.places import Places
from beancount_rag.review.queue import Queue
from beancount_rag.review.session import ReviewSession
from beancount_rag.review.steps import Put, Step

if TYPE_CHECKING:
    from beancount_rag.propose.draft import Draft
    from beancount_rag.propose.proposer import Proposer

#: Of drafts and of fixes. More would crowd the queue, and are a job for an importer.
MOST = 400


@dataclass(frozen=True)
class RowDraft:
    """The drafted entry for a missing row."""

    id: str
    row: Row
    draft: Draft

    @property
    def text(self) -> str:
        """The entry as it would be added, without a flag of doubt."""
        return queued.confirmed(self.draft.entry or "")

    def queued(self, account: str) -> queued.QueuedDraft:
        """The draft for the queue, under a sentence from which the Ask page drafts it again."""
        row, amount = self.row, f"{abs(self.row.number):f} {self.row.currency}"
        sentence = f"paid {row.words[:80]} {amount} from {account} on {row.date}"
        if row.number > 0:
            sentence = f"received {amount} from {row.words[:80]} into {account} on {row.date}"
        why = f"On the statement of {account}, and not in the books. {self.draft.text}"
        return replace(self.draft, text=why).queued(self.id, sentence, row.date)


def _merged(changes: Sequence[Change]) -> list[Change]:
    """One for each file, of changes that were all made for it as it is."""
    merged: dict[Path, Change] = {}
    for change in changes:
        if first := merged.get(file := Path(change.file).resolve()):
            if first.before != change.before:
                raise StaleError(f"{file.name} has changed meanwhile.")
            splices = sorted(first.splices + change.splices, key=lambda s: (s.offset, len(s.old)))
            change = replace(first, splices=tuple(splices))
            change = replace(change, after=checksum(change.applied(read_bytes(file))))
        merged[file] = change
    return list(merged.values())


class Mending:
    """Mends one result, in the ledger as it was when that was found."""

    def __init__(self, found: Reconciliation, loaded: files.Loaded, queue: Queue) -> None:
        self.found, self._loaded, self._queue = found, loaded, queue
        self.places = Places(loaded.books.entries, loaded.books.errors)
        rows = [row for own in found.comparisons for row in own.statement.rows]
        self._row_ids = fixes.row_ids(found.account, rows)

    @cached_property
    def findings(self) -> list[Finding]:
        """The differences that are about an entry, with their fixes."""
        return fixes.findings_of(self.found, self._loaded.books, self.places)[:MOST]

    @cached_property
    def missing(self) -> dict[str, Row]:
        """The missing rows, by the id of each one's draft."""
        return {self._row_ids[row.line, row.number]: row for row in self.found.missing[:MOST]}

    def drafts(self, proposer: Proposer, but: Collection[str] = ()) -> list[RowDraft]:
        """Drafts an entry for each missing row whose id is not in `but`."""
        from beancount_rag.history.duplicates.originals import Originals

        rows = {key: row for key, row in self.missing.items() if key not in but}
        halves = [fixes.half_entry(self.found.account, row) for row in rows.values()]
        # The statement has shown that they are no duplicates: a second coffee is a second coffee.
        drafts = proposer.complete(halves, Originals(Books([], [], proposer.books.options)))
        others = fixes.booked_elsewhere(self.found, self._loaded.books)
        elsewhere = {id(row): own.legs[0].account for row, own in others}

        def doubted(row: Row, draft: Draft) -> Draft:
            if id(row) not in elsewhere or not draft.entry:
                return draft
            text = f"It may be the entry that is booked to {elsewhere[id(row)]}."
            reflection = replace(draft.reflection, is_use=2)
            return replace(draft, status="flagged", text=text, reflection=reflection)

        pairs = zip(rows.items(), drafts, strict=True)
        return [RowDraft(key, row, doubted(row, draft)) for (key, row), draft in pairs]

    def changes(self, texts: Sequence[str], findings: Sequence[Finding] = ()) -> list[Change]:
        """The changes that add these entries and make these fixes. Writes nothing."""
        added = adding.changes_adding(texts, self._loaded.books, self._queue.ledger)
        return _merged([*changes_for(findings, self.places), *added])

    def take(self, label: str, changes: Sequence[Change], added: Collection[str] = ()) -> Step:
        """Makes the changes, as one step to undo. `added` are the ids of the drafts it books."""
        if not self._loaded.is_current():
            raise StaleError("The ledger has changed meanwhile, so it was left as it is.")
        waiting = queued.table(self._queue.store).rows()
        updates = [Put(queued.FILE, key) for key in added if key in waiting]
        return ReviewSession(self._queue).take(label, (), changes, updates)

    @property
    def assertion_lines(self) -> list[str]:
        """The `balance` lines that the bank's balance proves, and the ledger lacks."""
        return [own.line for own in self.found.assertions if own.is_proved and not own.is_in_ledger]

    def assertion_changes(self) -> list[Change]:
        """The changes that add those lines. Raises WriteError if there are none."""
        if not (lines := self.assertion_lines):
            raise WriteError("There is no balance to assert.")
        return adding.changes_adding([], self._loaded.books, self._queue.ledger, lines)

    def _settled(self, rows: Mapping[str, suggested.Suggestion]) -> list[str]:
        """The ids of those that are about an entry which this statement has as it is."""
        matches = (match for own in self.found.comparisons for match in own.matches)
        legs = {id(p.entry): p.legs[0] for match in matches for p in match.postings}
        return [
            key
            for key, own in rows.items()
            if own.kind in kinds.OF_STATEMENTS
            if (leg := legs.get(id(self.places.entry_at(own.place))))
            if key == stable_id(own.kind, own.place, leg.account)
        ]

    def enqueue(self, drafts: Sequence[RowDraft]) -> int:
        """Queues these and the findings, and counts them. What matches now leaves the queue."""
        store, account = self._queue.store, self.found.account
        kept = {own.id: suggested.Suggestion.keeping(own, self.places) for own in self.findings}
        table = suggested.table(store)
        table.put(dict.fromkeys(self._settled(table.rows())) | kept)
        waiting = {own.id: own.queued(account) for own in drafts if own.draft.entry}
        lacking = {self._row_ids[row.line, row.number] for row in self.found.missing}
        booked = {*self._row_ids.values()} - lacking
        queued.table(store).put(dict.fromkeys(booked & queued.table(store).rows().keys()) | waiting)
        return len(kept) + len(waiting)
