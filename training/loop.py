"""The one training loop."""

from __future__ import annotations

import logging
import time
from collections.abc import Callable, Sequence
from random import Random
from typing import TypeVar

import torch
from torch import Tensor, nn

from beancount_rag.models.encoder import batches_by_length
from router.arrays import Floats

log = logging.getLogger(__name__)
Batch = TypeVar("Batch")


def weights_of(model: nn.Module) -> dict[str, Floats]:
    """A copy of a model's weights, for NumPy."""
    return {name: value.cpu().numpy().copy() for name, value in model.state_dict().items()}


def shuffled_batches(
    lengths: Sequence[int], size: int, epochs: int, random: Random
) -> list[list[int]]:
    """Batches of like length, made anew for each epoch."""
    batches = []
    for _ in range(epochs):
        jittered = [2 * length + random.randrange(3) for length in lengths]
        order = random.sample(range(len(lengths)), len(lengths))
        epoch = [
            [order[i] for i in b] for b in batches_by_length([jittered[i] for i in order], size)
        ]
        batches += random.sample(epoch, len(epoch))
    return batches


def fit(
    model: nn.Module,
    batches: Sequence[Batch],
    loss_of: Callable[[Batch], Tensor],
    rate: float,
    *,
    only: Sequence[nn.Parameter] = (),
    now_and_then: Callable[[], object] | None = None,
) -> None:
    """Pretrained layers learn at `rate`, new heads ten times as fast.

    `only` names the parameters to train, if not all. `now_and_then` may save a checkpoint.
    """
    kept = set(map(id, only or model.parameters()))
    trained = {name: p.requires_grad_() for name, p in model.named_parameters() if id(p) in kept}
    groups = [
        {"params": [p for n, p in trained.items() if n.startswith("layers.") == old], "lr": lr}
        for old, lr in ((True, rate), (False, 10 * rate))
    ]
    optimiser = torch.optim.AdamW(groups, weight_decay=0.02, fused=True)
    steps = len(batches)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / (0.05 * steps), (steps - step) / (0.95 * steps))
    )
    model.train()
    started, losses = time.monotonic(), []
    for step, batch in enumerate(batches, 1):
        loss = loss_of(batch)
        loss.backward()
        nn.utils.clip_grad_norm_(trained.values(), 1.0, foreach=True)
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
        losses.append(loss.item())
        if (step % max(steps // 10, 1) == 0 or step == steps) and (only or groups[0]["params"]):
            mean, seconds = sum(losses) / len(losses), time.monotonic() - started
            log.info("step %d of %d, loss %.3f, %.0f s", step, steps, mean, seconds)
            losses = []
            if now_and_then:
                now_and_then()
    model.eval()
