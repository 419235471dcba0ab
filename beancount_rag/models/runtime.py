"""Sessions of ONNX Runtime for the graphs that training exports."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

# Its import alone writes a device id and starts reporting to Microsoft, unless this is set first.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import onnxruntime

Floats = NDArray[np.float32]

#: Its threads spin during a run, so on a large machine a small model would take every core.
_MOST_THREADS = 8


def cores() -> int:
    """How many threads a model may use: `OMP_NUM_THREADS`, or one for each core."""
    if (named := os.environ.get("OMP_NUM_THREADS", "")).isdecimal() and int(named):
        return int(named)
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(usable or 1, _MOST_THREADS)


def session_of(
    path: Path,
    threads: int = 0,
    weights: Mapping[str, NDArray[Any]] | None = None,
    *,
    arena: bool = False,
) -> onnxruntime.InferenceSession:
    """An exported graph, ready to run. Raises ValueError if it is damaged.

    `weights` are those that the graph only declares. An `arena` is quicker for large batches,
    and keeps the memory of the largest.
    """
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads or cores()
    options.enable_cpu_mem_arena = arena
    options.add_session_config_entry("session.force_spinning_stop", "1")
    if weights:
        # Such a graph was fused when it was exported, so optimising it would only delay a start.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        values = [*map(onnxruntime.OrtValue.ortvalue_from_numpy, weights.values())]
        options.add_external_initializers([*weights], values)
    onnxruntime.disable_telemetry_events()  # Windows' event tracing
    try:
        # By its path, since a session that is given bytes keeps them.
        return onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
    except Exception as error:  # its errors share no base class
        raise ValueError(f"{path.name}: {error}") from error
