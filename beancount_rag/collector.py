"""Keeping the cycle collector off a large ledger while it is built, and giving memory back."""

from __future__ import annotations

import ctypes
import gc
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_lock = threading.Lock()
#: For each pause under way, whether the collector was on when it began.
_pauses: list[bool] = []


@contextmanager
def collector_paused() -> Iterator[None]:
    """Turns the cycle collector off until the last of all such pauses ends."""
    with _lock:
        _pauses.append(gc.isenabled())
        gc.disable()
    try:
        yield
    finally:
        with _lock:
            if _pauses.pop():
                gc.enable()


def release_memory() -> None:
    """glibc keeps what was freed unless it is asked: 75 MB after a small ledger's first index."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
