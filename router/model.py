"""The route model: Source, Target and Via heads, limited to legal paths when it predicts."""

from __future__ import annotations

import torch
from torch import Tensor

from router.encoder import States
from router.paths import LEGAL_ROUTES, Route
from router.schema import COLLECTIONS
from router.tower import Tower

CHOICES: dict[str, list[str | None]] = {
    "source": [*COLLECTIONS],
    "target": [*COLLECTIONS],
    "via": [None, *COLLECTIONS],
}


def choices_of(route: Route) -> dict[str, int]:
    """The class that each head should pick for this route."""
    return {head: CHOICES[head].index(value) for head, value in route._asdict().items()}


_LEGAL = {head: [choices_of(route)[head] for route in LEGAL_ROUTES] for head in CHOICES}


class RouteModel(Tower):
    def __init__(self, hints: int) -> None:
        super().__init__({head: len(values) for head, values in CHOICES.items()}, hints)

    def forward(self, states: States, hints: Tensor) -> dict[str, Tensor]:
        """Unmasked logits, so that training sees what illegal routes would cost."""
        return self.classify(self.encode(states, hints).mean())

    @torch.no_grad()
    def routes(self, states: States, hints: Tensor) -> dict[Route, float]:
        """The probability of every legal route, for one question."""
        logits = self(states, hints)
        joint = torch.stack([logits[head][0, index] for head, index in _LEGAL.items()]).sum(0)
        return dict(zip(LEGAL_ROUTES, joint.softmax(0).tolist(), strict=True))
