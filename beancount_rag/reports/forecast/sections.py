"""A forecast as the sections of a report."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from decimal import Decimal, localcontext
from functools import partial

from beancount_rag.query.context import Context
from beancount_rag.query.evidence import Evidence
from beancount_rag.query.tree import Query
from beancount_rag.reports import report
from beancount_rag.reports.forecast.answers import rounded
from beancount_rag.reports.forecast.assumptions import Assumption, Kind
from beancount_rag.reports.forecast.due import Due
from beancount_rag.reports.forecast.gathering import Outlook
from beancount_rag.reports.forecast.horizon import Horizon
from beancount_rag.reports.forecast.movements import rows_of
from beancount_rag.reports.forecast.pool import balances_before
from beancount_rag.reports.forecast.projection import Projection
from beancount_rag.reports.forecast.spread import CHANCE
from beancount_rag.reports.report import Figure, Line, Row, Table, Tile
from beancount_rag.text.money import EXACT, to_cents
from beancount_rag.text.periods import period_of

_TITLES: dict[Kind, str] = {
    "recurring": "Recurring income and bills",
    "invoice": "Open invoices and bills",
    "card": "Owed on cards",
    "dated": "Entries dated ahead",
    "typical": "Everything else",
    "caution": "Not counted on",
    "unusual": "Unusual entries",
}
#: The chart shows so many days that are past.
_PAST = 90


def _evidence(query: Query, context: Context) -> Evidence:
    with context.with_new_log() as own, localcontext(EXACT):
        return rows_of(query, own).evidence()


def _figure(amount: Decimal, currency: str, one: Assumption | None, context: Context) -> Figure:
    amounts = {currency: to_cents(amount)}
    if one is None:
        return Figure(amounts=amounts, is_change=True)
    cite = partial(_evidence, one.query, context)
    return Figure(amounts=amounts, is_change=True, query=one.query, cite=cite)


def _estimate(number: Decimal, currency: str) -> Figure:
    return Figure(amounts={currency: rounded(number)}, is_estimate=True)


def estimates(projection: Projection, horizon: Horizon, last: date, currency: str) -> list[Tile]:
    """The balance on the last day, and at its lowest if that is another."""

    def tile(label: str, place: int) -> Tile:
        edges = (("Low", projection.low[place]), ("High", projection.high[place]))
        beside = [(name, _estimate(number, currency)) for name, number in edges]
        figure = _estimate(projection.line[place], currency)
        return Tile(f"{label} {projection.day(place)}", figure, beside)

    lowest, end = projection.lowest(horizon.first, last), projection.place(last)
    since = f" from {horizon.first}" * (horizon.first > horizon.now)
    return [
        *[tile(f"Lowest{since}, around", lowest)] * (0 < lowest < end),
        tile("Estimate for", end),
    ]


def chart(
    outlook: Outlook, projection: Projection, last: date, marks: list[tuple[date, str]]
) -> Line:
    """The balance as a line: booked up to the start, and estimated up to `last`."""
    pool, count = outlook.pool, projection.place(last) + 1
    known = min(_PAST, (pool.start - outlook.history[0].day).days) + 1
    past = [*map(to_cents, balances_before(pool, outlook.history, known)[:-1])]
    line, low, high = (
        [*past, *own[:count]] for own in (projection.line, projection.low, projection.high)
    )
    days = [pool.start + timedelta(place) for place in range(-len(past), count)]
    legend = f"Range, meant to hold {CHANCE}% of the time"
    return Line(
        "Booked, then estimated", pool.currency, days, line, low, high, legend, pool.start, marks
    )


def by_month(projection: Projection, last: date, currency: str) -> Table:
    """The estimate and its range at the end of each month."""
    rows, day = [], projection.start
    while day < last:
        day = min(period_of(day + timedelta(1), "month").last or last, last)
        edges = (projection.line, projection.low, projection.high)
        rows.append(
            Row(str(day), [_estimate(own[projection.place(day)], currency) for own in edges])
        )
    return Table("", ["Day", "Estimate", "Low", "High"], rows)


def due_table(title: str, dues: Sequence[Due], currency: str, context: Context) -> Table:
    """The expected payments as a table."""
    rows = [
        Row(
            due.name,
            [
                Figure(date=due.day),
                _figure(due.amount, currency, due.assumption, context),
                due.remark,
            ],
        )
        for due in dues
    ]
    return Table(title, ["Payment", "Day", "Amount", "Remark"], rows)


def assumed(
    assumptions: Sequence[Assumption], currency: str, context: Context
) -> Iterator[report.Assumptions]:
    """The assumptions, with a block for each kind."""
    for kind, title in _TITLES.items():
        own = [
            report.Assumption(
                one.key,
                f"{one.name}{f', {one.pace}' * bool(one.pace)}. {one.basis}",
                _figure(one.amount, currency, one, context),
                is_dropped=not one.is_counted,
                is_changed=one.is_changed,
            )
            for one in assumptions
            if one.kind == kind
        ]
        if own:
            yield report.Assumptions(title, own)
