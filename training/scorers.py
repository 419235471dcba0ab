"""Fitting, calibrating and measuring the small scorers."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray
from torch import Tensor
from torch.nn.functional import cross_entropy

from beancount_rag.models.scorer import Features, Scorer, matrix
from training.loop import fit
from training.scorer_network import MEMBERS, ScorerNetwork

#: Dealt out by ledger, so that no two parts share a ledger or a question.
PARTS = ("train", "train", "train", "train", "train", "train", "calibrate", "test")


@dataclass
class Labels:
    """Items with their features and true classes, by part of the data."""

    #: The features' names, in the order of the columns. The first items that are added set them.
    names: tuple[str, ...] = ()
    _rows: dict[str, list[NDArray[np.float32]]] = field(default_factory=dict)
    _classes: dict[str, list[NDArray[np.int64]]] = field(default_factory=dict)

    def add(self, part: str, features: Features, classes: ArrayLike) -> None:
        """Adds one item, or several, to a part of the data."""
        self.names = self.names or tuple(features)
        self._rows.setdefault(part, []).append(matrix(features, self.names))
        self._classes.setdefault(part, []).append(np.atleast_1d(np.asarray(classes, np.int64)))

    @classmethod
    def joined(cls, several: Iterable[Labels]) -> Labels:
        """The labels of several ledgers as one."""
        whole = cls()
        for labels in several:
            for part, rows in labels._rows.items():
                features = dict(zip(labels.names, np.concatenate(rows).T, strict=True))
                whole.add(part, features, np.concatenate(labels._classes[part]))
        return whole

    def part(self, part: str) -> tuple[Tensor, Tensor]:
        """The features and classes of one part."""
        rows, classes = np.concatenate(self._rows[part]), np.concatenate(self._classes[part])
        return torch.from_numpy(rows), torch.from_numpy(classes)


def _calibrate(scorer: ScorerNetwork, rows: Tensor, classes: Tensor) -> None:
    with torch.no_grad():
        logits = scorer(rows).mean(1)
    temperatures = torch.linspace(0.6, 2.5, 39)
    losses = torch.stack([cross_entropy(logits / t, classes) for t in temperatures])
    scorer.temperature.copy_(temperatures[losses.argmin()])


def train_scorer(
    labels: Labels,
    classes: int = 2,
    *,
    steps: int = 3000,
    balance: float = 0.0,
    noise: float = 0.08,
) -> Scorer:
    """`balance`, from 0 to 1, is how far rare classes are weighed up towards common ones.

    `noise` blurs the features, in units of their spread.
    """
    rows, wanted = labels.part("train")
    scorer = ScorerNetwork(labels.names, classes)
    scorer.mean.copy_(rows.mean(0))
    # A floor, or a feature that is nearly always 0 would be blown up wherever it is not.
    scorer.spread.copy_(rows.std(0).clamp(min=0.2))
    weights = wanted.bincount(minlength=classes).clamp(min=1).float() ** -balance
    size = 1024 if len(rows) > 100_000 else 256

    def loss_of(_: int) -> Tensor:
        batch = torch.randint(len(rows), (size,))
        noisy = rows[batch] + noise * scorer.spread * torch.randn(size, rows.shape[1])
        return cross_entropy(
            scorer(noisy).transpose(1, 2), wanted[batch, None].expand(-1, MEMBERS), weights
        )

    fit(scorer, range(steps), loss_of, 5e-4)
    if not balance:
        _calibrate(scorer, *labels.part("calibrate"))
    return scorer.scorer()


def measure(
    name: str, scorer: Scorer, labels: Labels, threshold: float | None = None
) -> dict[str, float]:
    """Agreement with the held-out labels, each class weighing the same."""
    rows, wanted = (tensor.numpy() for tensor in labels.part("test"))
    chances = scorer.probabilities(rows)
    said = chances.argmax(1) if threshold is None else chances[:, 1] >= threshold
    recalls = [float((said[wanted == one] == one).mean()) for one in np.unique(wanted)]
    return {
        f"{name} labels": len(labels.part("train")[1]),
        f"{name} agreement": round(float(np.mean(recalls)), 3),
    } | {
        f"{name} agreement on class {index}": round(recall, 3)
        for index, recall in enumerate(recalls)
    }
