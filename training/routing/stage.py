"""The `router` stage of `python -m training`."""

from __future__ import annotations

from training.job import Job
from training.rl.curves import Figures
from training.routing.data import SIZES, Case, cases
from training.routing.measures import measure, routes_of
from training.routing.supervised import cold_start


def cases_of(job: Job, part: str) -> list[Case]:
    (ledgers, each), purpose = SIZES[part], f"router {part}"
    count = max(20, min(each, job.many(each)))
    return cases(part, job.worlds(purpose, ledgers), count, job.models, job.random(purpose))


def train_router(job: Job) -> Figures:
    """It reads with the job's reader, linker and account scorer, so it comes after them."""
    model = cold_start(cases_of(job, "train"), job.random("router"), job.scale)
    model.save(job.out / "router.safetensors")
    unseen = cases_of(job, "tune")
    figures = measure(routes_of(model, unseen), unseen)
    return {name: round(value / 100, 3) for name, value in figures.items()}
