"""How like a new entry each precedent is: by merchant, by words and by meaning."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from beancount_rag.history.bookings import Booking
from beancount_rag.history.merchants import SAME, Match
from beancount_rag.history.precedents.table import Ids, Precedents
from beancount_rag.index.passages import embeddable
from beancount_rag.index.text_index import TextIndex
from beancount_rag.models.meanings import Meanings
from beancount_rag.text.name_words import is_bank_text, name_key, search_terms, without_bank_words
from beancount_rag.text.words import MOST_TEXTS

Weights = NDArray[np.float64]

#: Texts less alike in meaning than this say nothing of each other.
_NEAR = 0.4


@dataclass(frozen=True)
class PartialEntry:
    """What is known of an entry whose other side is to be found."""

    day: date
    payee: str = ""
    narration: str = ""
    #: The side that is known, and its amount: negative for a purchase.
    account: str | None = None
    number: Decimal | None = None
    currency: str | None = None
    tags: frozenset[str] = frozenset()
    #: Whether money leaves the known side. None where nothing tells.
    outgoing: bool | None = None
    #: Whether the narration is known to name no merchant: "a taxi" is not TAXI MILANO.
    anonymous: bool = False

    @property
    def texts(self) -> list[str]:
        """What is embedded: the name, and the narration if that is not the name."""
        name, note = (self.payee, self.narration) if self.payee else (self.narration, "")
        return [embeddable(without_bank_words(t) if is_bank_text(t) else t) for t in (name, note)]


def partial_entry(booking: Booking, account: str, currency: str, number: Decimal) -> PartialEntry:
    """One of the ledger's own transactions, of which only this posting is taken to be known."""
    entry = booking.entry
    texts, tags = (entry.payee or "", entry.narration or ""), frozenset(entry.tags or ())
    return PartialEntry(
        entry.date, *texts, account or None, number or None, currency, tags, number < 0
    )


class _Words:
    """TF-IDF over the distinct texts, so that one that recurs does not make its words common."""

    def __init__(self, texts: Sequence[frozenset[str]]) -> None:
        distinct = {text: row for row, text in enumerate(dict.fromkeys(texts))}
        self._rows = np.array([distinct[text] for text in texts], np.int64)
        self._having: dict[str, list[int]] = defaultdict(list)
        for text, row in distinct.items():
            for word in text:
                self._having[word].append(row)
        self._count = len(distinct)
        self._norms = np.array([self._norm(text) for text in distinct])

    def _weight(self, word: str) -> float:
        return math.log(1 + self._count / (1 + len(self._having.get(word, ())))) ** 2

    def _norm(self, text: frozenset[str]) -> float:
        return math.sqrt(sum(map(self._weight, sorted(text)))) or 1.0

    def cosines(self, text: frozenset[str]) -> Weights:
        shared = np.zeros(self._count)
        for word in sorted(text):
            shared[self._having.get(word, [])] += self._weight(word)
        cosines: Weights = shared / self._norms / self._norm(text)
        return cosines[self._rows]

    def cosine(self, text: frozenset[str], other: frozenset[str]) -> float:
        shared = sum(map(self._weight, sorted(text & other)))
        return shared and shared / self._norm(text) / self._norm(other)

    def having(self, word: str) -> NDArray[np.bool_]:
        found = np.zeros(self._count, bool)
        found[self._having.get(word, [])] = True
        return found[self._rows]


@lru_cache(maxsize=MOST_TEXTS)
def _terms(payee: str | None, narration: str | None) -> frozenset[str]:
    return search_terms(payee or "") | search_terms(narration or "")


def _relevance(merchant: Weights, words: Weights, meaning: Weights, amount: Weights) -> Weights:
    text = np.maximum(merchant, np.maximum(words, 0.8 * meaning))
    return text * (0.85 + 0.1 * words + 0.05 * amount)


@dataclass(frozen=True)
class Likeness:
    """How like an entry each precedent is, in several respects, from 0 to 1."""

    match: Match
    merchant: Weights
    words: Weights
    narration_words: Weights
    #: Of the query's two texts, each to the closer of the precedent's two.
    name_meaning: Weights
    note_meaning: Weights
    amount: Weights

    @property
    def relevance(self) -> Weights:
        """Each precedent's IsRel."""
        meaning = np.maximum(self.name_meaning, self.note_meaning)
        return _relevance(self.merchant, self.words, meaning, self.amount)

    def without(self, rows: Ids) -> Likeness:
        """As if these precedents, which are the entry's own party's, were not in the ledger."""
        kept = np.ones(len(self.merchant))
        kept[rows] = 0
        words = self.words * kept, self.narration_words * kept
        meanings = self.name_meaning * kept, self.note_meaning * kept
        return Likeness(Match(), 0 * kept, *words, *meanings, self.amount * kept)


class SimilaritySearch:
    """Compares one new entry with every precedent."""

    def __init__(self, precedents: Precedents, index: TextIndex) -> None:
        self._precedents, self._index = precedents, index
        self.passages = index.passages.of_transaction[precedents.transaction_ids]
        entries = [precedent.entry for precedent in precedents.all]
        texts = {text for entry in entries for text in (entry.payee, entry.narration)}
        words = {text: search_terms(text or "") for text in texts}
        self.words = _Words([words[e.payee] | words[e.narration] for e in entries])
        self._narrations = _Words([words[entry.narration] for entry in entries])

    def _by_meaning(self, text: str, meaning: Meanings) -> Weights:
        index = self._index
        close = np.zeros(len(index.passages))
        near = np.flatnonzero(index.near(meaning, _NEAR)) if text else np.zeros(0, np.int64)
        for column in index.payees, index.narrations:
            rows, back = np.unique(column.rows[near], return_inverse=True)
            both = index.meanings.plain[rows] @ meaning.plain
            both += index.meanings.tuned[rows] @ meaning.tuned
            close[near] = np.maximum(close[near], both[back] / 2 * column.present[near])
        return close[self.passages].clip(0, 1)

    def _meanings_between(self, one: int, others: Ids) -> Weights:
        """Of the closest pair of two transactions' texts."""
        index, close = self._index, np.zeros(len(others))
        ours, theirs = index.passages.of_transaction[one], index.passages.of_transaction[others]
        columns = index.payees, index.narrations
        for own in (column.rows[ours] for column in columns if column.present[ours]):
            for column in columns:
                rows, plain, tuned = column.rows[theirs], index.meanings.plain, index.meanings.tuned
                both = (plain[rows] @ plain[own] + tuned[rows] @ tuned[own]) / 2
                close = np.maximum(close, both * column.present[theirs])
        return np.where(close < _NEAR, 0, close).clip(0, 1)

    def relevance(self, one: int, others: Sequence[int]) -> Weights:
        """How like one of the ledger's own transactions some others are, all given by position."""
        entries = [self._precedents.books.transactions[place] for place in (one, *others)]
        name, *names = (name_key(entry.payee or entry.narration or "") for entry in entries)
        text, *texts = (_terms(entry.payee, entry.narration) for entry in entries)
        merchant = SAME * np.array([bool(name) and other == name for other in names], float)
        by_text = {other: self.words.cosine(text, other) for other in set(texts)}
        words = np.array([by_text[other] for other in texts], float)
        meaning = self._meanings_between(one, np.array(others, np.int64))
        return _relevance(merchant, words, meaning, words)

    def likeness(self, query: PartialEntry, meanings: Meanings) -> Likeness:
        """How like the entry each precedent is."""
        precedents = self._precedents
        name = "" if query.anonymous else query.payee or query.narration
        match = precedents.merchants.match(name)
        merchant = np.zeros(len(precedents.all))
        merchant[precedents.of_merchants(match.keys)] = match.score
        amount = np.zeros(len(precedents.all))
        if query.number:
            amount = np.exp(-3 * np.abs(precedents.log_sizes - math.log(abs(query.number))))
        narration = search_terms(query.narration)
        by_name, by_note = (
            self._by_meaning(text, meanings[i]) for i, text in enumerate(query.texts)
        )
        return Likeness(
            match,
            merchant,
            self.words.cosines(search_terms(query.payee) | narration),
            self._narrations.cosines(narration),
            by_name,
            by_note,
            amount,
        )
