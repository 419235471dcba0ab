"""Compare base models for the generator: the same corpus, and the same minutes of training."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from pathlib import Path
from random import Random
from statistics import median
from typing import Any

import click
import torch
from huggingface_hub import snapshot_download
from torch import Tensor
from transformers import AutoModelForCausalLM

from beancount_rag.ask.tell.prose.generator import Generator
from beancount_rag.models.hub import GENERATOR
from beancount_rag.models.loading import WEIGHTS, load_encoder
from training.job import SCRATCH, Job
from training.prose import adapter
from training.prose.corpus import Example
from training.prose.stage import corpus

_TIMED, _TESTED, _CANDIDATES = 6, 200, 6


class CausalGenerator(Generator):
    """A generator on a base that has a decoder alone."""

    @staticmethod
    def load_base(folder: Path) -> Any:
        return AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)

    def read(self, prompts: Sequence[str]) -> dict[str, Any]:
        ids, real = self.tokenised(prompts, "left")
        cache = self.base.model(ids, attention_mask=real, use_cache=True).cache
        return {"attention_mask": real, "cache": cache}

    def forward(self, state: dict[str, Any], written: Tensor) -> Tensor:
        state["attention_mask"] = torch.cat([state["attention_mask"], written >= 0], dim=1)
        output = self.base.model(inputs_embeds=self.words_in(written), use_cache=True, **state)
        logits: Tensor = self.words_out(output.last_hidden_state)
        return logits


BASES = {GENERATOR.name: Generator, "HuggingFaceTB/SmolLM2-135M-Instruct": CausalGenerator}


def _seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def trial(
    name: str, trained: Sequence[Example], tested: Sequence[Example], minutes: float
) -> dict[str, float]:
    """Trains on one base model for so many minutes, and measures it."""
    folder = Path(snapshot_download(name, allow_patterns=list(GENERATOR.files)))
    generator = adapter.prepare(BASES[name](folder, adapter.vocabulary()))
    steps = adapter.batches(trained, 1, Random(1))
    each = _seconds(lambda: adapter.train(generator, steps[:_TIMED], None)) / _TIMED
    steps = steps[_TIMED : round(60 * minutes / each)]
    adapter.train(generator, steps, None)
    prompts = [one.prompt for one in tested if one.tokens[1:]][:_CANDIDATES]
    return adapter.agreement(generator, Random(1).sample(tested, min(_TESTED, len(tested)))) | {
        "examples seen": sum(map(len, steps)),
        "seconds to write": round(
            median(_seconds(lambda: generator.segments(prompts)) for _ in range(3)), 2
        ),
    }


@click.command(help=__doc__)
@click.option("--minutes", default=3.0, show_default=True)
def main(minutes: float) -> None:
    trained, tested = corpus(Job(load_encoder(), WEIGHTS, SCRATCH, 1, 1.0))
    for name in BASES:
        torch.manual_seed(1)
        click.echo(f"{name}: {trial(name, trained, tested, minutes)}")


if __name__ == "__main__":
    main()
