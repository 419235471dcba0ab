"""Fine-tune the router on the questions that you have reviewed, into a folder for `--router`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass
from datetime import date
from pathlib import Path

import click
import torch
from torch import Tensor

from beancount_rag.ask.choice import AS_REVIEWED
from beancount_rag.ask.link.candidates import phrases_of, wording_of
from beancount_rag.ask.link.linker import Linker
from beancount_rag.ask.link.route_features import observe
from beancount_rag.ask.link.route_wording import own_bucket
from beancount_rag.ask.parse.actions import outline_of
from beancount_rag.ask.request import Request
from beancount_rag.ask.snapshot import Snapshot
from beancount_rag.ask.verdicts import parse_of
from beancount_rag.assistant import answer_with, build_snapshot
from beancount_rag.cli.options import day_option
from beancount_rag.errors import BeancountRagError
from beancount_rag.ledger import files
from beancount_rag.settings import Settings
from beancount_rag.store import Store
from router.model import Observation
from router.paths import LEGAL_ROUTES, Route
from training.routing.network import RouteNetwork

#: A question is learnt from until its route is this likely, and no further.
SURE = 0.9
MAX_STEPS, RATE = 400, 3.0


@dataclass(frozen=True)
class Lesson:
    """A reviewed question's phrase, and the route that it should take."""

    observation: Observation
    route: Route
    #: The n-gram bucket in which to keep it.
    bucket: int


def lesson(question: str, route: Route, snapshot: Snapshot, today: date) -> Lesson | None:
    """The route of a question's phrase. None unless it has just one."""
    parse = parse_of(Request(question, today), snapshot)
    phrases = phrases_of(outline_of(parse.outlines[0].actions), parse)
    if len({text for text, _ in phrases}) != 1:
        return None
    (text, place), *_ = phrases
    seen = observe(Linker(snapshot).phrase(text), place, wording_of(parse), snapshot)
    return Lesson(seen, route, own_bucket(text))


def reviewed(store: Store, snapshot: Snapshot, today: date) -> Iterator[Lesson]:
    """Follow-ups are left out, and so are readings that the ledger no longer allows."""
    for row in store.readings.rows().values():
        if not row.history:
            answer = answer_with(store, snapshot, Settings(), Request(row.question, today))
            if answer.route and AS_REVIEWED in answer.notes:
                yield from filter(None, [lesson(row.question, answer.route, snapshot, today)])


def _chances(model: RouteNetwork, lessons: Sequence[Lesson]) -> tuple[Tensor, Tensor]:
    """Of every legal route for each lesson, and which of them it teaches."""
    chances = model.policy.legal(model.vectors([one.observation for one in lessons]))
    return chances, torch.tensor([LEGAL_ROUTES.index(one.route) for one in lessons])


def right(model: RouteNetwork, lessons: Sequence[Lesson]) -> int:
    """How many of the lessons the model routes as they teach."""
    chances, taught = _chances(model, lessons)
    return int((chances.argmax(1) == taught).sum())


def finetune(start: RouteNetwork, lessons: Sequence[Lesson]) -> RouteNetwork:
    """A tuned copy. Only the lessons' own buckets change, so it cannot forget the rest."""
    model = deepcopy(start).requires_grad_(False)
    table = model.wording.table.requires_grad_()
    rows = torch.tensor(sorted({one.bucket for one in lessons}))
    own = torch.nn.Parameter(table[rows].detach())
    optimiser = torch.optim.Adam([own], RATE, betas=(0.5, 0.9))
    for _ in range(MAX_STEPS):
        chances, taught = _chances(model, lessons)
        chance = chances.gather(1, taught[:, None]).clamp(min=1e-30)
        if (chance >= SURE).all():
            break
        (gradient,) = torch.autograd.grad(-chance.clamp(max=SURE).log().sum(), table)
        own.grad = gradient.to_dense()[rows]
        optimiser.step()
        table.data[rows] = own.data
    return model.requires_grad_(False)


@click.command(help=__doc__)
@click.argument("ledger", type=click.Path(path_type=Path))
@click.option("--out", required=True, type=click.Path(file_okay=False, path_type=Path))
@day_option("--today", purpose="The day on which the questions are asked.  [default: today]")
def main(ledger: Path, out: Path, today: date | None) -> None:
    try:
        snapshot = build_snapshot(files.load(ledger.absolute()).books, Settings(mongo_uri=""))
        lessons = list(reviewed(Store(ledger), snapshot, today or date.today()))
        if not lessons:
            raise click.ClickException(
                f"{ledger} has no reviewed question to learn from."
                " Confirm or correct some answers in the review queue first."
            )
        shipped = RouteNetwork.of(snapshot.models.router)
        tuned = finetune(shipped, lessons)
        out.mkdir(parents=True, exist_ok=True)
        tuned.model().save(out / "router.safetensors")
    except (BeancountRagError, OSError) as error:
        raise click.ClickException(str(error)) from error
    click.echo(
        f"Reviewed questions routed as confirmed: {right(shipped, lessons)} of {len(lessons)}"
        f" before, {right(tuned, lessons)} now. Use it with --router {out}"
    )


if __name__ == "__main__":
    main()
