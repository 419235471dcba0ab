"""The work of `beancount-rag review`. Only a flagged answer's readings need the models."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import click

from beancount_rag.cli import item_output
from beancount_rag.cli.terminal import CannotRunError, Output, printable, warn
from beancount_rag.errors import ReviewError, WriteError
from beancount_rag.ledger import files
from beancount_rag.propose.adding import add_queued
from beancount_rag.reflection import Json
from beancount_rag.review import diff
from beancount_rag.review.batches import batch_of
from beancount_rag.review.finding import Finding
from beancount_rag.review.item_json import hunks_json, item_json
from beancount_rag.review.items import OTHER, Item, Listing, listing
from beancount_rag.review.places import Places
from beancount_rag.review.queue import Queue
from beancount_rag.review.queued import QueuedDraft
from beancount_rag.review.session import ReviewSession, fix_for
from beancount_rag.review.steps import Step
from beancount_rag.settings import Settings
from beancount_rag.store import Flagged
from beancount_rag.text.periods import Period

if TYPE_CHECKING:
    from beancount_rag.ask.settling import Ask, Offer


class ReviewRun:
    """Carries out the actions of one command, and prints what they did."""

    def __init__(
        self, ledger: Path, today: date, settings: Settings, output: Output, *, as_json: bool
    ) -> None:
        files.check_readable(ledger)
        self.session, self.today = ReviewSession(Queue(ledger)), today
        self._settings, self._output, self._as_json = settings, output, as_json
        self._loaded: tuple[files.Loaded, Places] | None = None

    def places(self) -> Places:
        """Where the entries are, in the ledger as its files now stand."""
        if not self._loaded or not self._loaded[0].is_current():
            loaded = files.load(self.session.queue.ledger)
            self._loaded = loaded, Places(loaded.books.entries, loaded.books.errors)
        return self._loaded[1]

    def listing(self) -> Listing:
        """The queue as it now stands."""
        return listing(self.session.queue, self.places(), self.today)

    def items(self, ids: Sequence[str], option: str = "") -> list[Item]:
        """`option` follows each id, to ask for another fix than the item's own."""
        return self.listing().items([one + option for one in ids])

    def say(self, lines: Iterable[str]) -> None:
        """Prints lines for people."""
        self._output.write_lines(lines)

    def _print(self, record: Json, lines: Iterable[str]) -> None:
        self._output.write_json(record) if self._as_json else self.say(lines)

    def tell(self, step: Step, label: str | None = None) -> None:
        """Prints what a step did."""
        label = label or step.label
        self._print({"done": label, "ids": list(step.items)}, [printable(f"{label}.")])

    def overview(self, kinds: Sequence[str], *, aside: bool) -> None:
        """Prints what is open, or what is set aside."""
        found = self.listing()
        items, reminders = (
            [item for item in group if not kinds or item.kind in kinds]
            for group in ((found.aside, []) if aside else (found.open, found.reminders))
        )
        record = {
            "items": [item_json(item, found) for item in items],
            "reminders": [item_json(item, found) for item in reminders],
            "audited_at": found.report and found.report.at.isoformat(),
        }
        lines = [line for item in items for line in (*item_output.brief(item, found), "")]
        lines += ["Reminders:"] if reminders else []
        lines += [line for item in reminders for line in item_output.brief(item, found)]
        self._print(record, [*lines, *[""] * bool(reminders), item_output.overview(found)])
        if found.faults:
            raise CannotRunError(" ".join(found.faults))

    @cached_property
    def ask(self) -> Ask:
        """`Assistant.ask`, loaded on first use."""
        from beancount_rag.cli.bars import progress_bars

        with progress_bars() as bars:
            bars("Starting", 0, None)
            from beancount_rag import Assistant

            return Assistant(self.session.queue.ledger, self._settings, progress=bars).ask

    def offers(self, item: Item) -> list[Offer]:
        """The readings of a flagged answer."""
        ask = self.ask
        from beancount_rag.ask.settling import offers

        return offers(item, ask)

    def shown(self, item: Item, found: Listing) -> tuple[Json, list[str]]:
        """An item in full, as JSON and as lines. `seen` is the fingerprint of its diff."""
        record, lines = item_json(item, found), list(item_output.brief(item, found))
        if isinstance(item.subject, Flagged):
            offers = self.offers(item)
            record["readings"] = [
                {"reading": o.reading, "text": o.text, "query": o.query} for o in offers
            ]
            lines += [printable(f"After: {question}") for question in item.subject.history]
            lines += _offer_lines(offers)
        if isinstance(item.subject, QueuedDraft):
            record["entry"] = item.subject.entry
            lines += map(printable, item.subject.entry.splitlines())
        if isinstance(item.subject, Finding):
            hunks = list(filter(None, [diff.excerpt(item.subject.place)]))
            try:
                if item.subject.fix:
                    changes = fix_for([item], self.places())
                    hunks, record["seen"] = diff.hunks(changes), diff.fingerprint(changes)
            except WriteError as error:
                warn(str(error))
            record["diff"] = hunks_json(hunks)
            lines += [*item_output.hunk_lines(hunks), *item_output.kept_lines(item)]
            lines += [
                printable(f"  {number}. {guess['account']} {guess['chance']:.0%}")
                for number, guess in enumerate(record.get("guesses", ()), 1)
            ]
            lines += item_output.evidence(item.subject)
        return record, lines

    def show(self, items: Sequence[Item]) -> None:
        """Prints the items in full."""
        found = self.listing()
        shown = [self.shown(item, found) for item in items]
        lines = [line for _, own in shown for line in ("", *own)]
        self._print({"items": [record for record, _ in shown]}, lines[1:])

    def fix(self, given: Sequence[str], option: str, *, agreed: bool) -> bool:
        """Tells whether none of them was left out."""
        batch = batch_of(self.items(given, option), self.places(), self.session.queue.ledger)
        items, changes, other = batch.items, batch.changes, option == OTHER
        causes = [f"{item.id} ({item.title}): {why}" for item, why in batch.left_out]
        if not items:
            raise ReviewError(" ".join(causes))
        for cause in causes:
            warn(f"Left out {cause}")
        hunks, ids, step = diff.hunks(changes), [item.id for item in items], None
        if not self._as_json:
            self.say(item_output.hunk_lines(hunks))
            if len(items) == 1 and (kept := list(item_output.kept_lines(items[0]))):
                self.say([*kept, *["To delete that copy instead, add --other."] * (not other)])
            if not agreed and sys.stdin.isatty():
                agreed = click.confirm("Apply this?", err=True)
        if agreed:
            asked = [one + option for one in ids]
            step = self.session.fix(asked, diff.fingerprint(changes), self.today)
        record = {"done": step and step.label, "ids": ids, "diff": hunks_json(hunks)}
        record["left_out"] = [{"id": item.id, "why": why} for item, why in batch.left_out]
        told = f"{step.label}." if step else "Nothing was changed. --yes applies it without asking."
        self._print(record, [printable(told)])
        return not causes

    def confirm(
        self,
        item: Item,
        number: int | None,
        accounts: Sequence[str] = (),
        period: Period | None = None,
        query: str | None = None,
    ) -> None:
        """Adds a queued draft, or settles how a flagged question is read."""
        if isinstance(item.subject, QueuedDraft):
            if number or accounts or period or query is not None:
                raise ReviewError(f"Item {item.id} is a draft, which is added as it stands.")
            return self.tell(add_queued(self.session, item))
        if not isinstance(item.subject, Flagged):
            raise ReviewError(f"Item {item.id} is no flagged answer. Fix it or dismiss it.")
        if query is not None:
            from beancount_rag.query.text_parser import read_query

            read_query(query)  # a slip is refused before the models load
        key, accounts = ("", accounts) if query else self._picked(item, number, accounts, period)
        ask = self.ask
        from beancount_rag.ask.settling import settle

        return self.tell(settle(self.session, item, ask, key, accounts, period, query))

    def _picked(
        self, item: Item, number: int | None, accounts: Sequence[str], period: Period | None
    ) -> tuple[str, Sequence[str]]:
        """The key of a numbered reading, or else of the one that was given, and its accounts."""
        offers = self.offers(item)
        given = next((n for n, offer in enumerate(offers, 1) if offer.was_given), None)
        number = number or given or (1 if accounts or period else None)
        if not number or number > len(offers):
            cause = f"It has no reading {number}" if number else "It is now read in another way"
            raise ReviewError(f"{cause}: see `show {item.id}`, and pick one with --reading.")
        return offers[number - 1].key, accounts or offers[number - 1].accounts

    def undo(self) -> None:
        """Takes back the latest step."""
        step = self.session.undo()
        self.tell(step, f"Undone: {step.label}")


def _offer_lines(offers: Sequence[Offer]) -> Iterator[str]:
    for number, offer in enumerate(offers, 1):
        yield printable(f"  {number}. {offer.reading}{' (as it was read)' * offer.was_given}")
        yield click.style(printable(f"     {offer.text}"), dim=True)
        yield click.style(printable(f"     {offer.query}"), dim=True)
