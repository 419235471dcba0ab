"""Open invoices and bills, and how long such take to be paid."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from statistics import median_low

from beancount_rag.query import tree
from beancount_rag.query.context import Context
from beancount_rag.query.parts import exactly
from beancount_rag.query.sources.invoices import InvoiceRow, moves_money
from beancount_rag.query.table import Items
from beancount_rag.reports.forecast.assumptions import Assumption, Payment
from beancount_rag.reports.forecast.movements import ZERO, query_of, rows_of
from beancount_rag.reports.forecast.pool import Pool
from beancount_rag.text.periods import Period
from beancount_rag.text.phrasing import counted

#: The days to payment of an invoice without a due date, where none was ever paid.
_USUAL_TERMS = 30
#: What is this many days later than expected is no longer counted on.
GIVEN_UP = 90
#: So many of the latest paid invoices show how a party pays.
_LATEST = 12
#: An account with more open items that have no due date is a running tab, and one assumption.
_MOST_LISTED = 3


@dataclass(frozen=True)
class Terms:
    """How the invoices or bills of one account are paid."""

    account: str
    #: The usual days from an invoice's date, and from its due date, to its payment.
    age: int
    late: int
    slack: int

    def payment(self, day: date, amount: Decimal) -> Payment:
        """The payment that an invoice of this day leads to."""
        return Payment(day, day + timedelta(self.age), amount, self.account, self.slack)


def invoices_on(day: date, accounts: Collection[str], context: Context) -> list[InvoiceRow]:
    """The invoices and bills of these accounts, as they stand on a day."""
    if not accounts:
        return []
    query = query_of("invoices", Period(day, day), [exactly(accounts)], context.currency)
    table = rows_of(query, context)
    assert isinstance(table, Items)
    return [*table.items]


def terms_of(accounts: Collection[str], invoices: Sequence[InvoiceRow]) -> dict[str, Terms]:
    """Each account's terms, from its paid invoices, or with too few from all on its side."""
    paid: dict[str, list[InvoiceRow]] = defaultdict(list)
    for row in invoices:
        if not row.is_unpaid and moves_money(row.invoice.payments[-1][0], row.context):
            for key in (row.leg.account, row.leg.account.partition(":")[0]):
                paid[key].append(row)

    def terms(account: str) -> Terms:
        rows = (paid[account] if paid[account][1:] else paid[account.partition(":")[0]])[-_LATEST:]
        ages = [max(int(row.days_since(row.leg.date) or 0), 0) for row in rows] or [_USUAL_TERMS]
        late = [int(row.days_since(due) or 0) for row in rows if (due := row.invoice.due)]
        age = median_low(ages)
        slack = max(median_low(abs(days - age) for days in ages) * 2, 7)
        return Terms(account, age, median_low(late or [0]), slack)

    return {account: terms(account) for account in accounts}


def _expected(row: InvoiceRow, terms: Terms) -> date:
    due = row.invoice.due
    return due + timedelta(terms.late) if due else row.leg.date + timedelta(terms.age)


def _why(row: InvoiceRow, terms: Terms, start: date) -> str:
    due, expected = row.invoice.due, _expected(row, terms)
    said = f"Due on {due}." if due else f"Written on {row.leg.date}, with no due date."
    if (start - expected).days > GIVEN_UP:
        return f"{said} It has been open too long to count on."
    if expected <= start:
        return f"{said} It is later than usual, so the day is a guess."
    if not due:
        return f"{said} Such are taken to be paid after {counted(terms.age, 'day')}."
    habit = f"{counted(abs(terms.late), 'day')} {'late' if terms.late > 0 else 'early'}"
    return f"{said} Earlier ones were paid about {habit}." if terms.late else said


def _payment(row: InvoiceRow, terms: Terms, pool: Pool) -> Payment:
    expected, slack = _expected(row, terms), terms.slack
    if (late := (pool.start - expected).days) >= 0:
        # The later it already is, the longer it may still take.
        wait = min(7 + late // 2, GIVEN_UP // 2)
        expected, slack = pool.start + timedelta(wait), max(slack, wait)
    amount = row.outstanding.valued.get(pool.currency, ZERO) * (1 if row.leg.number > 0 else -1)
    return Payment(row.invoice.due or expected, expected, amount, None, slack)


def _assumption(rows: Sequence[InvoiceRow], terms: Terms, pool: Pool, day: date) -> Assumption:
    first, account = rows[0], terms.account
    party = first.leg.transaction.payee or account
    reference = min(
        first.leg.transaction.links or (), default=first.invoice.number or first.leg.date
    )
    payments = [_payment(row, terms, pool) for row in rows]
    written = tree.When(f"{first.leg.date}..{rows[-1].leg.date}")
    conditions = [exactly([account]), tree.Column("unpaid")]
    if rows[1:]:
        name = f"{account} ({counted(len(rows), 'open item')})"
        conditions.append(tree.Comparison("in", tree.Column("date"), written))
        conditions.append(tree.Not(tree.Has(tree.Column("due"))))
    else:
        name = f"{party} ({first.name})"
        conditions.append(tree.named("invoice", [first.name]))
        conditions.append(tree.Comparison("=", tree.Column("date"), tree.When(str(first.leg.date))))
    query = query_of("invoices", Period(day, day), conditions, pool.currency)
    return Assumption(
        kind="invoice",
        key=account if rows[1:] else f"{party} {reference}",
        name=name,
        amount=sum((payment.amount for payment in payments), ZERO),
        basis=("The oldest: " if rows[1:] else "") + _why(first, terms, pool.start),
        query=tree.piped(query, tree.Get(tree.Column("outstanding"))),
        payments=payments,
        is_counted=(pool.start - _expected(first, terms)).days <= GIVEN_UP,
    )


def open_invoices(
    invoices: Sequence[InvoiceRow], terms: dict[str, Terms], pool: Pool, day: date
) -> Iterator[Assumption]:
    """An assumption for each invoice unpaid on `day`, expected as earlier ones were paid."""
    undated: dict[tuple[str, bool], list[InvoiceRow]] = defaultdict(list)
    for row in invoices:
        if row.is_unpaid and (own := terms.get(row.leg.account)):
            if row.invoice.due:
                yield _assumption([row], own, pool, day)
            else:
                is_old = (pool.start - _expected(row, own)).days > GIVEN_UP
                undated[own.account, is_old].append(row)
    for (account, _), rows in undated.items():
        for part in [rows] if rows[_MOST_LISTED:] else [[row] for row in rows]:
            yield _assumption(part, terms[account], pool, day)
