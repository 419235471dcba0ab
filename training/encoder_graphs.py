"""Writes the encoder's graphs. They only declare their weights, so they fit any linker."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from onnx.external_data_helper import set_external_data
from torch import Tensor, nn
from torch.nn.functional import linear

from beancount_rag.models.embedding import GRAPH, INT8_GRAPH, in_int8
from beancount_rag.models.encoder import HEADS, WIDTH
from beancount_rag.models.tagger import WORD_LAYERS, WORDS_GRAPH, word_weights
from beancount_rag.models.torch_layers import Embedder, Layers
from training.exporting import exported


def _fused(
    name: str, inputs: Sequence[Tensor | None], shape: Sequence[int], **given: int
) -> Tensor:
    """One of ONNX Runtime's own operators. Its optimiser would not find these in the graph."""
    return torch.onnx.ops.symbolic(
        f"com.microsoft::{name}", inputs, {**given}, dtype=torch.float32, shape=shape, version=1
    )


def _product(
    rows: Tensor, owner: nn.Module, name: str = "weight", sizes: Tensor | None = None
) -> Tensor:
    """The rows times a layer's matrix. In int8, each is first divided by its largest size."""
    weight = owner.get_buffer(name)
    if weight.dtype != torch.int8:
        return linear(rows, weight)
    if sizes is not None:
        # A few tokens are so large that they would leave the others no precision.
        size = sizes.amax(1, keepdim=True)
        return _product(rows / size, owner, name) * size
    inputs = rows, weight, owner.get_buffer(f"{name}_scale")
    return _fused("DynamicQuantizeMatMul", inputs, (rows.shape[0], weight.shape[1]))


def _layer(layer: Any, rows: Tensor, real: Tensor) -> Tensor:
    """Over one row for each token, since only Gemm takes a matrix as the checkpoint has it."""
    attention, shape = layer.self_attn, (*real.shape, WIDTH)
    projected = _product(rows, attention, "in_proj_weight").view(*real.shape, 3 * WIDTH)
    inputs = *projected.split(WIDTH, 2), attention.in_proj_bias, real
    mixed = _fused("MultiHeadAttention", inputs, shape, num_heads=HEADS).view(-1, WIDTH)
    # The fused SkipLayerNormalization takes four times as long.
    half = layer.norm1(_product(mixed, attention.out_proj) + attention.out_proj.bias + rows)
    wide = _product(half, layer.linear1, sizes=half.abs())
    bent = _fused("BiasGelu", (wide, layer.linear1.bias), wide.shape)
    whole: Tensor = layer.norm2(
        _product(bent, layer.linear2, sizes=bent) + layer.linear2.bias + half
    )
    return whole


class _FusedLayers(Layers):
    """The same layers, in the operators that run fastest. They can only be exported."""

    def forward(self, vectors: Tensor, real: Tensor) -> Tensor:
        rows = vectors.view(-1, WIDTH)
        for layer in self.stack:
            rows = _layer(layer, rows, real)
        return rows.view(vectors.shape)


class _WordEmbedder(Embedder):
    """Gives each token its vector after the layers that the taggers stand on."""

    def __init__(self) -> None:
        super().__init__(_FusedLayers)
        self.lower = _FusedLayers(WORD_LAYERS)
        del self.top, self.tuned

    def forward(self, words: Tensor, real: Tensor) -> Tensor:
        return self.frozen(words, real)


def _write(embedder: Embedder, weights: Mapping[str, NDArray[Any]], path: Path) -> None:
    for name, values in weights.items():
        parents, _, own = name.rpartition(".")
        owner = embedder.get_submodule(parents)
        if hasattr(owner, own):
            delattr(owner, own)
        owner.register_buffer(own, torch.from_numpy(values))
    inputs = {
        "words": (torch.rand(3, 5, WIDTH), [0, 1]),
        "real": (torch.ones(3, 5, dtype=torch.int32), [0, 1]),
    }
    model = exported(embedder, inputs, ["embeddings"])
    for tensor in model.graph.initializer:
        if tensor.name in weights:
            set_external_data(tensor, tensor.name)
            tensor.ClearField("raw_data")
    path.write_bytes(model.SerializeToString())


def write_graphs(folder: Path) -> None:
    """Writes the graphs that `embedding.on_cpu` and `tagger.WordEncoder` load."""
    # Any weights will do that differ, for the exporter merges equal ones.
    random, shaped = np.random.default_rng(0), Embedder().state_dict()
    weights = {name: random.random(tuple(one.shape), np.float32) for name, one in shaped.items()}
    _write(Embedder(_FusedLayers), weights, folder / GRAPH)
    _write(Embedder(_FusedLayers), in_int8(weights), folder / INT8_GRAPH)
    _write(_WordEmbedder(), in_int8(word_weights(weights)), folder / WORDS_GRAPH)
