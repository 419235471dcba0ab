"""Supervised training of the open-question classifier, on the finished reader's token vectors."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from random import Random

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, dropout

from beancount_rag.models.encoder import States
from beancount_rag.models.labels import FOCUSES
from beancount_rag.models.loading import OPENING, Models
from beancount_rag.models.open_questions import OPEN, OpenQuestionClassifier
from beancount_rag.text.words import is_filler
from training.corpus.patterns import Pattern, open_patterns, patterns
from training.data.questions import Sample, samples
from training.data.sketched import sketched
from training.data.vocabulary import Vocabulary, is_held_out
from training.job import Job
from training.loop import fit
from training.question_towers import Example, examples, framing_words

BATCH, EPOCHS = 48, 6
# The reader's corpus files these under "find", so it cannot say that they are not open.
_MAY_BE_OPEN = re.compile(
    r"^(?!.*\b(?:list|show|find|search)\b).*(?:\b(?:for|about|why|explain|happened|what (?:was|is)"
    r"|what's|who is|wofür|warum|was (?:war|ist)|pourquoi|quoi|qué (?:fue|es|era)|por qué)\b"
    r"|什么|چی|چه)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class _Case:
    example: Example
    states: Tensor

    @property
    def focus(self) -> int:
        return FOCUSES.index(self.example.sample.pattern.labels.get("focus", "none"))


def _is_closed(pattern: Pattern) -> bool:
    return pattern.labels["kind"] != "find" or not _MAY_BE_OPEN.search(pattern.text)


def _of_one_length(lengths: Sequence[int], order: Sequence[int]) -> Iterator[list[int]]:
    by_length = defaultdict(list)
    for index in order:
        by_length[lengths[index]].append(index)
    for alike in by_length.values():
        yield from (alike[start : start + BATCH] for start in range(0, len(alike), BATCH))


@torch.no_grad()
def _cases(asked: Sequence[Sample], models: Models) -> list[_Case]:
    made, cases = examples(asked, models.encoder), []
    for batch in _of_one_length([len(example.frozen) for example in made], range(len(made))):
        lower = States.of([made[i].frozen for i in batch])
        hints = torch.stack([models.reader.familiar.hints(made[i].question) for i in batch])
        states = torch.cat([lower.vectors, models.reader(lower, hints)[2], hints], dim=2).half()
        cases += [_Case(made[i], row) for i, row in zip(batch, states, strict=True)]
    return cases


def _asked(job: Job, count: int, *, held_out: bool) -> list[Sample]:
    """Half are open, or sound so. The reader has seen none of the judges' sketches."""
    purpose = f"opener {held_out}"
    worlds = job.worlds(purpose, 6 if held_out else 30, novel=held_out)
    vocabulary, count = Vocabulary(job.random(purpose), held_out), job.many(count)
    opening, closed = (
        [p for p in listed if is_held_out("pattern", p.text) == held_out]
        for listed in (open_patterns(), filter(_is_closed, patterns()))
    )
    judges = sketched("judges")[: job.many(47)]
    lifelike = [*chain.from_iterable(judges[::8] if held_out else judges[1::2])]
    lifelike = [sample for sample in lifelike if _is_closed(sample.pattern)]
    return [
        *samples(opening, worlds, count // 2, vocabulary),
        *samples(closed, worlds, count // 4, vocabulary),
        *vocabulary.random.sample(lifelike, min(count // 4, len(lifelike))),
    ]


def _train(classifier: OpenQuestionClassifier, cases: Sequence[_Case], random: Random) -> None:
    lengths, batches = [len(case.states) for case in cases], []
    for _ in range(EPOCHS):
        epoch = [*_of_one_length(lengths, random.sample(range(len(cases)), len(cases)))]
        batches += random.sample(epoch, len(epoch))

    def loss_of(batch: list[int]) -> Tensor:
        states = torch.stack([cases[i].states for i in batch]).float()
        # With whole tokens blanked, no one word decides.
        logits, tags = classifier(dropout(states, 0.2) * (torch.rand(*states.shape[:2], 1) > 0.03))
        focuses = torch.tensor([cases[i].focus for i in batch])
        wanted = torch.stack([cases[i].example.tags for i in batch])
        return (
            cross_entropy(logits, focuses, label_smoothing=0.02)
            + 2 * cross_entropy(tags.transpose(1, 2), wanted, label_smoothing=0.005)
        ) * (len(batch) / BATCH)

    fit(classifier, batches, loss_of, 3e-4)


@torch.no_grad()
def _measure(
    classifier: OpenQuestionClassifier, cases: Sequence[_Case], models: Models
) -> dict[str, float]:
    right: Counter[str] = Counter()
    every: Counter[str] = Counter()
    for case in cases:
        is_open = 1 - float(classifier(case.states[None].float())[0].softmax(1)[0, 0]) >= OPEN
        checks = {"open found" if case.focus else "closed left alone": is_open == bool(case.focus)}
        if is_open and case.focus:
            question, sample = case.example.question, case.example.sample
            reading = classifier.reread(
                *models.reader.read(question, States.of([case.example.frozen]))
            )
            words = zip(question.words, reading.roles, sample.roles(question), strict=True)
            checks["focus"] = reading.focus == FOCUSES[case.focus]
            checks["roles"] = all(got == role or is_filler(w.text) for w, (got, _), role in words)
        right.update(name for name, passed in checks.items() if passed)
        every.update(checks.keys())
    return {name: round(right[name] / count, 3) for name, count in every.items()}


def train_classifier(job: Job) -> dict[str, float]:
    cases = _cases(_asked(job, 14_000, held_out=False), job.models)
    familiar = framing_words((case.example for case in cases if case.focus), least=1)
    familiar.without(job.models.reader.familiar).save(job.out / OPENING)
    classifier = OpenQuestionClassifier(familiar)
    _train(classifier, cases, job.random("opener batches"))
    job.save("opener", classifier)
    return _measure(classifier, _cases(_asked(job, 1000, held_out=True), job.models), job.models)
