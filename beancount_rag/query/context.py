"""What a query runs against, and what is noted on the way."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import date
from operator import itemgetter
from typing import Any, Protocol

from beancount_rag.history.parties import usual_spellings
from beancount_rag.ledger.books import Books
from beancount_rag.ledger.legs import Legs
from beancount_rag.query import tree
from beancount_rag.query.intervals import Span, span_of
from beancount_rag.query.mirror.recompute import cells_of
from beancount_rag.text.periods import Period
from router.query import Answerer, Cell, Condition, Query

AS_BOOKED, AT_COST = "units", "cost"


@dataclass(frozen=True)
class Hits:
    """What a search of the entries' text found, and the IsRel of each transaction."""

    condition: Condition
    relevance: Mapping[int, float]


class Selection(Protocol):
    """The postings that a query's leading conditions selected."""

    @property
    def context(self) -> Context: ...

    @property
    def every_leg(self) -> Legs: ...


@dataclass
class Log:
    """What bears on one query's figures."""

    #: Sentences, each once and in order. A doubt is a note that keeps the answer from being sure.
    notes: dict[str, None] = field(default_factory=dict)
    doubts: dict[str, None] = field(default_factory=dict)
    #: Each inner query whose result another part used, with that result, by query and currency.
    inner: dict[tuple[tree.Query, str | None], tuple[tree.Query, Any]] = field(default_factory=dict)
    #: The phrases that nothing in the ledger matches.
    absent: list[str] = field(default_factory=list)
    relevance: dict[int, float] = field(default_factory=dict)
    #: For each query on postings, the rows that its leading conditions selected.
    selected: dict[tree.Query, Selection] = field(default_factory=dict)
    #: What the mirror was asked, and whether its sums were always those of the entries.
    asked: list[Query] = field(default_factory=list)
    agreed: bool = True


@dataclass(frozen=True)
class Context:
    """A ledger on a day. The last four fields are those of the innermost query."""

    books: Books
    mirror: Answerer
    today: date
    #: Each account's role, where it has one: cash, investments, receivable, payable and so on.
    roles: Mapping[str, str]
    search: Callable[[tree.Mentions], Hits]
    log: Log = field(default_factory=Log)
    #: Whether the mirror agreed, for each query. The readings of one question share this.
    checked: dict[Query, bool] = field(default_factory=dict)
    #: A currency, AS_BOOKED or AT_COST. None converts only what is mixed.
    conversion: str | None = None
    #: None if the query names no period.
    period: Period | None = None
    #: The runs of days within the period that count, if it has gaps.
    stretches: tuple[Span, ...] = ()
    #: The id() of each entry that passes Fava's filters, if any are set.
    passing: frozenset[int] | None = None

    @contextmanager
    def with_new_log(self) -> Iterator[Context]:
        """The log's tables point back at it, a cycle that would keep old books alive."""
        log = Log()
        try:
            yield replace(self, log=log)
        finally:
            log.inner, log.selected = {}, {}

    def note(self, text: str) -> None:
        """Adds a sentence that bears on the figures."""
        self.log.notes[text] = None

    def doubt(self, text: str) -> None:
        """Adds a sentence that keeps the answer from being sure."""
        self.log.doubts[text] = None

    @property
    def currency(self) -> str:
        """The currency in which money is valued."""
        if self.conversion is None or self.conversion in (AS_BOOKED, AT_COST):
            return self.books.currency
        return self.conversion

    def converting(self, conversion: str) -> Context:
        """The same context, with money stated in another currency."""
        return replace(self, conversion=conversion)

    @property
    def spellings(self) -> Mapping[str, str]:
        """Each payee's usual spelling."""
        return usual_spellings(self.books)

    @property
    def is_ahead(self) -> bool:
        """Whether the period asks for days to come, as "next 30 days" does and "this month" not."""
        period = self.period or Period()
        if period.first == self.today:
            return period.last is not None and period.grain is None
        return period.first is not None and period.first > self.today

    @property
    def days(self) -> Period:
        """The days whose entries count. Those after today count only when asked for."""
        period, latest = self.period or Period(), self.books.transactions[-1:]
        if self.is_ahead or all(entry.date <= self.today for entry in latest):
            return period
        return period.within(Period(None, self.today))

    @property
    def as_of(self) -> date:
        """The day on which a balance, or any other state, is taken."""
        period = self.period or Period()
        last = period.last or self.today
        return last if self.is_ahead or period.first is None else min(last, self.today)

    @property
    def opened(self) -> date:
        """The first day that the books tell of: that of the month of their first transaction."""
        return next((entry.date for entry in self.books.transactions), self.today).replace(day=1)

    def span(self, day: date, interval: str) -> Span:
        """The interval that holds a day, by this ledger's fiscal year."""
        return span_of(day, interval, self.books.fiscal_year_end)

    def with_role(self, *roles: str) -> frozenset[str]:
        """The accounts that have one of these roles."""
        return frozenset(account for account, role in self.roles.items() if role in roles)

    def passes(self, entry: object) -> bool:
        """Whether an entry passes Fava's filters."""
        return self.passing is None or id(entry) in self.passing

    def check(self, query: Query) -> None:
        """Runs a filtered, grouped sum on the mirror and on the entries, and compares the two."""
        if query not in self.checked:
            theirs, ours = self.mirror.cells(query), cells_of(query, self.books)
            self.checked[query] = _in_order(theirs) == _in_order(ours)
        self.log.asked.append(query)
        self.log.agreed &= self.checked[query]


def _in_order(cells: Iterable[Cell]) -> list[Cell]:
    return sorted(cells, key=itemgetter(1, 0, 2))
