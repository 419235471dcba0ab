"""A scorer on torch, to be trained. `beancount_rag.models.scorer` runs its weights."""

from __future__ import annotations

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from beancount_rag.models.scorer import REACH, Scorer
from training.loop import weights_of

HIDDEN = 48
#: Several networks are averaged, which tempers each one's quirks on inputs unlike its training.
MEMBERS = 4


class ScorerNetwork(nn.Module):
    """Several networks of one hidden layer, side by side."""

    mean: Tensor
    spread: Tensor
    temperature: Tensor

    def __init__(self, names: Sequence[str], classes: int) -> None:
        super().__init__()
        self.names = tuple(names)
        self.register_buffer("mean", torch.zeros(len(names)))
        self.register_buffer("spread", torch.ones(len(names)))
        self.register_buffer("temperature", torch.ones(()))
        self.first = nn.Linear(len(names), MEMBERS * HIDDEN)
        self.last = nn.Parameter(torch.randn(MEMBERS, HIDDEN, classes) / HIDDEN)
        self.bias = nn.Parameter(torch.zeros(MEMBERS, classes))

    def forward(self, rows: Tensor) -> Tensor:
        """Logits by row, member and class."""
        scaled = ((rows - self.mean) / self.spread).clamp(-REACH, REACH)
        hidden = nn.functional.silu(self.first(scaled)).unflatten(1, (MEMBERS, HIDDEN))
        return torch.einsum("rmh,mhc->rmc", hidden, self.last) + self.bias

    def scorer(self) -> Scorer:
        """What the product runs."""
        return Scorer(self.names, weights_of(self))
