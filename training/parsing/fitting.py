"""Fits the parser to variations of the examples."""

from __future__ import annotations

import logging
import math
import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import chain
from random import Random
from typing import NamedTuple, cast

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn
from torch.utils.data import DataLoader

from beancount_rag.models.parser import BEGIN, FOCUSES, FRAME, HINTS, MAX_SPAN, UNKNOWN
from training.parsing.example import Example
from training.parsing.network import NEVER, Network, onwards
from training.parsing.variation import Variation

log = logging.getLogger(__name__)

BATCH, RATE, NEW_RATE = 96, 3e-4, 7e-4
#: The share of these rates at which a trained parser goes on.
_RESUMED_PACE = 0.3
#: So many batches are made at once, and their examples sorted by shape to spare padding.
_ROUND = 150
_IGNORED = -100
#: An example is shown once more for each of these counts that its rarest action falls short of.
_RARE = (250, 100, 40, 20)


class Batch(NamedTuple):
    """Padded examples."""

    tokens: Tensor
    owners: Tensor
    hints: Tensor
    earlier: Tensor
    earlier_hints: Tensor
    real: Tensor
    tags: Tensor
    #: Each step's action and the places of its slot's ends, after a step that begins them.
    taken: Tensor
    #: Each step's action, and its slot as a number among all spans.
    actions: Tensor
    spans: Tensor
    focus: Tensor
    follows: Tensor


def _unpacked(rows: Sequence[bytes]) -> np.ndarray:
    return np.frombuffer(b"".join(rows), np.uint8).reshape(-1, len(HINTS))


def batch_of(examples: Sequence[Example], numbers: Mapping[str, int]) -> Batch:
    """`numbers` are those of the actions."""
    size, words = len(examples), max(len(one.words) for one in examples)
    before, steps = (max(len(getattr(e, name)) for e in examples) for name in ("earlier", "steps"))
    length = max(sum(len(word.tokens) for word in one.words) for one in examples)
    tokens, owners = np.zeros((size, length), int), np.zeros((size, words, length), np.uint8)
    hints, earlier_hints = (np.zeros((size, n, len(HINTS)), np.uint8) for n in (words, before))
    earlier, real = np.zeros((size, before), int), np.zeros((size, words + before), bool)
    tags, taken = np.full((size, words), _IGNORED), np.zeros((size, steps + 1, 3), int)
    actions, spans = np.full((2, size, steps + 1), _IGNORED)
    taken[:, 0, 0] = numbers[BEGIN]
    for row, one in enumerate(examples):
        own = [(token, place) for place, word in enumerate(one.words) for token in word.tokens]
        tokens[row, : len(own)], places = zip(*own, strict=True)
        owners[row, places, range(len(own))] = 1
        count, names = len(one.words), [name for name, _ in one.earlier]
        hints[row, :count] = _unpacked([word.hints for word in one.words])
        earlier_hints[row, : len(names)] = _unpacked([packed for _, packed in one.earlier])
        earlier[row, : len(names)] = [numbers.get(name, numbers[UNKNOWN]) for name in names]
        real[row, :count] = real[row, words : words + len(names)] = True
        if one.steps:
            tags[row, 1:count] = [numbers.get(word.tag, numbers[FRAME]) for word in one.words[1:]]
        for at, step in enumerate(one.steps):
            actions[row, at] = taken[row, at + 1, 0] = numbers[step.action]
            if step.first is not None and step.last is not None:
                first = step.first + words * step.is_kept
                taken[row, at + 1, 1:] = first, first + step.last - step.first
                spans[row, at] = first * MAX_SPAN + step.last - step.first
    wholes = np.array([[one.focus, one.follows] for one in examples]).T
    arrays = tokens, owners, hints, earlier, earlier_hints, real, tags, taken, actions, spans
    return Batch(*map(torch.from_numpy, (*arrays, *wholes)))


def logits_of(network: Network, batch: Batch, vectors: Tensor) -> tuple[Tensor, ...]:
    """The logits of each step's action and span, each word's tag, and the whole question."""
    places = network.places(
        vectors[batch.tokens].float(),
        batch.owners.float(),
        batch.hints / 255,
        batch.earlier,
        batch.earlier_hints / 255,
        batch.real,
    )
    actions, firsts, lasts = network.choices(
        network.written(places, batch.real, batch.taken), places
    )
    count, words = places.shape[1], batch.hints.shape[1]
    lengths, starts = (torch.arange(n, device=places.device) for n in (MAX_SPAN, count))
    is_phrase = (starts[:, None] > 0) & (starts[:, None] + lengths < words)
    allowed = onwards(batch.real) & batch.real[..., None] & (is_phrase | (lengths == 0))
    phrases = network.spans(places).float().masked_fill(~allowed, NEVER)
    ends = firsts.float()[..., None] + onwards(lasts.float().transpose(1, 2)).permute(0, 3, 1, 2)
    spans = (ends + phrases[:, None]).flatten(2)
    return (
        actions.float(),
        spans,
        network.tagger(places[:, :words]).float(),
        network.whole(places[:, 0]).float(),
    )


def _loss(network: Network, batch: Batch, vectors: Tensor) -> Tensor:
    actions, spans, tags, whole = logits_of(network, batch, vectors)

    def summed(logits: Tensor, wanted: Tensor, smoothing: float = 0.0) -> Tensor:
        flat = logits.flatten(0, -2), wanted.flatten()
        return functional.cross_entropy(*flat, reduction="sum", label_smoothing=smoothing)

    follows = functional.binary_cross_entropy_with_logits(
        whole[:, -1], batch.follows.float(), reduction="sum"
    )
    written = summed(actions, batch.actions, 0.02) + summed(spans, batch.spans)
    read = 0.4 * summed(tags, batch.tags, 0.01) + summed(whole[:, : len(FOCUSES)], batch.focus)
    return (written + read + follows) / len(whole)


def _shape(example: Example) -> tuple[int, int, int]:
    tokens = sum(len(word.tokens) for word in example.words)
    return (
        len(example.earlier) // 12 + bool(example.earlier[1:]),
        round(8 * math.log(tokens + 4)),
        len(example.steps),
    )


def _repeats(examples: Sequence[Example]) -> list[int]:
    """How often each is shown in an epoch. Follow-ups and open questions are few, too."""
    uses = Counter(action for one in examples for action in {step.action for step in one.steps})
    rarest = (min(uses[step.action] for step in one.steps) for one in examples)
    return [
        1 + bool(one.follows or one.focus) + sum(count < limit for limit in _RARE)
        for one, count in zip(examples, rarest, strict=True)
    ]


class _Rounds(torch.utils.data.Dataset[list[Batch]]):
    """Variations in batches of like shape. A round is the same whichever process makes it."""

    def __init__(
        self, examples: Sequence[Example], actions: Sequence[str], epochs: float, seed: int
    ) -> None:
        self.numbers = {name: number for number, name in enumerate(actions)}
        known = [one for one in examples if all(s.action in self.numbers for s in one.steps)]
        self.variation, self.seed, random = Variation(known, Random()), seed, Random(seed)
        shown = [index for index, count in enumerate(_repeats(known)) for _ in range(count)]
        self.order = [i for _ in range(math.ceil(epochs)) for i in random.sample(shown, len(shown))]
        self.steps = max(int(epochs * len(shown)) // BATCH, 2)
        self.order = (2 * self.order)[: self.steps * BATCH]

    def __len__(self) -> int:
        return math.ceil(self.steps / _ROUND)

    def __getitem__(self, number: int) -> list[Batch]:
        random = self.variation.random
        random.seed(f"{self.seed} {number}")
        own = self.order[number * _ROUND * BATCH : (number + 1) * _ROUND * BATCH]
        varied = sorted(map(self.variation.of, own), key=_shape)
        batches = [
            batch_of(varied[at : at + BATCH], self.numbers) for at in range(0, len(varied), BATCH)
        ]
        return random.sample(batches, len(batches))


def fitted(
    examples: Sequence[Example],
    actions: Sequence[str],
    checkpoint: Mapping[str, Tensor],
    epochs: float,
    seed: int,
    device: torch.device,
    now_and_then: Callable[[Network], object] = lambda _: None,
    start: Network | None = None,
) -> Network:
    """A running average of the weights, which does better than the last of them.

    It begins at `start`, which it changes, or else at the encoder's layers.
    """
    torch.manual_seed(seed)
    network, batches = start or Network(len(actions)), _Rounds(examples, actions, epochs, seed)
    if start is None:
        network.start_from(checkpoint)
    pace = 1 if start is None else _RESUMED_PACE
    vectors = checkpoint["embeddings.word_embeddings.weight"].to(device)
    named = {name: own for name, own in network.to(device).named_parameters() if own.requires_grad}
    old = [name for name in named if name.startswith("layers.")]
    groups = [
        {"params": [named[name] for name in old], "lr": pace * RATE},
        {"params": [own for name, own in named.items() if name not in old], "lr": pace * NEW_RATE},
    ]
    optimiser, steps = (
        torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.03, fused=True),
        batches.steps,
    )
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser,
        lambda step: min((step + 1) / min(0.1 * steps, 100), 1, (steps - step) / (0.6 * steps)),
    )
    average = AveragedModel(network, multi_avg_fn=get_ema_multi_avg_fn(max(1 - 80 / steps, 0)))
    averaged = cast(Network, average.module)
    is_gpu, started, total = device.type == "cuda", time.monotonic(), torch.zeros((), device=device)
    rounds = DataLoader(batches, batch_size=None, num_workers=2 * is_gpu)
    for step, given in enumerate(chain.from_iterable(rounds), 1):
        with torch.autocast(
            device.type, torch.bfloat16, enabled=is_gpu or torch.cpu._is_amx_tile_supported()
        ):
            loss = _loss(network, Batch(*(part.to(device) for part in given)), vectors)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(named.values(), 5.0, foreach=True)
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
        total += loss.detach()
        if step % 4 == 0 or step == steps:
            average.update_parameters(network)
        if step % (every := max(steps // 10, 1)) == 0:
            log.info(
                "step %d of %d, loss %.3f, %.0f s",
                step,
                steps,
                total / every,
                time.monotonic() - started,
            )
            total.zero_()
            now_and_then(averaged)
    return averaged.eval().cpu()


@torch.no_grad()
def exact(
    network: Network, examples: Sequence[Example], actions: Sequence[str], vectors: Tensor
) -> float:
    """The share of outlines in which the likeliest choice is the right one at every step."""
    numbers, right = {name: number for number, name in enumerate(actions)}, 0
    known = [one for one in examples if all(step.action in numbers for step in one.steps)]
    known.sort(key=lambda one: len(one.words))
    for start in range(0, len(known), BATCH):
        batch = Batch(
            *(part.to(vectors.device) for part in batch_of(known[start : start + BATCH], numbers))
        )
        pairs = zip(
            logits_of(network.eval(), batch, vectors), (batch.actions, batch.spans), strict=False
        )
        agreed = [(logits.argmax(2) == wanted) | (wanted == _IGNORED) for logits, wanted in pairs]
        right += int((agreed[0] & agreed[1]).all(1).sum())
    return round(right / len(examples), 4)
