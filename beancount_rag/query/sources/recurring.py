"""Payments and income that recur."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from itertools import groupby, pairwise
from statistics import median

import numpy as np

from beancount_rag.history.rhythms import Rhythm, rhythm_of
from beancount_rag.ledger.books import FLOW_ROOTS, Books
from beancount_rag.ledger.closing import closing_transactions
from beancount_rag.ledger.legs import Leg, Legs
from beancount_rag.query.context import Context
from beancount_rag.query.evidence import Evidence
from beancount_rag.query.sources.columns import LEG_FIELDS
from beancount_rag.query.sources.register import Register
from beancount_rag.query.table import Items, Say, Source, Summary, attribute, each
from beancount_rag.query.valuation import flow_value
from beancount_rag.query.values import Money

#: How often each rhythm comes in a year.
_A_YEAR = {"week": 52, "fortnight": 26, "month": 12, "two months": 6, "quarter": 4, "half year": 2}


@dataclass(frozen=True)
class Series:
    """The postings of each payment, oldest first."""

    name: str
    rhythm: Rhythm
    payments: Sequence[Sequence[Leg]]


@dataclass(frozen=True)
class Standing:
    """A series on the context's day."""

    series: Series
    context: Context

    @property
    def leg(self) -> Leg:
        return self.series.payments[-1][0]

    @property
    def evidence(self) -> Evidence:
        legs = [*self.series.payments[-1], *self.series.payments[self._repriced or -1]]
        return Evidence((np.array([leg.id for leg in legs], np.intp),))

    def price(self, place: int) -> Money:
        currency, books = self.context.currency, self.context.books
        legs = self.series.payments[place]
        value = Money.total(flow_value(leg, currency, books) for leg in legs)
        return value.scaled(1 if legs[0].number > 0 else -1)

    @property
    def yearly(self) -> Money:
        return self.price(-1).scaled(_A_YEAR.get(self.series.rhythm.name, 1))

    @property
    def is_running(self) -> bool:
        context = self.context
        return self.series.rhythm.is_running(self.leg.date, context.books.last_day(context.as_of))

    @property
    def due(self) -> date | None:
        first = self.context.period.first if self.context.period else None
        return self.series.rhythm.next_day(self.leg.date, first) if self.is_running else None

    @property
    def _repriced(self) -> int | None:
        """The latest payment at a new price. A bill that always varies has no price."""
        sizes = [*map(_size, self.series.payments)]
        steps = [place for place in range(1, len(sizes)) if sizes[place] != sizes[place - 1]]
        return steps[-1] if steps and 3 * len(steps) <= len(sizes) else None

    @property
    def repriced(self) -> date | None:
        return None if self._repriced is None else self.series.payments[self._repriced][0].date

    @property
    def rise(self) -> Money | None:
        place = self._repriced
        return None if place is None else self.price(place) - self.price(place - 1)


def _size(payment: Sequence[Leg]) -> Decimal:
    return abs(sum((leg.number for leg in payment), Decimal(0)))


def _series(name: str, legs: Sequence[Leg]) -> Series | None:
    if not (rhythm := rhythm_of(leg.date for leg in legs)):
        return None
    payments = [list(own) for _, own in groupby(legs, lambda leg: leg.transaction_id)]
    # A bill varies a little; two payments a year apart prove a habit only if they are equal.
    drift = median(abs(b - a) / (a or 1) for a, b in pairwise(map(_size, payments)))
    is_steady = drift * 4 <= 1 if len(payments) > 2 else drift == 0
    return Series(name, rhythm, payments) if is_steady else None


def _candidates(books: Books, day: date) -> Legs:
    """Expenses and income without their refunds, and the debits of transfers."""
    columns = books.columns
    spends, earns = (columns.account.among(books.under(root)) for root in FLOW_ROOTS)
    is_transfer = ~columns.sharing_a_transaction(spends | earns)
    kept = np.where(earns, columns.size < 0, (spends | is_transfer) & (columns.size > 0))
    kept &= ~np.isin(columns.transaction, [*closing_transactions(books)])
    return books.legs.where(kept & (columns.day <= day.toordinal()))


def _find(context: Context, day: date) -> Iterator[Series]:
    legs = _candidates(context.books, day)
    for _, of_account in legs.split(legs.accounts.codes):
        by_party, unnamed = defaultdict(list), []
        for leg in of_account:
            entry = leg.transaction
            by_party[context.spellings.get(entry.payee or "") or entry.narration or ""].append(leg)
        for party, own in by_party.items():
            if own[1:] and (series := _series(party or own[0].account, own)):
                yield series
            elif not own[0].transaction.payee:
                unnamed += own
        # "Rent for March" and "Rent for April" have only their account in common.
        if series := _series(of_account[0].account, sorted(unnamed, key=lambda leg: leg.id)):
            yield series


def _open(source: Source, context: Context) -> Items:
    day = min(context.as_of, context.today)
    found = context.books.derived(("series", day), lambda: [*_find(context, day)])
    rows = [Standing(series, context) for series in found]
    rows.sort(key=lambda row: -_size(row.series.payments[-1]))
    chosen = [row for row in rows if context.passes(row.leg.transaction)]
    return Items(source=source, context=context, items=chosen)


def _kind(row: Standing, column: str) -> tuple[bool, str | None]:
    """Only what is stated for the same length of time adds up."""
    is_income = row.context.books.root(row.leg.account) == "income"
    return is_income, None if column in ("monthly", "yearly") else row.series.rhythm.name


def _detail(row: Standing, say: Say) -> str:
    price = f"{say(row.price(-1))} every {row.series.rhythm.name}"
    return f"{price}, next on {row.due}" if row.due else f"{price}, last on {row.leg.date}"


def _summary(rows: Sequence[Standing], _: Say, context: Context) -> Summary | None:
    if any(row.due for row in rows):
        context.note("Due dates are projected from the rhythm of earlier payments.")
    return None


SOURCES = {
    "recurring": Register(
        meaning="payments and income that recur, each with its latest posting",
        noun="amount of recurring payments",
        row="recurring payment",
        fields=LEG_FIELDS
        | {
            "party": each(
                "payee", "the payee, the narration or the account", lambda r: r.series.name
            ),
            "rhythm": each(
                "text",
                "week, fortnight, month, two months, quarter, half year or year",
                lambda row: row.series.rhythm.name,
            ),
            "amount": each("money", "the latest payment", lambda row: row.price(-1)),
            "yearly": attribute("money", "a year of such payments", "yearly"),
            "monthly": each(
                "money", "a twelfth of that", lambda r: r.yearly.scaled(Decimal(1) / 12)
            ),
            "active": attribute("boolean", "whether it still runs", "is_running"),
            "began": each("date", "its first payment", lambda row: row.series.payments[0][0].date),
            "due": attribute("date", "when the next one is expected", "due"),
            "repriced": attribute("date", "when a fixed price last changed", "repriced"),
            "rise": attribute("money", "by how much", "rise"),
        },
        main="amount",
        label="party",
        open=_open,
        is_state=True,
        detail=_detail,
        detailed=("amount", "due"),
        kind_of=_kind,
        unlike="This adds up payments of different rhythms, or income and spending.",
        summary=_summary,
    )
}
