"""The shared sentence encoder: ten frozen layers, and the two on top that towers start from.

It runs the sentence-transformers checkpoint on torch's own transformer layers. The vectors are
the same, and a cold start does not pay for importing transformers.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor, nn

from beancount_rag.models.pieces import Pieces
from beancount_rag.models.runtime import Compiled, Floats

WIDTH, _HEADS = 384, 12
FROZEN_LAYERS = 10
TOP_LAYERS = 2

_RENAMED = {
    "self_attn.out_proj": "attention.output.dense",
    "norm1": "attention.output.LayerNorm",
    "linear1": "intermediate.dense",
    "linear2": "output.dense",
    "norm2": "output.LayerNorm",
}


@dataclass(frozen=True)
class States:
    """A batch of token vectors, and which of them are padding."""

    vectors: Tensor
    padding: Tensor

    @classmethod
    def of(cls, rows: Sequence[Tensor]) -> States:
        """A padded batch of these texts' token vectors."""
        lengths = torch.tensor([len(row) for row in rows])
        vectors = nn.utils.rnn.pad_sequence(list(rows), batch_first=True).float()
        return cls(vectors, torch.arange(vectors.shape[1]) >= lengths[:, None])

    def mean(self) -> Tensor:
        """Each text's mean vector, without its padding."""
        real = (~self.padding).unsqueeze(-1)
        return (self.vectors * real).sum(1) / real.sum(1)


class Layers(nn.Module):
    """BERT layers. They are built without weights: load them with `assign=True`."""

    def __init__(self, count: int) -> None:
        super().__init__()
        self.stack = nn.ModuleList(
            nn.TransformerEncoderLayer(
                WIDTH, _HEADS, 4 * WIDTH, 0.0, "gelu", 1e-12, batch_first=True, device="meta"
            )
            for _ in range(count)
        )
        self._compiled: Compiled | None = None

    def freeze(self, *, int8: bool = False) -> None:
        """Compiles the layers for ONNX Runtime, after which they cannot be trained or moved."""
        weights = {name: value.numpy() for name, value in self.state_dict().items()}
        # In int8 they have two callers at once.
        threads = max(torch.get_num_threads() - int8, 1)
        self._compiled = Compiled(weights, len(self.stack), _HEADS, threads, int8=int8)
        self.to("meta")

    def forward(self, states: States) -> States:
        """Runs the layers on their device, and returns the states on the CPU."""
        if self._compiled:
            computed = self._compiled(states.vectors.numpy(), states.padding.numpy())
            return States(torch.from_numpy(computed), states.padding)
        device = next(self.parameters()).device
        vectors = states.vectors.to(device)
        padding = states.padding.to(device) if states.padding.any() else None
        for layer in self.stack:
            vectors = layer(vectors, src_key_padding_mask=padding)
        return States(vectors.cpu(), states.padding)


def _layers(checkpoint: Mapping[str, Tensor], start: int, count: int) -> Layers:
    weights = {}
    for index in range(count):
        theirs, ours = f"encoder.layer.{start + index}", f"stack.{index}"
        for kind in ("weight", "bias"):
            parts = [f"{theirs}.attention.self.{part}.{kind}" for part in ("query", "key", "value")]
            weights[f"{ours}.self_attn.in_proj_{kind}"] = torch.cat([checkpoint[p] for p in parts])
            for name, their_name in _RENAMED.items():
                weights[f"{ours}.{name}.{kind}"] = checkpoint[f"{theirs}.{their_name}.{kind}"]
    layers = Layers(count)
    layers.load_state_dict(weights, assign=True)
    return layers.eval().requires_grad_(False)


def batches_by_length(lengths: Sequence[int], size: int) -> Iterator[list[int]]:
    """Indices in batches of like length, so that little work goes into padding."""
    order = sorted(range(len(lengths)), key=lengths.__getitem__)
    for start in range(0, len(order), size):
        yield order[start : start + size]


class Encoder:
    """The pretrained sentence encoder, with its tokenizer."""

    def __init__(self, folder: Path, pieces: Pieces | None = None) -> None:
        self.folder, self.pieces = folder, pieces or Pieces(folder / "tokenizer.json")
        checkpoint = load_file(folder / "model.safetensors")
        self._words = checkpoint["embeddings.word_embeddings.weight"]
        self._positions = (
            checkpoint["embeddings.position_embeddings.weight"]
            + checkpoint["embeddings.token_type_embeddings.weight"][0]
        )
        self._norm = (
            checkpoint["embeddings.LayerNorm.weight"],
            checkpoint["embeddings.LayerNorm.bias"],
        )
        self.lower = _layers(checkpoint, 0, FROZEN_LAYERS)
        self.top = _layers(checkpoint, FROZEN_LAYERS, TOP_LAYERS)

    def to(self, device: torch.device) -> Encoder:
        for layers in self.lower, self.top:
            layers.to(device)
        return self

    def word_vectors(self, tokens: Sequence[int]) -> Floats:
        """The vectors that the first layer starts from."""
        return self._words[list(tokens)].numpy()

    @torch.no_grad()
    def frozen(self, texts: Sequence[str]) -> list[Tensor]:
        """Each text's token vectors after the frozen layers."""
        ids = [tokens.ids for tokens in self.pieces.encode(texts)]
        rows: dict[int, Tensor] = {}
        for batch in batches_by_length([len(row) for row in ids], 64):
            words = States.of([self._words[ids[i]] + self._positions[: len(ids[i])] for i in batch])
            normed = nn.functional.layer_norm(words.vectors, (WIDTH,), *self._norm, eps=1e-12)
            vectors = self.lower(States(normed, words.padding)).vectors
            rows |= {i: row[: len(ids[i])] for i, row in zip(batch, vectors, strict=True)}
        return [rows[i] for i in range(len(texts))]

    @torch.no_grad()
    def sentences(self, states: States) -> Tensor:
        """Unit-length sentence embeddings, from the frozen layers' output."""
        return nn.functional.normalize(self.top(states).mean())
