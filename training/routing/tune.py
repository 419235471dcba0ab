"""Try PPO's settings on the tuning questions, which share nothing with the test's."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import replace
from typing import Any

import click
import torch

from beancount_rag.models.loading import WEIGHTS, load_encoder
from training.job import Job
from training.rl.curves import Figures, table
from training.routing.measures import measure, routes_of
from training.routing.reinforcement import CONFIG, reinforce
from training.routing.rewards import Rewards
from training.routing.stage import cases_of
from training.routing.supervised import cold_start

BASE = replace(CONFIG, learning_rate=3e-4)
#: Each differs from the base in one thing: of the learner, or of the rewards.
LEARNERS: list[dict[str, Any]] = [
    {},
    *({"learning_rate": rate} for rate in (3e-5, 1e-4, 1e-3, 1e-2)),
    {"updates": 10},
    {"updates": 60},
    {"entropy_weight": 0.03},
    {"kl_bound": 0.001},
]
REWARDS: list[dict[str, Any]] = [{"right_rows": 20}, {"no_rows": -15}, {"via_weight": 3}]


def _named(change: dict[str, Any]) -> str:
    return (
        ", ".join(f"{name} {value}" for name, value in change.items())
        or f"learning_rate {BASE.learning_rate}"
    )


@click.command(help=__doc__)
@click.option("--seeds", default=1, show_default=True, type=click.IntRange(1))
def main(seeds: int) -> None:
    torch.set_num_threads(1)
    job = Job(load_encoder(), WEIGHTS, 1, 1.0)
    train, tuning = cases_of(job, "train"), cases_of(job, "tune")
    trials = {_named(change): (replace(BASE, **change), Rewards()) for change in LEARNERS}
    trials |= {_named(change): (BASE, Rewards(**change)) for change in REWARDS}
    rows: dict[str, list[Figures]] = defaultdict(list)
    for seed in range(1, seeds + 1):
        random = replace(job, seed=seed).random
        start = cold_start(train, random("router"))
        half = cold_start(train[: len(train) // 2], random("router"))
        fresh, _ = reinforce(half, train[len(train) // 2 :], Rewards(), replace(BASE, seed=seed))
        models = {"SFT": start, "SFT on half": half, "then PPO on the other half": fresh}
        for name, (config, rewards) in trials.items():
            models[name], _ = reinforce(start, train, rewards, replace(config, seed=seed))
        for name, model in models.items():
            rows[name].append(measure(routes_of(model, tuning), tuning))
    click.echo(table("PPO with", rows))


if __name__ == "__main__":
    main()
