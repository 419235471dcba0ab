"""Housekeeping: nothing is wrong yet, but something is overdue."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from decimal import Decimal
from typing import Any

from beancount.core import data
from beancount.core.account import parents

from beancount_rag.audit.case import Case
from beancount_rag.audit.checks.missing import awaiting_import
from beancount_rag.audit.open_items import oldest_open, role_of
from beancount_rag.audit.suspicion import amount
from beancount_rag.ledger.books import BALANCE_ROOTS
from beancount_rag.ledger.legs import Leg
from beancount_rag.review import kinds
from beancount_rag.review.finding import Reminder, stable_id
from beancount_rag.review.places import Places
from beancount_rag.text.phrasing import counted, listed

#: More of one kind than this have one cause: nobody asserts, or the price job has stopped.
_MANY = 5


def _reminder(kind: str, about: str, message: str, **more: Any) -> Reminder:
    return Reminder(id=stable_id(kind, about), kind=kind, message=message, **more)


def _each_or_all(kind: str, found: dict[str, Reminder], together: str, most: int) -> list[Reminder]:
    if len(found) <= most:
        return list(found.values())
    return [_reminder(kind, "", together.format(names=listed(sorted(found), 6)))]


def _accounts(case: Case, kind: str) -> Iterator[tuple[str, list[Leg]]]:
    """The open assets and liabilities for which a reminder is on, with their postings so far."""
    for account in sorted(case.books.under(*BALANCE_ROOTS) & case.books.legs_in.keys()):
        if case.is_open(account, case.today) and kind not in case.tuning.of([account]).off:
            yield account, [leg for leg in case.books.legs_in[account] if leg.date <= case.today]


def _assertions(case: Case, places: Places) -> list[Reminder]:
    latest, found = {entry.account: entry for entry in case.books.of_type(data.Balance)}, {}
    for account, legs in _accounts(case, kinds.NO_ASSERTION):
        days = case.tuning.of([account]).assertion_days
        own = [latest[name] for name in parents(account) if name in latest]
        last = max(own, key=lambda entry: entry.date, default=None)
        since = [leg for leg in legs if not last or leg.date >= last.date]
        is_active = len(since) >= 3 and (case.today - since[-1].date).days <= 2 * days
        # Nobody sends a statement of what a client owes.
        has_statements = last or role_of(case, account) not in ("receivable", "payable")
        if is_active and has_statements and (case.today - (last or since[0]).date).days > days:
            when = f"was last asserted on {last.date}" if last else "has never been asserted"
            message = f"The balance of {account} {when}, and has {len(since):,} unchecked postings."
            place = places.of(last) if last else None
            found[account] = _reminder(
                kinds.NO_ASSERTION, account, message, account=account, place=place
            )
    together = "There is no recent balance assertion for {names}."
    return _each_or_all(kinds.NO_ASSERTION, found, together, _MANY if latest else 1)


def _prices(case: Case, places: Places) -> list[Reminder]:
    books, latest = case.books, {}
    for entry in books.of_type(data.Price):
        if entry.date <= case.today:
            latest[entry.currency] = entry
            # A rate for EUR in USD prices dollars as well, where the books are in euros.
            if entry.currency == books.currency:
                latest[entry.amount.currency] = entry
    held: dict[str, Decimal] = defaultdict(Decimal)
    holders: dict[str, str] = {}
    traded = set(latest)
    for account, legs in _accounts(case, kinds.STALE_PRICE):
        for leg in (leg for leg in legs if leg.currency != books.currency):
            held[leg.currency] += leg.number
            holders[leg.currency] = account
            # Holiday hours and allowances have no price, and need none.
            if leg.posting.cost or leg.posting.price or len(leg.currency) == 3:
                traded.add(leg.currency)
    found = {}
    for name in sorted(name for name in traded if held.get(name)):
        last, days = latest.get(name), case.tuning.of([holders[name]]).price_days
        if not last or (case.today - last.date).days > days:
            when = f"its latest price is of {last.date}" if last else "it has no price"
            message = f"The books hold {amount(held[name], name)}, and {when}."
            found[name] = _reminder(
                kinds.STALE_PRICE, name, message, place=last and places.of(last)
            )
    together = "Prices are old or missing for {names}."
    return _each_or_all(kinds.STALE_PRICE, found, together, _MANY)


def _long_open(case: Case, places: Places) -> Iterator[Reminder]:
    for account, legs in _accounts(case, kinds.LONG_OPEN):
        role = role_of(case, account)
        if role not in ("receivable", "clearing"):
            continue
        end = case.today.toordinal() - case.tuning.of([account]).open_days
        items = oldest_open(legs, either_way=role == "clearing")
        old = [(leg, rest) for leg, rest in items if leg.date.toordinal() < end]
        if old:
            first = old[0][0]
            total = sum((rest for leg, rest in old if leg.currency == first.currency), Decimal(0))
            state = "unpaid" if role == "receivable" else "uncleared"
            size = amount(total, first.currency)
            message = f"{account} has {size} {state}, the oldest since {first.date}."
            place = places.of(first.transaction)
            yield _reminder(kinds.LONG_OPEN, account, message, account=account, place=place)


def _behind(case: Case) -> Iterator[Reminder]:
    late = awaiting_import(case) if case.has_history else []
    late = [hole for hole in late if kinds.BEHIND not in case.tuning.of(hole.before.accounts).off]
    if late:
        first = date.fromordinal(min(hole.due[0] for hole in late))
        message = (
            f"The books seem to be behind: {counted(len(late), 'recurring payment')} fell due since"
            f" {first}, after the last entry on {listed(sorted({h.before.source for h in late}))}."
        )
        yield _reminder(kinds.BEHIND, "", message)


def reminders_of(case: Case, places: Places) -> Sequence[Reminder]:
    """Imports, assertions and prices that are behind, and items that are long open."""
    found = _assertions(case, places) + _prices(case, places)
    return [*_behind(case), *found, *_long_open(case, places)]
