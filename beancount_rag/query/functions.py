"""The functions of the query language."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import partial
from itertools import pairwise
from typing import Any

from beancount.core import account as account_names
from beancount.core import data
from beancount.core.amount import Amount

from beancount_rag.ledger.legs import Leg, user_metadata
from beancount_rag.query.arithmetic import ratios, subtracted
from beancount_rag.query.comparing import as_span, numbers_of
from beancount_rag.query.context import Context
from beancount_rag.query.intervals import INTERVALS, Span
from beancount_rag.query.postings import Postings
from beancount_rag.query.sizes import sizes_of
from beancount_rag.query.table import Items, Table, Values
from beancount_rag.query.valuation import valued
from beancount_rag.query.values import NUMBERS, TIMES, Money, Type, mapped
from beancount_rag.text.periods import ONE_DAY

WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


@dataclass(frozen=True)
class Function:
    """What a function means, the types of its arguments, and how it is worked out for columns."""

    #: A template for its part of a sentence.
    words: str
    takes: tuple[tuple[Type, ...], ...]
    apply: Callable[..., Values]
    #: Whether the last argument may be repeated, and whether it reads the rows themselves.
    repeats: bool = False
    needs_rows: bool = False


def _of_time(kind: Type, work: Callable[[Span, Context], Any]) -> Callable[..., Values]:
    def apply(context: Context, times: Values) -> Values:
        def one(value: Any) -> Any:
            span = as_span(value)
            return span and work(span, context)

        return Values(kind, mapped(one, times.values))

    return apply


def _interval(name: str, span: Span, context: Context) -> Span:
    return context.span(span.first, name)


def _after(span: Span, _: Context) -> Span:
    first = min(span.last, date.max - ONE_DAY) + ONE_DAY
    return Span(first, date.max, f"{first}..")


def _before(span: Span, _: Context) -> Span:
    last = max(span.first, date.min + ONE_DAY) - ONE_DAY
    return Span(date.min, last, f"..{last}")


def _days(span: Span, context: Context) -> Decimal:
    last = context.today if span.last == date.max else span.last
    return Decimal(max((last - span.first).days + 1, 0))


def _absolute(context: Context, column: Values) -> Values:
    column = numbers_of(column)
    (sizes,) = sizes_of([column.values], context, units=column.type == "units")

    def positive(value: Any, size: Decimal | None) -> Any:
        is_negative = size is not None and (size < 0 or (not size and _is_negative(value)))
        return (
            value if not is_negative else value.scaled(-1) if isinstance(value, Money) else -value
        )

    return Values(column.type, [*map(positive, column.values, sizes.numbers)])


def _is_negative(value: Any) -> bool:
    return isinstance(value, Money) and max(value.booked.values(), default=0) < 0


def _share(context: Context, part: Values, whole: Values) -> Values:
    found = ratios(numbers_of(part), _absolute(context, whole), context).values
    return Values("percent", [None if ratio is None else 100 * ratio for ratio in found])


def _growth(context: Context, now: Values, before: Values) -> Values:
    return _share(context, subtracted(now, before, context), before)


def _level(_: Context, accounts: Values, depths: Values) -> Values:
    depth = max(int(min(next(iter(depths.values), 1), 99)), 1)
    return Values("account", mapped(lambda a: a and account_names.root(depth, a), accounts.values))


def _bucket(context: Context, column: Values, *limits: Values) -> Values:
    ends = sorted(next(iter(limit.values), Decimal(0)) for limit in limits)
    labels = [
        f"up to {ends[0]}",
        *(f"over {a}, up to {b}" for a, b in pairwise(ends)),
    ]
    labels.append(f"over {ends[-1]}")
    (sizes,) = sizes_of([numbers_of(column).values], context)
    return Values(
        "text", [None if n is None else labels[bisect_left(ends, n)] for n in sizes.numbers]
    )


def _metadata(value: Any, day: date, context: Context) -> Any:
    if isinstance(value, Amount) and value.number is not None:
        return valued({value.currency: value.number}, day, context.currency, context.books)
    is_number = isinstance(value, int) and not isinstance(value, bool)
    return Decimal(value) if is_number else value if isinstance(value, _KEPT) else str(value)


_KEPT = (str, Decimal, date, bool, type(None))


def _of_legs(legs: Sequence[Leg], key: str, context: Context) -> Any:
    """The postings' own numbers add up. Their transaction's counts once."""
    own = [user_metadata(leg.posting.meta).get(key) for leg in legs]
    found = [_metadata(value, legs[0].date, context) for value in own if value is not None]
    if found[1:] and {*map(type, found)} in ({Decimal}, {Money}):
        return sum(found[1:], found[0])
    shared = user_metadata(legs[0].transaction.meta).get(key)
    return found[0] if found else _metadata(shared, legs[0].date, context)


def _meta(table: Table, keys: Values) -> Values:
    key, context = str(next(iter(keys.values), "")), table.context
    if isinstance(table, Postings):
        values: list[Any] = [None] * len(table)
        described = table.every_leg.transaction_mask & context.books.described.transaction_mask
        own = described[table.every_leg.transaction_of]
        for row, legs in table.every_leg.where(own).split(table.row_of[own]):
            values[row] = _of_legs(legs, key, context)
        return Values("any", values)
    if table.legs is not None:
        return Values("any", [_of_legs([leg], key, context) for leg in table.legs])
    entries = (
        [item.evidence.directives[:1] for item in table.items] if isinstance(table, Items) else []
    )
    found = [
        _metadata(user_metadata(e[0].meta).get(key), e[0].date, context) if e else None
        for e in entries
    ]
    return Values("any", found or [None] * len(table))


def _account_meta(table: Table, keys: Values) -> Values:
    key, context = str(next(iter(keys.values), "")), table.context
    opened = {entry.account: entry for entry in context.books.of_type(data.Open)}

    def inherited(account: str | None) -> Any:
        entries = (opened[name] for name in account_names.parents(account or "") if name in opened)
        values = (_metadata(user_metadata(e.meta).get(key), e.date, context) for e in entries)
        return next((value for value in values if value is not None), None)

    accounts = table.column("account")
    return Values("any", mapped(inherited, accounts.values if accounts else [None] * len(table)))


FUNCTIONS: dict[str, Function] = {
    "share": Function("{} as a share of {}", (NUMBERS, NUMBERS), _share),
    "growth": Function("percentage change from {1} to {0}", (NUMBERS, NUMBERS), _growth),
    "abs": Function("unsigned {}", (NUMBERS,), _absolute),
    "bucket": Function("range of {}, split at {}", (NUMBERS, ("number",)), _bucket, repeats=True),
    "level": Function("{} at depth {}", (("account",), ("number",)), _level),
    "meta": Function("{} metadata", (("text",),), _meta, needs_rows=True),
    "account_meta": Function("{} account metadata", (("text",),), _account_meta, needs_rows=True),
    **{
        name: Function(
            f"the {name.replace('_', ' ')} of {{}}",
            (TIMES,),
            _of_time("period", partial(_interval, name)),
        )
        for name in INTERVALS
    },
    "weekday": Function(
        "the weekday of {}", (TIMES,), _of_time("text", lambda s, _: WEEKDAYS[s.first.weekday()])
    ),
    "after": Function("the time after {}", (TIMES,), _of_time("period", _after)),
    "before": Function("the time before {}", (TIMES,), _of_time("period", _before)),
    "span": Function("the time spanned by {}", (TIMES,), _of_time("period", lambda span, _: span)),
    "days": Function("the number of days covered by {}", (TIMES,), _of_time("number", _days)),
}
#: These are columns too, of any table that has a date.
OF_THE_DATE = (*INTERVALS, "weekday")
