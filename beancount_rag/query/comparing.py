"""Comparisons of values: of names, of days and periods, and of figures."""

from __future__ import annotations

import fnmatch
import glob
import operator
import re
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from datetime import date
from decimal import Decimal, InvalidOperation
from functools import partial
from typing import Any

import numpy as np

from beancount_rag.errors import QueryError
from beancount_rag.query import tree
from beancount_rag.query.context import Context
from beancount_rag.query.intervals import Span
from beancount_rag.query.sizes import doubt_unpriced, sizes_of
from beancount_rag.query.table import Values
from beancount_rag.query.valuation import FlowSums
from beancount_rag.query.values import NUMBERS, TEXTS, Money, Repeated, Type, mapped, truths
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

    def pattern(name: str) -> str:
        if "*" not in name:
            return re.escape(name) + "(?::.*)?" * children
        wild = glob.escape(name).replace("[*]", "*")
        return "|".join(map(fnmatch.translate, [wild, f"{wild}:*"][: 1 + children]))

    return re.compile("|".join(map(pattern, names)) or "(?!)")


def check_times(values: Sequence[Any], node: tree.Node) -> None:
    """Raises QueryError for what is set against days and names none, as in `month = 3`."""
    for value in values.distinct if isinstance(values, Repeated) else values:
        is_no_year = isinstance(value, Decimal) and value < 1000
        if value is not None and (is_no_year or as_span(value) is None):
            raise QueryError("days go with a period, such as 2025 or 2025-03", node)


def _written(value: Any) -> str:
    return (value.label if isinstance(value, Span) else str(value)).casefold()


def among(
    kind: Type, members: Collection[Any], context: Context, *, exactly: bool
) -> Callable[[Any], bool]:
    """The test for whether a value of this type is one of `members`."""
    if kind == "account":
        pattern = account_pattern([*map(str, members)], children=not exactly)
        return lambda value: value is not None and bool(pattern.fullmatch(value))
    if kind in _TIMES:
        spans = [*filter(None, map(as_span, members))]
        return partial(_in_one_of, spans)
    if kind == "payee":
        members = [context.spellings.get(str(name), name) for name in members]
    written = {*map(_written, members)}
    if kind == "names":
        return lambda names: not written.isdisjoint(map(_written, names))
    return lambda value: value is not None and _written(value) in written


def _pairwise(
    test: Callable[[Any, Any], bool], left: Sequence[Any], right: Sequence[Any]
) -> Sequence[bool]:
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


def _in_one_of(spans: Sequence[Span], value: Any) -> bool:
    own = as_span(value)
    return own is not None and any(s.first <= own.first and own.last <= s.last for s in spans)


def _units_of(commodity: str, value: Any) -> Any:
    """None if there are none, so that a limit in one commodity says nothing of another."""
    return value.booked.get(commodity) if isinstance(value, Money) else None


def _by_size(sign: str, left: Values, right: Values, context: Context) -> Sequence[bool]:
    left, right = numbers_of(left), numbers_of(right)
    ours, theirs = left.values, right.values
    limit = theirs.distinct[0] if isinstance(theirs, Repeated) and len(theirs.distinct) == 1 else 0
    if isinstance(limit, Money) and len(limit.booked) == 1:
        (unit,) = limit.booked
        if left.type == "units":
            ours = [_units_of(unit, value) for value in ours]
        elif isinstance(ours, FlowSums):
            # Each flow is set against a limit in another currency at the price on its own date.
            context, ours = context.converting(unit), ours.in_currency(unit)
            theirs = Repeated.constant(Money.unvalued(limit.booked), len(ours))
    one, other = sizes_of([ours, theirs], context, units="units" in (left.type, right.type))
    known = one.known & other.known
    gaps = np.zeros(len(known), object)
    gaps[known] = one.numbers[known] - other.numbers[known]
    for row in filter(known.__getitem__, one.unpriced.keys() | other.unpriced.keys()):
        rest = money.difference(one.unpriced.get(row, {}), other.unpriced.get(row, {}))
        leanings = {number > 0 for number in (gaps[row], *rest.values()) if number}
        # Money without a price changes nothing if it only widens the gap.
        if len(leanings) == 1:
            gaps[row] = 1 if leanings.pop() else -1
        # Nor would it convert to just the amount that is looked for.
        elif leanings and not (sign == "=" and limit and gaps[row]):
            doubt_unpriced([rest], context)
    return truths(known & _ORDERS[sign](gaps, 0))


def _contains(value: Any, part: Any) -> bool:
    return part is not None and any(fold(str(part)) in fold(str(own)) for own in members_of(value))


def _tested(
    node: tree.Comparison, left: Values, right: Values, context: Context
) -> Sequence[bool] | None:
    sign, kinds = node.operator, {left.type, right.type}
    if sign == "contains":
        return _pairwise(_contains, left.values, right.values) if kinds <= {*TEXTS} else None
    if kinds & {*_TIMES} and kinds <= {*_TIMES, "any", "number"}:
        if "number" in kinds:
            check_times((left if left.type == "number" else right).values, node)
        return _pairwise(partial(_in_time, sign), left.values, right.values)
    is_equality = sign in ("=", "is", "in")
    if kinds <= {*NUMBERS} and not (kinds == {"any"} and is_equality):
        return _by_size(sign, left, right, context)
    if not is_equality or not (kinds <= {*TEXTS} or len(kinds) == 1):
        return None
    tests = mapped(
        lambda value: among(left.type, members_of(value), context, exactly=sign == "is"),
        right.values,
    )
    return _pairwise(lambda value, test: test(value), left.values, tests)


def compared(node: tree.Comparison, left: Values, right: Values, context: Context) -> Values:
    """Whether each value on the left stands so to the one beside it on the right."""
    if (found := _tested(node, left, right, context)) is None:
        raise QueryError(f"{node.operator} cannot compare {left.type} with {right.type}", node)
    return Values("boolean", found)


def members_of(value: Any) -> Collection[Any]:
    """The names in a set of tags or links, or any other value alone."""
    return value if isinstance(value, frozenset) else [] if value is None else [value]
