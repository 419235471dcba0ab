"""Which account an entry belongs in, and how likely that is to be right."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from copy import copy
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError

from beancount_rag.errors import ModelError
from beancount_rag.history.accounts.features import Evidence, FeatureBuilder
from beancount_rag.history.chart import Chart
from beancount_rag.history.merchants import FIRST_WORD, Match
from beancount_rag.history.precedents.similarity import PartialEntry
from beancount_rag.history.precedents.table import Precedent, Precedents
from beancount_rag.index.term_index import Floats
from beancount_rag.index.text_index import TextIndex, Understand
from beancount_rag.ledger.books import Books
from beancount_rag.models.loading import Models
from beancount_rag.models.meanings import Meanings, Taxonomy
from beancount_rag.models.scorer import Scorer, matrix
from router.arrays import softmax

#: The name of the weights.
SCORER = "category"
_RELEVANT = 0.45
#: Real owners file a new merchant in ways of their own more often than generated ones do.
_NEWCOMER = 0.97
#: The chance of an account that is not even on the shortlist.
_UNLISTED = 0.0001
_GUESSES, _CITED, _LATEST = 4, 5, 60


@dataclass(frozen=True)
class Guess:
    """An account, the chance that it is right, and its precedents."""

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
    """The likeliest accounts for one entry."""

    #: The likeliest first. What their chances lack of 1 is the chance that none is right.
    guesses: Sequence[Guess]
    match: Match
    #: How many precedents the merchant has, in any account.
    seen: int


def load_scorer(models: Models) -> Scorer:
    """The trained network that weighs the evidence for each account."""
    try:
        return models.scorer(SCORER)
    except (OSError, SafetensorError) as error:
        raise ModelError(f"The trained weights are damaged ({error}): reinstall.") from error


def logits_of(evidence: Evidence, scorer: Scorer) -> Floats:
    """The scorer's logit for each shortlisted account."""
    return scorer.logits(matrix(evidence.features, scorer.names))[:, 0]


class AccountPredictor:
    """Ranks a ledger's accounts for the missing side of an entry."""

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
        self._features = FeatureBuilder(self.chart, self.precedents, index, books.legs_in)
        self._understand, self._ignored, self._index = understand, ignored, index

    def part(self, rows: range) -> AccountPredictor:
        """A predictor that knows only these precedents."""
        part = copy(self)
        part.precedents = self.precedents.part(rows)
        posted_to = {account for one in part.precedents.all for account, _ in one.legs}
        part._features = FeatureBuilder(self.chart, part.precedents, self._index, posted_to)
        return part

    def meanings(self, queries: Sequence[PartialEntry]) -> list[Meanings]:
        """The meanings of each entry's two texts. One batch is several times as fast."""
        every = self._understand([text for query in queries for text in query.texts])
        return [every[[2 * row, 2 * row + 1]] for row in range(len(queries))]

    def evidence(
        self,
        query: PartialEntry,
        meanings: Meanings,
        but: Collection[str] = (),
        wanted: Sequence[int] = (),
    ) -> Evidence:
        """The shortlist of usable accounts other than `but`, with their features."""
        return self._features.evidence(query, meanings, self.usable(query, but), None, wanted)

    def usable(self, query: PartialEntry, but: Collection[str] = ()) -> NDArray[np.bool_]:
        """By account, whether it can be the entry's other side."""
        excluded = [query.account or "", *but, *self._ignored]
        return self.chart.usable(query.day, query.currency, excluded)

    def rank(
        self, query: PartialEntry, meanings: Meanings, scorer: Scorer, but: Collection[str] = ()
    ) -> Ranking:
        """The likeliest accounts other than `but`."""
        evidence = self.evidence(query, meanings, but)
        # The last choice is "none of these", whose logit is always 0.
        return self.ranking(query, evidence, softmax(np.pad(logits_of(evidence, scorer), (0, 1))))

    def ranking(self, query: PartialEntry, evidence: Evidence, shares: Floats) -> Ranking:
        """The ranking by `shares`: the shortlist's chances, and last that of none."""
        seen = int((evidence.likeness.merchant > FIRST_WORD).sum())
        chances = shares[:-1] * (1 if seen or query.anonymous else _NEWCOMER)
        guesses = [
            self._guess(evidence, query, int(evidence.accounts[place]), float(chances[place]))
            for place in np.argsort(-chances, kind="stable")[:_GUESSES]
        ]
        return Ranking(guesses, evidence.likeness.match, seen)

    def as_if_new(
        self,
        query: PartialEntry,
        meanings: Meanings,
        scorer: Scorer,
        own: Collection[int],
        among: NDArray[np.bool_],
        wanted: Sequence[str],
    ) -> Floats:
        """The chance of each of the chart's accounts for an entry that the ledger has already.

        Its party's transactions, `own`, have no say. Only accounts `among` these get a chance.
        """
        hidden = np.flatnonzero(np.isin(self.precedents.transaction_ids, [*own]))
        usable = among & self.chart.usable(query.day, query.currency, self._ignored)
        always = [self.chart.ids[account] for account in wanted]
        evidence = self._features.evidence(query, meanings, usable, hidden, always)
        chances = (usable * _UNLISTED).astype(np.float32)
        chances[evidence.accounts] = softmax(logits_of(evidence, scorer)) + _UNLISTED
        shares: Floats = chances / chances.sum()
        return shares

    def relevance(self, one: int, others: Sequence[int]) -> list[float]:
        """How like one of the ledger's transactions some others are, all given by position."""
        return [*self._features.search.relevance(one, others).tolist()]

    def named(self, query: PartialEntry, meanings: Meanings, account: str) -> Guess:
        """An account that the owner has chosen, with its precedents."""
        return self._guess(self.evidence(query, meanings), query, self.chart.ids[account], 1.0)

    def _guess(self, evidence: Evidence, query: PartialEntry, account: int, chance: float) -> Guess:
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
