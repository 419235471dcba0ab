"""What the user does with the queue. Each step is noted before it is taken, so it can be undone."""

from __future__ import annotations

import secrets
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any

from beancount_rag.errors import ReviewError, StaleError, WriteError
from beancount_rag.ledger import files, writing
from beancount_rag.ledger.source import Change, checksum, read_bytes
from beancount_rag.review import diff, own_edits, queued
from beancount_rag.review.finding import Finding
from beancount_rag.review.fixing import changes_for
from beancount_rag.review.items import ENCRYPTED, Item, listing
from beancount_rag.review.places import Places
from beancount_rag.review.queue import ACCEPTED, DECISIONS, Decision, Queue
from beancount_rag.review.steps import MAX_STEPS, UNDO, Put, Step, Teach
from beancount_rag.store.table import Table


def snooze_end(today: date, days: int = 7) -> date:
    """The day on which an item that is snoozed today comes back."""
    return date.fromordinal(min(today.toordinal() + days, date.max.toordinal()))


def _named(items: Sequence[Item]) -> str:
    return f"{len(items):,} items" if items[1:] else f"“{items[0].title or items[0].message}”"


def _about(item: Item) -> str:
    return " ".join(str(part) for part in (f"{item.kind}:", item.date, item.title) if part)


def _is_made(change: Change) -> bool:
    try:
        return checksum(read_bytes(Path(change.file))) == change.after
    except WriteError:
        return False


def fix_for(items: Sequence[Item], places: Places) -> list[Change]:
    """What fixing these would change. Writes nothing."""
    findings = [item.subject for item in items if isinstance(item.subject, Finding)]
    if len(findings) < len(items):
        raise ReviewError("Only a finding can be fixed.")
    if any(finding.message.endswith(ENCRYPTED) for finding in findings):
        raise ReviewError(f"It has no fix. {ENCRYPTED}")
    return changes_for(findings, places)


class ReviewSession:
    """Takes a reviewer's steps on one queue, and takes them back."""

    def __init__(self, queue: Queue) -> None:
        self.queue = queue
        self._steps = Table(queue.store.folder, UNDO, Step, MAX_STEPS, is_merged=False)
        tables: list[Table[Any]] = [queue.decisions, queue.store.doubts, queue.store.readings]
        tables.append(queued.table(queue.store))
        self._tables = {table.name: table for table in tables}

    def _formers(self, updates: Sequence[Put | Teach]) -> tuple[Put | Teach, ...]:
        rows = {u.file: self._tables[u.file] for u in updates if isinstance(u, Put)}
        held = {file: table.rows() for file, table in rows.items()}
        return tuple(
            Put(update.file, update.id, held[update.file].get(update.id))
            if isinstance(update, Put)
            else Teach(update.phrase, self.queue.store.taught().alias(update.phrase))
            for update in reversed(updates)
        )

    def _update(self, updates: Sequence[Put | Teach]) -> None:
        """File by file in the order given, so that a kill in between loses nothing."""
        for update in updates:
            if isinstance(update, Teach) and update.alias:
                self.queue.store.teach(update.phrase, update.alias)
            elif isinstance(update, Teach):
                self.queue.store.forget(update.phrase)
        puts = [update for update in updates if isinstance(update, Put)]
        for file in dict.fromkeys(put.file for put in puts if put.file in self._tables):
            self._tables[file].put({put.id: put.row for put in puts if put.file == file})

    def take(
        self,
        label: str,
        items: Sequence[Item] = (),
        changes: Sequence[Change] = (),
        updates: Sequence[Put | Teach] = (),
    ) -> Step:
        """Changes the ledger, if every check allows that, and then the store."""
        ids = tuple(item.id for item in items)
        step = Step(secrets.token_hex(6), label, ids, tuple(changes), self._formers(updates))

        def note() -> None:
            own_edits.note(self.queue.store, changes)
            self._steps.put({step.id: step})

        try:
            writing.write(self.queue.ledger, changes, note) if changes else note()
        except WriteError:
            if not any(map(_is_made, changes)):
                self._steps.put({step.id: None})
            raise
        self._update(updates)
        return step

    def dismiss(self, items: Sequence[Item]) -> Step:
        """Puts the items aside for good."""
        updates = [Put(DECISIONS, item.id, Decision(item.id, _about(item))) for item in items]
        return self.take(f"Dismissed {_named(items)}", items, updates=updates)

    def snooze(self, items: Sequence[Item], until: date) -> Step:
        """Puts the items aside until this day."""
        updates = [Put(DECISIONS, i.id, Decision(i.id, _about(i), until)) for i in items]
        return self.take(f"Snoozed {_named(items)} until {until}", items, updates=updates)

    def reopen(self, items: Sequence[Item]) -> Step:
        """Brings back items that were put aside."""
        updates = [Put(DECISIONS, item.id) for item in items]
        return self.take(f"Reopened {_named(items)}", items, updates=updates)

    def accept_before(self, day: date | None) -> Step:
        """Puts aside all findings on entries before a day. None reopens them."""
        label = f"Accepted every entry before {day}" if day else "Reopened the accepted entries"
        row = Decision(ACCEPTED, "every finding on an earlier entry", before=day) if day else None
        return self.take(label, updates=[Put(DECISIONS, ACCEPTED, row)])

    def fix(self, ids: Sequence[str], seen: str, today: date) -> Step:
        """Makes the fixes, if their diff still has the fingerprint `seen` by the user."""
        loaded = files.load(self.queue.ledger)
        places = Places(loaded.books.entries, loaded.books.errors)
        items = listing(self.queue, places, today).items(ids)
        changes = fix_for(items, places)
        if diff.fingerprint(changes) != seen or not loaded.is_current():
            raise StaleError(
                "The file has changed since the diff was shown, so it was left as it is."
            )
        return self.take(f"Fixed {_named(items)}", items, changes)

    def step(self, step_id: str) -> Step | None:
        """The step with this id, if it can still be undone."""
        return self._steps.rows().get(step_id)

    def last_step(self) -> Step | None:
        """The step that `undo` would take back."""
        steps = reversed(self._steps.rows().values())
        return next((s for s in steps if not s.refused or self._is_in_force(s)), None)

    def _is_in_force(self, step: Step) -> bool:
        return all(map(_is_made, writing.relocated(self.queue.ledger, step.changes)))

    def undo(self, step_id: str | None = None) -> Step:
        """Takes a step back, or else the last. With an id, a second click undoes nothing."""
        step = self.step(step_id) if step_id else self.last_step()
        if step is None:
            raise ReviewError("There is nothing to undo.")
        try:
            if step.changes:
                made = filter(_is_made, writing.relocated(self.queue.ledger, step.changes))
                own_edits.note(self.queue.store, [change.reversed() for change in made])
                writing.undo(self.queue.ledger, step.changes)
        except StaleError as error:
            self._steps.put({step.id: replace(step, refused=True)})
            raise StaleError(f"Not undone: {step.label}. {error}") from error
        self._update(step.former)
        self._steps.put({step.id: None})
        return step
