"""A report's figures, held against those of Fava's own reports and of beanquery."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

import beanquery
from beancount.core.account import parents
from fava.core import FavaLedger
from fava.core.tree import Tree

from beancount_rag.ask.snapshot import Snapshot
from beancount_rag.ledger.books import BALANCE_ROOTS, FLOW_ROOTS
from beancount_rag.ledger.closing import closing_transactions
from beancount_rag.query.view import View
from beancount_rag.reports.making import make_report
from beancount_rag.reports.periods import ends
from beancount_rag.reports.report import Cell, Figure, Report, Row, Table, Tiles
from beancount_rag.reports.request import ReportRequest, ReviewRequest, TaxRequest
from beancount_rag.review.queue import Queue
from beancount_rag.text import money
from beancount_rag.text.money import Amounts

#: A posting is kept to 18 places here, and Beancount can work out one with more.
_PLACES = 12


class Pair(NamedTuple):
    """One figure, in each commodity that is money."""

    peer: str
    what: str
    ours: Amounts
    theirs: Amounts


def _rows(report: Report, key: str, table: int = 0) -> list[Row]:
    blocks = (
        block for section in report.sections if section.key == key for block in section.blocks
    )
    tables = [block for block in blocks if isinstance(block, Table)]
    return [*tables[table].rows] if tables[table:] else []


@dataclass
class Peers:
    """Fava and beanquery on one ledger, which they load themselves."""

    path: Path
    snapshot: Snapshot
    today: date

    def __post_init__(self) -> None:
        self._fava, books = FavaLedger(str(self.path)), self.snapshot.books
        # The reports leave closing entries out, where the peers would show a closed year as zero.
        closing = (books.transactions[place].meta for place in closing_transactions(books))
        self.closing = {(meta["filename"], meta["lineno"]) for meta in closing}
        entries, options = self._unclosed(self._fava.all_entries), self._fava.options
        self._bql = beanquery.connect("beancount:", entries=entries, errors=[], options=options)

    def _unclosed(self, entries: Any) -> list[Any]:
        return [e for e in entries if (e.meta["filename"], e.meta["lineno"]) not in self.closing]

    def _kept(self, amounts: Any, sign: int = 1, places: int = _PLACES) -> Amounts:
        is_money = self.snapshot.books.is_money
        rounded = {unit: round(sign * n, places) for unit, n in amounts.items()}
        return {unit: n for unit, n in rounded.items() if n and is_money(unit)}

    def _by_account(self, where: str, of: str = "units(position)") -> dict[str, Amounts]:
        found = self._bql.execute(f"SELECT account, sum({of}) WHERE {where} GROUP BY account")
        return {
            account: money.total({p.units.currency: p.units.number} for p in positions)
            for account, positions in found.fetchall()
        }

    def _report(self, request: ReportRequest) -> Report:
        view = View(conversion="units")
        return make_report(request, self.snapshot, Queue(self.path), self.today, view)

    def _comparer(
        self, report: Report, *, with_balances: bool = False
    ) -> Callable[..., Iterator[Pair]]:
        (first, last), books = ends(report.period), self.snapshot.books
        tree = Tree(self._unclosed(self._fava.get_filtered(time=f"{first} - {last}").entries))
        flows = self._by_account(f"date >= {first} AND date <= {last}")
        balances = self._by_account(f"date <= {last}") if with_balances else {}

        def compare(cell: Cell, sign: int, *names: str, alone: bool = False) -> Iterator[Pair]:
            assert isinstance(cell, Figure)
            ours, what = self._kept(cell.amounts or {}), f"{' and '.join(names)} {report.period}"
            nodes = (tree.get(name) for name in names)
            held = (node.balance if alone else node.balance_children for node in nodes)
            units = money.total({unit: n} for own in held for (unit, _), n in own.items())
            yield Pair("Fava", what, ours, self._kept(units, sign))
            sums = flows if books.root(names[0]) in FLOW_ROOTS else balances
            own = (n for n in sums if n in names or (not alone and {*parents(n)} & {*names}))
            yield Pair("beanquery", what, ours, self._kept(money.total(sums[n] for n in own), sign))

        return compare

    def _statement(self, rows: list[Row], compare: Callable[..., Iterator[Pair]]) -> Iterator[Pair]:
        books = self.snapshot.books
        income, expenses = (books.options[f"name_{root}"] for root in ("income", "expenses"))
        totals = {"Income": [income], "Spending": [expenses], "Result": [income, expenses]}
        for row in rows:
            names = [row.account] if row.account else totals[row.label]
            sign = -1 if books.root(names[0]) == "income" else 1
            yield from compare(row.cells[0], sign, *names, alone=row.label.endswith(" itself"))

    def review(self, period: str) -> Iterator[Pair]:
        """The income statement, each cash account, each debt and the net assets."""
        report = self._report(ReviewRequest(("statement", "cash", "owed"), period))
        compare, books = self._comparer(report, with_balances=True), self.snapshot.books
        yield from self._statement(_rows(report, "statement"), compare)
        for row in _rows(report, "cash"):
            yield from compare(row.cells[-1], 1, row.account, alone=True) if row.account else ()
        for block in (block for section in report.sections for block in section.blocks):
            if isinstance(block, Tiles) and block.tiles[0].label == "Cash":
                roots = (books.options[f"name_{root}"] for root in ("assets", "liabilities"))
                yield from compare(block.tiles[-1].figure, 1, *roots)
            elif isinstance(block, Table) and {"Total", "Owed"} & {*block.columns}:
                place = [*block.columns].index("Total" if "Total" in block.columns else "Owed") - 1
                for row in (row for row in block.rows if row.account):
                    sign = 1 if books.root(str(row.account)) == "assets" else -1
                    yield from compare(row.cells[place], sign, row.account, alone=True)

    def converted(self, period: str) -> Iterator[Pair]:
        """To the cent: income and spending at daily prices, and net assets at the last."""
        request, books = ReviewRequest(("statement", "cash"), period, depth=1), self.snapshot.books
        report = make_report(request, self.snapshot, Queue(self.path), self.today)
        (first, last), (flows, held) = ends(report.period), (s.blocks[0] for s in report.sections)
        assert isinstance(flows, Tiles)
        assert isinstance(held, Tiles)
        to, days = f"convert(position, '{books.currency}'", f"date >= {first} AND date <= {last}"
        moved = self._by_account(days, f"{to}, date)")
        worth = self._by_account(f"date <= {last}", f"{to}, {last})")
        for tile, sums, roots, sign in (
            (flows.tiles[0], moved, ["income"], -1),
            (flows.tiles[1], moved, ["expenses"], 1),
            (held.tiles[-1], worth, BALANCE_ROOTS, 1),
        ):
            theirs = money.total(own for name, own in sums.items() if books.root(name) in roots)
            both = self._kept(tile.figure.amounts, 1, 2), self._kept(theirs, sign, 2)
            yield Pair("beanquery", f"{tile.label} {report.period}", *both)

    def tax(self, year: str) -> Iterator[Pair]:
        """Income and spending by account, dividends, interest, and what sold lots had cost."""
        report = self._report(TaxRequest(period=year))
        compare, (first, last) = self._comparer(report), ends(report.period)
        by_account = _rows(report, "spending")
        by_account += [row for row in _rows(report, "income") if row.account or row.is_total]
        yield from self._statement(by_account, compare)
        for row in (*_rows(report, "investments"), *_rows(report, "investments", 1)):
            yield from compare(row.cells[0], -1, row.account, alone=True) if row.account else ()
        moved = {
            leg.transaction.meta["lineno"]
            for own in self.snapshot.books.rearrangements
            for leg in own
        }
        where = f"number < 0 AND cost_number IS NOT NULL AND date >= {first} AND date <= {last}"
        where += "".join(f" AND entry_meta('lineno') != {line}" for line in sorted(moved))
        totals = [row.cells[0] for row in _rows(report, "sales") if row.is_total]
        ours = next((cell.amounts or {} for cell in totals if isinstance(cell, Figure)), {})
        theirs = self._kept(money.total(self._by_account(where, "cost(position)").values()), -1)
        if ours or theirs:
            yield Pair("beanquery", f"cost of sold lots {report.period}", self._kept(ours), theirs)
