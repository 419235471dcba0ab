"""Embeds texts on ONNX Runtime, with a graph that ships without the pretrained weights."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from beancount_rag.models.encoder import WIDTH, Batch, Encoder
from beancount_rag.models.glosses import glossed
from beancount_rag.models.meanings import Vectors
from beancount_rag.models.runtime import Floats, cores, session_of

#: Gives each text of a batch its stock embedding and the linker's, side by side.
Network = Callable[[Batch], Floats]

GRAPH, INT8_GRAPH = "encoder.onnx", "encoder-int8.onnx"
#: With all eight bits, sums overflow on processors that lack VNNI.
_LARGEST_WEIGHT = 63


def in_int8(weights: Mapping[str, Floats]) -> dict[str, NDArray[Any]]:
    """The weights as the int8 graph takes them: each matrix transposed, with its scales."""
    rounded: dict[str, NDArray[Any]] = dict(weights)
    for name, values in weights.items():
        if name.endswith("weight") and values.ndim == 2:
            scales = rounded[f"{name}_scale"] = np.abs(values).max(axis=1) / _LARGEST_WEIGHT
            whole = (values / scales[:, None]).round().astype(np.int8)
            rounded[name] = np.ascontiguousarray(whole.T)
    return rounded


def on_cpu(folder: Path, weights: Mapping[str, Floats], *, int8: bool = False) -> Network:
    """The graph in `folder`, with these weights."""
    if int8:
        # It has two callers at once, and is let go with its arena when they are done.
        threads = max(cores() - 1, 1)
        session = session_of(folder / INT8_GRAPH, threads, in_int8(weights), arena=True)
    else:
        session = session_of(folder / GRAPH, weights=weights)
    return lambda batch: session.run(None, {"words": batch.words, "real": batch.real})[0]


def embedded(texts: Sequence[str], encoder: Encoder, network: Network) -> Vectors:
    """Both embeddings of each text, in the precision in which they are cached."""
    vectors = np.zeros((len(texts), 2 * WIDTH), np.float16)
    for batch in encoder.batches(glossed(texts, encoder.pieces)):
        vectors[batch.rows] = network(batch)
    return vectors
