"""The stages of training, in order. Each saves its weights, so a run can resume at any of them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, cycle
from pathlib import Path
from random import Random

from torch import nn

from beancount_rag.models import FRAMING
from beancount_rag.reflection.critic import SUPPORT
from beancount_rag.retrieval.relevance import POSSIBLE
from beancount_rag.settings import Settings
from router import tower
from router.encoder import Encoder
from training import categories, link_labels, question_towers
from training.bench import Bench, RememberingModels
from training.critic_labels import critic_labels, outcomes
from training.data.ledgers import World, generate_world
from training.data.questions import samples, split_patterns
from training.data.sketched import sketched
from training.data.vocabulary import Vocabulary
from training.linker_tower import measure_linker, train_linker, write_taxonomy
from training.parallel import in_parallel
from training.routing.stage import train_router
from training.scorers import PARTS, Labels, measure, train_scorer

Figures = dict[str, float]
#: Lifelike questions are few beside those that patterns give, and worth more.
SKETCH_REPEATS = 3


@dataclass
class Job:
    encoder: Encoder
    out: Path
    seed: int
    scale: float

    def random(self, purpose: str) -> Random:
        return Random(f"{self.seed} {purpose}")

    def many(self, count: int) -> int:
        return max(2, round(count * self.scale))

    def save(self, name: str, model: nn.Module) -> None:
        tower.save(model, self.out / f"{name}.safetensors")

    def worlds(self, purpose: str, count: int, *, novel: bool = True) -> list[World]:
        """No two purposes share a ledger."""
        random = self.random(f"{purpose} ledgers")
        return [
            generate_world(random.getrandbits(48), novel=novel) for _ in range(self.many(count))
        ]

    def _examples(
        self, purpose: str, ledgers: int, count: int, *, novel: bool
    ) -> list[question_towers.Example]:
        worlds = self.worlds(purpose, ledgers, novel=novel)
        vocabulary = Vocabulary(self.random(purpose), novel)
        made = samples(split_patterns(held_out=novel), worlds, self.many(count), vocabulary)
        return question_towers.examples(made, self.encoder)

    @cached_property
    def questions(self) -> list[question_towers.Example]:
        return self._examples("towers", 120, 40_000, novel=False)

    @cached_property
    def models(self) -> RememberingModels:
        return RememberingModels(self.encoder, self.out)

    @cached_property
    def benches(self) -> list[Bench]:
        listed = sketched("judges")
        kept = listed[: max(len(PARTS), self.many(len(listed)))]
        return [Bench.of(part, own, self.models) for part, own in zip(cycle(PARTS), kept)]


def _linker(job: Job) -> Figures:
    write_taxonomy(job.out / "concepts.json")
    model = train_linker(job.encoder, job.many(8), job.random("linker"))
    job.save("linker", model)
    return measure_linker(model, job.encoder, sketched("judges")[: job.many(6)])


def _reader(job: Job) -> Figures:
    lifelike, unseen = (
        question_towers.examples(chain.from_iterable(listed), job.encoder)
        for listed in (sketched("towers")[: job.many(100)], sketched("judges")[: job.many(6)])
    )
    data = job.questions + SKETCH_REPEATS * lifelike
    model = question_towers.train_reader(data, job.encoder, 2, job.random("reader"))
    job.save("reader", model)
    model.familiar.save(job.out / FRAMING)
    return question_towers.measure_reader(model, unseen)


def _matchers(job: Job) -> Figures:
    benches = job.benches
    labelled = map(Labels.joined, zip(*in_parallel(link_labels.match_labels, benches), strict=True))
    figures: Figures = {}
    for name, labels in zip(("accounts", "is_rel"), labelled, strict=True):
        scorer = train_scorer(labels, steps=job.many(4000))
        job.save(name, scorer)
        figures |= measure(name, scorer, labels, POSSIBLE if name == "is_rel" else None)
    return figures


def _chooser_and_gate(job: Job) -> Figures:
    labels = Labels.joined(in_parallel(link_labels.chooser_labels, job.benches))
    chooser = train_scorer(labels, steps=job.many(5000))
    job.save("chooser", chooser)
    gating = Labels.joined(in_parallel(link_labels.gate_labels, job.benches))
    gate = train_scorer(gating, steps=job.many(1500))
    job.save("gate", gate)
    return measure("chooser", chooser, labels) | measure(
        "retrieve", gate, gating, Settings().gate_threshold
    )


def _critic(job: Job) -> Figures:
    benches = job.benches
    supports, uses = map(Labels.joined, zip(*in_parallel(critic_labels, benches), strict=True))
    is_sup = train_scorer(supports, len(SUPPORT), steps=job.many(2000), balance=0.1)
    is_use = train_scorer(uses, steps=job.many(2000))
    job.save("is_sup", is_sup)
    job.save("is_use", is_use)
    counts = sum(in_parallel(outcomes, [b for b in benches if b.part == "test"]), Counter[str]())
    return (
        measure("is_sup", is_sup, supports)
        | measure("is_use", is_use, uses)
        | dict(sorted(counts.items()))
    )


def _categories(job: Job) -> Figures:
    random = job.random("categories ledgers")
    seeds = [random.getrandbits(48) for _ in range(max(job.many(88), len(PARTS)))]
    cases = categories.labelled(seeds, job.models, job.models.embed)
    scorer = categories.train_categories(cases, job.many(2000))
    job.save("category", scorer)
    return categories.measure_categories(scorer, cases["test"])


STAGES: dict[str, Callable[[Job], Figures]] = {
    "linker": _linker,
    "reader": _reader,
    "matchers": _matchers,
    "router": train_router,
    "chooser": _chooser_and_gate,
    "critic": _critic,
    "categories": _categories,
}
