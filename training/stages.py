"""The stages of training, in order. Each saves its weights, so a run can resume at any of them."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from itertools import chain

from beancount_rag.ask.judge.critic import SUPPORT
from beancount_rag.ask.link.relevance import POSSIBLE
from beancount_rag.settings import Settings
from router.arrays import write_weights
from training import categories, link_labels
from training.bench import HELD_OUT
from training.critic_labels import critic_labels, trials
from training.critic_outcomes import outcomes
from training.encoder_graphs import write_graphs
from training.job import Job
from training.linker_tower import is_nearest, train_linker, write_taxonomy
from training.loop import weights_of
from training.parser_stage import train_parser
from training.prose.stage import train_generator
from training.requests.stage import train_requests
from training.routing.stage import train_router
from training.scorers import PARTS, Labels, measure, train_scorer
from training.sentences.stage import train_sentences

Figures = dict[str, float]
#: Those of the ledgers that the matchers, and then the chooser and the gate, learn from.
_MATCHER_FOLDS, _CHOOSER_FOLDS = (1, 2, 3), (0, 1, 2, 3, 4)


def _linker(job: Job) -> Figures:
    write_taxonomy(job.out / "concepts.json")
    write_graphs(job.out)
    tower = train_linker(job.encoder, job.many(8), job.random("linker"), job.device)
    write_weights(weights_of(tower), job.out / "linker.safetensors")
    right = [*chain.from_iterable(job.on_benches(is_nearest, (4,)))]
    return {"nearest account": round(sum(right) / len(right), 3)}


def _matchers(job: Job) -> Figures:
    by_ledger = job.on_benches(link_labels.match_labels, _MATCHER_FOLDS)
    labelled = map(Labels.joined, zip(*by_ledger, strict=True))
    figures: Figures = {}
    for name, labels in zip(("accounts", "is_rel"), labelled, strict=True):
        scorer = train_scorer(labels, steps=job.many(4000))
        job.save(name, scorer)
        figures |= measure(name, scorer, labels, POSSIBLE if name == "is_rel" else None)
    return figures


def _chooser_and_gate(job: Job) -> Figures:
    """A phrase with parts is linked by linking those, which needs a first chooser and gate."""
    plain = job.on_benches(partial(link_labels.chooser_labels, compound=False), _CHOOSER_FOLDS)
    # Real ledgers are larger and untidier than the corpus's, and a sharp fit is lost on them.
    trained = partial(train_scorer, steps=job.many(3000), noise=0.5)
    job.save("chooser", trained(Labels.joined(plain)))
    gating = Labels.joined(job.on_benches(link_labels.gate_labels, (4,)))
    job.save("gate", gate := train_scorer(gating, steps=job.many(1500), noise=0.3))
    in_parts = job.on_benches(partial(link_labels.chooser_labels, compound=True), _CHOOSER_FOLDS)
    labels = Labels.joined([*plain, *in_parts])
    job.save("chooser", chooser := trained(labels))
    threshold = Settings().gate_threshold
    return measure("chooser", chooser, labels) | measure("retrieve", gate, gating, threshold)


def _critic(job: Job) -> Figures:
    made = [*chain.from_iterable(job.on_benches(trials, (HELD_OUT,)))]
    supports, uses = critic_labels(made)
    # Many labels are one fair reading among several, and a sharper fit learns them.
    trained = partial(train_scorer, steps=job.many(4000), noise=0.5)
    job.save("is_sup", is_sup := trained(supports, len(SUPPORT)))
    job.save("is_use", is_use := trained(uses))
    figures = measure("is_sup", is_sup, supports) | measure("is_use", is_use, uses)
    return figures | outcomes([trial for trial in made if trial.part == "test"], is_use)


def _categories(job: Job) -> Figures:
    random = job.random("categories ledgers")
    seeds = [random.getrandbits(48) for _ in range(max(job.many(88), len(PARTS)))]
    models = job.models()
    cases = categories.labelled(seeds, models, models.embed)
    scorer = categories.train_categories(cases, job.many(2000))
    job.save("category", scorer.scorer())
    return categories.measure_categories(scorer, cases["test"])


STAGES: dict[str, Callable[[Job], Figures]] = {
    "linker": _linker,
    "parser": train_parser,
    "matchers": _matchers,
    "router": train_router,
    "chooser": _chooser_and_gate,
    "critic": _critic,
    "categories": _categories,
    "sentences": train_sentences,
    "requests": train_requests,
    "generator": train_generator,
}
