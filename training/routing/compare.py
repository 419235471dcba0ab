"""Compare no router, a rule, SFT and PPO on unseen patterns, running the queries on MongoDB."""

from __future__ import annotations

import logging
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path

import click
import torch

from beancount_rag.errors import MirrorError
from beancount_rag.models.loading import WEIGHTS, load_encoder
from beancount_rag.query.mirror.mongo import MongoMirror
from beancount_rag.query.mirror.server import server_at
from router.model import RouteModel
from router.paths import LEGAL_ROUTES, Route
from training.job import Job
from training.rl.curves import Figures, plot, table, write_curve
from training.routing.data import Case
from training.routing.measures import measure, routes_of, share
from training.routing.queries import Trial
from training.routing.questions import given
from training.routing.reinforcement import CONFIG, reinforce
from training.routing.rewards import UNGUARDED, Rewards
from training.routing.stage import cases_of
from training.routing.supervised import cold_start, untrained

log = logging.getLogger("training")

#: A policy that starts from nothing has far to go, so it gets longer strides.
FROM_NOTHING = replace(CONFIG, learning_rate=2e-3, kl_bound=0.03)


def on_mongo(cases: Sequence[Case], routes: Sequence[Sequence[Route]], uri: str) -> list[Case]:
    """The cases, with the rows that MongoDB returned along each list's route and the true one.

    The ledgers take turns in one mirror, which is all that is left on the server.
    """
    done = []
    asked = zip(cases, zip(*routes, strict=True), strict=True)
    for books, own in groupby(asked, lambda pair: pair[0].trial.sample.world.books):
        books.options["filename"] = "/router-comparison.beancount"
        mirror = MongoMirror(books, uri)
        for case, taken in own:
            trial = Trial(case.trial.sample, case.trial.index, mirror.cells)
            for route in taken:
                trial.outcome(route)
            done.append(replace(case, trial=trial))
    return done


def _trained(
    job: Job, cases: Sequence[Case], seed: int, updates: int
) -> dict[str, tuple[RouteModel, list[Figures]]]:
    supervised = cold_start(cases, replace(job, seed=seed).random("router"), job.scale)
    blank, guarded = untrained(cases), Rewards()
    runs = {
        "SFT + PPO": (supervised, guarded, CONFIG),
        "SFT + PPO, no guards": (supervised, UNGUARDED, CONFIG),
        "PPO alone": (blank, guarded, FROM_NOTHING),
        "PPO alone, no guards": (blank, UNGUARDED, FROM_NOTHING),
    }
    return {"SFT": (supervised, [])} | {
        name: reinforce(start, cases, rewards, replace(config, seed=seed, updates=updates))
        for name, (start, rewards, config) in runs.items()
    }


def _unmasked(model: RouteModel, cases: Sequence[Case]) -> Figures:
    """What the heads say by themselves, which the mask would hide."""
    routes = routes_of(model, cases, masked=False)
    needed = [route for route, case in zip(routes, cases, strict=True) if case.route.via]
    return {
        "Via null": share(route.via is None for route in routes),
        "null where needed": share(route.via is None for route in needed),
        "illegal": share(route not in LEGAL_ROUTES for route in routes),
    }


def compare(job: Job, seeds: int, uri: str, out: Path) -> str:
    """The tables, as Markdown. Curves and their plot go to `out`."""
    server_at(uri).check()
    out.mkdir(parents=True, exist_ok=True)
    train, test = cases_of(job, "train"), cases_of(job, "test")
    models, curves = defaultdict(list), defaultdict(list)
    for seed in range(1, seeds + 1):
        log.info("seed %d of %d", seed, seeds)
        for name, (model, curve) in _trained(job, train, seed, job.many(CONFIG.updates)).items():
            models[name].append(model)
            if curve:
                curves[name].append(curve)
                write_curve(curve, out / f"{name}, seed {seed}.csv")
    plot(curves, ["exact route", "no Via", "approx_kl"], out / "curves.png")

    routes = {name: [[case.baselines[name] for case in test]] for name in test[0].baselines}
    routes |= {name: [routes_of(model, test) for model in own] for name, own in models.items()}
    routes["Shipped"] = [routes_of(job.models.router, test)]
    log.info("running the queries")
    test = on_mongo(test, [listed for own in routes.values() for listed in own], uri)
    figures = {name: [measure(listed, test) for listed in own] for name, own in routes.items()}
    heads = {name: [_unmasked(model, test) for model in own] for name, own in models.items()}
    shares = {
        "ambiguous": share(case.ambiguous for case in test),
        "two-hop": share(bool(case.route.via) for case in test),
        "without a topic": share(not given(case.trial.sample) for case in test),
        "rightly without rows": share(not case.trial.rows(case.route) for case in test),
    }
    mix = ", ".join(f"{value:.0f}% {name}" for name, value in shares.items())
    patterns = len({case.trial.sample.pattern for case in test})
    summary = f"{len(test)} questions of {patterns} patterns: {mix}."
    return "\n\n".join([summary, table("Router", figures), table("Unmasked", heads)])


@click.command(help=__doc__)
@click.option("--mongo-uri", required=True, envvar="BEANCOUNT_RAG_MONGO_URI", metavar="URI")
@click.option("--seeds", default=3, show_default=True, type=click.IntRange(1))
@click.option("--scale", default=1.0, show_default=True, help="Multiplies the data and the steps.")
@click.option(
    "--out",
    default="runs/router",
    show_default=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="For the curves and their plot.",
)
def main(mongo_uri: str, seeds: int, scale: float, out: Path) -> None:
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s", datefmt="%X")
    torch.set_num_threads(1)
    try:
        click.echo(compare(Job(load_encoder(), WEIGHTS, 1, scale), seeds, mongo_uri, out))
    except MirrorError as error:
        raise click.ClickException(str(error)) from error


if __name__ == "__main__":
    main()
