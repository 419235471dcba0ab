"""What quidclaw's anomaly detector and Beancount's noduplicates make of a ledger."""

from __future__ import annotations

from collections.abc import Hashable
from importlib import import_module
from types import SimpleNamespace

from beancount.core import data
from beancount.plugins import noduplicates

from beancount_rag.ledger.books import Books

#: Neither peer gives lines, so each finding is a set of marks by which it may name an entry.
Marks = frozenset[Hashable]


def marks_of(entry: data.Directive, *, by_month: bool = True) -> Marks:
    """The marks by which a peer may name this entry."""
    if not isinstance(entry, data.Transaction):
        return frozenset()
    sizes = (abs(p.units.number) for p in entry.postings if p.units and p.units.number)
    month = (entry.payee or "").lower(), f"{entry.date:%Y-%m}"
    return frozenset([*((str(entry.date), size) for size in sizes), *[month] * by_month])


def by_quidclaw(books: Books) -> list[Marks]:
    """Its four kinds of anomaly. Its list of recurring charges is no finding, and is left out."""
    ledger = SimpleNamespace(load=lambda: (books.entries, books.errors, books.options))
    detector = import_module("quidclaw.core.anomaly").AnomalyDetector(ledger)
    groups = [[pair["txn_a"], pair["txn_b"]] for pair in detector.find_duplicate_charges()]
    groups += [[one] for one in detector.find_large_outliers() + detector.find_unknown_merchants()]
    changes = detector.find_price_changes()
    return [
        *(frozenset((one["date"], one["amount"]) for one in group) for group in groups),
        *(frozenset([(one["payee"], one["new_month"]), one["new_amount"]]) for one in changes),
    ]


def by_noduplicates(books: Books) -> list[Marks]:
    """The entries that Beancount's plugin calls duplicates."""
    errors = noduplicates.validate_no_duplicates(books.entries, books.options)[1]
    return [marks_of(error.entry, by_month=False) for error in errors]
