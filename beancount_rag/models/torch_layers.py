"""The encoder's layers on torch, for a GPU and for training. Only those two import this."""

from __future__ import annotations

from collections.abc import Mapping

import torch
from torch import Tensor, nn

from beancount_rag.models.embedding import Network
from beancount_rag.models.encoder import FROZEN_LAYERS, HEADS, TOP_LAYERS, WIDTH, Batch
from beancount_rag.models.pieces import MAX_TOKENS
from beancount_rag.models.runtime import Floats

_EPSILON = 1e-12


def pooled(vectors: Tensor, real: Tensor) -> Tensor:
    """Each text's mean vector, without its padding."""
    shares = real.to(vectors.dtype).unsqueeze(-1)
    return (vectors * shares).sum(1) / shares.sum(1)


class Layers(nn.Module):
    """BERT layers, built without weights."""

    def __init__(self, count: int) -> None:
        super().__init__()
        self.stack = nn.ModuleList(
            nn.TransformerEncoderLayer(
                WIDTH, HEADS, 4 * WIDTH, 0.0, "gelu", _EPSILON, batch_first=True, device="meta"
            )
            for _ in range(count)
        )

    def forward(self, vectors: Tensor, real: Tensor) -> Tensor:
        padding = None if real.all() else real == 0
        for layer in self.stack:
            vectors = layer(vectors, src_key_padding_mask=padding)
        return vectors


class Embedder(nn.Module):
    """The frozen layers, under the encoder's own top ones and the linker's `tuned` copy."""

    def __init__(self, layers: type[Layers] = Layers) -> None:
        super().__init__()
        self.positions = nn.Parameter(torch.empty(MAX_TOKENS, WIDTH, device="meta"))
        self.norm = nn.LayerNorm(WIDTH, _EPSILON, device="meta")
        self.lower, self.top, self.tuned = map(layers, (FROZEN_LAYERS, TOP_LAYERS, TOP_LAYERS))

    @classmethod
    def of(cls, weights: Mapping[str, Floats]) -> Embedder:
        """One with a copy of these weights, ready for inference."""
        embedder = cls()
        embedder.load_state_dict({n: torch.tensor(w) for n, w in weights.items()}, assign=True)
        return embedder.eval().requires_grad_(False)

    def frozen(self, words: Tensor, real: Tensor) -> Tensor:
        """The token vectors after the frozen layers."""
        vectors: Tensor = self.lower(self.norm(words + self.positions[: words.shape[1]]), real)
        return vectors

    def forward(self, words: Tensor, real: Tensor) -> Tensor:
        """For each text, the stock unit-length embedding and the linker's, side by side."""
        frozen = self.frozen(words, real)
        plain, tuned = (pooled(layers(frozen, real), real) for layers in (self.top, self.tuned))
        return torch.cat([plain / plain.square().sum(1, keepdim=True).sqrt(), tuned], 1)


def tensors(batch: Batch, device: str | torch.device) -> tuple[Tensor, Tensor]:
    """A batch's words and mask, on a device."""
    return torch.from_numpy(batch.words).to(device), torch.from_numpy(batch.real).to(device)


def on_device(device: str, weights: Mapping[str, Floats]) -> Network:
    """The network on one of torch's devices."""
    embedder = Embedder.of(weights).to(device)
    return lambda batch: embedder(*tensors(batch, device)).cpu().numpy()
