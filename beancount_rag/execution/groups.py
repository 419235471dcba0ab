"""A selection split into rows: by account, payee, entry, tag, commodity or stretch of time."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date
from functools import lru_cache
from itertools import islice

import numpy as np

from beancount_rag.execution.recompute import matching_legs
from beancount_rag.execution.run import Run
from beancount_rag.ledger.books import Books
from beancount_rag.ledger.fava_helpers import fiscal_year
from beancount_rag.ledger.legs import Coded, Legs
from beancount_rag.planning.plan import FISCAL_YEAR, TIME_GROUPS, Select
from beancount_rag.text.periods import ONE_DAY, STEPS, Grain, Period, label, period_of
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
    "payee": "payees",
    "entry": "transactions",
}


@dataclass
class Group:
    legs: Legs
    label: str = ""
    period: Period | None = None
    cells: list[Cell] = field(default_factory=list)

    @property
    def count(self) -> int:
        return len(self.legs.transaction_ids)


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


def covered(select: Select, legs: Legs, run: Run) -> tuple[date, date]:
    """The days that a trend or an average runs over: the period, as far as the books cover it."""
    opened = run.books.transactions[0].date.replace(day=1)
    month_kept = period_of(run.books.last_day(run.today), "month").last or run.today
    kept = max(min(month_kept, run.today), legs[-1].date)
    first = max(select.period.first, opened) if select.period.first else legs[0].date
    return first, max(first, min(select.period.last or date.max, kept))


def empty_stretches(select: Select, group: str, legs: Legs, run: Run) -> list[Group]:
    """One for each stretch of time that a trend runs over, unless they are too many."""
    if group == "day" or not legs:
        return []
    every = list(islice(stretches(*covered(select, legs, run), group, run.books), MAX_FILLED + 1))
    return [Group(legs[:0], *stretch) for stretch in every] if len(every) <= MAX_FILLED else []


def _stretches_of(legs: Legs, group: str, books: Books) -> Coded:
    days, codes, start = legs.columns.day[legs.ids], np.zeros(len(legs), np.intp), 0
    names: list[str] = []
    while start < len(days):
        name, period = stretch_of(date.fromordinal(days[start]), group, books)
        end = int(np.searchsorted(days, (period.last or date.max).toordinal(), "right"))
        codes[start:end], start = len(names), max(end, start + 1)
        names.append(name)
    return Coded(names, codes)


def _split(legs: Legs, group: str, run: Run) -> Iterator[tuple[Key, Legs]]:
    """Each group's legs, under its label, or for an entry under its id."""
    books = run.books
    if group == "entry":
        yield from legs.split(legs.transaction_of)
    elif group == "tag":
        chosen = np.zeros(len(books.legs), bool)
        chosen[legs.ids] = True
        for tag, having in books.index("tags").having.items():
            if (own := np.array(having)[chosen[having]]).size:
                yield tag, Legs(legs.columns, own)
    else:
        if is_time(group):
            labels = _stretches_of(legs, group, books)
        elif group == "payee":
            parties = [run.party(books.transactions[i]) for i in legs.transaction_ids.tolist()]
            labels = Coded.of(parties).at(
                np.searchsorted(legs.transaction_ids, legs.transaction_of)
            )
        else:
            labels = legs.currencies if group == "commodity" else legs.accounts
        yield from ((labels.names[code], own) for code, own in legs.split(labels.codes))


def grouped(select: Select, group: str, run: Run) -> list[Group]:
    """Entries and stretches of time come in order of date."""
    books, collection = run.books, _COLLECTIONS.get(group)
    if (
        group == "payee"
        and "" in books.columns.payee.at(matching_legs(select.query(), books).ids).used()
    ):
        collection = "transactions"  # those without a payee go by their narration
    tally = run.tally(select, collection, group if is_time(group) else None)
    legs = dict(_split(tally.legs, group, run))
    groups: dict[Key, Group] = {}
    for cell in tally.cells:
        period = None
        if is_time(group):
            name, period = stretch_of(cell.day, group, books)
        elif collection == "transactions":
            name = run.party(books.transactions[int(cell.key or 0)])
        else:
            name = cell.currency if group == "commodity" else str(cell.key)
            name = run.spellings.get(name, name) if group == "payee" else name
        identity = int(cell.key or 0) if group == "entry" else name
        # A mirror that disagrees may hold rows for which there are no entries to cite.
        if identity in legs:
            if identity not in groups:
                groups[identity] = Group(legs[identity], name, period)
            groups[identity].cells.append(cell)
    return list(groups.values())
