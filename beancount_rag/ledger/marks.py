"""The marks that `beancount_rag.plugin` puts on entries, in memory only."""

from __future__ import annotations

from typing import NamedTuple

from beancount.core import data

#: Holds the findings' messages. An entry that has it was marked by the plugin.
MARK = "rag-finding"
KIND = "rag-kind"
# Beancount's printer and Fava's journal leave out keys that begin with two underscores.
_OWN_FLAG = "__rag_flag__"


def marked(entry: data.Directive, message: str, kind: str) -> data.Directive:
    meta = {**entry.meta, MARK: message, KIND: kind}
    if isinstance(entry, data.Transaction):
        return entry._replace(meta={_OWN_FLAG: entry.flag, **meta}, flag="!")
    return entry._replace(meta=meta)


def unmarked(entry: data.Directive) -> data.Directive:
    """The entry as the ledger has it, with its own flag."""
    if MARK not in entry.meta:
        return entry
    meta = {k: v for k, v in entry.meta.items() if k not in (MARK, KIND, _OWN_FLAG)}
    if isinstance(entry, data.Transaction):
        return entry._replace(meta=meta, flag=entry.meta.get(_OWN_FLAG, entry.flag))
    return entry._replace(meta=meta)


class FindingError(NamedTuple):
    """An open finding, shown as one of Beancount's errors. It is no fault of the ledger."""

    source: data.Meta
    message: str
    entry: data.Directive | None
