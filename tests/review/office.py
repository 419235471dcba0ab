"""A ledger on disk with a queue, into which tests put findings of their own."""

from datetime import date
from textwrap import dedent

from beancount_rag.ledger import files
from beancount_rag.review import diff
from beancount_rag.review.finding import Finding, Fix, stable_id
from beancount_rag.review.items import listing
from beancount_rag.review.places import Places
from beancount_rag.review.queue import Queue
from beancount_rag.review.session import ReviewSession, fix_for

TODAY = date(2025, 1, 10)
HEAD = 'plugin "beancount.plugins.auto_accounts"\n\n'
LEDGER = f"""{HEAD}\
2024-01-05 * "Greenleaf" "Shop"
  Expenses:Food     10.00 EUR
  Assets:Cash

2024-06-07 * "Lyft" "Ride"
  Expenses:Food     12.40 EUR  ; home
  Assets:Cash

2024-09-09 * "Oak" "Rent"
  Expenses:Rent    900.00 EUR
  Assets:Cash
"""


class Office:
    def __init__(self, file, text=LEDGER):
        self.file = file
        file.write_bytes(text if isinstance(text, bytes) else dedent(text).encode())
        self.queue = Queue(file)
        self.session = ReviewSession(self.queue)

    def books(self):
        return files.load(self.file).books

    def places(self):
        books = self.books()
        return Places(books.entries, books.errors)

    def finding(self, index, *edits, kind="wrong-category", is_use=2, related=(), **more):
        """On the transaction with this index, in date order."""
        books = self.books()
        places = Places(books.entries, books.errors)
        place = places.of(books.transactions[index])
        return Finding(
            id=stable_id(kind, place),
            kind=kind,
            place=place,
            message=f"Look at {place.summary}.",
            is_use=is_use,
            related=tuple(places.of(books.transactions[i]) for i in related),
            fix=Fix("Fix it", edits) if edits else None,
            **more,
        )

    def record(self, *findings, reminders=()):
        self.queue.record(findings, reminders, TODAY)
        return [finding.id for finding in findings]

    def listing(self, today=TODAY):
        return listing(self.queue, self.places(), today)

    def open_ids(self, today=TODAY):
        return [item.id for item in self.listing(today).open]

    def preview(self, ids):
        return fix_for(self.listing().items(ids), self.places())

    def fix(self, *findings):
        ids = self.record(*findings)
        return self.session.fix(ids, diff.fingerprint(self.preview(ids)), TODAY)

    def edit(self, old, new):
        assert old in self.file.read_text()
        self.file.write_text(self.file.read_text().replace(old, new, 1))
