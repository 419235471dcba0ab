"""The router's cold start."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from random import Random

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from beancount_rag.reading.question import HINTS
from router.encoder import Encoder, States
from router.model import RouteModel, choices_of
from training.loop import fit
from training.question_towers import Example, _batches, _noisy_inputs


def routable(data: Iterable[Example]) -> list[Example]:
    return [e for e in data if e.sample.pattern.labels["kind"] not in ("off", "same")]


def train_router(
    data: Sequence[Example], encoder: Encoder, epochs: int, random: Random
) -> RouteModel:
    router = RouteModel(HINTS)
    router.start_from(encoder.top)

    def loss_of(batch: list[Example]) -> Tensor:
        logits = router(*_noisy_inputs(batch, encoder.upper))
        wanted = [choices_of(example.sample.route) for example in batch]
        losses = [
            cross_entropy(
                logits[head], torch.tensor([w[head] for w in wanted]), label_smoothing=0.02
            )
            for head in logits
        ]
        return torch.stack(losses).sum()

    fit(router, _batches(routable(data), epochs, random), loss_of, 3e-4)
    return router


def measure_router(
    router: RouteModel, encoder: Encoder, data: Sequence[Example]
) -> dict[str, float]:
    right, routed = 0, routable(data)
    for example in routed:
        routes = router.routes(
            encoder.upper(States.of([example.frozen])), example.question.hints[None]
        )
        right += max(routes, key=routes.__getitem__) == example.sample.route
    return {"exact route": round(right / len(routed), 3)}
