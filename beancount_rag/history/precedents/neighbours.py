"""Each entry's precedents: the entries nearest in meaning, found by FAISS, with their IsRel."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cache

import faiss
import numpy as np
from numpy.typing import NDArray

from beancount_rag.history.bookings import Booking
from beancount_rag.index.passages import embeddable
from beancount_rag.index.term_index import Floats
from beancount_rag.index.text_index import Understand
from beancount_rag.models.meanings import Meanings
from beancount_rag.text.name_words import Words

NEIGHBOURS = 24
#: With more distinct texts than this, an exact search would take quadratic time.
EXACT_UP_TO = 3000
_PER_CELL, _PROBES, _NARROW = 100, 3, 192
#: The IsRel of another entry with the same payee, whatever it says.
SAME_PARTY = 0.8


def unit(vectors: Floats) -> Floats:
    scaled: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)
    return scaled


def joint(meanings: Meanings) -> Floats:
    """The stock embedding knows names and spelling, the linker's what things are for."""
    return unit(np.hstack([meanings.plain, meanings.tuned]))


def _narrowed(vectors: Floats) -> Floats:
    """Along the directions in which the ledger's texts differ most."""
    sample = vectors[:: 1 + len(vectors) // EXACT_UP_TO]
    return unit(vectors @ np.linalg.eigh(sample.T @ sample)[1][:, -_NARROW:])


def _nearest(vectors: Floats) -> tuple[Floats, NDArray[np.int64]]:
    count, width = vectors.shape
    index: faiss.Index = faiss.IndexFlatIP(width)
    if count > EXACT_UP_TO:
        vectors, cells = _narrowed(vectors), min(count // _PER_CELL, 4 * int(math.sqrt(count)))
        centres = faiss.IndexFlatIP(_NARROW)
        index = by_cell = faiss.IndexIVFFlat(centres, _NARROW, cells, faiss.METRIC_INNER_PRODUCT)
        by_cell.cp.niter, by_cell.cp.max_points_per_centroid, by_cell.nprobe = 4, 40, _PROBES
        by_cell.train(vectors)
    index.add(vectors)
    likeness, rows = index.search(vectors, min(NEIGHBOURS + 1, count))
    return np.where(rows < 0, -1, likeness), np.maximum(rows, 0)


class Neighbours:
    """Entries with the same words share a row, which is embedded and searched for once."""

    def __init__(self, bookings: Sequence[Booking], understand: Understand) -> None:
        alike: dict[tuple[Words, Words], list[Booking]] = {}
        for booking in bookings:
            alike.setdefault((booking.party, booking.narration), []).append(booking)
        self.bookings = list(alike.values())
        self.row = {booking: row for row, group in enumerate(self.bookings) for booking in group}
        numbers: dict[Words, int] = {}
        self.parties = np.array([numbers.setdefault(party, len(numbers)) for party, _ in alike])
        # Payee and narration apart, as questions embed them, so that both share one cache.
        tidy = cache(embeddable)
        pairs = [
            (tidy(group[0].entry.payee or ""), tidy(group[0].entry.narration or ""))
            for group in self.bookings
        ]
        texts = {text: row for row, text in enumerate(sorted({t for p in pairs for t in p} | {""}))}
        meanings = understand(list(texts))
        payees, narrations = np.array([[texts[text] for text in pair] for pair in pairs]).T
        vectors, concepts = joint(meanings), meanings.concepts.copy()
        vectors[texts[""]] = concepts[texts[""]] = 0
        self.vectors = unit(vectors[payees] + vectors[narrations])
        parts = np.maximum((payees > 0).astype(np.float32) + (narrations > 0), 1)
        #: The chance of each bookkeeping category.
        self.concepts: Floats = (concepts[payees] + concepts[narrations]) / parts[:, None]
        self.likeness, self.neighbours = _nearest(self.vectors)
        # Measured from how alike unrelated texts are, which differs by language and by weights.
        self._unrelated = min(float(np.square(self.vectors.mean(0)).sum()), 0.5)
        self.is_rel = self._relevance(self.likeness)

    def _relevance(self, likeness: Floats) -> Floats:
        scaled: Floats = np.clip((likeness - self._unrelated) / (1 - self._unrelated), 0, 1)
        return scaled

    def similar(self, booking: Booking, each: int = 3) -> list[tuple[Booking, float]]:
        """Entries with other parties, best first, and at most `each` of one wording."""
        row = self.row[booking]
        return [
            (other, is_rel)
            for found, is_rel in zip(self.neighbours[row], self.is_rel[row].tolist(), strict=True)
            if is_rel > 0 and self.parties[found] != self.parties[row]
            for other in self.bookings[found][-each:]
        ]

    def relevance(self, booking: Booking, other: Booking) -> float:
        if (booking.party, booking.narration) == (other.party, other.narration):
            return 1.0
        likeness = self.vectors[self.row[booking]] @ self.vectors[self.row[other]]
        is_rel = float(self._relevance(likeness))
        return max(is_rel, SAME_PARTY) if booking.party == other.party else is_rel
