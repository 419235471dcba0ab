"""The pretrained sentence encoder's checkpoint: its tokenizer, word vectors and layers."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

from beancount_rag.models.pieces import MAX_TOKENS, START, Pieces
from beancount_rag.models.runtime import Floats

WIDTH, HEADS = 384, 12
#: The linker has its own copy of the top layers, over the frozen ones.
FROZEN_LAYERS, TOP_LAYERS = 10, 2
_BATCH = 64

#: The parts of a layer as torch names them, and the checkpoint's parts that each is made of.
_PARTS = {
    "self_attn.in_proj_": [f"attention.self.{part}." for part in ("query", "key", "value")],
    "self_attn.out_proj.": ["attention.output.dense."],
    "norm1.": ["attention.output.LayerNorm."],
    "linear1.": ["intermediate.dense."],
    "linear2.": ["output.dense."],
    "norm2.": ["output.LayerNorm."],
}


class Batch(NamedTuple):
    """Some texts of like length, padded."""

    #: Their places among all the texts.
    rows: list[int]
    #: By text and token: its word vector, and 1 unless it is padding.
    words: Floats
    real: NDArray[np.int32]


def batches_by_length(lengths: Sequence[int], size: int) -> Iterator[list[int]]:
    """Indices in batches of like length, so that little work goes into padding."""
    order = sorted(range(len(lengths)), key=lengths.__getitem__)
    for start in range(0, len(order), size):
        yield order[start : start + size]


class Encoder:
    """Reads from the checkpoint only what is asked for. Four fifths of it are word vectors."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.pieces = folder, Pieces(folder / "tokenizer.json")
        self._checkpoint = folder / "model.safetensors"
        self._file = safe_open(self._checkpoint, "numpy", backend="pread")
        self.word_vectors([START])  # so that another model's checkpoint is refused at once

    def word_vectors(self, tokens: Sequence[int]) -> Floats:
        """The vectors that the first layer starts from."""
        distinct, places = np.unique(np.array(tokens, np.int64), return_inverse=True)
        # Mapped anew, since each row would keep 64 kB of the file in the process's memory.
        with safe_open(self._checkpoint, "numpy") as file:
            words = file.get_slice("embeddings.word_embeddings.weight")
            rows = np.array([words[token] for token in distinct.tolist()], np.float32)
        return rows.reshape(-1, WIDTH)[places]

    def batches(self, texts: Sequence[str]) -> Iterator[Batch]:
        """The texts as the layers take them."""
        return self.padded([tokens.ids for tokens in self.pieces.encode(texts)], _BATCH)

    def padded(self, ids: Sequence[Sequence[int]], size: int) -> Iterator[Batch]:
        """Texts that are given as tokens, in batches of up to `size`."""
        for rows in batches_by_length([*map(len, ids)], size):
            lengths = np.array([len(ids[row]) for row in rows])
            real = np.arange(lengths.max()) < lengths[:, None]
            words = np.zeros((*real.shape, WIDTH), np.float32)
            words[real] = self.word_vectors([token for row in rows for token in ids[row]])
            yield Batch(rows, words, real.astype(np.int32))

    def sample(self) -> bytes:
        """Some of its weights, enough to tell it from another checkpoint."""
        names = (f"encoder.layer.{FROZEN_LAYERS}.{p}weight" for p in _PARTS["self_attn.in_proj_"])
        return b"".join(self._file.get_tensor(name).tobytes() for name in names)

    def weights(self, layers: int | None = None) -> dict[str, Floats]:
        """All but the word vectors, as `torch_layers.Embedder` names them, up to so many layers."""
        read: Callable[[str], Floats] = self._file.get_tensor
        positions = read("embeddings.position_embeddings.weight")[:MAX_TOKENS]
        weights = {"positions": positions + read("embeddings.token_type_embeddings.weight")[0]}
        stacks = [f"lower.stack.{i}" for i in range(FROZEN_LAYERS)]
        stacks += [f"top.stack.{i}" for i in range(TOP_LAYERS)]
        for kind in ("weight", "bias"):
            weights[f"norm.{kind}"] = read(f"embeddings.LayerNorm.{kind}")
            for depth, layer in enumerate(stacks[:layers]):
                for name, theirs in _PARTS.items():
                    parts = [read(f"encoder.layer.{depth}.{part}{kind}") for part in theirs]
                    whole = np.concatenate(parts) if parts[1:] else parts[0]
                    weights[f"{layer}.{name}{kind}"] = whole
        return weights
