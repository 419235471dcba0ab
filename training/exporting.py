"""Torch's ONNX exporter, for graphs that ship."""

from __future__ import annotations

import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

import onnx
import torch
from torch import Tensor, nn


def exported(
    module: nn.Module, inputs: Mapping[str, tuple[Tensor, list[int]]], outputs: Sequence[str]
) -> onnx.ModelProto:
    """A module's graph. `inputs` are examples, each with those of its dimensions that vary."""
    with tempfile.TemporaryDirectory() as scratch:
        whole = Path(scratch) / "whole.onnx"
        torch.onnx.export(
            module.eval(),
            tuple(example for example, _ in inputs.values()),
            whole,
            input_names=list(inputs),
            output_names=[f"given {name}" for name in outputs],
            dynamic_shapes=[
                dict.fromkeys(varying, torch.export.Dim.DYNAMIC) for _, varying in inputs.values()
            ],
            external_data=False,
            verbose=False,
        )
        model = onnx.load(whole)
    graph = model.graph
    # The exporter notes where each node came from, with the paths of this machine.
    for part in (graph, *graph.node, *graph.input, *graph.output, *graph.initializer):
        del part.metadata_props[:]
    del graph.value_info[:]
    return model
