"""The chance of each account for an entry, by meaning alone, as if its party were new.

The weights of the evidence are fitted to each ledger, by predicting every party's account from
the other parties. So the chances hold for tidy and untidy books, and for any encoder weights.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np
from beancount.core.account import leaf
from numpy.typing import NDArray

from beancount_rag.audit.language import Language
from beancount_rag.audit.softmax import chances, fitted
from beancount_rag.history.bookings import Booking, grouped
from beancount_rag.history.precedents.neighbours import Neighbours, joint, unit
from beancount_rag.index.term_index import Floats
from beancount_rag.index.text_index import account_text
from beancount_rag.ledger.books import FLOW_ROOTS, Books
from beancount_rag.text.name_words import significant, undated_words
from beancount_rag.text.words import readable

#: Where the fit starts from, and stays in a ledger of few parties. In the order of `_features`.
_WEIGHTS = np.array([2.0, 0.2, 1.5, 3.0, 0.4, 0.3, 0.5, 0.0, 0.6, 1.5, 1.5], np.float32)
_CATCH_ALLS = ("gifts", "miscellaneous", "other-income")
_FITTED_ON, _CHUNK = 400, 1000


def _size(booking: Booking) -> float:
    return math.log10(abs(float(booking.number)) or 1)


class AccountFit:
    def __init__(
        self,
        books: Books,
        bookings: Sequence[Booking],
        placeholders: Collection[str],
        precedents: Neighbours,
        language: Language,
    ) -> None:
        self.accounts = sorted(books.under(*FLOW_ROOTS).difference(placeholders))
        self.column = {account: at for at, account in enumerate(self.accounts)}
        self._precedents, self._books = precedents, books
        self._roots = np.array([books.root(account) for account in self.accounts])
        self._describe_names(language)
        known = [booking for booking in bookings if booking.account in self.column]
        # A party speaks once for an account, however many entries it has there.
        self._voices = list(grouped(known, lambda b: (self._party(b), b.account)).values())
        self._describe_contents()
        step = 1 + len(self._voices) // _FITTED_ON
        sample = [voice[-1] for voice in self._voices[::step] if voice[0].party]
        self._weights = _WEIGHTS
        #: How often meaning alone names a party's account in this ledger.
        self.accuracy = 0.0
        if sample:
            truth = np.array([self.column[booking.account] for booking in sample])
            features, allowed = self._features(sample), self._allowed(sample)
            self._weights = fitted(features, allowed, truth, _WEIGHTS)
            right = chances(features, allowed, self._weights).argmax(1) == truth
            self.accuracy = float(right.sum() + 5) / (len(right) + 10)

    def _party(self, booking: Booking) -> int:
        return int(self._precedents.parties[self._precedents.row[booking]])

    def _describe_names(self, language: Language) -> None:
        leaves = [readable(leaf(account) or "") for account in self.accounts]
        names = language.understand([*map(account_text, self.accounts), *leaves])
        count, taxonomy = len(self.accounts), language.taxonomy
        vectors = joint(names)
        self._names = unit(vectors[:count] + vectors[count:])
        #: How alike two accounts' names are.
        self.kinship: Floats = self._names @ self._names.T
        within = np.maximum(taxonomy.inside, taxonomy.inside.T)
        self._related = np.maximum.reduce([within, taxonomy.near, 0.2 * taxonomy.siblings])
        self._named_for = (names.concepts[:count] + names.concepts[count:]) / 2 @ self._related
        #: A gift may be any thing, and so may what is booked as "other".
        self.takes_anything = names.concepts[count:] @ taxonomy.within(*_CATCH_ALLS) > 0.5
        self._named_by: dict[str, list[int]] = {}
        for at, name in enumerate(leaves):
            for word in significant(undated_words(name)):
                self._named_by.setdefault(word[:5], []).append(at)

    def _describe_contents(self) -> None:
        precedents, count = self._precedents, len(self.accounts)
        rows = [sorted({precedents.row[booking] for booking in voice}) for voice in self._voices]
        flat = np.array([row for some in rows for row in some], np.int64)
        starts = np.cumsum([0, *map(len, rows)])[:-1]
        sizes = np.array([_size(voice[len(voice) // 2]) for voice in self._voices], np.float32)
        lengths = np.array([len(some) for some in rows], np.float32)[:, None]
        self._of_voice = np.array([self.column[v[0].account] for v in self._voices], np.int64)
        self._own: list[Floats] = [
            unit(np.add.reduceat(precedents.vectors[flat], starts)),
            np.add.reduceat(precedents.concepts[flat], starts) / lengths @ self._related,
            np.stack([np.ones_like(sizes), sizes, sizes**2], 1),
        ]
        members = (self._of_voice == np.arange(count)[:, None]).astype(np.float32)
        self._totals = [members @ own for own in self._own]
        self._middle = float(np.median(sizes)) if len(sizes) else 0.0
        self._voices_of: dict[int, list[int]] = {}
        self._tags: dict[str, Counter[int]] = {}
        self._of_row = np.full(len(precedents.bookings), -1)
        for at, voice in enumerate(self._voices):
            self._voices_of.setdefault(self._party(voice[0]), []).append(at)
            for tag in {tag for booking in voice for tag in booking.entry.tags or ()}:
                self._tags.setdefault(tag, Counter())[self._of_voice[at]] += 1
        for at in sorted(range(len(rows)), key=lambda at: len(self._voices[at])):
            self._of_row[rows[at]] = self._of_voice[at]

    def _allowed(self, bookings: Sequence[Booking]) -> NDArray[np.bool_]:
        def root(booking: Booking) -> str:
            if booking.account in self.column:
                return self._books.root(booking.account)
            paid = booking.sums.get((booking.source, booking.currency), -booking.number)
            return "income" if paid > 0 else "expenses"

        allowed: NDArray[np.bool_] = np.array(list(map(root, bookings)))[:, None] == self._roots
        return allowed

    def _features(self, bookings: Sequence[Booking]) -> Floats:
        """By booking, account and feature. Nothing of a booking's own party is in them."""
        precedents, shape = self._precedents, (len(bookings), len(self.accounts))
        rows = np.array([precedents.row[booking] for booking in bookings])
        vectors, concepts = precedents.vectors[rows], precedents.concepts[rows]
        found = precedents.neighbours[rows]
        usable = precedents.parties[found] != precedents.parties[rows][:, None]
        is_rel = precedents.is_rel[rows] * (usable & (self._of_row[found] >= 0))
        cells = np.arange(len(rows))[:, None], self._of_row[found]
        nearest, votes, named, tagged = (np.zeros(shape, np.float32) for _ in range(4))
        np.maximum.at(nearest, cells, is_rel)
        np.add.at(votes, cells, is_rel**4)

        pairs = [
            (at, v)
            for at, b in enumerate(bookings)
            for v in self._voices_of.get(self._party(b), ())
        ]
        who, voice = np.array(pairs, np.int64).reshape(-1, 2).T
        own = who, self._of_voice[voice]
        toward = vectors @ self._totals[0].T
        length = np.tile(np.linalg.norm(self._totals[0], axis=1), (len(rows), 1))
        rest = self._totals[0][own[1]] - self._own[0][voice]
        toward[own], length[own] = (vectors[who] * rest).sum(1), np.linalg.norm(rest, axis=1)
        contents = concepts @ self._totals[1].T
        contents[own] -= (concepts[who] * self._own[1][voice]).sum(1)
        moments = np.tile(self._totals[2], (len(rows), 1, 1))
        moments[own] -= self._own[2][voice]
        others, total, squares = np.moveaxis(moments, 2, 0)
        mean = (total + 0.3 * self._middle) / (others + 0.3)
        variance = (np.maximum(squares - total**2 / np.maximum(others, 1), 0) + 0.7) / (
            others + 1.5
        )
        off = np.array([_size(booking) for booking in bookings], np.float32)[:, None] - mean

        for at, booking in enumerate(bookings):
            for word in booking.party + booking.narration:
                named[at, self._named_by.get(word[:5], [])] = 1
            for tag in booking.entry.tags or ():
                mine = self.column.get(booking.account)
                tagged[at, [c for c, n in self._tags.get(tag, {}).items() if n > (c == mine)]] = 1
        by_name, is_empty = vectors @ self._names.T, others < 0.5
        name_concepts = concepts @ self._named_for.T
        features = [
            nearest,
            np.log(votes + 0.02),
            np.where(is_empty, by_name, toward / np.maximum(length, 0.1)),
            by_name,
            np.log(name_concepts + 0.01),
            np.log((np.maximum(contents, 0) + name_concepts) / (others + 1) + 0.01),
            np.log(others + 1),
            is_empty,
            -2.5 * np.log1p(off**2 / (4 * variance)) - 0.5 * np.log(variance),
            named,
            tagged,
        ]
        return np.stack(features, 2).astype(np.float32)

    def chances(self, bookings: Sequence[Booking]) -> Floats:
        """A row for each booking, over `accounts`. Those of another root than its own have 0."""
        chunks = [bookings[start : start + _CHUNK] for start in range(0, len(bookings), _CHUNK)]
        parts = [chances(self._features(c), self._allowed(c), self._weights) for c in chunks]
        return np.vstack([np.zeros((0, len(self.accounts)), np.float32), *parts])
