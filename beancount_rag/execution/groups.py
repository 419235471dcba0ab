"""A selection split into rows: by account, payee, entry, tag, commodity or stretch of time."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date

from beancount_rag.execution.run import Run
from beancount_rag.ledger.books import Books, Leg
from beancount_rag.ledger.fava_helpers import fiscal_period
from beancount_rag.periods import ONE_DAY, STEPS, Grain, Period, label, period_of
from beancount_rag.planning.plan import Select
from router.query import Cell, Key

#: Empty stretches of time get a row of their own up to this many rows.
MAX_FILLED = 400
GRAINS: dict[str, Grain] = {grain: grain for grain in STEPS}
FISCAL_YEAR = "fiscal year"
_COLLECTIONS = {"account": "accounts", "tag": "tags", "payee": "transactions", "entry": "transactions"}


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
    return group in GRAINS or group == FISCAL_YEAR


def stretch_of(day: date, group: str, books: Books) -> tuple[str, Period]:
    """The name and the days of the week, month, quarter or year that holds `day`."""
    if group == FISCAL_YEAR:
        for year in range(day.year - 1, day.year + 2):
            period = fiscal_period(f"FY{year}", books.fiscal_year_end)
            if period and day in period:
                return f"FY{year}", period
    grain = GRAINS.get(group, "year")
    return label(day, grain), period_of(day, grain)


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
    kept = max(run.books.last_day(run.today), legs[-1].date)
    first = max(select.period.first, opened) if select.period.first else legs[0].date
    return first, min(select.period.last or date.max, period_of(kept, "month").last or kept)


def grouped(select: Select, group: str, run: Run) -> list[Group]:
    """Stretches of time come in order, and include those in which nothing happened."""
    tally = run.tally(select, _COLLECTIONS.get(group))
    groups: dict[Key | None, Group] = defaultdict(Group)
    if is_time(group) and group != "day" and tally.legs:
        every = list(stretches(*covered(select, tally.legs, run), group, run.books))
        if len(every) <= MAX_FILLED:
            groups |= {name: Group(name, period) for name, period in every}

    def group_for(cell: Cell) -> Group:
        period = None
        if is_time(group):
            name, period = stretch_of(cell.day, group, run.books)
        elif group in ("payee", "entry"):
            name = run.party(run.books.transactions[int(cell.key or 0)])
        else:
            name = cell.currency if group == "commodity" else str(cell.key)
        found = groups[cell.key if group == "entry" else name]
        found.label, found.period = name, period
        return found

    for cell in tally.cells:
        group_for(cell).cells.append(cell)
    for leg in tally.legs:
        keys = {"account": [leg.account], "tag": sorted(leg.transaction.tags or ())}
        for key in keys.get(group, [leg.transaction_id]):
            group_for(Cell(key, leg.date, leg.currency, leg.number)).legs.append(leg)
    return list(groups.values())
