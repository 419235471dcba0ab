"""Comparisons of values: of names, of days and periods, and of figures."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from datetime import date
from decimal import Decimal, InvalidOperation
from typing import Any

import numpy as np

from beancount_rag.errors import QueryError
from beancount_rag.query import tree
from beancount_rag.query.context import Context
from beancount_rag.query.intervals import Span
from beancount_rag.query.sizes import doubt_unpriced, sizes_of
from beancount_rag.query.table import Values
from beancount_rag.query.valuation import FlowSums
from beancount_rag.query.values import NUMBERS, TEXTS, Money, Repeated, Type, mapped
from beancount_rag.text import money
from beancount_rag.text.words import fold

_ORDERS: dict[str, Callable[[Any, Any], Any]] = {
    **dict.fromkeys(("=", "is", "in"), operator.eq),
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_TIMES = ("date", "period")


def as_number(value: Any) -> Decimal | Money | None:
    """A metadata value as a figure, if it is one or is written like one."""
    with suppress(InvalidOperation):
        value = Decimal(value) if isinstance(value, str) and len(value) < 40 else value
    is_number = isinstance(value, Decimal) and value.is_finite() and abs(value.adjusted()) < 40
    return value if is_number or isinstance(value, Money) else None


def as_span(value: Any) -> Span | None:
    """A day, a period, a year's number or a date in quotes as a run of days."""
    with suppress(ValueError, OverflowError):
        if isinstance(value, Decimal) and value % 1 == 0:
            return Span(date(int(value), 1, 1), date(int(value), 12, 31), str(value))
        value = date.fromisoformat(value) if isinstance(value, str) else value
    if isinstance(value, date):
        return Span(value, value, value.isoformat())
    return value if isinstance(value, Span) else None


def numbers_of(column: Values) -> Values:
    """A column of metadata as one of figures. Any other column stays as it is."""
    if column.type != "any":
        return column
    values = [*map(as_number, column.values)]
    if any(isinstance(value, Money) for value in values):
        return Values("money", [value if isinstance(value, Money) else None for value in values])
    return Values("number", values)


def account_pattern(names: Collection[str], *, children: bool = True) -> re.Pattern[str]:
    """Matches these accounts. A * stands for any run of characters."""
    each = (
        re.escape(name).replace(r"\*", ".*") for name in (re.sub(r"\*+", "*", n) for n in names)
    )
    return re.compile(f"(?:{'|'.join(each) or '(?!)'}){'(?::.*)?' * children}")


def _written(value: Any) -> str:
    return (value.label if isinstance(value, Span) else str(value)).casefold()


def among(kind: Type, members: Collection[Any], context: Context, *, exactly: bool) -> Any:
    """The test for whether a value of this type is one of `members`."""
    if kind == "account":
        pattern = account_pattern([*map(str, members)], children=not exactly)
        return lambda value: value is not None and bool(pattern.fullmatch(value))
    if kind in _TIMES:
        spans = [*filter(None, map(as_span, members))]
        return lambda value: any(_in_time("in", value, span) for span in spans)
    if kind == "payee":
        members = [context.spellings.get(name, name) for name in members]
    written = {*map(_written, members)}
    if kind == "names":
        return lambda names: not written.isdisjoint(map(_written, names))
    return lambda value: value is not None and _written(value) in written


def _pairwise(test: Callable[[Any, Any], bool], left: Sequence[Any], right: Sequence[Any]) -> Any:
    if isinstance(right, Repeated) and len(right.distinct) == 1:
        return mapped(lambda value: test(value, right.distinct[0]), left)
    return [*map(test, left, right)]


def _in_time(sign: str, one: Any, other: Any) -> bool:
    ours, theirs = as_span(one), as_span(other)
    if ours is None or theirs is None:
        return False
    ends = {"<": (ours.last, theirs.first), ">": (ours.first, theirs.last)}
    ends |= {"<=": (ours.last, theirs.last), ">=": (ours.first, theirs.first)}
    if sign in ends:
        return bool(_ORDERS[sign](*ends[sign]))
    return theirs.first <= ours.first and ours.last <= theirs.last


def _by_size(sign: str, left: Values, right: Values, context: Context) -> Sequence[bool]:
    left, right = numbers_of(left), numbers_of(right)
    ours, theirs = left.values, right.values
    limit = theirs.distinct[0] if isinstance(theirs, Repeated) and theirs.distinct else None
    if isinstance(ours, FlowSums) and isinstance(limit, Money) and len(limit.booked) == 1:
        # Each flow is set against a limit in another currency at the price on its own date.
        context = context.converting(next(iter(limit.booked)))
        ours = ours.in_currency(context.currency)
        theirs = Repeated.constant(Money.unvalued(limit.booked), len(ours))
    one, other = sizes_of([ours, theirs], context, units="units" in (left.type, right.type))
    known = np.not_equal(one.numbers, None) & np.not_equal(other.numbers, None)
    gaps = np.zeros(len(known), object)
    gaps[known] = one.numbers[known] - other.numbers[known]
    for row in one.unpriced.keys() | other.unpriced.keys():
        rest = money.difference(one.unpriced.get(row, {}), other.unpriced.get(row, {}))
        leanings = {number > 0 for number in (gaps[row], *rest.values()) if number}
        # Money without a price changes nothing if it only widens the gap.
        if len(leanings) > 1:
            doubt_unpriced([rest], context)
        elif leanings:
            gaps[row] = 1 if leanings.pop() else -1
    return Repeated([False, True], (known & _ORDERS[sign](gaps, 0)).astype(np.intp))


def compared(node: tree.Comparison, left: Values, right: Values, context: Context) -> Values:
    """Whether each value on the left stands so to the one beside it on the right."""
    sign, kinds = node.operator, {left.type, right.type}
    if sign == "contains" and kinds <= {*TEXTS}:

        def contains(value: Any, part: Any) -> bool:
            texts = value if isinstance(value, frozenset) else [value]
            return any(fold(str(part)) in fold(str(text)) for text in texts if text is not None)

        return Values("boolean", _pairwise(contains, left.values, right.values))
    if sign != "contains" and kinds & {*_TIMES} and kinds <= {*_TIMES, "any", "number"}:
        found = _pairwise(lambda a, b: _in_time(sign, a, b), left.values, right.values)
        return Values("boolean", found)
    if sign != "contains" and kinds <= {*NUMBERS} and (kinds != {"any"} or sign[0] in "<>"):
        return Values("boolean", _by_size(sign, left, right, context))
    if sign in ("=", "is", "in") and (kinds <= {*TEXTS} or len(kinds) == 1):
        tests = mapped(
            lambda value: among(left.type, members_of(value), context, exactly=sign == "is"),
            right.values,
        )
        return Values("boolean", _pairwise(lambda value, test: test(value), left.values, tests))
    raise QueryError(f"{sign} cannot compare {left.type} with {right.type}", node)


def members_of(value: Any) -> Collection[Any]:
    """The names in a set of tags or links, or any other value alone."""
    return value if isinstance(value, frozenset) else [] if value is None else [value]
