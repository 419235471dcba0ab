"""Trained layers on ONNX Runtime, which gives torch's numbers for a short text in half the time."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from beancount_rag.models import graph
from beancount_rag.models.graph import FUSED, Attribute

# Its import alone writes a device id and starts reporting to Microsoft, unless this is set first.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import onnxruntime

Floats = NDArray[np.float32]

#: With all eight bits, sums overflow on processors that lack VNNI.
_LARGEST_WEIGHT = 63
_ROUNDED_PRODUCT = f"{FUSED}.DynamicQuantizeMatMul"


def _layer(own: str, given: str, heads: int, *, int8: bool) -> Iterator[bytes]:
    """One layer, with its weights named as torch names them. Its output is named `own`."""

    def node(kind: str, inputs: str, outputs: str, **attributes: Attribute) -> bytes:
        taken, made = (
            [n if n in (own, given, "real") else f"{own}.{n}" for n in names.split()]
            for names in (inputs, outputs)
        )
        return graph.node(kind, taken, made, **attributes)

    def product(vectors: str, weight: str, output: str) -> Iterator[bytes]:
        if not int8:
            yield node("MatMul", f"{vectors} {weight}", output)
        elif vectors not in ("half", "bent"):
            yield node(_ROUNDED_PRODUCT, f"{vectors} {weight} {weight}.by", output)
        else:
            # Here a few tokens are so large that they would leave the others no precision.
            sizes, size, level = (f"{vectors}.{name}" for name in ("sizes", "size", "level"))
            if vectors == "half":
                yield node("Abs", vectors, sizes)
            yield node("ReduceMax", sizes if vectors == "half" else vectors, size, axes=[2])
            yield node("Div", f"{vectors} {size}", level)
            yield node(_ROUNDED_PRODUCT, f"{level} {weight} {weight}.by", f"{output}.level")
            yield node("Mul", f"{output}.level {size}", output)

    def normed(vectors: str, linear: str, skipped: str, norm: str, output: str) -> Iterator[bytes]:
        # The fused SkipLayerNormalization takes four times as long.
        yield from product(vectors, f"{linear}.weight", linear)
        yield node("Add", f"{linear} {linear}.bias", f"{linear}.biased")
        yield node("Add", f"{linear}.biased {skipped}", norm)
        yield node("LayerNormalization", f"{norm} {norm}.weight {norm}.bias", output, epsilon=1e-12)

    yield from product(given, "self_attn.in_proj_weight", "projected")
    yield node("Split", "projected", "query key value", axis=2)
    attending = "query key value self_attn.in_proj_bias real"
    yield node(f"{FUSED}.MultiHeadAttention", attending, "mixed", num_heads=heads)
    yield from normed("mixed", "self_attn.out_proj", given, "norm1", "half")
    yield from product("half", "linear1.weight", "wide")
    yield node(f"{FUSED}.BiasGelu", "wide linear1.bias", "bent")
    yield from normed("bent", "linear2", "half", "norm2", own)


def _prepared(name: str, values: Floats, *, int8: bool) -> dict[str, NDArray[Any]]:
    if not int8 or values.ndim == 1:
        return {name: np.ascontiguousarray(values.T)}
    scales = np.abs(values).max(axis=1) / _LARGEST_WEIGHT
    whole = (values / scales[:, None]).round().astype(np.int8)
    return {name: np.ascontiguousarray(whole.T), f"{name}.by": scales}


class Compiled:
    """A stack of trained layers as an ONNX Runtime session."""

    def __init__(
        self, weights: Mapping[str, Floats], depth: int, heads: int, threads: int, *, int8: bool
    ) -> None:
        prepared: dict[str, NDArray[Any]] = {}
        for name, weight in weights.items():
            prepared |= _prepared(name, weight, int8=int8)
        names = ["vectors", *(f"stack.{index}" for index in range(depth))]
        model = graph.model(
            (
                node
                for i in range(depth)
                for node in _layer(names[i + 1], names[i], heads, int8=int8)
            ),
            prepared,
            [graph.value("vectors", "float32", 3), graph.value("real", "int32", 2)],
            graph.value(names[-1], "float32", 3),
        )
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        # An arena keeps the memory of the largest batch, so only the short-lived int8 copy has one.
        options.enable_cpu_mem_arena = int8
        options.add_session_config_entry("session.force_spinning_stop", "1")
        values = [onnxruntime.OrtValue.ortvalue_from_numpy(one) for one in prepared.values()]
        options.add_external_initializers(list(prepared), values)
        onnxruntime.disable_telemetry_events()  # Windows' event tracing
        self._session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])

    def __call__(self, vectors: Floats, padding: NDArray[np.bool_]) -> Floats:
        inputs = {"vectors": vectors, "real": (~padding).astype(np.int32)}
        output: Floats = self._session.run(None, inputs)[0]
        return output


def session_of(path: Path, threads: int = 0) -> onnxruntime.InferenceSession:
    """An exported graph, ready to run. With 0 threads, ONNX Runtime takes one for each core."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads or int(os.environ.get("OMP_NUM_THREADS") or 0)
    options.enable_cpu_mem_arena = False
    options.add_session_config_entry("session.force_spinning_stop", "1")
    onnxruntime.disable_telemetry_events()  # Windows' event tracing
    return onnxruntime.InferenceSession(path.read_bytes(), options, ["CPUExecutionProvider"])
