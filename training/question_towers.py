"""Supervised training of the reader, the tower that reads whole questions."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from random import Random

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, dropout
from torch.nn.utils.rnn import pad_sequence

from beancount_rag.ask.parse.question import prepare
from beancount_rag.models.encoder import Encoder, States
from beancount_rag.models.familiar import Familiar
from beancount_rag.models.labels import HEADS, ROLES
from beancount_rag.models.question import HINTS, NAME_HINTS, Question
from beancount_rag.models.reader import Reader
from beancount_rag.text.words import fold, is_filler
from training.data.ledgers import TODAY
from training.data.questions import Sample
from training.loop import fit, shuffled_batches

IGNORED = -100
BATCH = 32


@dataclass(frozen=True)
class Example:
    sample: Sample
    question: Question
    frozen: Tensor
    tags: Tensor


def examples(samples: Iterable[Sample], encoder: Encoder) -> list[Example]:
    """The lower frozen layers run once here, and never again during training."""
    pairs = [(s, prepare(s.text, TODAY, s.world.books, s.world.names, encoder)) for s in samples]
    texts = sorted({question.masked for _, question in pairs}, key=len)
    frozen: dict[str, Tensor] = {}
    for start in range(0, len(texts), 2048):
        chunk = texts[start : start + 2048]
        frozen |= {
            text: row.half()
            for text, row in zip(chunk, encoder.frozen(chunk, lower_only=True), strict=True)
        }
    made = []
    for sample, question in pairs:
        roles = sample.roles(question)
        tags = [
            IGNORED if owner is None else ROLES.index(roles[owner]) for owner in question.owners
        ]
        made.append(Example(sample, question, frozen[question.masked], torch.tensor(tags)))
    return made


def framing_words(data: Iterable[Example], least: int = 3) -> Familiar:
    """Rare ones are left out, so that the reader also learns to pass over a strange word."""
    passed_over: dict[str, set[str]] = defaultdict(set)
    tagged: dict[str, set[str]] = defaultdict(set)
    for example in data:
        roles = example.sample.roles(example.question)
        for word, role in zip(example.question.words, roles, strict=True):
            if not word.mention:
                (passed_over if role == "none" else tagged)[fold(word.text)].add(
                    example.sample.pattern.text
                )
    return Familiar(
        word
        for word, patterns in passed_over.items()
        if len(patterns) >= max(least, len(tagged[word]) / 4)
    )


def _noisy_inputs(batch: Sequence[Example], familiar: Familiar) -> tuple[States, Tensor]:
    states = States.of([example.frozen for example in batch])
    hints = pad_sequence([familiar.hints(example.question) for example in batch], batch_first=True)
    # Real ledgers' names overlap with ordinary words in other ways than generated ones' do.
    named = hints[..., :NAME_HINTS]
    named *= torch.rand(len(batch), 1, NAME_HINTS) > 0.1
    named += (
        (torch.rand_like(named) < 0.004)
        & (named == 0)
        & (hints[..., NAME_HINTS:HINTS].sum(-1, True) == 0)
    )
    return States(dropout(states.vectors, 0.1), states.padding), hints


def _batches(data: Sequence[Example], epochs: int, random: Random) -> list[list[Example]]:
    indices = shuffled_batches([len(example.frozen) for example in data], BATCH, epochs, random)
    return [[data[index] for index in batch] for batch in indices]


def train_reader(data: Sequence[Example], encoder: Encoder, epochs: int, random: Random) -> Reader:
    reader = Reader(framing_words(data))
    reader.start_from(encoder.upper)

    def loss_of(batch: list[Example]) -> Tensor:
        logits, tags, _ = reader(*_noisy_inputs(batch, reader.familiar))
        wanted = pad_sequence([e.tags for e in batch], batch_first=True, padding_value=IGNORED)
        loss = 3 * cross_entropy(tags.transpose(1, 2), wanted, label_smoothing=0.01)
        for head, values in HEADS.items():
            labels = torch.tensor([values.index(e.sample.pattern.labels[head]) for e in batch])
            loss = loss + cross_entropy(logits[head], labels, label_smoothing=0.02)
        return loss

    fit(reader, _batches(data, epochs, random), loss_of, 3e-4)
    return reader


def measure_reader(reader: Reader, data: Sequence[Example]) -> dict[str, float]:
    right: Counter[str] = Counter()
    for example in data:
        question = example.question
        reading = reader.read(question, States.of([example.frozen]))[0]
        for head, chances in reading.labels.items():
            right[head] += (
                max(chances, key=chances.__getitem__) == example.sample.pattern.labels[head]
            )
        words = zip(question.words, reading.roles, example.sample.roles(question), strict=True)
        right["roles"] += all(
            got == wanted or is_filler(word.text) for word, (got, _), wanted in words
        )
    return {name: round(count / len(data), 3) for name, count in right.items()}
