"""Fits a tagger's network to examples, and measures it on others."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from random import Random

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from training.loop import fit
from training.tagging.examples import UNTAUGHT, Example
from training.tagging.markup import Scheme
from training.tagging.network import Network

_BATCH, _RATE, _SMOOTHING = 48, 3e-4, 0.01


def _batches(examples: Sequence[Example], random: Random) -> list[list[Example]]:
    """One pass over the examples, in batches of one length."""
    by_length = defaultdict(list)
    for example in random.sample(examples, len(examples)):
        by_length[len(example.tags)].append(example)
    batches = [
        own[i : i + _BATCH] for own in by_length.values() for i in range(0, len(own), _BATCH)
    ]
    return random.sample(batches, len(batches))


def _logits(network: Network, batch: Sequence[Example]) -> tuple[Tensor, Tensor, Tensor]:
    vectors = torch.from_numpy(np.stack([one.vectors for one in batch])).float()
    return network.forward(vectors, torch.from_numpy(np.stack([one.hints for one in batch])))


def _loss(network: Network, batch: Sequence[Example]) -> Tensor:
    classes, tags, begins = _logits(network, batch)
    wanted = torch.tensor([one.tags for one in batch])
    taught, kinds = wanted != UNTAUGHT, torch.tensor([one.kind for one in batch])
    starts = torch.tensor([one.begins for one in batch]).float()
    of_classes = cross_entropy(classes, kinds, reduction="sum", label_smoothing=_SMOOTHING)
    of_tags = cross_entropy(tags[taught], wanted[taught], reduction="sum")
    of_starts = binary_cross_entropy_with_logits(begins[taught], starts[taught], reduction="sum")
    return (of_classes + of_tags / 2 + of_starts / 4) / _BATCH


def fitted(
    examples: Sequence[Example], scheme: Scheme, epochs: int, hidden: float, random: Random
) -> Network:
    """A new network, trained with the share `hidden` of words hidden."""
    hints = examples[0].hints.shape[1]
    network = Network(hints, len(scheme.classes), len(scheme.tags) + 1, hidden)
    batches = [batch for _ in range(epochs) for batch in _batches(examples, random)]
    fit(network, batches, lambda batch: _loss(network, batch), _RATE, only=[*network.parameters()])
    return network


def _temperature(logits: Tensor, wanted: Tensor) -> float:
    tried = [step / 20 for step in range(16, 61)]
    return min(tried, key=lambda one: cross_entropy(logits / one, wanted).item())


@torch.no_grad()
def measured(
    network: Network, examples: Sequence[Example]
) -> tuple[tuple[float, float], dict[str, float]]:
    """The temperatures that suit unseen examples best, and how many of those are read right."""
    classes, tags, ordered = list[Tensor](), list[Tensor](), list[Example]()
    for batch in _batches(examples, Random(0)):
        of_classes, of_tags, _ = _logits(network, batch)
        classes, tags, ordered = [*classes, *of_classes], [*tags, *of_tags], ordered + batch
    by_line, kinds = torch.stack(classes), torch.tensor([one.kind for one in ordered])
    by_word, wanted = torch.cat(tags), torch.tensor([tag for one in ordered for tag in one.tags])
    whole = [
        own.argmax(1).tolist() == one.tags
        for own, one in zip(tags, ordered, strict=True)
        if UNTAUGHT not in one.tags
    ]
    shares = {
        "classes right": (by_line.argmax(1) == kinds).float().mean().item(),
        "words right": (by_word.argmax(1) == wanted)[wanted != UNTAUGHT].float().mean().item(),
        "every word right": sum(whole) / max(len(whole), 1),
    }
    figures = {name: round(share, 3) for name, share in shares.items()}
    temperatures = _temperature(by_line, kinds), _temperature(by_word, wanted)
    return temperatures, figures | {"unseen lines": len(examples)}
