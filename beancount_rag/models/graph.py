"""A graph in ONNX's wire format. Importing the onnx package would add most of a second to a start.

The field numbers are those of onnx.proto.
"""

from __future__ import annotations

import struct
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from numpy.typing import NDArray

Attribute = float | list[int]

FUSED = "com.microsoft"
_TYPES = {"float32": 1, "int8": 3, "int32": 6}


def _varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)


def _field(number: int, *values: float | str | bytes) -> bytes:
    written = b""
    for value in values:
        if isinstance(value, int):
            written += _varint(number << 3) + _varint(value)
        elif isinstance(value, float):
            written += _varint(number << 3 | 5) + struct.pack("<f", value)
        else:
            content = value.encode() if isinstance(value, str) else value
            written += _varint(number << 3 | 2) + _varint(len(content)) + content
    return written


def _attribute(name: str, value: Attribute) -> bytes:
    if isinstance(value, list):
        return _field(1, name) + _field(8, *value) + _field(20, 7)
    place, kind = (3, 2) if isinstance(value, int) else (2, 1)
    return _field(1, name) + _field(place, value) + _field(20, kind)


def node(
    kind: str, inputs: Sequence[str], outputs: Sequence[str], **attributes: Attribute
) -> bytes:
    """An encoded operator. `kind` may begin with its domain."""
    domain, _, name = kind.rpartition(".")
    given = (_attribute(*pair) for pair in attributes.items())
    ends = _field(1, *inputs) + _field(2, *outputs)
    return ends + _field(4, name) + _field(5, *given) + _field(7, domain)


def value(name: str, dtype: str, rank: int) -> bytes:
    """The encoded type of an input or an output."""
    tensor = _field(1, _TYPES[dtype]) + _field(2, _field(1, *[b""] * rank))
    return _field(1, name) + _field(2, _field(1, tensor))


def _declared(name: str, values: NDArray[Any]) -> bytes:
    """Only its shape: the values are handed over as they are, and never serialised."""
    shape = _field(1, *values.shape) + _field(2, _TYPES[values.dtype.name])
    elsewhere = _field(13, _field(1, "location") + _field(2, name)) + _field(14, 1)
    return shape + _field(8, name) + elsewhere


def model(
    nodes: Iterable[bytes],
    weights: Mapping[str, NDArray[Any]],
    inputs: Sequence[bytes],
    output: bytes,
) -> bytes:
    """An encoded model of these nodes and weights."""
    declared = _field(5, *(_declared(*weight) for weight in weights.items()))
    graph = _field(1, *nodes) + _field(2, "graph") + declared + _field(11, *inputs)
    opsets = (_field(1, domain) + _field(2, version) for domain, version in (("", 17), (FUSED, 1)))
    return _field(1, 8) + _field(7, graph + _field(12, output)) + _field(8, *opsets)
