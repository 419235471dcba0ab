"""Generated ledgers set up as the product would have them, for the stages that run the product."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

import numpy as np

from beancount_rag.linking.linker import Linker
from beancount_rag.linking.meanings import Vectors
from beancount_rag.linking.taught import Taught
from beancount_rag.models import Models
from beancount_rag.reading.reader import Reading
from beancount_rag.reading.words import readable
from beancount_rag.settings import Settings
from beancount_rag.snapshot import Snapshot
from router.encoder import WIDTH, Encoder, States
from router.paths import Route
from training.data.questions import Sample
from training.question_towers import Example


class RememberingModels(Models):
    """Generated ledgers and questions share most of their words, so each is embedded once."""

    def __init__(self, encoder: Encoder, weights: Path) -> None:
        super().__init__(encoder, weights)
        self._vectors: dict[str, Vectors] = {}

    def embed(self, texts: Sequence[str]) -> Vectors:
        new = sorted(set(texts) - self._vectors.keys())
        self._vectors |= dict(zip(new, super().embed(new), strict=True))
        return np.array([self._vectors[text] for text in texts], np.float16).reshape(-1, 2 * WIDTH)


@dataclass(frozen=True)
class Bench:
    """One ledger, the part of the data that it belongs to, and the questions about it."""

    part: str
    snapshot: Snapshot
    samples: list[Sample]

    @classmethod
    def of(cls, part: str, samples: list[Sample], models: Models) -> Bench:
        models.embed([readable(piece.text) for s in samples for piece in s.pieces if piece.truth])
        return cls(part, Snapshot.build(samples[0].world.books, models, models.embed), samples)

    def random(self) -> Random:
        """Its own, so that labels do not depend on the order of the ledgers."""
        return Random(self.samples[0].text)

    def linker(self) -> Linker:
        return Linker(self.snapshot, Taught(), Settings())

    def read(self, example: Example) -> tuple[Reading, dict[Route, float]]:
        return self.snapshot.models.read(example.question, States.of([example.frozen]))
