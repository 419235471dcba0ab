"""Python's cycle collector, kept from walking a large ledger over and over while it is built."""

from __future__ import annotations

import gc
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_lock = threading.Lock()
#: For each pause under way, whether the collector was on when it began.
_pauses: list[bool] = []


@contextmanager
def collector_paused() -> Iterator[None]:
    with _lock:
        _pauses.append(gc.isenabled())
        gc.disable()
    try:
        yield
    finally:
        with _lock:
            if _pauses.pop():
                gc.enable()
