"""The confirmed readings that hold on a given day."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import date

from beancount_rag.errors import QueryError
from beancount_rag.query import tree
from beancount_rag.query.intervals import YearEnd, resolved, when_of
from beancount_rag.query.text_parser import from_text
from beancount_rag.query.tree import Expression
from beancount_rag.store.readings import Remembered
from beancount_rag.text.dates import find_dates
from beancount_rag.text.normalise import normalise
from beancount_rag.text.periods import Period


def _periods(texts: Sequence[str], day: date, year_end: YearEnd) -> list[Period]:
    """Each period that the questions name, and the one before it, which a comparison may add."""
    mentions = (mention for text in texts for mention in find_dates(normalise(text), day, year_end))
    named = [own for m in mentions for own in (m.period, *m.parts, *m.alternatives) if own]
    return [*named, *(period.earlier() for period in named)]


def rebased(
    query: Expression, questions: Sequence[str], as_of: date, today: date, year_end: YearEnd
) -> Expression | None:
    """A query that was settled on one day, as its questions mean it on another.

    Its "last month" moves on. None if it has other dates in place of such words: they lapse.
    """
    then, now = _periods(questions, as_of, year_end), _periods(questions, today, year_end)
    if then == now:
        return query
    moves = dict(reversed([*zip(then, now, strict=False)]))
    whens = {part for part in tree.walk(query) if isinstance(part, tree.When)}
    # One that the query itself gives relative to today moves on by itself.
    fixed = {
        when: period
        for when in whens
        if (period := resolved(when, as_of, year_end).period)
        == resolved(when, today, year_end).period
    }
    if len(then) != len(now) or not moves.keys() >= {*fixed.values()}:
        return None
    return tree.rewritten(
        query, lambda part: when_of(moves[fixed[part]]) if part in fixed else part
    )


def recalled(rows: Iterable[Remembered], today: date, year_end: YearEnd) -> dict[str, Expression]:
    """The query of each confirmed reading, by the id of its conversation."""
    found = {}
    for row in rows:
        with suppress(QueryError):
            questions = (*row.history, row.question)
            query = rebased(from_text(row.query), questions, row.as_of or today, today, year_end)
            if query is not None:
                found[row.id] = query
    return found
