"""The `router` stage of `python -m training`: a supervised cold start, and then PPO."""

from __future__ import annotations

from dataclasses import replace
from itertools import chain

from training.bench import ROUTER_FOLDS
from training.job import Job
from training.rl.curves import Figures
from training.routing.data import cases, wordings
from training.routing.measures import measure, routes_of
from training.routing.reinforcement import CONFIG, reinforce
from training.routing.rewards import Rewards
from training.routing.supervised import cold_start


def train_router(job: Job) -> Figures:
    """The supervised router is kept among the run's own files, to be compared with."""
    worded = [*chain.from_iterable(job.on_benches(wordings, ROUTER_FOLDS[:1]))]
    by_ledger = job.on_benches(cases, ROUTER_FOLDS[1:])
    unseen, train = (
        [*chain.from_iterable(own)]
        for own in (by_ledger[::5], [b for i, b in enumerate(by_ledger) if i % 5])
    )
    supervised = cold_start(worded, train, job.random("router"), job.many(1200))
    (job.scratch / "supervised").mkdir(parents=True, exist_ok=True)
    supervised.model().save(job.scratch / "supervised" / "router.safetensors")
    config = replace(CONFIG, seed=job.seed, updates=job.many(CONFIG.updates))
    reinforced, _ = reinforce(supervised, train, Rewards(), config)
    reinforced.model().save(job.out / "router.safetensors")
    return {
        f"{name}, {stage}": round(value / 100, 3)
        for stage, model in (("SFT", supervised), ("PPO", reinforced))
        for name, value in measure(routes_of(model, unseen), unseen).items()
    }
