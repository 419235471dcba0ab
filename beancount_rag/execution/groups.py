"""A selection split into rows: by account, payee, entry, tag, commodity or stretch of time."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date
from functools import lru_cache
from itertools import islice

from beancount_rag.execution.run import Run
from beancount_rag.ledger.books import KEYS, Books, Leg
from beancount_rag.ledger.fava_helpers import fiscal_year
from beancount_rag.periods import ONE_DAY, STEPS, Grain, Period, label, period_of
from beancount_rag.planning.plan import FISCAL_YEAR, TIME_GROUPS, Select
from router.query import Cell, Key

__all__ = [
    "FISCAL_YEAR",
    "GRAINS",
    "Group",
    "covered",
    "empty_stretches",
    "grouped",
    "is_time",
    "stretch_of",
    "stretches",
]

#: Empty stretches of time get a row of their own up to this many rows.
MAX_FILLED = 400
GRAINS: dict[str, Grain] = {grain: grain for grain in STEPS}
_COLLECTIONS = {
    "account": "accounts",
    "tag": "tags",
    "payee": "transactions",
    "entry": "transactions",
}


@dataclass
class Group:
    label: str = ""
    period: Period | None = None
    cells: list[Cell] = field(default_factory=list)
    legs: list[Leg] = field(default_factory=list)

    @property
    def count(self) -> int:
        return len({leg.transaction_id for leg in self.legs})


def is_time(group: str | None) -> bool:
    return group in TIME_GROUPS


@lru_cache(maxsize=20_000)
def _stretch_of(day: date, group: str, year_end: tuple[int, int]) -> tuple[str, Period]:
    if group == FISCAL_YEAR:
        for year in range(day.year - 1, day.year + 2):
            period = fiscal_year(year, year_end)
            if period and day in period:
                return f"FY{year}", period
    grain = GRAINS.get(group, "year")
    return label(day, grain), period_of(day, grain)


def stretch_of(day: date, group: str, books: Books) -> tuple[str, Period]:
    """The name and the days of the week, month, quarter or year that holds `day`."""
    return _stretch_of(day, group, books.fiscal_year_end)


def stretches(first: date, last: date, group: str, books: Books) -> Iterator[tuple[str, Period]]:
    while True:
        name, period = stretch_of(first, group, books)
        yield name, period
        if period.last is None or period.last >= last:
            return
        first = period.last + ONE_DAY


def covered(select: Select, legs: list[Leg], run: Run) -> tuple[date, date]:
    """The days that a trend or an average runs over: the period, as far as the books cover it."""
    opened = run.books.transactions[0].date.replace(day=1)
    month_kept = period_of(run.books.last_day(run.today), "month").last or run.today
    kept = max(min(month_kept, run.today), legs[-1].date)
    first = max(select.period.first, opened) if select.period.first else legs[0].date
    return first, max(first, min(select.period.last or date.max, kept))


def empty_stretches(select: Select, group: str, legs: list[Leg], run: Run) -> list[Group]:
    """One for each stretch of time that a trend runs over, unless they are too many."""
    if group == "day" or not legs:
        return []
    every = list(islice(stretches(*covered(select, legs, run), group, run.books), MAX_FILLED + 1))
    return [Group(*stretch) for stretch in every] if len(every) <= MAX_FILLED else []


def grouped(select: Select, group: str, run: Run) -> list[Group]:
    """Entries and stretches of time come in order of date."""
    tally = run.tally(select, _COLLECTIONS.get(group))
    groups: dict[Key | None, Group] = {}

    def group_for(key: Key | None, day: date, currency: str) -> Group:
        period = None
        if is_time(group):
            name, period = stretch_of(day, group, run.books)
        elif group in ("payee", "entry"):
            name = run.party(run.books.transactions[int(key or 0)])
        else:
            name = currency if group == "commodity" else str(key)
        identity = key if group == "entry" else name
        return groups.get(identity) or groups.setdefault(identity, Group(name, period))

    for cell in tally.cells:
        group_for(cell.key, cell.day, cell.currency).cells.append(cell)
    keys_of = KEYS[_COLLECTIONS.get(group, "transactions")]
    for leg in tally.legs:
        for key in keys_of(leg):
            group_for(key, leg.date, leg.currency).legs.append(leg)
    # A mirror that disagrees may hold rows for which there are no entries to cite.
    return [found for found in groups.values() if found.legs]
