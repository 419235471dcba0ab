"""The names and periods that one ledger offers for completion."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from beancount.core import data

from beancount_rag.errors import QueryError
from beancount_rag.history.parties import usual_spellings
from beancount_rag.history.taught import ACCOUNT_ROLES
from beancount_rag.ledger.books import ROOTS, Books
from beancount_rag.query import tree
from beancount_rag.query.functions import OF_THE_DATE, WEEKDAYS
from beancount_rag.query.intervals import resolved, when_of
from beancount_rag.query.names import known_names
from beancount_rag.query.sources import SOURCES
from beancount_rag.query.values import Type
from beancount_rag.text.dates import find_dates
from beancount_rag.text.normalise import normalise
from fava_ext.editor.choice import Choice, matching, parsed

_RELATIVE = [
    f"{which} {step}" for step in ("month", "year", "quarter") for which in ("this", "last")
]
_FIXED = {"weekday": WEEKDAYS, "root": ROOTS, "role": ACCOUNT_ROLES}


class Column(NamedTuple):
    """A column's type, and what it holds."""

    type: Type
    meaning: str = ""


Columns = Mapping[str, Column]


def columns_of(source: object) -> Columns:
    """A source's columns, with those that its date gives. Anything else has none."""
    fields = SOURCES[source].fields if isinstance(source, str) and source in SOURCES else {}
    columns = {name: Column(field.type, field.meaning) for name, field in fields.items()}
    dated = {name: Column("text" if name == "weekday" else "period") for name in OF_THE_DATE}
    return dated | columns if "date" in columns else columns


@dataclass(frozen=True)
class Vocabulary:
    """A ledger on a day, with the currencies that the page offers."""

    books: Books
    today: date
    currencies: Sequence[str]

    def _names(self, column: str) -> list[str]:
        books = self.books
        match column:
            case "payee" | "party":
                spellings = usual_spellings(books)
                names = {spellings.get(name, name) for name in known_names("payee", books)}
            case "account" | "tag" | "link" | "commodity":
                names = {*known_names(column, books)}
            case "currency":
                names = {*books.commodities}
            case "type":
                names = {event.type for event in books.of_type(data.Event)}
            case "metadata":
                names = {str(pair).partition(": ")[0] for pair in books.index(column).having}
            case _:
                return [*_FIXED.get(column, ())]
        return sorted(names, key=lambda name: (name.casefold(), name))

    def names(self, column: str) -> list[str]:
        """The values that a column is known to take, or the keys of "metadata"."""
        return self.books.derived(("completions", column), lambda: self._names(column))

    def _usual_periods(self, *, in_detail: bool) -> Iterator[str]:
        entries = self.books.transactions
        last = min(entries[-1].date, self.today).year
        years = range(last, max(entries[0].date.year, last - 100) - 1, -1)
        yield from (*_RELATIVE, "last 12 months", "last 30 days", "today", *map(str, years))
        if self.books.fiscal_year_end != (12, 31):
            yield from (f"FY{year}" for year in (last + 1, *years))
        for year in years if in_detail else ():
            yield from (f"{year}-Q{quarter}" for quarter in range(1, 5))
            yield from (f"{year}-{month:02}" for month in range(1, 13))

    def _typed_periods(self, typed: str) -> list[str]:
        """In the text form, or else in the words of a question."""
        query, year_end = parsed(f"postings in {typed}"), self.books.fiscal_year_end
        if isinstance(query, tree.Query) and isinstance(query.period, tree.When):
            return [query.period.value]
        mentions = find_dates(normalise(typed), self.today, year_end)
        periods = (own for m in mentions for own in (m.period, *m.alternatives) if own)
        return [when_of(period, year_end).value for period in periods]

    def periods(self, typed: str) -> Iterator[Choice]:
        """The menu of periods, each with its days as the hint."""
        usual = matching(map(Choice, self._usual_periods(in_detail=bool(typed))), typed)
        for text in (*self._typed_periods(typed), *(choice.label for choice in usual)):
            with suppress(QueryError):
                days = resolved(tree.When(text), self.today, self.books.fiscal_year_end).period
                ends = f"{days.first or 'the beginning'} to {days.last or 'the end'}"
                yield Choice(text, tree.When(text), ends)
