"""The generator's stage: the critic annotates a corpus, and the adapter is trained on it."""

from __future__ import annotations

from dataclasses import replace
from random import Random

from beancount_rag.ask.pipeline import Pipeline, Request
from beancount_rag.ask.tell.prose.generator import Generator
from beancount_rag.models.hub import GENERATOR
from beancount_rag.settings import Settings
from training.bench import FOLDS, Bench
from training.corpus.case_files import OPEN_STYLES
from training.job import Job
from training.prose import adapter
from training.prose.corpus import Example, annotated, briefs, recast, with_plants

EPOCHS = 2
#: How often a question's second reading is annotated too. Most wrong evidence comes from those.
_RIVALS = 0.25
_RECAST = 0.5
#: Of one answer. Its facts are much alike, and other questions teach more.
_SEGMENTS, _STEPS = 4, 2


def _examples(bench: Bench) -> list[Example]:
    pipeline, random, examples = Pipeline(bench.snapshot, Settings()), Random(bench.file.name), []
    for case in (one.case for one in bench.cases if one.case.style in OPEN_STYLES):
        readings = briefs(pipeline, Request(case.question, bench.file.today))
        for _, brief in zip(range(1 + (random.random() < _RIVALS)), readings, strict=False):
            focus = brief.focus
            if random.random() < 0.1:  # so that every kind of fact is met under every focus
                focus = random.choice(["purpose", "story", "summary"])
            facts = [recast(f, random) if random.random() < _RECAST else f for f in brief.facts]
            segments, steps = annotated(replace(brief, focus=focus, facts=facts))
            examples += random.sample(segments, min(len(segments), _SEGMENTS))
            examples += [*random.sample(steps[:-1], min(len(steps[:-1]), _STEPS - 1)), *steps[-1:]]
    return examples


def corpus(job: Job) -> tuple[list[Example], list[Example]]:
    """To train on and to test on. They share no ledger."""
    by_ledger, random = job.on_benches(_examples, range(FOLDS)), job.random("prose plants")
    trained = [one for index, own in enumerate(by_ledger) if index % 12 != 1 for one in own]
    return with_plants(trained, random), [one for own in by_ledger[1::12] for one in own]


def train_generator(job: Job) -> dict[str, float]:
    """Writes the generator's adapter, and returns its figures on unseen ledgers."""
    trained, tested = corpus(job)
    generator = adapter.prepare(Generator(GENERATOR.folder(), adapter.vocabulary())).to(job.device)
    steps = adapter.batches(trained, EPOCHS, job.random("prose batches"))
    adapter.train(generator, steps, job.out / "generator.safetensors")
    return {"examples": len(trained)} | adapter.agreement(generator, tested)
