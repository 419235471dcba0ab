"""The router's cold start."""

from __future__ import annotations

from collections.abc import Sequence
from random import Random

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from router.model import Policy, RouteModel, choices_of
from training.data.questions import split_patterns
from training.loop import fit
from training.routing.data import Case
from training.routing.questions import is_routed
from training.routing.wording import train_wording

BATCH = 128
#: Real ledgers' features lie a little off generated ones'.
NOISE = 0.1


def untrained(cases: Sequence[Case]) -> RouteModel:
    seen = next(case.observation for case in cases if case.observation.phrases)
    return RouteModel([*seen.facts], [*seen.phrases[0]])


@torch.no_grad()
def vectors_of(cases: Sequence[Case], model: RouteModel) -> Tensor:
    return model.vectors([case.observation for case in cases])


def route_loss(policy: Policy, vectors: Tensor, wanted: Tensor) -> Tensor:
    pairs = zip(policy(vectors)[0], wanted.T, strict=True)
    return torch.stack([cross_entropy(*pair, label_smoothing=0.01) for pair in pairs]).sum()


def cold_start(cases: Sequence[Case], random: Random, scale: float = 1.0) -> RouteModel:
    """The n-grams learn from the towers' patterns, and the policy from the `cases`.

    Those are of other patterns, so the policy meets the mistakes that are made on new wordings.
    """
    torch.manual_seed(random.getrandbits(32))
    model = untrained(cases)
    seen = [pattern for pattern in split_patterns(held_out=False) if is_routed(pattern)]
    train_wording(model.wording, random.choices(seen, k=round(45_000 * scale)), random)
    vectors = vectors_of(cases, model)
    wanted = torch.tensor([choices_of(case.route) for case in cases])
    spread = NOISE * model.policy.features()

    def loss_of(_: int) -> Tensor:
        batch = torch.randint(len(cases), (BATCH,))
        noise = spread * torch.randn(BATCH, len(spread))
        return route_loss(model.policy, vectors[batch] + noise, wanted[batch])

    fit(model.policy, range(max(round(800 * scale), 20)), loss_of, 5e-4)
    return model
