"""A tagger's own network: two bidirectional GRUs, with attention between them."""

from __future__ import annotations

from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from beancount_rag.models.tagger import WORD_WIDTH, Chances
from training.exporting import exported
from training.parsing.network import Dropout

_WIDTH, _HEADS = 192, 4


class _Recurrent(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.memory = nn.GRU(_WIDTH, _WIDTH // 2, batch_first=True, bidirectional=True)
        self.norm, self.dropout = nn.LayerNorm(_WIDTH), Dropout()

    def _both_ways(self, name: str) -> Tensor:
        """Weights with their gates in ONNX's order: update, reset, new."""
        ways = (self.memory.get_parameter(f"{name}_l0{way}").chunk(3) for way in ("", "_reverse"))
        return torch.stack([torch.cat([update, reset, new]) for reset, update, new in ways])

    def _as_operator(self, vectors: Tensor) -> Tensor:
        """The exporter would unroll torch's GRU, for one length of text."""
        biases = torch.cat([self._both_ways("bias_ih"), self._both_ways("bias_hh")], 1)
        weights = self._both_ways("weight_ih"), self._both_ways("weight_hh"), biases
        states = torch.onnx.ops.symbolic(
            "::GRU",
            (vectors.transpose(0, 1), *weights),
            {"hidden_size": _WIDTH // 2, "direction": "bidirectional", "linear_before_reset": 1},
            dtype=torch.float32,
            shape=(vectors.shape[1], 2, 1, _WIDTH // 2),
        )
        return states.reshape(vectors.shape)

    def forward(self, vectors: Tensor) -> Tensor:
        exporting = torch.onnx.is_in_onnx_export()
        states = self._as_operator(vectors) if exporting else self.memory(vectors)[0]
        output: Tensor = self.norm(vectors + self.dropout(states))
        return output


class _Attention(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.parts, self.mixed = nn.Linear(_WIDTH, 3 * _WIDTH), nn.Linear(_WIDTH, _WIDTH)
        self.norm, self.dropout = nn.LayerNorm(_WIDTH), Dropout()

    def forward(self, vectors: Tensor) -> Tensor:
        heads = self.parts(vectors).unflatten(2, (3 * _HEADS, -1)).transpose(1, 2)
        queries, keys, values = heads.chunk(3, 1)
        scores = queries @ keys.transpose(2, 3) * (_HEADS / _WIDTH) ** 0.5
        mixed = self.mixed((scores.softmax(3) @ values).transpose(1, 2).flatten(2))
        output: Tensor = self.norm(vectors + self.dropout(mixed))
        return output


class Network(nn.Module):
    """Takes texts of one length, so nothing is padded."""

    def __init__(self, hints: int, classes: int, tags: int, hidden: float = 0.0) -> None:
        """In training the share `hidden` of words is hidden, so that their neighbours count too."""
        super().__init__()
        self._hidden = hidden
        self.words, self.hints = nn.Linear(WORD_WIDTH, _WIDTH), nn.Linear(hints, _WIDTH)
        self.norm, self.dropout = nn.LayerNorm(_WIDTH), Dropout()
        self.context = nn.Sequential(_Recurrent(), _Attention(), _Recurrent())
        self.tags, self.classes = nn.Linear(_WIDTH, tags + 1), nn.Linear(2 * _WIDTH, classes)

    def forward(self, vectors: Tensor, hints: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The logits of the fields of `Chances`."""
        halves = vectors.unflatten(2, (2, -1))
        words = self.words(self.dropout(functional.layer_norm(halves, halves.shape[3:]).flatten(2)))
        if self.training:
            words = words * (torch.rand(*words.shape[:2], 1) > self._hidden)
        states = self.context(self.dropout(self.norm(functional.gelu(words + self.hints(hints)))))
        whole = torch.cat([states[:, 0], states.amax(1)], 1)
        tags = self.tags(self.dropout(states[:, 1:]))
        return self.classes(self.dropout(whole)), tags[..., :-1], tags[..., -1]


class _Calibrated(nn.Module):
    def __init__(self, network: Network, temperatures: tuple[float, float]) -> None:
        super().__init__()
        self.network, self.temperatures = network, temperatures

    def forward(self, vectors: Tensor, hints: Tensor) -> tuple[Tensor, ...]:
        classes, tags, begins = self.network(vectors[None], hints[None])
        of_classes, of_tags = self.temperatures
        chances = (classes / of_classes).softmax(1), (tags / of_tags).softmax(2), begins.sigmoid()
        return tuple(own[0] for own in chances)


def export(network: Network, temperatures: tuple[float, float], path: Path) -> None:
    """Writes the graph that `Tagger` loads. The temperatures are the classes' and the tags'."""
    inputs = {
        "vectors": (torch.rand(7, WORD_WIDTH), [0]),
        "hints": (torch.rand(7, network.hints.in_features), [0]),
    }
    model = exported(_Calibrated(network, temperatures), inputs, Chances._fields)
    path.write_bytes(model.SerializeToString())
