"""Rows, listed in a part of a sentence."""

from __future__ import annotations

from dataclasses import replace

from beancount.core import data

from beancount_rag.query import tree
from beancount_rag.query.groups import Groups, label_of
from beancount_rag.query.postings import Postings
from beancount_rag.query.result import Result
from beancount_rag.query.sources.register import Register
from beancount_rag.query.table import Items, Table
from beancount_rag.query.telling.teller import Headline, Teller
from beancount_rag.query.telling.totals import figure_column, total_of
from beancount_rag.text import money
from beancount_rag.text.phrasing import counted, joined, listed


def are_entries(table: Table) -> bool:
    """Whether the rows are transactions with their own amounts."""
    return isinstance(table, Postings) and not table.figures and not table.source.is_state


def entry_said(entry: data.Transaction, headline: Headline) -> str:
    """A transaction's date, payee, narration and amount."""
    amount = money.spoken(headline["amounts"]) if "amounts" in headline else ""
    parts = str(entry.date), entry.payee, entry.narration and f"“{entry.narration}”", amount
    return ", ".join(filter(None, parts))


def rows_said(table: Table, node: tree.Expression, teller: Teller, most: int = 4) -> str:
    """The first rows, each with its figure, and how many more there are."""
    first, source = table.take(table.every_row()[:most]), table.source
    main, said = first.column("value"), []
    is_detailed = isinstance(source, Register) and figure_column(table, node) in source.detailed
    is_of_days = isinstance(table, Groups) and table.time_key is not None
    for place, row in enumerate(teller.rows(first)):
        figure = teller.say(main.values[place], main.type) if main else ""
        if isinstance(first, Items) and source.detail:
            parts = ["" if is_detailed else figure, source.detail(first.items[place], teller.say)]
            said.append(f"{row.label} ({'; '.join(filter(None, parts))})")
        else:
            is_said = is_of_days or (main and main.values[place] == row.date)
            dated = f"on {row.date}" if row.date and not is_said else ""
            said.append(joined(row.label, dated, figure and f"({figure})"))
    return listed(said + [""] * (len(table) - len(said)), most)


def _total(table: Table, node: tree.Expression, teller: Teller) -> tuple[Headline, str]:
    total = total_of(table, node)
    if total is None or total.value is None:
        return {}, ""
    return teller.fields(total.type, total.value), f", {teller.say(total.value, total.type)} in all"


def _entries(table: Postings, node: tree.Expression, teller: Teller) -> Result:
    context, evidence = table.context, replace(table.evidence(), by_date=True)
    total, in_all = _total(table, node, teller)
    best = evidence.citations(context.books, context.log.relevance, 1)
    entry = best[0].entry if best else table.legs[0].transaction
    first, last = (context.books.legs[int(own)].date for own in (table.ids.min(), table.ids.max()))
    dated = f"on {first}" if first == last else f"from {first} to {last}"
    several = f"{counted(len(table), 'transaction')} {dated}{in_all}"
    return Result(
        several if len(table) > 1 else entry_said(entry, total),
        count=len(table),
        date=entry.date,
        name=label_of(context.books.position(entry), "transaction", context),
        evidence=evidence,
        **total,
    )


def _row_noun(table: Table) -> str:
    if not isinstance(table, Groups):
        return table.source.row
    (key, *more) = table.keys
    return key.replace("_", " ") if key.isidentifier() and not more else "row"


def listing(table: Table, node: tree.Expression, teller: Teller) -> Result:
    """A table's rows and headline. The text is only a part of a sentence."""
    if isinstance(table, Postings) and are_entries(table):
        return _entries(table, node, teller)
    rows, text = teller.rows(table), rows_said(table, node, teller)
    if len(rows) == 1:
        headline: Headline = {"count": 1, **teller.first_row(table)}
        return Result(text, rows=rows, evidence=table.evidence(), **headline)
    total, in_all = _total(table, node, teller)
    if not isinstance(node, tree.Sides):
        text = f"{text}. That is {counted(len(rows), _row_noun(table))}{in_all}"
    headline = {"count": len(rows), "name": rows[0].label, **(total or {"date": rows[0].date})}
    return Result(text, rows=rows, evidence=table.evidence(), **headline)
