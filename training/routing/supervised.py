"""The router's cold start."""

from __future__ import annotations

from collections.abc import Sequence
from random import Random

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from router.model import choices_of
from training.loop import fit
from training.routing.data import Case
from training.routing.network import Policy, RouteNetwork, Wording

BATCH = 128
#: Real ledgers' features lie a little off sketched ones'.
NOISE = 0.1

#: The buckets of a phrase's n-grams, with its source and target.
Worded = tuple[list[int], list[int]]


def untrained(cases: Sequence[Case]) -> RouteNetwork:
    """A new network for these cases' features."""
    return RouteNetwork([*cases[0].observation.facts], [*cases[0].observation.phrase])


@torch.no_grad()
def vectors_of(cases: Sequence[Case], model: RouteNetwork) -> Tensor:
    """The cases as the policy sees them."""
    return model.vectors([case.observation for case in cases])


def route_loss(policy: Policy, vectors: Tensor, wanted: Tensor) -> Tensor:
    """The cross-entropy of the three heads, summed."""
    pairs = zip(policy(vectors)[0], wanted.T, strict=True)
    return torch.stack([cross_entropy(*pair, label_smoothing=0.01) for pair in pairs]).sum()


def _fit_wording(wording: Wording, shown: Sequence[Worded], rate: float) -> None:
    """One pass, in the order given."""
    optimiser = torch.optim.SparseAdam(wording.requires_grad_().parameters(), rate)
    for start in range(0, len(shown), BATCH):
        optimiser.param_groups[0]["lr"] = rate * (1 - start / len(shown))
        buckets, wanted = zip(*shown[start : start + BATCH], strict=True)
        # The last bucket is left empty, for a user's own routes.
        logs = wording([own[:-1] for own in buckets]).transpose(1, 2)
        cross_entropy(logs, torch.tensor(wanted), label_smoothing=0.02).backward()
        optimiser.step()
        optimiser.zero_grad()
    wording.requires_grad_(False)


def cold_start(
    worded: Sequence[Worded], cases: Sequence[Case], random: Random, steps: int
) -> RouteNetwork:
    """The `cases` are of other ledgers, so the policy meets the n-grams' mistakes on new words."""
    torch.manual_seed(random.getrandbits(32))
    model = untrained(cases)
    _fit_wording(model.wording, random.choices(worded, k=3 * len(worded)), 0.1)
    vectors = vectors_of(cases, model)
    wanted = torch.tensor([choices_of(case.route) for case in cases])
    spread = NOISE * model.policy.features()

    def loss_of(_: int) -> Tensor:
        batch = torch.randint(len(cases), (BATCH,))
        noise = spread * torch.randn(BATCH, len(spread))
        return route_loss(model.policy, vectors[batch] + noise, wanted[batch])

    fit(model.policy, range(steps), loss_of, 5e-4)
    return model
