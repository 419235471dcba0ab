"""Wages, and the taxes that were withheld from them or paid otherwise."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from beancount_rag.ask.link.tax_years import year_of
from beancount_rag.ledger.books import Books
from beancount_rag.query import tree
from beancount_rag.query.tree import Expression
from beancount_rag.reports.periods import ends
from beancount_rag.reports.report import Block, Row, Section, Table
from beancount_rag.reports.runner import Runner
from beancount_rag.reports.tax.flows import Flows
from beancount_rag.reports.tax.kinds import Kinds, among
from beancount_rag.text.periods import Period


def _named_year(period: Period, accounts: frozenset[str], books: Books) -> int | None:
    """The year by which the accounts call this period, if it is a year long."""
    first, last = ends(period)
    if period.grain != "year":
        return None
    if first.year == last.year:
        return first.year
    # Some name a split year for its start, and some for its end.
    years = Counter(
        year
        for name in accounts
        if (year := year_of(name)) in (first.year, last.year)
        for leg in books.legs_in[name]
        if leg.date in period
    )
    return max(years, key=years.__getitem__, default=last.year)


class _OfTheYear:
    """Sums of some accounts: by the year in their names, or where they have none by date."""

    def __init__(self, side: str, accounts: frozenset[str], flows: Flows) -> None:
        self._side, self._flows, self._books = side, flows, flows.runner.context.books
        year = _named_year(flows.period, accounts, self._books)
        self._named = frozenset(name for name in accounts if year and year_of(name) == year)
        self._dated = frozenset(name for name in accounts if not year or year_of(name) is None)
        if self._named:
            flows.runner.note(
                f"Under wages and taxes, an account with {year} in its name counts whole, whatever"
                " the dates of its entries, and one with another year does not count."
            )

    def _queries(self, conditions: Sequence[Expression], *by: str) -> Iterator[Expression]:
        if self._named:
            own = among(self._named, self._books)
            yield self._flows.runner.query(self._side, None, own, *conditions, by=by)
        if self._dated:
            yield self._flows.query(self._side, among(self._dated, self._books), *conditions, by=by)

    def table(self, title: str, columns: dict[str, Sequence[Expression]]) -> Iterator[Table]:
        """Each column has its conditions. The last must have none."""
        runner, found = self._flows.runner, []
        for parts in zip(*(self._queries(own, "account") for own in columns.values()), strict=True):
            sums = [*map(runner.breakdown, parts)]
            found += [Row(k[0], [own[k] for own in sums], account=k[0]) for k in sums[-1]]
        rows = sorted(found, key=lambda row: row.label)
        if rows[1:]:
            each = ([*self._queries(own)] for own in columns.values())
            totals = [tree.Arithmetic("+", *own) if own[1:] else own[0] for own in each]
            rows.append(Row("All", [*map(runner.figure, totals)], is_total=True))
        if rows:
            yield Table(title, ["Account", *columns], rows)


def _rest_of_pay(on_payslip: Expression, kinds: Kinds, flows: Flows) -> Iterator[Table]:
    runner, books = flows.runner, flows.runner.context.books
    others = [on_payslip, tree.Not(tree.named("root", ["income"]))]
    others += [tree.Not(among(kinds.taxes, books))] if kinds.taxes else []
    sums = runner.breakdown(runner.query("postings", flows.period, *others, by=["account"]))
    if rows := [Row(name, [own], account=name) for (name,), own in sums.items() if not own.is_zero]:
        yield Table("Where the rest of the pay went, by date", ["Account", "Amount"], rows)


def wages(flows: Flows, kinds: Kinds, runner: Runner) -> Section:
    """The section on wages and taxes."""
    blocks: list[Block] = [*_OfTheYear("income", kinds.wages, flows).table("Wages", {"Gross": []})]
    taxes = _OfTheYear("spending", kinds.taxes, flows)
    if not blocks:
        return Section("wages", "Taxes", [*taxes.table("", {"Amount": []})])
    on_payslip = tree.With(among(kinds.wages, runner.context.books))
    columns: dict[str, Sequence[Expression]] = {
        "Withheld from pay": [on_payslip],
        "Otherwise": [tree.Not(on_payslip)],
        "In all": [],
    }
    blocks += [*taxes.table("Taxes", columns), *_rest_of_pay(on_payslip, kinds, flows)]
    return Section("wages", "Wages and withholding", blocks)
