"""What phrases and names mean: their embeddings, and the bookkeeping categories they fall in."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from beancount_rag.models.encoder import WIDTH
from router.arrays import Weights, linear, softmax

Vectors = NDArray[np.float16]
Floats = NDArray[np.float32]

#: A phrase names a whole category, one thing in it, a business, or none of these.
SORTS = ("category", "item", "merchant", "other")


@dataclass(frozen=True)
class Taxonomy:
    """The bookkeeping categories, and how they are related."""

    ids: list[str]
    roots: list[str]
    #: inside[a, b] is 1 where category a is b or lies within it.
    inside: Floats
    #: 1 between near-synonyms, and between categories with the same parent.
    near: Floats
    siblings: Floats

    @classmethod
    def load(cls, path: Path) -> Taxonomy:
        """Reads the categories from concepts.json."""
        listed = json.loads(path.read_text(encoding="utf-8"))
        ids = list(listed)
        inside = np.array([[b in listed[a]["within"] for b in ids] for a in ids], np.float32)
        near = np.array([[b in listed[a]["near"] for b in ids] for a in ids], np.float32)
        parents = np.array([name.rpartition(".")[0] or name for name in ids])
        siblings = (parents[:, None] == parents).astype(np.float32)
        return cls(ids, [listed[name]["root"] for name in ids], inside, near, siblings)

    def within(self, *names: str) -> Floats:
        """1 for each category that is one of these or lies within one."""
        mask: Floats = self.inside[:, [self.ids.index(name) for name in names]].max(1)
        return mask

    def of_root(self, root: str) -> Floats:
        """1 for each category that belongs under this root."""
        return np.array([own == root for own in self.roots], np.float32)


@dataclass(frozen=True)
class Meanings:
    """One row per text. `plain` is the stock sentence embedding, `tuned` the linker's own."""

    plain: Floats
    tuned: Floats
    #: Category probabilities. What is missing from 1 is the chance of "no category".
    concepts: Floats
    sorts: Floats
    #: False for a text that has not been embedded yet. Its other rows are 0.
    known: NDArray[np.bool_]

    def __getitem__(self, rows: int | Sequence[int] | NDArray[np.int64]) -> Meanings:
        index = np.asarray(rows, np.int64)
        return Meanings(*(rows[index] for rows in vars(self).values()))


class LinkerHeads:
    """Classifies an embedded phrase or name by category and sort."""

    def __init__(self, weights: Weights) -> None:
        self._weights = weights

    def meanings(self, vectors: Vectors) -> Meanings:
        """The unit vectors and class probabilities of cached embeddings."""
        plain, pooled = (half.astype(np.float32) for half in np.split(vectors, [WIDTH], axis=1))
        lengths = np.sqrt(np.einsum("rw,rw->r", pooled, pooled))[:, None]
        concepts, sorts = (
            softmax(linear(self._weights, head, pooled)) for head in ("concept", "sort")
        )
        known = lengths > 0
        concepts *= known
        pooled /= np.maximum(lengths, 1e-12)
        return Meanings(plain, pooled, concepts[:, :-1], sorts * known, known[:, 0])
