"""What every stage of one training run shares."""

from __future__ import annotations

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from typing import TypeVar

import torch

from beancount_rag.models.encoder import Encoder
from beancount_rag.models.scorer import Scorer
from training.bench import FOLDS, Bench, RememberingModels, fold_of
from training.corpus.case_files import CASES
from training.parallel import in_parallel
from training.scorers import PARTS

Output = TypeVar("Output")
SCRATCH = Path("runs/training")


@dataclass
class Job:
    """One run's encoder, folders, seed and amount of data."""

    encoder: Encoder
    out: Path
    #: For what the run needs and does not ship.
    scratch: Path
    seed: int
    scale: float
    #: For the parser and the layers of the linker and the generator. All else stays on the CPU.
    device: torch.device = field(default_factory=lambda: torch.device("cpu"))
    #: Whether the parser goes on from the one in `out`.
    resume: bool = False

    def random(self, purpose: str) -> Random:
        """A generator of its own for each purpose, so that one stage does not shift another's."""
        return Random(f"{self.seed} {purpose}")

    def many(self, count: int) -> int:
        """A count at the run's scale, and at least 2."""
        return max(2, round(count * self.scale))

    def save(self, name: str, scorer: Scorer) -> None:
        """Writes a scorer among the run's weights."""
        scorer.save(self.out / f"{name}.safetensors")

    def models(self) -> RememberingModels:
        """The models, with the weights as they are now."""
        return RememberingModels(self.encoder, self.out, self.scratch / "embeddings")

    def files(self, folds: Collection[int] = range(FOLDS)) -> list[Path]:
        """The case files of these folds, or as many as the scale asks for."""
        paths = [path for path in sorted(CASES.glob("*.txt")) if fold_of(path.stem) in folds]
        self.random("files").shuffle(paths)
        return paths[: max(self.many(len(paths)), len(PARTS))]

    def on_benches(self, work: Callable[[Bench], Output], folds: Collection[int]) -> list[Output]:
        """`work` done on each ledger of these folds."""
        models = self.models()
        return in_parallel(
            lambda numbered: work(Bench.of(numbered[1], numbered[0], models)),
            [*enumerate(self.files(folds))],
        )
