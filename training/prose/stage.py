"""The generator's stage: the critic annotates a corpus, and the adapter is trained on it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from random import Random

from beancount_rag.ask.pipeline import Pipeline, Request
from beancount_rag.ask.snapshot import Snapshot
from beancount_rag.ask.tell.prose.generator import Generator
from beancount_rag.models.hub import GENERATOR
from beancount_rag.models.loading import Models
from beancount_rag.settings import Settings
from training.corpus.patterns import CHOICE, MARK, open_patterns
from training.data.ledgers import TODAY, Ledger, World
from training.data.questions import Sample, samples
from training.data.sketched import sketched
from training.data.vocabulary import Vocabulary
from training.job import Job
from training.parallel import in_parallel
from training.prose import adapter
from training.prose.corpus import Example, annotated, briefs, recast, with_plants

QUESTIONS, EPOCHS = 60, 2
#: How often a question's second reading is annotated too. Most wrong evidence comes from those.
_RIVALS = 0.25
_RECAST = 0.5
#: Of one answer. Its facts are much alike, and other questions teach more.
_SEGMENTS, _STEPS = 4, 2
_SLOTS = {"payees": "payee payer person", "tags": "place tag", "accounts": "expense income"}
_SLOTS |= {"transactions": "item", "links": "ref", "metadata": "ref", "commodities": "commodity"}


@dataclass(frozen=True)
class _Subject:
    ledger: Ledger
    questions: list[str]
    models: Models


def _reopened(asked: list[Sample], random: Random) -> Iterator[str]:
    """Open questions about the topics of a sketch's questions, in their lifelike words."""
    topics = {p.text: p.truth for one in asked for p in one.pieces if p.truth and p.role == "topic"}
    for text, truth in topics.items():
        fitting = [
            pattern.text
            for pattern in open_patterns()
            if pattern.labels["focus"] != "none"
            and (slots := [m["slot"] for m in MARK.finditer(pattern.text) if m["slot"] != "when"])
            and slots[0] in _SLOTS[truth.source].split()
            and not slots[1:]
        ]
        template = CHOICE.sub(lambda c: random.choice(c[1].split("|")), random.choice(fitting))
        when = random.choice(["", "", "", "in 2024", "last quarter", "in May"])
        yield MARK.sub(text.replace("\\", ""), template.replace("{when}", when))


def _subjects(job: Job) -> list[_Subject]:
    random = job.random("prose questions")
    opening = [pattern for pattern in open_patterns() if pattern.labels["focus"] != "none"]

    def about(world: World) -> list[str]:
        made = samples(opening, [world], job.many(2 * QUESTIONS), Vocabulary(random, True))
        return [sample.text for sample in made]

    subjects = [_Subject(world, about(world), job.models) for world in job.worlds("prose", 8)]
    for asked in sketched("judges")[: job.many(40)]:
        questions = list(_reopened(asked, random))
        random.shuffle(questions)
        subjects.append(_Subject(asked[0].world, questions[: job.many(QUESTIONS)], job.models))
    return subjects


def _examples(subject: _Subject) -> list[Example]:
    models, random, examples = subject.models, Random(subject.questions[0]), []
    pipeline = Pipeline(Snapshot.build(subject.ledger.books, models, models.embed), Settings())
    for question in subject.questions:
        readings = briefs(pipeline, Request(question, TODAY))
        for _, (brief, verdict) in zip(
            range(1 + (random.random() < _RIVALS)), readings, strict=False
        ):
            focus = brief.focus
            if random.random() < 0.1:  # so that every kind of fact is met under every focus
                focus = random.choice(["purpose", "story", "summary"])
            facts = [recast(f, random) if random.random() < _RECAST else f for f in brief.facts]
            segments, steps = annotated(replace(brief, focus=focus, facts=facts), verdict)
            examples += random.sample(segments, min(len(segments), _SEGMENTS))
            examples += [*random.sample(steps[:-1], min(len(steps[:-1]), _STEPS - 1)), *steps[-1:]]
    return examples


def corpus(job: Job) -> tuple[list[Example], list[Example]]:
    """To train on and to test on. They share no ledger."""
    by_ledger, random = in_parallel(_examples, _subjects(job)), job.random("prose plants")
    trained = [one for index, own in enumerate(by_ledger) if index % 12 != 1 for one in own]
    return with_plants(trained, random), [one for own in by_ledger[1::12] for one in own]


def train_generator(job: Job) -> dict[str, float]:
    trained, tested = corpus(job)
    generator = adapter.prepare(Generator(GENERATOR.folder(), adapter.vocabulary())).to(job.device)
    steps = adapter.batches(trained, EPOCHS, job.random("prose batches"))
    adapter.train(generator, steps, job.out / "generator.safetensors")
    return {"examples": len(trained)} | adapter.agreement(generator, tested)
