"""Sales by lot, with their dates, cost, proceeds, gain and holding period."""

from __future__ import annotations

from collections.abc import Iterator

from beancount_rag.query import tree
from beancount_rag.query.tree import Expression
from beancount_rag.reports.render.words import said
from beancount_rag.reports.report import Block, Cell, Note, Row, Section, Table
from beancount_rag.reports.runner import Runner
from beancount_rag.reports.tax.kinds import Kinds, among
from beancount_rag.text.periods import Period
from beancount_rag.text.phrasing import counted

_HAS_COST, _LONG = tree.Has(tree.Column("cost")), tree.Column("long_term")
_MONEY = {"cost": "Cost", "amount": "Proceeds", "gain": "Gain"}
_TERMS: dict[str, list[Expression]] = {
    "A year or less": [tree.Not(_LONG)],
    "Over a year": [_LONG],
    "All": [],
}


def _lots(period: Period, runner: Runner) -> list[Row]:
    def by_lot(column: str, measure: tree.Measure = "sum") -> Expression:
        keys = ["date", "account", "commodity", "acquired", "long_term"]
        return runner.query("sales", period, _HAS_COST, measure=measure, of=column, by=keys)

    units = runner.breakdown(tree.piped(by_lot("units"), tree.Convert("units")))
    sums = [runner.breakdown(by_lot(column)) for column in _MONEY]
    days, rows = runner.breakdown(by_lot("days_held", "max")), []
    for key in units:
        sold, account, _, acquired, is_long = key
        term = "long" if is_long else "short"
        cells: list[Cell] = [
            units[key],
            str(acquired or ""),
            str(sold),
            days.found(key),
            term,
        ]
        rows.append(Row(account, [*cells, *(own[key] for own in sums)], account=account))
    return rows


def _by_term(period: Period, runner: Runner) -> Table:
    rows = [
        Row(
            name,
            [runner.figure(runner.query("sales", period, _HAS_COST, *own, of=c)) for c in _MONEY],
            is_total=not own,
        )
        for name, own in _TERMS.items()
    ]
    return Table("", ["Held", *_MONEY.values()], rows)


def _against_the_books(period: Period, kinds: Kinds, runner: Runner) -> Iterator[Note]:
    """The gain that the entries book can differ from that of the lots, by fees for one."""
    if kinds.gains:
        own = among(kinds.gains, runner.context.books)
        booked = runner.figure(runner.query("income", period, own))
        gain = runner.figure(runner.query("sales", period, _HAS_COST, of="gain"))
        if said(booked) != said(gain):
            yield Note(f"The accounts for gains have {said(booked)}, and the lots {said(gain)}.")


def _caveats(period: Period, runner: Runner) -> None:
    books = runner.context.books
    sold = runner.figure(runner.query("sales", period, _HAS_COST, of="gain")).cite().legs(books)
    runner.note(
        "A gain is the proceeds less the lot's cost, before any fee that is booked apart."
        " “Long” is over a year. No rule on wash sales or on pooling lots is applied."
    )
    if any(leg.posting.cost and leg.posting.cost.currency != runner.currency for leg in sold):
        runner.note("A cost in another currency is converted at the rate on the day of the sale.")
    unpriced = [
        leg
        for leg in sold
        if leg.posting.price is None
        and not any(books.root(g.account) == "income" for g in books.legs_of[leg.transaction_id])
    ]
    if unpriced:
        runner.doubt(
            f"The books have neither a price nor a gain for {counted(len(unpriced), 'sold lot')},"
            " so the cost stands in for the proceeds."
        )


def _exchanges(period: Period, runner: Runner) -> Iterator[Table]:
    def summed(column: str) -> Expression:
        return runner.query("sales", period, tree.Not(_HAS_COST), of=column, by=["commodity"])

    units = runner.breakdown(tree.piped(summed("units"), tree.Convert("units")))
    proceeds = runner.breakdown(summed("amount"))
    if rows := [Row(key[0], [units[key], proceeds[key]]) for key in units]:
        title = "Sold or exchanged without a cost in the books, so with no known gain"
        yield Table(title, ["Commodity", "Units", "Proceeds"], rows)


def sales(period: Period, kinds: Kinds, runner: Runner) -> Section:
    """The section on sales, by holding period and by lot."""
    blocks: list[Block] = []
    if lots := _lots(period, runner):
        columns = ["Account", "Units", "Acquired", "Sold", "Days held", "Term", *_MONEY.values()]
        blocks += [_by_term(period, runner), Table("By lot", columns, lots)]
        blocks += _against_the_books(period, kinds, runner)
        _caveats(period, runner)
    return Section("sales", "Sales by lot", [*blocks, *_exchanges(period, runner)])
