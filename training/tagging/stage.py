"""Trains one tagger from its labelled lines, and writes it beside the other weights."""

from __future__ import annotations

import zlib
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from random import Random

from beancount_rag.ask.parse.question import Question
from beancount_rag.models.loading import Models
from beancount_rag.models.parser import FRAME, HINTS
from beancount_rag.models.runtime import Floats
from beancount_rag.models.tagger import Labels
from training.job import Job
from training.tagging.examples import (
    Example,
    blank_questions,
    examples_of,
    familiar_words,
    ledgers_for,
)
from training.tagging.fitting import fitted, measured
from training.tagging.markup import Line, Scheme
from training.tagging.network import export
from training.tagging.variation import Swaps, Variation

#: One line in so many is held out, to calibrate and measure the tagger.
_HELD_OUT = 16
_LEDGERS = 60


@dataclass(frozen=True)
class Recipe:
    """How a tagger's examples are made, and how long it learns from them."""

    swaps: Swaps
    #: Of each line with spans.
    variants: int = 3
    epochs: int = 5
    #: The share of words whose vector is hidden in training.
    hidden: float = 0.04
    #: Given the lines to learn from, makes what changes each variant further.
    restyling: Callable[[Sequence[Line], Random], Callable[[Line], Line]] | None = None
    hints: tuple[str, ...] = HINTS
    hinted: Callable[[Line, Question, Random], Floats] = lambda _, question, __: question.hints


def is_held_out(line: Line) -> bool:
    """Whether a line is kept from training."""
    return zlib.crc32(line.text.casefold().encode()) % _HELD_OUT == 0


def prepared(
    job: Job, lines: Sequence[Line], scheme: Scheme, recipe: Recipe, kept: Collection[Line] = ()
) -> tuple[list[Example], list[Example]]:
    """The examples to learn from, with their variants; and the unseen ones."""
    random, models = job.random("tagged lines"), Models(job.encoder, job.out)
    ledgers = blank_questions(job.files()[:_LEDGERS])
    held = {line for line in lines if is_held_out(line) and line not in kept}
    seen, unseen = ([line for line in lines if (line in held) == out] for out in (False, True))
    variation = Variation(seen, recipe.swaps, random)
    copies = [line for line in seen if line.kind not in scheme.untagged] * recipe.variants
    own = ledgers_for([*seen, *copies], ledgers, random)
    varied = [*map(variation.of, copies, own[len(seen) :])]
    if recipe.restyling:
        varied = [*map(recipe.restyling(seen, random), varied)]

    def hinted(line: Line, question: Question) -> Floats:
        return recipe.hinted(line, question, random)

    return (
        examples_of([*seen, *varied], own, scheme, models, hinted),
        examples_of(unseen, ledgers_for(unseen, ledgers, random), scheme, models, hinted),
    )


def train_tagger(
    job: Job,
    name: str,
    lines: Sequence[Line],
    scheme: Scheme,
    recipe: Recipe,
    kept: Collection[Line] = (),
) -> dict[str, float]:
    """Writes the tagger that `Models.tagger(name)` loads. Returns its figures on unseen lines.

    The `kept` lines are never held out: they have close relatives, and would flatter it.
    """
    if job.scale < 1:
        lines = job.random(f"{name} lines").sample(lines, job.many(len(lines)))
    seen, unseen = prepared(job, lines, scheme, recipe, kept)
    network = fitted(seen, scheme, recipe.epochs, recipe.hidden, job.random(name))
    temperatures, figures = measured(network, unseen or seen)
    export(network, temperatures, job.out / f"{name}.onnx")
    familiar = familiar_words(lines, scheme, job.encoder.pieces)
    labels = Labels([*recipe.hints], [*scheme.classes], [FRAME, *scheme.tags], familiar)
    labels.save(job.out / f"{name}.json")
    return figures
