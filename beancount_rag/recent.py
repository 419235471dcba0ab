"""A few results that one question asks for again and again."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

Value = TypeVar("Value")


class Recent(Generic[Value]):
    """A small cache. Unlike `lru_cache` on a method, it keeps no old ledger alive."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._known: dict[Hashable, Value] = {}

    def get(self, key: Hashable, work_out: Callable[[], Value]) -> Value:
        """The value under a key, worked out if it is not there."""
        # No lock: at worst two threads work out the same value.
        known = self._known
        if key not in known:
            if len(known) >= self._most:
                known = self._known = {}
            known[key] = work_out()
        return known[key]
