"""Cash from opening to closing: by account, and by what moved it."""

from __future__ import annotations

from collections.abc import Sequence
from decimal import Decimal
from functools import reduce

from beancount_rag.query import tree
from beancount_rag.query.tree import Expression
from beancount_rag.reports.periods import day_of, ends
from beancount_rag.reports.report import Block, FavaLink, Note, Row, Section, Table, Tile, Tiles
from beancount_rag.reports.runner import Runner, minus
from beancount_rag.text.periods import ONE_DAY, Period

_CASH = tree.named("role", ["cash"])
#: By the role, or else the root, of the accounts on the other side of the cash.
_CAUSES = {
    "income": "Income, as it moved cash",
    "expenses": "Spending, as it moved cash",
    "receivable": "Receivables",
    "payable": "Payables",
    "investments": "Investments, at cost",
    "clearing": "Clearing accounts",
    "tax": "Tax accounts",
    "assets": "Other assets",
    "liabilities": "Cards, loans and other debts",
    "equity": "Equity and opening balances",
}
_NO_CASH = "No account is known to hold cash. Give those that do the role “cash” in taught.toml."


def _by_account(period: Period, days: Sequence[Period], runner: Runner) -> Table:
    sources = [("balances", days[0]), ("inflows", period), ("outflows", period)]
    sources.append(("balances", days[1]))
    columns = [runner.breakdown(runner.query(*own, _CASH, by=["account"])) for own in sources]
    keys = sorted({key for own in columns for key, figure in own.items() if not figure.is_zero})
    rows = [Row(key[0], [own[key] for own in columns], account=key[0]) for key in keys]
    if rows[1:]:
        rows.append(Row("All cash", [own.total for own in columns], is_total=True))
    return Table("", ["Account", "Opening", "In", "Out", "Closing"], rows)


def _causes(period: Period, days: Sequence[Period], runner: Runner) -> Table:
    def moved(kind: Expression, of: str = "", by: Sequence[str] = ()) -> Expression:
        others = runner.query("postings", period, tree.With(_CASH), kind, of=of, by=by)
        return tree.Arithmetic("*", others, tree.Number(Decimal(-1)))

    plain = tree.Not(tree.named("role", ["cash", "investments"]))
    # At cost, since the gain of a sale is among the income.
    invested = moved(tree.named("role", ["investments"]), "weight")
    sums = runner.breakdown(moved(plain, by=("root", "role")), is_change=True)
    found = [(role or root, figure) for (root, role), figure in sums.items()]
    found.append(("investments", runner.figure(invested, is_change=True)))
    found.sort(key=lambda pair: [*_CAUSES].index(pair[0]))
    rows = [Row(_CAUSES[cause], [figure], 1) for cause, figure in found if not figure.is_zero]
    opening, closing = (runner.query("balances", day, _CASH) for day in days)
    unexplained = reduce(minus, [closing, opening, moved(plain), invested])
    rest = runner.figure(unexplained, is_change=True)
    rows += [Row("Exchange rates and rounding", [rest], 1)] * (not rest.is_zero)
    first, last = (
        Row(f"Cash at the end of {day.last}", [runner.figure(query)], is_total=True)
        for day, query in zip(days, (opening, closing), strict=True)
    )
    return Table("What moved it", ["The other side of the entries", "Cash"], [first, *rows, last])


def cash(period: Period, runner: Runner) -> Section:
    """The section on cash, other assets and debts."""
    first, last = ends(period)
    days = [day_of(first - ONE_DAY), day_of(min(last, runner.context.today))]

    def tile(label: str, source: str, *conditions: Expression) -> Tile:
        opening, closing = (runner.figure(runner.query(source, day, *conditions)) for day in days)
        return Tile(label, closing, [("Opening", opening)])

    others = tile("Other assets", "balances", tree.named("root", ["assets"]), tree.Not(_CASH))
    parts = [own for own in (others, tile("Debts", "debts")) if not own.figure.is_zero]
    whole = [tile("Net assets", "balances")] if parts else []
    blocks: list[Block] = [Tiles([tile("Cash", "balances", _CASH), *parts, *whole])]
    if not runner.context.with_role("cash"):
        blocks.append(Note(_NO_CASH))
    elif (accounts := _by_account(period, days, runner)).rows:
        blocks += [accounts, _causes(period, days, runner)]
    link = FavaLink("Balance sheet", "balance_sheet", Period(first, days[1].last))
    return Section("cash", "Cash", blocks, [link])
