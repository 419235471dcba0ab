"""A year's income and spending, as booked or as paid."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from beancount_rag.query import tree
from beancount_rag.query.tree import Expression
from beancount_rag.reports.categories import categories
from beancount_rag.reports.render.words import said
from beancount_rag.reports.report import Block, FavaLink, Row, Section, Table, Tile, Tiles
from beancount_rag.reports.runner import Runner
from beancount_rag.reports.tax.kinds import Kinds, among
from beancount_rag.text.periods import Period

_MOST_PAYERS = 25
_ON_A_CASH_BASIS = {"income": ("received", "income"), "spending": ("paid", "expenses")}


@dataclass(frozen=True)
class Flows:
    """Income and spending of a period, on the accrual or the cash basis."""

    period: Period
    basis: str
    runner: Runner

    def query(
        self,
        side: str,
        *conditions: Expression,
        by: Sequence[Expression | str] = (),
        basis: str | None = None,
    ) -> Expression:
        """A sum of income or of spending. Sales tax that moved with it is left out."""
        if (basis or self.basis) == "cash":
            side, root = _ON_A_CASH_BASIS[side]
            conditions = (tree.named("root", [root]), *conditions)
        return self.runner.query(side, self.period, *conditions, by=by)

    def by_account(self, title: str, side: str, condition: Expression) -> Iterator[Table]:
        """A table, if any of the accounts has something."""
        sums = self.runner.breakdown(self.query(side, condition, by=["account"]))
        rows = [Row(name, [own], account=name) for (name,), own in sorted(sums.items())]
        if rows[1:]:
            rows.append(Row("All", [sums.total], is_total=True))
        if rows:
            yield Table(title, ["Account", "Amount"], rows)

    def _tile(self, side: str) -> Tile:
        other = "cash" if self.basis == "accrual" else "accrual"
        own, beside = (self.runner.figure(self.query(side, basis=b)) for b in (self.basis, other))
        label = f"{side.capitalize()}, {self.basis} basis"
        return Tile(label, own, [(f"On the {other} basis", beside)] * (said(own) != said(beside)))

    def _tree(self, side: str) -> list[Block]:
        found = categories([(lambda by: self.query(side, by=by), False)], self.runner)
        total = Row(side.capitalize(), [self.runner.figure(self.query(side))], is_total=True)
        return [Table("", ["Account", "Amount"], [total, *(one.row for one in found)])] * bool(
            found
        )

    def _payers(self) -> Iterator[Table]:
        sums = self.runner.breakdown(self.query("income", by=["payee"]))
        names = [name for (name,), own in sums.items() if name and not own.is_zero][:_MOST_PAYERS]
        rows = [Row(name, [sums[name,]]) for name in names]
        if not rows:
            return
        rest = self.runner.figure(self.query("income", tree.Not(tree.named("payee", names))))
        rows += [Row("Others, and entries without a payee", [rest])] * (not rest.is_zero)
        yield Table("By payer", ["Payee", "Amount"], rows)

    def income(self) -> Section:
        """The section on income, by account and by payer."""
        blocks = [Tiles([self._tile("income"), self._tile("spending")]), *self._tree("income")]
        links = [FavaLink("Income statement", "income_statement", self.period)]
        own = links if self.basis == "accrual" else []
        return Section("income", "Income by source", [*blocks, *self._payers()], own)

    def spending(self) -> Section:
        """The section on all spending, by account."""
        return Section("spending", "All spending", self._tree("spending"))

    def investments(self, kinds: Kinds) -> Section:
        """The section on dividends and interest."""
        books, both = (
            self.runner.context.books,
            {"Dividends": kinds.dividends, "Interest": kinds.interest},
        )
        tables = [
            table
            for title, accounts in both.items()
            if accounts
            for table in self.by_account(title, "income", among(accounts, books))
        ]
        return Section("investments", "Dividends and interest", tables)

    def summary(self) -> str:
        """Income and spending in one sentence."""
        income, spending = (self.runner.figure(self.query(side)) for side in _ON_A_CASH_BASIS)
        counts = "when it is paid" if self.basis == "cash" else "when it is booked"
        return (
            f"On the {self.basis} basis, where an invoice counts {counts}, income was"
            f" {said(income)} and spending {said(spending)}."
        )
