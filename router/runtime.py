"""Trained layers on ONNX Runtime, which gives torch's numbers for a short text in half the time."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper

Floats = NDArray[np.float32]

_FUSED = "com.microsoft"


def _layer(own: str, given: str, heads: int) -> Iterator[NodeProto]:
    """One layer, with its weights named as torch names them. Its output is named `own`."""

    def node(kind: str, inputs: str, output: str, **attributes: float) -> NodeProto:
        names = [n if n in (given, "real") else f"{own}.{n}" for n in inputs.split()]
        domain = None if kind == "MatMul" else _FUSED
        made = f"{own}.{output}" if output else own
        return helper.make_node(kind, names, [made], None, None, domain, None, **attributes)

    def normed(inputs: str, norm: str, bias: str, output: str) -> NodeProto:
        every = f"{inputs} {norm}.weight {norm}.bias {bias}.bias"
        return node("SkipLayerNormalization", every, output, epsilon=1e-12)

    projected = f"{given} self_attn.in_proj_weight self_attn.in_proj_bias real"
    yield node("Attention", projected, "mixed", num_heads=heads)
    yield node("MatMul", "mixed self_attn.out_proj.weight", "attended")
    yield normed(f"attended {given}", "norm1", "self_attn.out_proj", "half")
    yield node("MatMul", "half linear1.weight", "wide")
    yield node("BiasGelu", "wide linear1.bias", "bent")
    yield node("MatMul", "bent linear2.weight", "narrow")
    yield normed("narrow half", "norm2", "linear2", "")


def _declared(name: str, values: Floats) -> TensorProto:
    """Only its shape: the values are handed over as they are, and never serialised."""
    tensor = TensorProto(name=name, dims=values.shape, data_type=TensorProto.FLOAT)
    tensor.data_location = TensorProto.EXTERNAL
    tensor.external_data.add(key="location", value=name)
    return tensor


class Compiled:
    def __init__(self, weights: Mapping[str, Floats], depth: int, heads: int, threads: int) -> None:
        turned = {name: np.ascontiguousarray(values.T) for name, values in weights.items()}
        names = ["vectors", *(f"stack.{index}" for index in range(depth))]
        graph = helper.make_graph(
            [node for i in range(depth) for node in _layer(names[i + 1], names[i], heads)],
            "layers",
            [
                helper.make_tensor_value_info("vectors", TensorProto.FLOAT, [None] * 3),
                helper.make_tensor_value_info("real", TensorProto.INT32, [None] * 2),
            ],
            [helper.make_tensor_value_info(names[-1], TensorProto.FLOAT, [None] * 3)],
            [_declared(*weight) for weight in turned.items()],
        )
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)]
        model = helper.make_model(graph, ir_version=8, opset_imports=opsets)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        # An arena would keep the memory of the largest batch for good.
        options.enable_cpu_mem_arena = False
        options.add_session_config_entry("session.force_spinning_stop", "1")
        values = [onnxruntime.OrtValue.ortvalue_from_numpy(one) for one in turned.values()]
        options.add_external_initializers(list(turned), values)
        onnxruntime.disable_telemetry_events()
        self._session = onnxruntime.InferenceSession(
            model.SerializeToString(), options, ["CPUExecutionProvider"]
        )

    def __call__(self, vectors: Floats, padding: NDArray[np.bool_]) -> Floats:
        inputs = {"vectors": vectors, "real": (~padding).astype(np.int32)}
        output: Floats = self._session.run(None, inputs)[0]
        return output
