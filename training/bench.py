"""Sketched ledgers set up as the product would have them, for the stages that run the product."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from random import Random

import numpy as np

from beancount_rag.ask.link.linker import Linker
from beancount_rag.ask.link.route_features import observe, phrase_texts
from beancount_rag.ask.snapshot import Snapshot
from beancount_rag.models.encoder import WIDTH, Encoder, States
from beancount_rag.models.loading import Models
from beancount_rag.models.meanings import Vectors
from beancount_rag.models.reader import Reading
from beancount_rag.text.words import readable
from router.paths import Route
from training.data.questions import Sample
from training.question_towers import examples


class RememberingModels(Models):
    """Ledgers and questions share many of their words, so each is embedded once."""

    def __init__(self, encoder: Encoder, weights: Path) -> None:
        super().__init__(encoder, weights)
        self._vectors: dict[str, Vectors] = {}

    def embed(self, texts: Sequence[str]) -> Vectors:
        new = sorted({text for text in texts if text not in self._vectors})
        self._vectors |= dict(zip(new, super().embed(new), strict=True))
        return np.array([self._vectors[text] for text in texts], np.float16).reshape(-1, 2 * WIDTH)


@dataclass(frozen=True)
class Bench:
    """One ledger, the part of the data that it belongs to, and the questions about it."""

    part: str
    snapshot: Snapshot
    samples: list[Sample]
    readings: list[Reading]

    @classmethod
    def of(cls, part: str, samples: list[Sample], models: Models) -> Bench:
        readings = [
            models.reader.read(example.question, States.of([example.frozen]))[0]
            for example in examples(samples, models.encoder)
        ]
        texts = [piece.text for sample in samples for piece in sample.pieces if piece.truth]
        texts += [text for r in readings for text in phrase_texts(r, samples[0].world.names)]
        models.embed([readable(text) for text in texts])
        snapshot = Snapshot.build(samples[0].world.books, models, models.embed)
        return cls(part, snapshot, samples, readings)

    @cached_property
    def routes(self) -> list[dict[Route, float]]:
        router, linker = self.snapshot.models.router, self.linker()
        return [router.routes(observe(reading, linker)) for reading in self.readings]

    def random(self) -> Random:
        """Its own, so that labels do not depend on the order of the ledgers."""
        return Random(self.samples[0].text)

    def linker(self) -> Linker:
        return Linker(self.snapshot)
