"""Labelling is mostly Python, so it gains from processes where threads would wait on each other."""

from __future__ import annotations

import multiprocessing
import os
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import faiss
import torch

Item = TypeVar("Item")
Output = TypeVar("Output")

# Forked workers inherit this, so the ledgers and models need not be pickled.
_inherited: dict[str, Any] = {}


def _one_thread() -> None:
    os.environ["OMP_NUM_THREADS"] = "1"  # for the sessions of ONNX Runtime that a worker opens
    torch.set_num_threads(1)
    faiss.omp_set_num_threads(1)


def _work(index: int) -> Any:
    return _inherited["work"](_inherited["items"][index])


def in_parallel(work: Callable[[Item], Output], items: Sequence[Item]) -> list[Output]:
    """Maps `work` over the items, on Linux in forked processes."""
    if not hasattr(os, "sched_getaffinity"):  # not Linux, where forking a loaded torch is unsafe
        return [work(item) for item in items]
    _inherited.update(work=work, items=items)
    workers = min(len(os.sched_getaffinity(0)), 8)
    with multiprocessing.get_context("fork").Pool(workers, _one_thread) as pool:
        return pool.map(_work, range(len(items)), chunksize=1)
