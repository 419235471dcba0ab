"""The confirmed readings that hold on a given day."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date

from beancount_rag.errors import QueryError
from beancount_rag.ledger.books import Books
from beancount_rag.query import tree
from beancount_rag.query.intervals import YearEnd, resolved, when_of
from beancount_rag.query.text_parser import from_text
from beancount_rag.query.tree import Expression, When
from beancount_rag.review.queue import DECISIONS, Decision
from beancount_rag.store import Store
from beancount_rag.store.conversation import conversation_id, question_key
from beancount_rag.store.migration import LedgerNames, migrated
from beancount_rag.store.question_dates import named_periods
from beancount_rag.store.readings import ConfirmedReading, KeyedReading, Reading
from beancount_rag.store.table import Table
from beancount_rag.text.periods import STEPS, Period

_RELATIVE = [When(f"{which} {interval}") for which in ("this", "last") for interval in STEPS]


@dataclass(frozen=True)
class Recalled:
    """The confirmed readings of some questions, by the id of their conversation."""

    queries: dict[str, Expression] = field(default_factory=dict)
    #: Those from before there were queries that could not be rebuilt.
    requeued: dict[str, KeyedReading] = field(default_factory=dict)


def floating(query: Expression, questions: Sequence[str], day: date) -> Expression:
    """The query with "this month" for a month that was assumed, if no question names a date."""
    year_end = (12, 31)  # only calendar periods are assumed
    if named_periods(questions, day, year_end):
        return query
    relative = {resolved(when, day, year_end).period: when for when in reversed(_RELATIVE)}

    def floated(part: tree.Node) -> tree.Node:
        if not isinstance(part, When):
            return part
        return relative.get(resolved(part, day, year_end).period, part)

    return tree.rewritten(query, floated)


def rebased(
    query: Expression, questions: Sequence[str], as_of: date, today: date, year_end: YearEnd
) -> Expression | None:
    """A query that was settled on one day, as its questions mean it on another.

    Its "last month" moves on. None if it has other dates in place of such words: they lapse.
    """
    then, now = (named_periods(questions, day, year_end) for day in (as_of, today))
    if then == now:
        return query
    pairs = [(period, now[place]) for place, period in then.items() if place in now]
    pairs += [(Period(None, old.last), Period(None, new.last)) for old, new in pairs]
    moves = dict(reversed(pairs))
    whens = {part for part in tree.walk(query) if isinstance(part, When)}
    # One that the query itself gives relative to today moves on by itself.
    fixed = {
        when: period
        for when in whens
        if (period := resolved(when, as_of, year_end).period) != Period()
        and period == resolved(when, as_of.replace(as_of.year - 2, day=1), year_end).period
    }
    if not moves.keys() >= {*fixed.values()}:
        return None
    return tree.rewritten(
        query, lambda part: when_of(moves[fixed[part]], year_end) if part in fixed else part
    )


def _with_query(row: Reading, books: Books) -> ConfirmedReading | None:
    if isinstance(row, ConfirmedReading):
        return row
    names = books.derived("ledger names", lambda: LedgerNames(books.entries, books.options))
    return migrated(row, names)


def recalled(rows: Iterable[Reading], asked: Sequence[str], today: date, books: Books) -> Recalled:
    """The readings of the questions `asked`, with their periods as of today."""
    found, keys, year_end = Recalled(), {*map(question_key, asked)}, books.fiscal_year_end
    for stored in (row for row in rows if question_key(row.question) in keys):
        if row := _with_query(stored, books):
            questions = (*row.history, row.question)
            with suppress(QueryError, ValueError):  # a line that was edited by hand
                if query := rebased(from_text(row.query), questions, row.as_of, today, year_end):
                    found.queries[row.id] = query
        elif isinstance(stored, KeyedReading):
            found.requeued[stored.id] = stored
    return found


def awaiting_review(store: Store, readings: Recalled, asked: Sequence[str]) -> KeyedReading | None:
    """The last question's reading, if it is back in the review queue and was not dismissed."""
    for own in (conversation_id(history, asked[-1]) for history in (asked[:-1], ())):
        if own in readings.queries:
            return None
        if own in readings.requeued:
            decision = Table(store.folder, DECISIONS, Decision).rows().get(own)
            return None if decision and not decision.until else readings.requeued[own]
    return None
