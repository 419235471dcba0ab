"""The value that every report is: sections of figures, tables, charts, notes and assumptions."""

from __future__ import annotations

import datetime
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal

from beancount_rag.ledger.books import Books
from beancount_rag.query.evidence import Evidence
from beancount_rag.query.tree import Expression
from beancount_rag.reports.request import ReportRequest
from beancount_rag.text.money import Amounts
from beancount_rag.text.periods import Period


@dataclass(frozen=True, kw_only=True)
class Figure:
    """One value, in the field that suits it, with the query and the entries that it comes of."""

    amounts: Amounts | None = None
    count: int | Decimal | None = None
    percent: Decimal | None = None
    date: datetime.date | None = None
    text: str | None = None
    #: Running it gives this value, or for an assumption the entries that it rests on.
    query: Expression | None = None
    #: Finds the entries, which most figures are never asked for.
    cite: Callable[[], Evidence] = field(default=Evidence, repr=False, compare=False)
    #: Whether it is a change, and so shown with its sign.
    is_change: bool = False
    #: Whether it is rounded already, and so shown without cents added.
    is_estimate: bool = False

    @property
    def is_zero(self) -> bool:
        """Whether it has no value other than zero."""
        values = (self.count, self.percent, self.date, self.text, *(self.amounts or {}).values())
        return not any(values)


Cell = Figure | str | None


@dataclass(frozen=True)
class Tile:
    """A headline figure, and smaller ones to hold it against."""

    label: str
    figure: Figure
    beside: Sequence[tuple[str, Figure]] = ()


@dataclass(frozen=True)
class Tiles:
    """Headline figures, side by side."""

    tiles: Sequence[Tile]


@dataclass(frozen=True)
class Row:
    """A row of a table: a label and its cells."""

    label: str
    #: One for each column after the first.
    cells: Sequence[Cell]
    #: How far it is indented under the rows that it is a part of.
    depth: int = 0
    is_total: bool = False
    #: The account that it is about, to link to.
    account: str | None = None


@dataclass(frozen=True)
class Table:
    """Rows under column headings."""

    title: str
    #: The first is the heading of the rows' labels.
    columns: Sequence[str]
    rows: Sequence[Row]


@dataclass(frozen=True)
class Bars:
    """A chart with a bar of each series at each label."""

    title: str
    unit: str
    labels: Sequence[str]
    series: Sequence[tuple[str, Sequence[Decimal]]]


@dataclass(frozen=True)
class Line:
    """A chart of a value by day, perhaps with a range around it."""

    title: str
    unit: str
    days: Sequence[datetime.date]
    values: Sequence[Decimal]
    #: The range's edges on each day, and what the legend calls it.
    low: Sequence[Decimal] = ()
    high: Sequence[Decimal] = ()
    range_label: str = ""
    #: The line is dashed from this day on.
    projected_from: datetime.date | None = None
    #: Days to point out, each with its label.
    marks: Sequence[tuple[datetime.date, str]] = ()


@dataclass(frozen=True)
class Note:
    """A paragraph of text."""

    text: str


@dataclass(frozen=True)
class Assumption:
    """Something that a projection takes for granted. A request drops or changes it by its key."""

    key: str
    text: str
    #: The amount that it assumes, and the entries that suggest it.
    figure: Figure | None = None
    is_dropped: bool = False
    is_changed: bool = False


@dataclass(frozen=True)
class Assumptions:
    """A list of assumptions under a title."""

    title: str
    assumptions: Sequence[Assumption]


Block = Tiles | Table | Bars | Line | Note | Assumptions


@dataclass(frozen=True)
class FavaLink:
    """A page in Fava, such as `journal`, `account/Assets:Bank` or `extension/Review`."""

    label: str
    page: str
    period: Period | None = None


@dataclass(frozen=True)
class Section:
    """A titled part of a report, with links to Fava's pages on the same matter."""

    #: Lower case with hyphens. A request picks sections by it.
    key: str
    title: str
    blocks: Sequence[Block]
    links: Sequence[FavaLink] = ()


@dataclass(frozen=True)
class Headline:
    """What a summary says, for programs."""

    figure: Figure
    yes: bool | None = None


@dataclass(frozen=True, kw_only=True)
class Report:
    """A report: what was asked for, a summary, and the sections."""

    request: ReportRequest
    title: str
    period: Period
    today: datetime.date
    #: What it comes to, in a sentence or two.
    summary: str
    headline: Headline | None = None
    sections: Sequence[Section]
    #: Tables leave this currency's name out.
    currency: str
    #: What bears on the figures, and what keeps them from being sure.
    notes: Sequence[str] = ()
    doubts: Sequence[str] = ()
    #: What the figures' entries are looked up in.
    books: Books = field(repr=False, compare=False)

    def figures(self) -> Iterator[Figure]:
        """All its figures, in the order in which they are shown."""
        for block in (block for section in self.sections for block in section.blocks):
            match block:
                case Tiles(tiles):
                    for tile in tiles:
                        yield from (tile.figure, *(figure for _, figure in tile.beside))
                case Table(rows=rows):
                    yield from (c for row in rows for c in row.cells if isinstance(c, Figure))
                case Assumptions(assumptions=assumptions):
                    yield from (one.figure for one in assumptions if one.figure)
