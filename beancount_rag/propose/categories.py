"""Which account an entry belongs in, and how likely that is to be right."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import torch

from beancount_rag.index.text_index import TextIndex, Understand
from beancount_rag.ledger.books import Books
from beancount_rag.models.meanings import Meanings, Taxonomy
from beancount_rag.models.scorer import Scorer
from beancount_rag.propose.chart import Chart
from beancount_rag.propose.evidence import Evidence, Witness
from beancount_rag.propose.likeness import Query
from beancount_rag.propose.merchants import FIRST_WORD, Match
from beancount_rag.propose.precedents import Precedent, Precedents

#: The name of the weights.
SCORER = "category"
_RELEVANT = 0.45
#: Real owners file a new merchant in ways of their own more often than generated ones do.
_NEWCOMER = 0.97
_GUESSES, _CITED, _LATEST = 4, 5, 60


@dataclass(frozen=True)
class Guess:
    account: str
    chance: float
    #: The merchant's latest precedents in this account, newest first, and how many it has there.
    own: Sequence[Precedent]
    own_count: int
    #: The account's latest, whatever their merchant.
    others: Sequence[Precedent]
    #: The most alike, with how alike they are.
    cited: Sequence[tuple[Precedent, float]]


@dataclass(frozen=True)
class Ranking:
    #: The likeliest first. What their chances lack of 1 is the chance that none is right.
    guesses: Sequence[Guess]
    match: Match
    #: How many precedents the merchant has, in any account.
    seen: int


def with_none(logits: torch.Tensor) -> torch.Tensor:
    """Adds the last choice, "none of these", whose logit is always 0."""
    return torch.nn.functional.pad(logits, (0, 1))


class Categories:
    def __init__(
        self,
        books: Books,
        index: TextIndex,
        understand: Understand,
        taxonomy: Taxonomy,
        ignored: Collection[str] = (),
    ) -> None:
        self.chart = Chart(books, understand, taxonomy)
        self.precedents = Precedents(self.chart, ignored)
        self._witness = Witness(self.chart, self.precedents, index)
        self._understand, self._ignored = understand, ignored

    def meanings(self, queries: Sequence[Query]) -> list[Meanings]:
        """In one batch, which is several times as fast."""
        every = self._understand([text for query in queries for text in query.texts])
        return [every[[2 * row, 2 * row + 1]] for row in range(len(queries))]

    def evidence(self, query: Query, meanings: Meanings, but: Collection[str] = ()) -> Evidence:
        excluded = [query.account or "", *but, *self._ignored]
        usable = self.chart.usable(query.day, query.currency, excluded)
        return self._witness.evidence(query, meanings, usable)

    @torch.no_grad()
    def rank(
        self, query: Query, meanings: Meanings, scorer: Scorer, but: Collection[str] = ()
    ) -> Ranking:
        evidence = self.evidence(query, meanings, but)
        logits = scorer(torch.from_numpy(evidence.rows)).mean(1)[:, 0]
        chances = with_none(logits / scorer.temperature).softmax(0)[:-1].numpy()
        seen = int((evidence.likeness.merchant > FIRST_WORD).sum())
        chances *= 1 if seen or query.anonymous else _NEWCOMER
        guesses = [
            self._guess(evidence, query, int(evidence.accounts[place]), float(chances[place]))
            for place in np.argsort(-chances, kind="stable")[:_GUESSES]
        ]
        return Ranking(guesses, evidence.likeness.match, seen)

    def named(self, query: Query, meanings: Meanings, account: str) -> Guess:
        """An account that the owner has chosen, with its precedents."""
        return self._guess(self.evidence(query, meanings), query, self.chart.ids[account], 1.0)

    def _guess(self, evidence: Evidence, query: Query, account: int, chance: float) -> Guess:
        every, relevance = self.precedents.all, evidence.likeness.relevance.round(2)
        rows = np.flatnonzero(evidence.labels == account)[::-1]
        rows = rows[np.argsort(self.precedents.ages(query.day.toordinal())[rows], kind="stable")]
        own = rows[evidence.likeness.merchant[rows] > FIRST_WORD]
        alike = rows[np.argsort(-relevance[rows], kind="stable")][:_CITED]
        return Guess(
            self.chart.accounts[account],
            chance,
            [every[row] for row in own[:_LATEST]],
            len(own),
            [every[row] for row in rows[:_LATEST]],
            [(every[row], float(relevance[row])) for row in alike if relevance[row] > _RELEVANT],
        )
