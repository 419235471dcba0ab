"""What phrases and names mean: their embeddings, and the bookkeeping categories they fall in."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from beancount_rag.models.encoder import WIDTH, Encoder, States, batches_by_length
from beancount_rag.models.glosses import glossed
from beancount_rag.models.tower import Tower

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


class LinkerTower(Tower):
    """Embeds a phrase or a name, and classifies it by category and sort."""

    def __init__(self, concepts: int) -> None:
        super().__init__({"concept": concepts + 1, "sort": len(SORTS)})

    def forward(self, states: States) -> Tensor:
        return self.encode(states).mean()

    @torch.no_grad()
    def embed(self, texts: Sequence[str], encoder: Encoder) -> Vectors:
        """Both embeddings of each text side by side, in the precision in which they are cached."""
        vectors = np.zeros((len(texts), 2 * WIDTH), np.float16)
        frozen = encoder.frozen(glossed(texts, encoder.pieces))
        for batch in batches_by_length([len(row) for row in frozen], 64):
            states = States.of([frozen[i] for i in batch])
            vectors[batch] = torch.cat([encoder.sentences(states), self(states)], 1).numpy()
        return vectors

    @torch.no_grad()
    def meanings(self, vectors: Vectors) -> Meanings:
        """The unit vectors and class probabilities of cached embeddings."""
        parts = torch.from_numpy(vectors).split(WIDTH, dim=1)
        plain, pooled = (part.float() for part in parts)
        logits, lengths = self.classify(pooled), pooled.norm(dim=1, keepdim=True)
        return Meanings(
            plain.numpy(),
            pooled.div_(lengths.clamp(min=1e-12)).numpy(),
            logits["concept"].softmax(1).mul_(lengths > 0)[:, :-1].numpy(),
            logits["sort"].softmax(1).mul_(lengths > 0).numpy(),
            (lengths[:, 0] > 0).numpy(),
        )
