"""A small network over named features, as the gate, the critic and the linker use."""

from __future__ import annotations

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from beancount_rag.errors import ModelError
from router.arrays import Floats, Weights, linear, read_weights, silu, softmax, write_weights

#: Each feature's value for every item, or one number that holds for them all.
Features = Mapping[str, ArrayLike]

#: How many spreads from its mean a feature is taken to lie, at most.
REACH = 6


def _check(given: Collection[str], names: Sequence[str]) -> None:
    if differing := {*given}.symmetric_difference(names):
        lacking, unknown = sorted(differing & {*names}), sorted(differing - {*names})
        raise ModelError(
            f"A scorer's weights do not fit its features (missing: {lacking}, not trained on:"
            f" {unknown}). Reinstall, or train the scorer again."
        )


def matrix(features: Features, names: Sequence[str]) -> Floats:
    """A row per item and a column per name. Raises ModelError if the features have other names."""
    _check(features, names)
    columns = [np.asarray(features[name], np.float32) for name in names]
    count = next((column.size for column in columns if column.size != 1), 1)
    rows = np.empty((count, len(columns)), np.float32)
    for place, column in enumerate(columns):
        rows[:, place] = column
    return rows


@dataclass(frozen=True, eq=False)
class Scorer:
    """Classifies items by their features, which it takes by name."""

    #: The features that it was trained on, in the order of its inputs.
    names: tuple[str, ...]
    weights: Weights

    def logits(self, rows: Floats) -> Floats:
        """Calibrated, by row and class, for rows whose columns are in the order of `names`."""
        weights, last = self.weights, self.weights["last"]
        scaled = ((rows - weights["mean"]) / weights["spread"]).clip(-REACH, REACH)
        # The members lie side by side, so one product sums their logits.
        summed = silu(linear(weights, "first", scaled)) @ last.reshape(-1, last.shape[2])
        logits: Floats = (summed / len(last) + weights["bias"].mean(0)) / weights["temperature"]
        return logits

    def probabilities(self, rows: Floats) -> Floats:
        """The probability of each class, for such rows."""
        return softmax(self.logits(rows))

    def of_each(self, items: Sequence[Features]) -> Floats:
        """The probability of each class, for items that each have their own features."""
        return self.probabilities(np.concatenate([matrix(item, self.names) for item in items]))

    def yes(self, features: Features) -> Floats:
        """P(yes) / (P(yes) + P(no)) for each item."""
        return self.probabilities(matrix(features, self.names))[:, 1]

    def save(self, path: Path) -> None:
        """Writes the weights, with the features' names in the file's metadata."""
        write_weights(self.weights, path, {"features": json.dumps(self.names)})

    @classmethod
    def load(cls, path: Path) -> Scorer:
        """Reads a scorer's weights. Raises ModelError if they do not name each feature."""
        weights, metadata = read_weights(path)
        names, inputs = json.loads(metadata.get("features", "[]")), len(weights["mean"])
        if len(names) != inputs:
            raise ModelError(
                f"{path} names {len(names)} of its {inputs} features."
                " Reinstall, or train the scorer again."
            )
        return cls(tuple(names), weights)
