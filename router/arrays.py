"""What small trained networks need in order to run on NumPy."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open
from safetensors.numpy import save

Floats = NDArray[np.float32]
#: A network's parameters, as torch names them.
Weights = Mapping[str, Floats]


def read_weights(path: Path, part: str = "") -> tuple[dict[str, Floats], dict[str, str]]:
    """A file's weights whose names begin with `part`, named without it, and its metadata."""
    with safe_open(path, "numpy") as file:
        names, metadata = file.keys(), file.metadata() or {}
        own = {n.removeprefix(part): file.get_tensor(n) for n in names if n.startswith(part)}
    return {name: values.astype(np.float32) for name, values in own.items()}, metadata


def write_weights(weights: Weights, path: Path, metadata: dict[str, str] | None = None) -> None:
    """Writes them in half precision. A reader never sees half a file."""
    halved = {name: np.asarray(value, np.float16, "C") for name, value in weights.items()}
    draft = path.with_suffix(".draft")
    draft.write_bytes(save(halved, metadata))
    draft.replace(path)


def linear(weights: Weights, name: str, inputs: Floats) -> Floats:
    """The output of the linear layer of this name."""
    return inputs @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]


def silu(values: Floats) -> Floats:
    """x times its sigmoid, by way of tanh, which cannot overflow."""
    halves = values * np.float32(0.5)
    bent: Floats = halves * np.tanh(halves) + halves
    return bent


def softmax(logits: Floats) -> Floats:
    """Probabilities along the last axis."""
    powers: Floats = np.exp(logits - logits.max(-1, keepdims=True, initial=-np.inf))
    powers /= powers.sum(-1, keepdims=True)
    return powers


def log_softmax(logits: Floats) -> Floats:
    """Log-probabilities along the last axis."""
    logs: Floats = logits - np.logaddexp.reduce(logits, -1, keepdims=True)
    return logs
