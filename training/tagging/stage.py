"""Trains one tagger from its labelled lines, and writes it beside the other weights."""

from __future__ import annotations

import zlib
from collections.abc import Collection, Sequence

from beancount_rag.models.loading import Models
from beancount_rag.models.parser import FRAME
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


def is_held_out(line: Line) -> bool:
    """Whether a line is kept from training."""
    return zlib.crc32(line.text.casefold().encode()) % _HELD_OUT == 0


def prepared(
    job: Job,
    lines: Sequence[Line],
    scheme: Scheme,
    swaps: Swaps,
    variants: int,
    kept: Collection[Line] = (),
) -> tuple[list[Example], list[Example]]:
    """The examples to learn from, with so many variants of each line with spans; and the unseen."""
    random, models = job.random("tagged lines"), Models(job.encoder, job.out)
    ledgers = blank_questions(job.files()[:_LEDGERS])
    held = {line for line in lines if is_held_out(line) and line not in kept}
    seen, unseen = ([line for line in lines if (line in held) == out] for out in (False, True))
    variation = Variation(seen, swaps, random)
    copies = [line for line in seen if line.kind not in scheme.untagged] * variants
    own = ledgers_for([*seen, *copies], ledgers, random)
    varied = [*map(variation.of, copies, own[len(seen) :])]
    return (
        examples_of([*seen, *varied], own, scheme, models),
        examples_of(unseen, ledgers_for(unseen, ledgers, random), scheme, models),
    )


def train_tagger(
    job: Job,
    name: str,
    lines: Sequence[Line],
    scheme: Scheme,
    swaps: Swaps,
    *,
    variants: int = 3,
    epochs: int = 6,
    kept: Collection[Line] = (),
) -> dict[str, float]:
    """Writes the tagger that `Models.tagger(name)` loads. Returns its figures on unseen lines.

    The `kept` lines are never held out: they have close relatives, and would flatter it.
    """
    if job.scale < 1:
        lines = job.random(f"{name} lines").sample(lines, job.many(len(lines)))
    seen, unseen = prepared(job, lines, scheme, swaps, variants, kept)
    network = fitted(seen, scheme, epochs, job.random(name))
    temperatures, figures = measured(network, unseen or seen)
    export(network, temperatures, job.out / f"{name}.onnx")
    familiar = familiar_words(lines, scheme, job.encoder.pieces)
    Labels([*scheme.classes], [FRAME, *scheme.tags], familiar).save(job.out / f"{name}.json")
    return figures
