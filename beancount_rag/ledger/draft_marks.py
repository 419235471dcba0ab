"""The metadata that marks a doubtful draft in a ledger."""

from __future__ import annotations

from beancount.core import data, flags

#: Why the draft is doubtful, and which other accounts it might belong in.
REASON, GUESSES = "rag-reason", "rag-guesses"


def is_unchecked_draft(entry: data.Transaction) -> bool:
    """Whether the entry is a guess whose flag nobody has cleared yet."""
    return entry.flag == flags.FLAG_WARNING and REASON in entry.meta
