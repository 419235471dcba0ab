"""The stages of training, in order. Each saves its weights, so a run can resume at any of them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from itertools import chain

from beancount_rag.ask.judge.critic import SUPPORT
from beancount_rag.ask.link.relevance import POSSIBLE
from beancount_rag.models.loading import FRAMING
from beancount_rag.settings import Settings
from training import categories, link_labels, question_towers
from training.critic_labels import critic_labels, outcomes
from training.data.sketched import sketched
from training.job import Job
from training.linker_tower import measure_linker, train_linker, write_taxonomy
from training.parallel import in_parallel
from training.prose.classifier import train_classifier
from training.prose.stage import train_generator
from training.routing.stage import train_router
from training.scorers import PARTS, Labels, measure, train_scorer

Figures = dict[str, float]
#: Lifelike questions are few beside those that patterns give, and worth more.
SKETCH_REPEATS = 3


def _linker(job: Job) -> Figures:
    write_taxonomy(job.out / "concepts.json")
    with job.encoder_on_device():
        model = train_linker(job.encoder, job.many(8), job.random("linker"))
    job.save("linker", model)
    return measure_linker(model, job.encoder, sketched("judges")[: job.many(6)])


def _reader(job: Job) -> Figures:
    lifelike, unseen = (
        question_towers.examples(chain.from_iterable(listed), job.encoder)
        for listed in (sketched("towers")[: job.many(100)], sketched("judges")[: job.many(6)])
    )
    with job.encoder_on_device():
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
    "opener": train_classifier,
    "matchers": _matchers,
    "router": train_router,
    "chooser": _chooser_and_gate,
    "critic": _critic,
    "categories": _categories,
    "generator": train_generator,
}
