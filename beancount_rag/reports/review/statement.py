"""Income, spending and the result, beside those of earlier periods."""

from __future__ import annotations

from collections.abc import Sequence
from decimal import Decimal
from functools import partial

from beancount_rag.query.intervals import spans_between
from beancount_rag.query.tree import Expression
from beancount_rag.reports.categories import Category, Column, categories
from beancount_rag.reports.periods import ends, name_of, named_period
from beancount_rag.reports.render.words import said
from beancount_rag.reports.report import (
    Bars,
    Block,
    FavaLink,
    Figure,
    Row,
    Section,
    Table,
    Tile,
    Tiles,
)
from beancount_rag.reports.runner import Runner, minus
from beancount_rag.text.periods import STEPS, Period

SIDES = {"income": "Income", "spending": "Spending"}
_TOTALS = SIDES | {"profit": "Result"}


def _as_far_as(period: Period, other: Period, runner: Runner) -> Period:
    """An earlier period of the same length, only as far as this one has come."""
    today, (first, last), (start, stop) = runner.context.today, ends(period), ends(other)
    if last <= today or stop >= first or abs((last - first) - (stop - start)).days > 3:
        return other
    runner.note("Earlier periods are taken only as far as this one has come.")
    is_year = other == period.earlier("year")
    return Period(start, min(stop, today - STEPS["year"] if is_year else start + (today - first)))


def _earlier(period: Period, runner: Runner) -> list[Period]:
    """The period before and a year earlier, where the books reach back to them."""
    others = dict.fromkeys([period.earlier(), period.earlier("year")])
    return [own for own in others if runner.context.opened <= ends(own)[1] < ends(period)[0]]


class Statement:
    """An income statement. Its columns: the period, the one before, the change, and any other."""

    def __init__(self, period: Period, against: str | None, depth: int | None, runner: Runner):
        self.period, self._depth, self._runner = period, depth, runner
        others = [named_period(against, runner)] if against else _earlier(period, runner)
        self.earlier = [_as_far_as(period, other, runner) for other in others]
        opened = runner.context.opened
        for other in self.earlier:
            if ends(other)[0] < opened:
                runner.note(f"The books begin in {opened:%B %Y}, so an earlier figure is partial.")
        names = [name_of(own, runner) for own in (period, *self.earlier)]
        self.headings = [*names[:2], *["Change"] * bool(self.earlier), *names[2:]]
        self._categories: dict[str, list[Category]] = {}
        self.totals = {source: self.figures(source) for source in _TOTALS}

    def columns(self, source: str, *conditions: Expression) -> list[Column]:
        """The query of each column, for the rows that meet the conditions."""

        def summed(period: Period, by: Sequence[Expression]) -> Expression:
            return self._runner.query(source, period, *conditions, by=by)

        def change(by: Sequence[Expression]) -> Expression:
            return minus(summed(self.period, by), summed(self.earlier[0], by))

        own: list[Column] = [(partial(summed, p), False) for p in (self.period, *self.earlier)]
        return [*own[:2], (change, True), *own[2:]] if self.earlier else own

    def figures(self, source: str, *conditions: Expression, count: int = 4) -> list[Figure]:
        """The totals of the first `count` columns."""
        columns = self.columns(source, *conditions)[:count]
        return [self._runner.figure(query(()), is_change=change) for query, change in columns]

    def categories(self, source: str) -> list[Category]:
        """The accounts of income or of spending, as a tree."""
        if source not in self._categories:
            self._categories[source] = categories(self.columns(source), self._runner, self._depth)
        return self._categories[source]

    def _trend(self) -> list[Bars]:
        """By month for a year up to the period's end, or by year for a much longer period."""
        runner, (first, last) = self._runner, ends(self.period)
        context, last = runner.context, min(last, runner.context.today)
        interval = "year" if (last - first).days > 3 * 366 else "month"
        year_ago = last.replace(day=1) - STEPS["month"] * 11
        first = max(min(first, year_ago), context.opened)
        spans = [*spans_between(first, last, interval, context.books.fiscal_year_end)][-60:]
        if first > last or len(spans) < 3:
            return []
        series: list[tuple[str, list[Decimal]]] = []
        for source, name in SIDES.items():
            sums = runner.breakdown(runner.query(source, Period(first, last), by=[interval]))
            if sums.total and {*(sums.total.amounts or ())} - {runner.currency}:
                runner.note(f"The chart shows only what is in {runner.currency}.")
            series.append((name, [runner.size(sums[span,]) for span in spans]))
        labels = [span.label for span in spans]
        drawn = any(any(values) for _, values in series)
        return [Bars(f"By {interval}", runner.currency, labels, series)] * drawn

    def section(self) -> Section:
        """The statement with its headline figures and its trend."""
        tiles, rows = [], []
        for source, name in _TOTALS.items():
            now, *others = self.totals[source]
            beside = zip(self.headings[1:], others, strict=True)
            tiles.append(Tile(name, now, [pair for pair in beside if not pair[1].is_change]))
            rows.append(Row(name, self.totals[source], is_total=True))
            rows += [one.row for one in self.categories(source)] if source in SIDES else []
        blocks: list[Block] = [Tiles(tiles), *self._trend()]
        blocks.append(Table("", ["Account", *self.headings], rows))
        days = self.period.within(Period(None, self._runner.context.today))
        link = FavaLink("Income statement", "income_statement", days)
        return Section("statement", "Income and spending", blocks, [link])

    def summary(self) -> str:
        """Income, spending and the result in two sentences."""
        income, spending, result = (own[0] for own in self.totals.values())
        if not result.cite():
            return f"No income or spending is recorded {self.period}."
        is_over = ends(self.period)[1] <= self._runner.context.today
        text = "Income was" if is_over else "So far, income was"
        text += f" {said(income)} and spending {said(spending)}."
        text += f" The result is {said(result)}"
        if self.earlier:
            text += f", against {said(self.totals['profit'][1])} for {self.headings[1]}"
        return f"{text}."
