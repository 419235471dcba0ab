"""Reads an exported parser back into a network, so that its training can go on."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path

import onnx
import torch
from onnx.numpy_helper import to_array
from torch import Tensor

from beancount_rag.models.parser import Vocabulary
from training.parsing.network import Network

#: The layers without a bias, in the order in which the reader uses them.
_UNBIASED = ("early_hints.weight", "late_hints.weight", "earlier_hints.weight")
#: The layers that have a row for each action.
_BY_ACTION = ("actions.", "tagger.", "chooser.")
_PREFIX, _QUANTISED = "network.", "_quantized"


def _weights(graph: onnx.GraphProto) -> Iterator[tuple[str, Tensor]]:
    """The exporter renames the matrices, so each is known by the bias that is added after it."""
    values = {own.name: torch.tensor(to_array(own)) for own in graph.initializer}
    user, unbiased = {name: node for node in graph.node for name in node.input}, iter(_UNBIASED)
    for name, value in values.items():
        if not name.endswith(_QUANTISED):
            yield name.removeprefix(_PREFIX), value
            continue
        node = user[name]
        for _ in ("Cast", "Mul", "Add"):
            node = user[node.output[0]]
        bias = next((given for given in node.input if given.startswith(_PREFIX)), None)
        own = bias.removeprefix(_PREFIX).replace("bias", "weight") if bias else next(unbiased)
        yield own, (value * values[name.replace(_QUANTISED, "_scale")]).T


def restored(folder: Path, actions: Sequence[str]) -> Network:
    """The parser in `folder`, as rounded for export. Actions that it lacks start at random."""
    network, known = Network(len(actions)), Vocabulary.load(folder).actions
    graphs = (onnx.load(folder / f"parser-{part}.onnx").graph for part in ("reader", "writer"))
    saved = dict(pair for graph in graphs for pair in _weights(graph))
    kept = [name for name in actions if name in known]
    rows, saved_rows = ([names.index(name) for name in kept] for names in (actions, known))
    for name, value in network.state_dict().items():
        if name.startswith(_BY_ACTION):
            value[rows] = saved[name][saved_rows]
        else:
            value.copy_(saved[name])
    return network
