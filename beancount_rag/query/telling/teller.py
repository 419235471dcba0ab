"""Values and rows as one answer shows them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import date
from decimal import ROUND_HALF_UP, Decimal
from typing import Any

from beancount_rag.query import tree
from beancount_rag.query.context import Context
from beancount_rag.query.groups import Groups, label_of
from beancount_rag.query.ordering import row_labels
from beancount_rag.query.postings import Postings
from beancount_rag.query.result import Result, Row
from beancount_rag.query.sentence import Wording
from beancount_rag.query.sizes import Display
from beancount_rag.query.table import Figure, Items, Outcome, Table
from beancount_rag.query.values import Money, Type
from beancount_rag.text import money
from beancount_rag.text.phrasing import sentence

#: An answer's text cuts a long list of names short. Its reading has them all.
WORDS = Wording(most=4)
#: Some of the fields of a `Result`.
Headline = dict[str, Any]


def reading(node: tree.Expression) -> str:
    """What an answer's text begins with."""
    return sentence(WORDS.phrase(node))


def as_percent(number: Decimal) -> Decimal:
    """A percentage, rounded to two places."""
    return number.quantize(Decimal("0.01"), ROUND_HALF_UP) + 0


def _as_count(number: Decimal) -> int | Decimal:
    shown = money.to_cents(number)
    return int(shown) if shown % 1 == 0 else shown.normalize()


def _shown_values(outcome: Outcome) -> Iterator[Any]:
    if isinstance(outcome, Figure):
        yield outcome.value
        for side in outcome.sides or ():
            yield from _shown_values(side)
        if outcome.rows is not None and (outcome.type == "boolean" or outcome.is_picked):
            yield from _shown_values(outcome.rows)
    elif isinstance(outcome, Postings) and not outcome.figures:
        used = outcome.counted(None, None)[0].currencies.used()
        yield Money.unvalued(dict.fromkeys(used, Decimal(0)))
    else:
        if isinstance(outcome, Groups) and outcome.total:
            yield from _shown_values(outcome.total)
        if isinstance(outcome, Groups):
            yield from (value for side in outcome.others.values() for value in side.values)
        for table in filter(None, [outcome, outcome.runners_up]):
            yield from own.values if table.main and (own := table.column(table.main)) else ()


def _sizes(table: Table) -> list[int | None]:
    """The number of transactions in each row."""
    if isinstance(table, Groups):
        return [group.size for group in table.groups]
    is_entries = isinstance(table, Postings) and not table.source.is_state
    return [1 if is_entries else None] * len(table)


def _days(table: Table) -> list[date | None]:
    """The day of each row, unless it stands for a longer time."""
    dates = table.column("date")
    if isinstance(table, Groups):
        is_dated = "day" in table.keys or "period" not in table.key_types.values()
    else:
        is_dated = not (isinstance(table, Postings) and table.source.is_state)
    return [*dates.values] if dates and is_dated else [None] * len(table)


class Teller:
    """Shows the values of one outcome. All its money is shown alike."""

    def __init__(self, outcome: Outcome, context: Context) -> None:
        self.context, self._display = context, Display([*_shown_values(outcome)], context)

    def fields(self, kind: Type, value: Any) -> Headline:
        """The field of a headline that holds a value."""
        if isinstance(value, Money):
            units = {name: money.plain(n) for name, n in value.booked.items() if n}
            return {"amounts": units if kind == "units" and units else self._display.amounts(value)}
        if isinstance(value, bool):
            return {"yes": value}
        if isinstance(value, Decimal):
            is_share = kind == "percent"
            return {"percent": as_percent(value)} if is_share else {"count": _as_count(value)}
        if isinstance(value, date):
            return {"date": value}
        return {} if value is None else {"name": label_of(value, kind, self.context)}

    def amounts_of(self, values: Iterable[Money]) -> list[money.Amounts]:
        """Each value as it is shown."""
        return [*map(self._display.amounts, values)]

    def say(self, value: Any, kind: Type = "money") -> str:
        """A value in words."""
        match self.fields(kind, value):
            case {"amounts": amounts}:
                return money.spoken(amounts)
            case {"count": count}:
                return f"{count:,}"
            case {"percent": percent}:
                return f"{percent}%"
            case {"yes": yes}:
                return "yes" if yes else "no"
            case {"date": shown} | {"name": shown}:
                return str(shown)
        return "none"

    def rows(self, table: Table) -> list[Row]:
        """A table's rows as they are shown."""
        main = table.column("value")
        owns = [self.fields(main.type, v) for v in main.values] if main else [{}] * len(table)
        return [
            Row(
                label,
                own.get("amounts", {}),
                own.get("count", size),
                own.get("date", day),
                own.get("percent"),
                self.say(own["yes"]) if "yes" in own else own.get("name"),
            )
            for label, own, size, day in zip(
                row_labels(table), owns, _sizes(table), _days(table), strict=True
            )
        ]

    def first_row(self, table: Table) -> Headline:
        """The headline that a table's first row makes."""
        first = table.take(table.every_row()[:1])
        (row,), main = self.rows(first), first.column("value")
        own = self.fields(main.type, main.values[0]) if main else {}
        return {"name": row.label, "date": row.date} | own

    def with_summary(self, result: Result, table: Table | None, *, is_listed: bool) -> Result:
        """The result with what its source adds. A lone listed row's detail has that."""
        if not isinstance(table, Items) or not table.source.summary or not len(table):
            return result
        summary = table.source.summary(table.items, self.say, table.context)
        if summary is None:
            return result
        text = result.text if is_listed and len(table) == 1 else f"{result.text} {summary.text}"
        percent = summary.percent if result.percent is None else result.percent
        return replace(result, text=text, percent=percent)
