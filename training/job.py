"""What every stage of one training run shares."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from itertools import cycle
from pathlib import Path
from random import Random

import torch
from torch import nn

from beancount_rag.models import tower
from beancount_rag.models.encoder import Encoder
from beancount_rag.models.scorer import Scorer
from training import question_towers
from training.bench import Bench, RememberingModels
from training.data.ledgers import World, generate_world
from training.data.questions import samples, split_patterns
from training.data.sketched import sketched
from training.data.vocabulary import Vocabulary
from training.scorers import PARTS


@dataclass
class Job:
    encoder: Encoder
    out: Path
    seed: int
    scale: float
    #: For the layers of the towers and the generator. All else stays on the CPU.
    device: torch.device = field(default_factory=lambda: torch.device("cpu"))

    @contextmanager
    def encoder_on_device(self) -> Iterator[None]:
        """Not for longer, since forked workers cannot use a GPU. A tower begins where it is."""
        self.encoder.to(self.device)
        try:
            yield
        finally:
            self.encoder.to(torch.device("cpu"))

    def random(self, purpose: str) -> Random:
        return Random(f"{self.seed} {purpose}")

    def many(self, count: int) -> int:
        return max(2, round(count * self.scale))

    def save(self, name: str, model: nn.Module) -> None:
        path = self.out / f"{name}.safetensors"
        if isinstance(model, Scorer):
            model.save(path)
        else:
            tower.save(model, path)

    def worlds(self, purpose: str, count: int, *, novel: bool = True) -> list[World]:
        """No two purposes share a ledger."""
        random = self.random(f"{purpose} ledgers")
        return [
            generate_world(random.getrandbits(48), novel=novel) for _ in range(self.many(count))
        ]

    def _examples(
        self, purpose: str, ledgers: int, count: int, *, novel: bool
    ) -> list[question_towers.Example]:
        worlds = self.worlds(purpose, ledgers, novel=novel)
        vocabulary = Vocabulary(self.random(purpose), novel)
        made = samples(split_patterns(held_out=novel), worlds, self.many(count), vocabulary)
        return question_towers.examples(made, self.encoder)

    @cached_property
    def questions(self) -> list[question_towers.Example]:
        return self._examples("towers", 120, 40_000, novel=False)

    @cached_property
    def models(self) -> RememberingModels:
        return RememberingModels(self.encoder, self.out)

    @cached_property
    def benches(self) -> list[Bench]:
        listed = sketched("judges")
        kept = listed[: max(len(PARTS), self.many(len(listed)))]
        return [Bench.of(part, own, self.models) for part, own in zip(cycle(PARTS), kept)]
