"""The query that a route stands for, and whether it returns the rows that the question asks for."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from beancount_rag.index.text_index import TextIndex
from beancount_rag.ledger.books import Books
from beancount_rag.query.mirror.recompute import cells_of
from beancount_rag.text.spellings import TYPO
from beancount_rag.text.words import content_terms, terms
from router.paths import LEGAL_ROUTES, Route
from router.query import Cell, Condition, Key, Query
from router.schema import JOINS
from training.data.questions import Sample
from training.routing.questions import given, spelt_in

Outcome = Literal["right", "wrong", "empty", "failed"]
Execute = Callable[[Query], Sequence[Cell]]


def on_entries(books: Books) -> Execute:
    """The product's second way to run a query. It needs no server, so training uses it."""
    return lambda query: cells_of(query, books)


def _found(words: str, source: str, sample: Sample, index: TextIndex) -> frozenset[Key]:
    if source == "transactions":
        cover = index.words.cover(content_terms(words) or terms(words)).phrase
        return frozenset(
            index.passages.legs(np.flatnonzero(cover >= TYPO))[0].transaction_ids.tolist()
        )
    return frozenset(spelt_in(words, sample.world).get(source, ()))


def _conditions(source: str, sample: Sample, index: TextIndex) -> tuple[Condition, ...] | None:
    """In the right collection the topic is linked without fault. Elsewhere its words are sought."""
    truths, joined = given(sample), ("postings", source) in JOINS
    if not truths:
        every = sample.world.books.index(source).having if joined else None
        return () if every is None else (Condition(source, frozenset(every)),)
    topic, *others = truths
    if topic.source != source:
        topic = Condition(source, _found(topic.words, source, sample, index))
    # Several of one collection are a list, as in "Shell and Esso". The rest narrow it down.
    keys = topic.keys.union(*(other.keys for other in others if other.source == source))
    rest = (other for other in others if other.source != source)
    return (Condition(source, keys), *rest) if keys else None


def _group(target: str) -> str | None:
    """Budgets, notes, documents and prices are those of the accounts or commodities found."""
    if target == "postings" or ("postings", target) in JOINS:
        return target
    return next((owner for owner in ("accounts", "commodities") if (owner, target) in JOINS), None)


@dataclass
class Trial:
    """One question, to be tried along any route."""

    sample: Sample
    index: TextIndex
    execute: Execute
    _rows: dict[tuple[str, str], frozenset[Cell]] = field(default_factory=dict)

    def rows(self, route: Route) -> frozenset[Cell]:
        ends = route.source, route.target
        if ends not in self._rows:
            conditions = _conditions(route.source, self.sample, self.index)
            query = None if conditions is None else Query(conditions, group=_group(route.target))
            self._rows[ends] = frozenset(self.execute(query) if query else ())
        return self._rows[ends]

    def outcome(self, route: Route) -> Outcome:
        """No rows are the right answer about something that the ledger does not have."""
        if route not in LEGAL_ROUTES:
            return "failed"
        true = self.sample.route
        got, wanted = self.rows(route), self.rows(true)
        if route.target == true.target and got == wanted:
            return "right"
        return "empty" if wanted and not got else "wrong"
