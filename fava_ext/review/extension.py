"""The Review page's hooks and endpoints."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from datetime import date
from functools import partial

from fava.core import FavaLedger
from flask import request

from beancount_rag.errors import StoreError
from beancount_rag.review.batches import batch_of
from beancount_rag.review.items import Item, Listing, listing
from beancount_rag.review.queue import Queue
from beancount_rag.review.session import ReviewSession, snooze_end
from beancount_rag.review.steps import Step
from beancount_rag.text.periods import Period
from fava_ext.config import written_config
from fava_ext.extension import Ask
from fava_ext.incognito import current_mask
from fava_ext.loader import Failed, Loading, unready
from fava_ext.responses import (
    Json,
    RequestError,
    endpoint,
    is_read_only,
    posted,
    posted_text,
    posted_texts,
)
from fava_ext.review import cards
from fava_ext.review.auditing import Auditing
from fava_ext.review.current import Current
from fava_ext.review.statements import Statements


def _posted_day(name: str) -> date | None:
    text = posted().get(name)
    try:
        return None if text is None else date.fromisoformat(text)
    except (TypeError, ValueError) as error:
        raise RequestError(f"The request's “{name}” is not a date like 2025-01-31.") from error


def _posted_ids() -> list[str]:
    if not (ids := posted_texts("ids")):
        raise RequestError("The request names no items.")
    return ids


class Review(Statements):
    """What the audit found, and the doubtful answers."""

    report_title = "Review"

    def __init__(self, ledger: FavaLedger, config: str | None = None) -> None:
        super().__init__(ledger)
        self._current, self._auditing = Current(ledger), Auditing(self._path)

    def before_request(self) -> None:
        """Fava's hook: brings the ledger up to date for the pages that need it."""
        # The page itself needs no marks, so a run of decisions costs one reload and not one each.
        if (request.view_args or {}).get("extension_name") != self.name:
            self._current.follow_queue()
        # A card's link may come from another worker, and Fava's API does not look for changes.
        if "entry_hash" in request.args:
            self._current.follow_files()

    @property
    def _session(self) -> ReviewSession:
        return ReviewSession(Queue(self._path))

    @property
    def _ask(self) -> Ask:
        return Ask.of(self.ledger)

    def _listing(self) -> Listing:
        return listing(Queue(self._path), self._current.places(), date.today())

    def _posted_items(self) -> list[Item]:
        return self._listing().items(_posted_ids())

    def _asked_item(self) -> Item:
        return self._listing().items([request.args.get("id", "")])[0]

    def _progress(self) -> Json | None:
        report = None
        with suppress(StoreError):  # the listing tells of it
            report = Queue(self._path).report()
        state = self._auditing.state(report.at if report else None)
        return unready(state, current_mask()) if state else None

    def _overview(self, done: Step | None = None) -> Json:
        found, mask, last = self._listing(), current_mask(), None
        with found.noting_faults():
            last = self._session.last_step()
        return cards.overview(found, mask) | {
            "read_only": is_read_only(),
            "running": self._progress(),
            "undo": last and {"id": last.id, "label": mask(last.label)},
            "done": done and {"label": mask(done.label), "items": done.items},
        }

    @endpoint("GET")
    def count(self) -> Json:
        """The number of open items, and their marks for Fava's journal."""
        items = self._listing().open
        marked = items if self._current.has_plugin else []
        marks = cards.journal_marks(marked, self._current.places(), current_mask())
        return {"count": len(items), "marks": marks}

    @endpoint("GET")
    def queue(self) -> Json:
        """The queue's lists."""
        return self._overview()

    @endpoint("GET")
    def item(self) -> Json:
        """The card of one item."""
        return cards.card(self._asked_item(), self._current.places(), current_mask())

    @endpoint("GET")
    def readings(self) -> Json:
        """The readings that a doubtful answer's question can have."""
        item, engine, mask = self._asked_item(), self._ask.state(), current_mask()
        if isinstance(engine, Loading | Failed):
            return unready(engine, mask)
        from beancount_rag.ask.settling import offers

        found = offers(item, partial(engine.ask, self._session.queue.store))
        shown = [vars(replace(o, reading=mask(o.reading), text=mask(o.text))) for o in found]
        return {"state": "ready", "offers": shown, "accounts": engine.books.accounts}

    @endpoint("GET")
    def progress(self) -> Json:
        """How far the audit has come."""
        return {"running": self._progress()}

    @endpoint("POST")
    def run(self) -> Json:
        """Starts an audit."""
        self._auditing.start(written_config(self.ledger.all_entries_by_type.Custom))
        return {"running": self._progress()}

    @endpoint("POST")
    def preview(self) -> Json:
        """The diff of some fixes. It writes nothing, but may name more items than a URL holds."""
        batch = batch_of(self._posted_items(), self._current.places(), self._path)
        return cards.batch_preview(batch, current_mask())

    @endpoint("POST")
    def fix(self) -> Json:
        """Makes the fixes whose diff the user has seen."""
        return self._overview(self._session.fix(_posted_ids(), posted_text("seen"), date.today()))

    @endpoint("POST")
    def dismiss(self) -> Json:
        """Puts items aside for good."""
        return self._overview(self._session.dismiss(self._posted_items()))

    @endpoint("POST")
    def snooze(self) -> Json:
        """Puts items aside for some days."""
        days = posted().get("days")
        if type(days) is not int or not 1 <= days <= 3660:
            raise RequestError("A snooze lasts from 1 to 3,660 days.")
        until = snooze_end(date.today(), days)
        return self._overview(self._session.snooze(self._posted_items(), until))

    @endpoint("POST")
    def reopen(self) -> Json:
        """Brings back items that were put aside."""
        return self._overview(self._session.reopen(self._posted_items()))

    @endpoint("POST")
    def accept(self) -> Json:
        """Puts aside all findings on entries before a day."""
        return self._overview(self._session.accept_before(_posted_day("before")))

    @endpoint("POST")
    def settle(self) -> Json:
        """Settles a doubtful answer with the reading that the user chose."""
        item, session = self._posted_items()[0], self._session
        ask = partial(self._ask.engine().ask, session.queue.store)
        from beancount_rag.ask.settling import settle

        key, accounts = posted_text("key"), posted_texts("accounts")
        first, last = _posted_day("first"), _posted_day("last")
        period = Period(first, last) if first or last else None
        return self._overview(settle(session, item, ask, key, accounts, period))

    @endpoint("POST")
    def add_draft(self) -> Json:
        """Adds a queued draft to the ledger."""
        from beancount_rag.propose.adding import add_queued  # Fava's start need not wait for it

        return self._overview(add_queued(self._session, self._posted_items()[0]))

    @endpoint("POST")
    def undo(self) -> Json:
        """Takes a step back."""
        step = self._session.undo(posted_text("step"))
        return self._overview(replace(step, label=f"Undone: {step.label}"))
