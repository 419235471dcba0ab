"""A small network over named features, as the gate, the critic and the linker use."""

from __future__ import annotations

import json
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray
from safetensors import safe_open
from torch import Tensor, nn

from beancount_rag.errors import ModelError
from beancount_rag.models import tower

#: Each feature's value for every item, or one number that holds for them all.
Features = Mapping[str, ArrayLike]

HIDDEN = 48
#: Several networks are averaged, which tempers each one's quirks on inputs unlike its training.
MEMBERS = 4


def _check(given: Collection[str], names: Sequence[str]) -> None:
    if differing := {*given}.symmetric_difference(names):
        lacking, unknown = sorted(differing & {*names}), sorted(differing - {*names})
        raise ModelError(
            f"A scorer's weights do not fit its features (missing: {lacking}, not trained on:"
            f" {unknown}). Reinstall, or train the scorer again."
        )


def matrix(features: Features, names: Sequence[str]) -> NDArray[np.float32]:
    """A row per item and a column per name. Raises ModelError if the features have other names."""
    _check(features, names)
    columns = [np.asarray(features[name], np.float32) for name in names]
    count = next((column.size for column in columns if column.size != 1), 1)
    rows = np.empty((count, len(columns)), np.float32)
    for place, column in enumerate(columns):
        rows[:, place] = column
    return rows


class Scorer(nn.Module):
    """Classifies items by their features, which it takes by name."""

    mean: Tensor
    spread: Tensor
    temperature: Tensor

    def __init__(self, names: Sequence[str], classes: int) -> None:
        super().__init__()
        #: The features that it was trained on, in the order of its inputs.
        self.names = tuple(names)
        self.register_buffer("mean", torch.zeros(len(names)))
        self.register_buffer("spread", torch.ones(len(names)))
        self.register_buffer("temperature", torch.ones(()))
        self.first = nn.Linear(len(names), MEMBERS * HIDDEN)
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
        """The probability of each class, for rows whose columns are in the order of `names`."""
        logits: Tensor = self(torch.from_numpy(rows)).mean(1)
        return (logits / self.temperature).softmax(1).numpy()

    def of_each(self, items: Sequence[Features]) -> NDArray[np.float32]:
        """The probability of each class, for items that each have their own features."""
        return self.probabilities(np.concatenate([matrix(item, self.names) for item in items]))

    def yes(self, features: Features) -> NDArray[np.float32]:
        """P(yes) / (P(yes) + P(no)) for each item."""
        return self.probabilities(matrix(features, self.names))[:, 1]

    def save(self, path: Path) -> None:
        """Writes the weights, with the features' names in the file's metadata."""
        tower.save(self, path, {"features": json.dumps(self.names)})

    @classmethod
    def load(cls, path: Path) -> Scorer:
        """Raises ModelError for weights that do not name each of their features."""
        with safe_open(path, "pt") as file:
            names = json.loads((file.metadata() or {}).get("features", "[]"))
            (inputs,), (_, classes) = (file.get_slice(key).get_shape() for key in ("mean", "bias"))
        if len(names) != inputs:
            raise ModelError(
                f"{path} names {len(names)} of its {inputs} features."
                " Reinstall, or train the scorer again."
            )
        return tower.load(cls(names, classes), path)
