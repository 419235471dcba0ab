"""Fine-tuning the generator with LoRA, on next tokens alone: there is no RL."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from random import Random

import torch
from peft import LoraConfig, inject_adapter_in_model
from safetensors.torch import save_file
from torch import Tensor
from torch.nn.functional import cross_entropy
from torch.nn.utils.rnn import pad_sequence

from beancount_rag.ask.tell.prose import phrasebook
from beancount_rag.ask.tell.prose.generator import START, Generator
from beancount_rag.ask.tell.prose.tokens import IS_REL, IS_SUP, IS_USE, REFLECTIONS, RETRIEVE
from beancount_rag.settings import Settings
from training.loop import fit, shuffled_batches
from training.prose.corpus import Example

BATCH, RANK, RATE = 8, 8, 2e-4
#: A sentence has some twenty words to its three judgements, and they are the easier part.
_REFLECTION_WEIGHT = 3.0
_IGNORED = -100


def vocabulary() -> list[str]:
    """The tokens that the generator can write."""
    return [START, *REFLECTIONS, *phrasebook.vocabulary()]


@torch.no_grad()
def prepare(generator: Generator) -> Generator:
    """Each token starts as the mean of the base model's pieces for its text."""
    base = generator.base
    for index, word in enumerate(generator.vocabulary):
        spelt = word.strip("[<>]").replace(":", " ")
        pieces = generator.tokenizer.encode(f" {spelt}", add_special_tokens=False).ids
        generator.words_in.weight[index] = base.get_input_embeddings().weight[pieces].mean(0)
        generator.words_out.weight[index] = base.get_output_embeddings().weight[pieces].mean(0)
    generator.words_out.bias.zero_()
    linear = {
        n.rpartition(".")[2] for n, m in base.named_modules() if isinstance(m, torch.nn.Linear)
    }
    config = LoraConfig(r=RANK, lora_alpha=RANK, target_modules=sorted(linear - {"lm_head"}))
    inject_adapter_in_model(config, base)
    return generator


def _logits(generator: Generator, batch: Sequence[Example]) -> tuple[Tensor, Tensor]:
    rows = [torch.tensor([generator.ids[t] for t in (START, *one.tokens)]) for one in batch]
    ids = pad_sequence(rows, batch_first=True, padding_value=_IGNORED)
    ids = ids.to(generator.words_out.weight.device)
    logits = generator(generator.read([one.prompt for one in batch]), ids[:, :-1].clamp(min=0))
    wanted = ids[:, 1:].clone()
    for row, example in zip(wanted, batch, strict=True):
        if example.is_planted:
            row[1 : len(example.tokens) - 2] = _IGNORED
    return logits, wanted


def batches(examples: Sequence[Example], epochs: int, random: Random) -> list[list[Example]]:
    """Batches of like length, for so many epochs."""
    lengths = [len(one.prompt) // 8 + 100 * (len(one.tokens) // 8) for one in examples]
    return [[examples[i] for i in b] for b in shuffled_batches(lengths, BATCH, epochs, random)]


def train(generator: Generator, steps: Sequence[list[Example]], checkpoint: Path | None) -> None:
    """Trains the adapter in place, and saves it to `checkpoint` now and then."""
    weights = torch.tensor([_REFLECTION_WEIGHT if w in REFLECTIONS else 1 for w in generator.ids])

    def loss_of(batch: list[Example]) -> Tensor:
        generator.eval()  # dropout costs a fifth of the time, and two passes do not overfit
        logits, wanted = _logits(generator, batch)
        summed = cross_entropy(logits.mT, wanted, weights.to(logits.device), reduction="sum")
        return summed / (20 * BATCH)

    def keep() -> None:
        if checkpoint:
            save(generator, checkpoint)

    trained = [p for p in generator.parameters() if p.requires_grad]
    fit(generator, steps, loss_of, RATE, only=trained, now_and_then=keep)


def save(generator: Generator, path: Path) -> None:
    """Writes the trained weights alone, with the vocabulary."""
    adapter = {
        name.removesuffix(".default.weight"): value.detach().half().cpu()
        for name, value in generator.named_parameters()
        if value.requires_grad
    }
    save_file(adapter, path, {"vocabulary": json.dumps(generator.vocabulary)})


@torch.no_grad()
def agreement(generator: Generator, examples: Sequence[Example]) -> dict[str, float]:
    """How often it writes the critic's tokens after the true sentence. IsUse is pass or fail."""
    groups = {"Retrieve": RETRIEVE, "IsRel": IS_REL, "IsSup": IS_SUP, "IsUse": IS_USE}
    right: Counter[tuple[str, object]] = Counter()
    every: Counter[tuple[str, object]] = Counter()
    for batch in batches(examples, 1, Random(0)):
        for example, logits, wanted in zip(batch, *_logits(generator, batch), strict=True):
            checks: list[tuple[str, object, object]] = []
            if example.tokens[1:] and not example.is_planted:
                words = slice(1, len(example.tokens) - 2)
                checks.append(("sentence", True, bool((logits.argmax(1) == wanted)[words].all())))
            for token, row in zip(example.tokens, logits, strict=False):
                for name, group in groups.items():
                    if token in group:
                        chances = row[[generator.ids[one] for one in group]].softmax(0)
                        checks.append((name, *_compared(name, group.index(token), chances)))
            every.update((name, label) for name, label, _ in checks)
            right.update((name, label) for name, label, said in checks if said == label)
    figures = {}
    for name in dict.fromkeys(name for name, _ in every):
        own = [key for key in every if key[0] == name]
        figures[name] = sum(right[key] for key in own) / sum(every[key] for key in own)
        if name in groups:
            figures[f"{name}, balanced"] = sum(right[key] / every[key] for key in own) / len(own)
    return {name: round(share, 3) for name, share in sorted(figures.items())}


def _compared(name: str, label: int, chances: Tensor) -> tuple[object, object]:
    settings, said = Settings(), int(chances.argmax())
    if name == "Retrieve":
        return bool(label), float(chances[1]) >= settings.gate_threshold
    if name == "IsUse":
        return label + 1 >= settings.min_use, said + 1 >= settings.min_use
    return label, said
