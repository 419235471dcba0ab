"""Fava's budgets, against what was spent."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from functools import cached_property
from typing import Self

import numpy as np

from beancount_rag.ledger.accounts import is_under
from beancount_rag.ledger.books import FLOW_ROOTS
from beancount_rag.ledger.budgets import INTERVALS, directive_of, interval_name
from beancount_rag.ledger.fava_helpers import budgeted
from beancount_rag.query.arithmetic import ratios
from beancount_rag.query.context import Context
from beancount_rag.query.evidence import Evidence
from beancount_rag.query.intervals import Span, when_of
from beancount_rag.query.postings import Postings
from beancount_rag.query.sources import postings
from beancount_rag.query.sources.register import Register
from beancount_rag.query.table import Items, Say, Source, Summary, Values, attribute, each
from beancount_rag.query.valuation import valued
from beancount_rag.query.values import Money
from beancount_rag.text import money
from beancount_rag.text.money import Amounts
from beancount_rag.text.periods import ONE_DAY, Period


@dataclass(frozen=True, eq=False)
class Budget:
    """One account's budget over some days. As in Fava, it includes the account's children."""

    account: str
    interval: str
    span: Span
    context: Context

    @cached_property
    def _accounts(self) -> list[str]:
        return [name for name in self.context.books.budgets if is_under(name, self.account)]

    @cached_property
    def limit(self) -> Money:
        """What may be spent. It is positive, however a budget for income is written."""
        books, first, last = self.context.books, self.span.first, self.span.last
        each_one = (budgeted(books.budgets, name, first, last) for name in self._accounts)
        amounts = money.total({unit: abs(n) for unit, n in own.items() if n} for own in each_one)
        return self._valued(amounts)

    def _valued(self, amounts: Amounts) -> Money:
        context, day = self.context, min(self.span.last, self.context.today)
        value = valued(amounts, day, context.currency, context.books, held=True)
        return replace(value, is_quotient=True)

    @property
    def _currency(self) -> str | None:
        """The one currency in which the budget is set, if there is one."""
        return next(iter(self.limit.booked)) if len(self.limit.booked) == 1 else None

    @cached_property
    def _postings(self) -> Postings:
        context, books = replace(self.context, period=self.span.period), self.context.books
        context = context.converting(self._currency) if self._currency else context
        root = books.root(self.account)
        source, sign = postings.SOURCES["postings"], -1 if root == "income" else 1
        is_flow = root in FLOW_ROOTS
        every = (
            postings.flows((root,), sign, source, context)
            if is_flow
            else source.open(source, context)
        )
        assert isinstance(every, Postings)
        own = postings.on_accounts(books.with_children([self.account]))
        return every.selected(
            replace(every.query, conditions=(*every.query.conditions, own))
        ).in_money()

    @cached_property
    def spent(self) -> Money:
        """What was spent, in the budget's currency and then converted as the budget is."""
        table = self._postings
        table.check()
        spent = table.sums("amount", table.every_row(), np.zeros(len(table), np.intp), 1)[0]
        if self._currency is None:
            return spent
        for note in sorted(spent.notes):
            self.context.note(note)
        return self._valued(spent.valued or {self._currency: Decimal(0)})

    @property
    def left(self) -> Money:
        """The limit less what was spent."""
        return self.limit - self.spent

    @property
    def evidence(self) -> Evidence:
        """The postings that count, and the directives that set the budget."""
        books = self.context.books
        set_by = (b for name in self._accounts for b in reversed(books.budgets[name]))
        directives = [
            directive_of(one, books) for one in set_by if one.date_start <= self.span.last
        ]
        return Evidence(self._postings.evidence().parts, tuple(directives))


def _used(spent: Money, limit: Money, context: Context) -> Decimal | None:
    (ratio,) = ratios(Values("money", [spent]), Values("money", [limit]), context).values
    return None if ratio is None else 100 * ratio


def _outermost(rows: Sequence[Budget]) -> list[Budget]:
    def is_inside(row: Budget) -> bool:
        above = (one for one in rows if one is not row and is_under(row.account, one.account))
        return any(one.account != row.account or one.span == row.span for one in above)

    return [row for row in rows if not is_inside(row)]


@dataclass(frozen=True, kw_only=True)
class Budgets(Items):
    """A table of budgets, of which a parent's includes its children's."""

    def addable(self) -> Self:
        rows = _outermost(self.items)
        return self.take(np.flatnonzero([row in rows for row in self.items]))

    def in_own_periods(self) -> Self:
        """A row for each month of a monthly budget, and so on, up to today."""
        context, rows = self.context, []
        for row in self.items:
            began = context.books.budgets[row.account][0].date_start
            day = max(began, (context.period.first or began) if context.period else row.span.first)
            while day <= min(row.span.last, context.today):
                rows.append(replace(row, span=context.span(day, row.interval)))
                day = rows[-1].span.last + ONE_DAY
        return replace(self, items=[row for row in rows if row.limit])


def _open(source: Source, context: Context) -> Budgets:
    books, asked, rows = context.books, context.period or Period(), []
    day = max(min(asked.last or context.today, context.today), asked.first or date.min)
    for account, budgets in sorted(books.budgets.items()):
        current = [budget for budget in budgets if budget.date_start <= day] or budgets[:1]
        interval = INTERVALS[interval_name(current[-1], books)]
        span = context.span(day, interval)
        if asked.first:
            period = Period(asked.first, asked.last or day)
            span = Span.of(period, when_of(period).value)
        if (row := Budget(account, interval, span, context)).limit:
            rows.append(row)
    if context.passing is not None:
        rows = [
            r
            for r in rows
            if len(r.evidence.ids) or any(map(context.passes, r.evidence.directives))
        ]
    return Budgets(source=source, context=context, items=rows)


def _standing(spent: Money, limit: Money, say: Say, context: Context) -> Summary:
    used = _used(spent, limit, context)
    used = used and used.quantize(Decimal("0.01"))
    gap = f"over by {say(spent - limit)}" if (used or 0) > 100 else f"{say(limit - spent)} left"
    share = "" if used is None else f", or {used}%"
    return Summary(f"{say(spent)} used of {say(limit)}{share}; {gap}", used)


def _summary(rows: Sequence[Budget], say: Say, context: Context) -> Summary | None:
    for row in rows:
        if (began := context.books.budgets[row.account][0].date_start) > row.span.first:
            context.note(f"The budget for {row.account} begins on {began}.")
    if len({(row.span, context.books.root(row.account)) for row in rows}) != 1:
        return None
    outer = _outermost(rows)
    spent, limit = Money.total(r.spent for r in outer), Money.total(r.limit for r in outer)
    text, used = _standing(spent, limit, say, context)
    return Summary(f"For {rows[0].span.label}: {text}.", used)


SOURCES = {
    "budgets": Register(
        meaning="each budget over a period, by default its own current one",
        noun="budget",
        row="budget",
        preposition="for",
        fields={
            "account": attribute("account", "the budget's account", "account"),
            "interval": attribute("text", "day, week, month, quarter or year", "interval"),
            "period": attribute("period", "the days that it is taken over", "span"),
            "budget": attribute("money", "what may be spent in them", "limit"),
            "spent": attribute("money", "what was spent", "spent"),
            "left": attribute("money", "the budget less that", "left"),
            "used": each(
                "percent", "the share spent", lambda r: _used(r.spent, r.limit, r.context)
            ),
        },
        main="budget",
        label="account",
        open=_open,
        detail=lambda row, say: _standing(row.spent, row.limit, say, row.context).text,
        detailed=("budget", "spent", "left", "used"),
        kind_of=lambda row, _: (row.span, row.context.books.root(row.account)),
        unlike="This adds up budgets over different periods, or for income and for spending.",
        summary=_summary,
    )
}
