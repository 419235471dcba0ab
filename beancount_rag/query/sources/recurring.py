"""Payments and income that recur."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

import numpy as np

from beancount_rag.history.recurrences import Series, recurrences, size_of
from beancount_rag.ledger.legs import Leg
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
class SeriesRow:
    """A series on the context's day."""

    series: Series
    context: Context

    @property
    def leg(self) -> Leg:
        """A posting of the latest payment."""
        return self.series.payments[-1][0]

    @property
    def evidence(self) -> Evidence:
        """The latest payment, and the first at its price."""
        legs = [*self.series.payments[-1], *self.series.payments[self._repriced or -1]]
        return Evidence((np.array([leg.id for leg in legs], np.intp),))

    def price(self, place: int) -> Money:
        """What one of the payments came to, as a positive amount."""
        currency, books = self.context.currency, self.context.books
        legs = self.series.payments[place]
        value = Money.total(flow_value(leg, currency, books) for leg in legs)
        return value.scaled(1 if legs[0].number > 0 else -1)

    @property
    def yearly(self) -> Money:
        """A year of payments at the latest price."""
        rhythm = self.series.rhythm
        times = 24 if rhythm.is_twice_a_month(self.series.days) else _A_YEAR.get(rhythm.name, 1)
        return self.price(-1).scaled(times)

    @property
    def is_running(self) -> bool:
        """Whether it has neither lapsed nor been taken over."""
        series, kept = self.series, self.context.books.last_day(self.context.as_of)
        return not series.is_replaced and series.rhythm.is_running(self.leg.date, kept)

    @property
    def due(self) -> date | None:
        """When the next payment is expected."""
        first = self.context.period.first if self.context.period else None
        days = self.series.rhythm.days_after(self.series.days) if self.is_running else ()
        return next((day for day in days if first is None or day >= first), None)

    @property
    def _repriced(self) -> int | None:
        """The latest payment at a new price. A bill that always varies has no price."""
        sizes = [*map(size_of, self.series.payments)]
        steps = [place for place in range(1, len(sizes)) if sizes[place] != sizes[place - 1]]
        return steps[-1] if steps and 3 * len(steps) <= len(sizes) else None

    @property
    def repriced(self) -> date | None:
        """When a fixed price last changed."""
        return None if self._repriced is None else self.series.payments[self._repriced][0].date

    @property
    def rise(self) -> Money | None:
        """By how much it changed then."""
        place = self._repriced
        return None if place is None else self.price(place) - self.price(place - 1)


def _open(source: Source, context: Context) -> Items:
    day = min(context.as_of, context.today)
    books, owed = context.books, context.with_role("payable")
    found = books.derived(("series", day, owed), lambda: recurrences(books, day, owed))
    rows = [SeriesRow(series, context) for series in found]
    rows.sort(key=lambda row: -size_of(row.series.payments[-1]))
    chosen = [row for row in rows if context.passes(row.leg.transaction)]
    return Items(source=source, context=context, items=chosen)


def _kind(row: SeriesRow, column: str) -> tuple[bool, str | None]:
    """Only what is stated for the same length of time adds up."""
    is_income = row.context.books.root(row.leg.account) == "income"
    return is_income, None if column in ("monthly", "yearly") else row.series.rhythm.name


def _detail(row: SeriesRow, say: Say) -> str:
    price = f"{say(row.price(-1))} every {row.series.rhythm.name}"
    return f"{price}, next on {row.due}" if row.due else f"{price}, last on {row.leg.date}"


def _summary(rows: Sequence[SeriesRow], _: Say, context: Context) -> Summary | None:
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
