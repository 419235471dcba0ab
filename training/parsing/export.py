"""Writes the parser as two ONNX graphs, with its weights in 8-bit integers."""

from __future__ import annotations

from pathlib import Path

import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from torch import Tensor, nn
from torch.nn.functional import linear

from beancount_rag.models.parser import FOCUSES, HINTS, Reading, Step
from training.exporting import exported
from training.parsing.network import WIDTH, WRITING_LAYERS, Attending, Network


class _Reader(nn.Module):
    """Gives the fields of a `Reading`, for one question."""

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(
        self, vectors: Tensor, owners: Tensor, hints: Tensor, earlier: Tensor, earlier_hints: Tensor
    ) -> tuple[Tensor, ...]:
        network, given = self.network, (vectors, owners, hints, earlier, earlier_hints)
        places = network.places(*(part[None] for part in given))
        whole, layers = network.whole(places[:, 0])[0], _writing(network)
        return (
            network.tagger(places[0, 1 : hints.shape[0]]).softmax(1),
            whole[: len(FOCUSES)].softmax(0),
            whole[len(FOCUSES) :].sigmoid(),
            network.spans(places)[0],
            places[0],
            torch.cat([layer.key(places) for layer in layers]),
            torch.cat([layer.value(places) for layer in layers]),
            network.first_state(places),
        )


def _writing(network: Network) -> list[Attending]:
    return [layer for layer in network.writing if isinstance(layer, Attending)]


def _remembered(memory: nn.Module, vectors: Tensor, state: Tensor) -> Tensor:
    """One step of a GRU, as products that can be quantised."""
    own = dict(memory.named_parameters())
    new, old = (
        linear(values[None], own[f"weight_{name}_l0"], own[f"bias_{name}_l0"])[0].chunk(3, 1)
        for name, values in (("ih", vectors), ("hh", state))
    )
    reset, kept = (new[0] + old[0]).sigmoid(), (new[1] + old[1]).sigmoid()
    return (1 - kept) * (new[2] + reset * old[2]).tanh() + kept * state


class _Writer(nn.Module):
    """Gives the fields of a `Step`, for all the outlines under way."""

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(
        self, places: Tensor, keys: Tensor, values: Tensor, taken: Tensor, state: Tensor
    ) -> tuple[Tensor, ...]:
        network, states = self.network, []
        ends = places[taken[:, 1]][None], places[taken[:, 2]][None]
        vectors = network.taken(taken[None, :, 0], *ends)
        for i, (memory, layer) in enumerate(zip(network.memories, _writing(network), strict=True)):
            states.append(_remembered(memory, vectors[0], state[i]))
            vectors = layer.attended(vectors + states[-1], keys[i][None], values[i][None], None)
        actions, firsts, lasts = network.choices(vectors, places[None])
        return actions[0].log_softmax(1), firsts[0], lasts[0], torch.stack(states)


def _write(
    module: nn.Module,
    inputs: dict[str, tuple[Tensor, list[int]]],
    outputs: tuple[str, ...],
    path: Path,
) -> None:
    # With all eight bits, sums overflow on processors that lack VNNI.
    quantize_dynamic(
        exported(module, inputs, outputs),
        path,
        ["MatMul"],
        per_channel=True,
        reduce_range=True,
        weight_type=QuantType.QInt8,
    )


def export(network: Network, folder: Path) -> None:
    """Writes the graphs that `ParserModel` loads."""
    tokens, words, earlier, places, outlines = 11, 7, 5, 12, 4
    reading = {
        "vectors": (torch.rand(tokens, WIDTH), [0]),
        "owners": (torch.rand(words, tokens), [0, 1]),
        "hints": (torch.rand(words, len(HINTS)), [0]),
        "earlier": (torch.zeros(earlier, dtype=torch.long), [0]),
        "earlier_hints": (torch.rand(earlier, len(HINTS)), [0]),
    }
    _write(_Reader(network), reading, Reading._fields, folder / "parser-reader.onnx")
    writing = {
        "places": (torch.rand(places, WIDTH), [0]),
        "keys": (torch.rand(WRITING_LAYERS, places, WIDTH), [1]),
        "values": (torch.rand(WRITING_LAYERS, places, WIDTH), [1]),
        "taken": (torch.zeros(outlines, 3, dtype=torch.long), [0]),
        "state": (torch.rand(WRITING_LAYERS, outlines, WIDTH), [1]),
    }
    _write(_Writer(network), writing, Step._fields, folder / "parser-writer.onnx")
