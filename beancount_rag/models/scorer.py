"""A small network over named features, as the gate, the critic and the linker use."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray
from safetensors.torch import load_file
from torch import Tensor, nn

from beancount_rag.models import tower

Features = Mapping[str, ArrayLike]

HIDDEN = 48
#: Several networks are averaged, which tempers each one's quirks on inputs unlike its training.
MEMBERS = 4


def matrix(features: Features) -> NDArray[np.float32]:
    """One row per item. A feature that is a single number holds for every item."""
    columns = [np.asarray(values, np.float32) for values in features.values()]
    count = next((column.size for column in columns if column.size != 1), 1)
    rows = np.empty((count, len(columns)), np.float32)
    for place, column in enumerate(columns):
        rows[:, place] = column
    return rows


class Scorer(nn.Module):
    mean: Tensor
    spread: Tensor
    temperature: Tensor

    def __init__(self, inputs: int, classes: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(inputs))
        self.register_buffer("spread", torch.ones(inputs))
        self.register_buffer("temperature", torch.ones(()))
        self.first = nn.Linear(inputs, MEMBERS * HIDDEN)
        self.last = nn.Parameter(torch.randn(MEMBERS, HIDDEN, classes) / HIDDEN)
        self.bias = nn.Parameter(torch.zeros(MEMBERS, classes))

    def forward(self, rows: Tensor) -> Tensor:
        """Logits by row, member and class."""
        hidden = nn.functional.silu(self.first(((rows - self.mean) / self.spread).clamp(-6, 6)))
        return (
            torch.einsum("rmh,mhc->rmc", hidden.unflatten(1, (MEMBERS, HIDDEN)), self.last)
            + self.bias
        )

    @torch.no_grad()
    def probabilities(self, rows: NDArray[np.float32]) -> NDArray[np.float32]:
        logits: Tensor = self(torch.from_numpy(rows)).mean(1)
        return (logits / self.temperature).softmax(1).numpy()

    def of_each(self, items: Sequence[Features]) -> NDArray[np.float32]:
        """The probability of each class, for items that each have their own features."""
        return self.probabilities(np.concatenate([*map(matrix, items)]))

    def yes(self, features: Features) -> NDArray[np.float32]:
        """P(yes) / (P(yes) + P(no)) for each item."""
        return self.probabilities(matrix(features))[:, 1]

    @classmethod
    def load(cls, path: Path) -> Scorer:
        weights = load_file(path)
        return tower.load(cls(len(weights["mean"]), weights["bias"].shape[1]), path)
