"""Dates as banks write them. A cell has one date for each order in which it can be read."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import date, timedelta
from functools import cache, lru_cache

from babel.dates import get_month_names

from beancount_rag.text.words import fold

ORDERS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}
#: By order.
Days = Mapping[str, date]

_LOCALES = "de fr es it pt nl sv da nb pl cs tr ru uk hu ro id el"
_TIME = re.compile(
    r"(?:^|[T ,]+(?:at |[-@] )?)\d\d?[:h]\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[ap]\.?m\.?)?"
    r"(?: ?(?:Z|[A-Z]{2,4})?(?:[-+]\d\d:?\d?\d?)?)(?![^ ,])",
    re.IGNORECASE,
)
_NUMERIC = re.compile(r"(\d{1,4})([-/.年년 ]) ?(\d\d?)[-/.月월 ] ?(\d{1,4})[.日일]?")
_COMPACT = re.compile(r"(\d{8})(?:[T ]?\d{6})?")
_PIECE = re.compile(r"\d+|[^\W\d]+")
_IN_TEXT = re.compile(r"\d{1,4}[-/.]\d\d?[-/.]\d{2,4}|\d\d? \w{3,10}\.? \d{4}|\w{3,9} \d\d?, \d{4}")
_ASIDES = frozenset(("st", "nd", "rd", "th", "er", "de", "of", "г", "r"))
_SPREADSHEET_EPOCH = date(1899, 12, 30)


@cache
def _months(locales: str) -> dict[str, int]:
    meanings = defaultdict(set)
    for locale in locales.split():
        for context in ("format", "stand-alone"):
            for width in ("wide", "abbreviated"):
                for month, name in get_month_names(width, context, locale).items():
                    own = fold(_PIECE.findall(name)[-1])
                    for spelling in (own, own[:3], own[:4]):
                        meanings[spelling].add(month)
    known = {name: months.pop() for name, months in meanings.items() if len(months) == 1}
    return known | {"mrz": 3}


def _date(year: int, month: int, day: int) -> date | None:
    try:
        if 1370 <= year <= 1450:
            import jdatetime

            persian: date = jdatetime.date(year, month, day).togregorian()
            return persian
        # Two digits, Taiwan's years and Thailand's.
        year += 2000 if year < 80 else 1900 if year < 100 else 1911 if year < 200 else 0
        year -= 543 * (year > 2500)
        return date(year, month, day) if 1970 <= year < 2100 else None
    except ValueError:
        return None


def _plain(day: date | None) -> Days:
    return dict.fromkeys(ORDERS, day) if day else {}


def _numeric(first: str, second: str, third: str) -> Days:
    a, b, c = int(first), int(second), int(third)
    if len(first) > 2:
        return _plain(_date(a, b, c)) if len(third) <= 2 else {}
    if len(third) not in (2, 4):
        return {}
    found = {"dmy": _date(c, b, a), "mdy": _date(c, a, b)}
    found["ymd"] = _date(a, b, c) if len(first) == len(third) == 2 else None
    return {order: day for order, day in found.items() if day}


def _named(text: str) -> Days:
    pieces = _PIECE.findall(fold(text))
    numbers = [piece for piece in pieces if piece.isdigit()]
    words = [piece for piece in pieces if not piece.isdigit() and piece not in _ASIDES]
    # The word before the month's is a weekday's.
    if len(numbers) != 2 or len(words) not in (1, 2) or (words[1:] and pieces[0] != words[0]):
        return {}
    if words[1:] and words[0][:3] not in ("mon", "tue", "wed", "thu", "fri", "sat", "sun"):
        return {}
    day, year = numbers[::-1] if len(numbers[0]) == 4 else numbers
    if len(day) > 2 or len(year) not in (2, 4):
        return {}
    month = _months("en").get(words[-1]) or _months(_LOCALES).get(words[-1])
    return _plain(_date(int(year), month, int(day))) if month else {}


@lru_cache(maxsize=16384)
def days_of(cell: str) -> Days:
    """A cell's date in each order, or nothing. A time of day and its zone are dropped."""
    if not 6 <= len(cell) <= 48:
        return {}
    text = _TIME.sub("", cell).strip(" ,") if ":" in cell or "h" in cell else cell
    if found := _NUMERIC.fullmatch(text):
        return _numeric(found[1], found[3], found[4]) if found[2] != " " or len(text) == 10 else {}
    if found := _COMPACT.fullmatch(text):
        own = found[1]
        return _numeric(own[:4], own[4:6], own[6:]) if own[:2] in ("19", "20") else {}
    return _named(text)


def days_in(text: str) -> Iterator[Days]:
    """The dates within a longer text."""
    return filter(None, map(days_of, _IN_TEXT.findall(text)))


def bare_days_of(cell: str, latest: date | None) -> Days:
    """Reads the forms that are dates only under a heading that says so.

    One without a year is the last such day up to `latest`.
    """
    if re.fullmatch(r"[345]\d{4}(?:[.,]\d+)?", cell):
        return _plain(_SPREADSHEET_EPOCH + timedelta(int(cell[:5])))
    if re.fullmatch(r"\d{6}(?:\d\d)?", cell):
        return _numeric(cell[:2], cell[2:4], cell[4:])
    found: dict[str, date] = {}
    if latest and len(_PIECE.findall(cell)) == 2:
        for year in (latest.year - 1, latest.year):
            days = days_of(f"{cell.rstrip('.')}/{year}")
            found |= {order: day for order, day in days.items() if day <= latest}
    return found


def is_sorted(days: Sequence[date]) -> bool:
    """Whether they run one way, be that up or down."""
    return sorted(days) in (list(days), list(reversed(days)))


def likely_orders(read: Mapping[str, Sequence[date]], sample: str, today: date) -> list[str]:
    """The orders in `read` that give dates such as statements have."""
    orders = list(read)
    faults: list[Callable[[str], int]] = [
        # Nobody writes the month first with dots.
        lambda order: order == "mdy" and "." in sample[:3],
        lambda order: (max(read[order]) - today).days > 366,
        lambda order: len({day.year for day in read[order]}),
        # A few dates may be in order by chance.
        lambda order: len(set(read[order])) > 4 and not is_sorted(read[order]),
    ]
    for fault in faults:
        least = min(map(fault, orders))
        orders = [order for order in orders if fault(order) == least]
    return orders
