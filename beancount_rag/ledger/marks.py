"""The marks that `beancount_rag.plugin` puts on entries: seen when asked for, and never written."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from beancount.core import data

#: The keys of the findings' messages and of their kinds.
MARK = "rag-finding"
KIND = "rag-kind"


class MarkedMeta(dict[str, Any]):
    """An entry's own metadata, in which the marks can be looked up but are not listed.

    BQL and Fava's filters look a key up. Whatever prints, copies or hashes an entry lists its
    keys, and so gets the entry as the ledger has it.
    """

    def __init__(self, own: Mapping[str, Any], marks: Mapping[str, str]) -> None:
        super().__init__(own)
        self._marks = marks

    def __contains__(self, key: object) -> bool:
        return key in self._marks or super().__contains__(key)

    def __missing__(self, key: str) -> str:
        return self._marks[key]

    def get(self, key: str, default: Any = None, /) -> Any:
        return self[key] if key in self else default  # noqa: SIM401 (this is that method)


def marked(entry: data.Directive, message: str, kind: str) -> data.Directive:
    """An equal entry, with the same hash. A flag could not be changed without being written."""
    return entry._replace(meta=MarkedMeta(entry.meta, {MARK: message, KIND: kind}))


class FindingError(NamedTuple):
    """An open finding, shown as one of Beancount's errors. It is no fault of the ledger."""

    source: data.Meta
    message: str
    entry: data.Directive | None
