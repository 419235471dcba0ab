"""Rebuilds the query of a reading that was confirmed before there were queries.

It is done on reading and writes nothing, so a read-only store works and no line is lost.
"""

from __future__ import annotations

from datetime import date

from beancount_rag.query.text_form import to_text
from beancount_rag.store.migration.dating import Stated, dated
from beancount_rag.store.migration.names import LedgerNames, UncertainError
from beancount_rag.store.migration.sentences import SentenceReader
from beancount_rag.store.readings import ConfirmedReading, KeyedReading
from beancount_rag.text.amounts import find_amounts, read_currency
from beancount_rag.text.normalise import normalise

__all__ = ["LedgerNames", "migrated"]


def _may_convert(row: KeyedReading, names: LedgerNames) -> bool:
    """The sentence did not say in which currency the answer was wanted."""
    commodities = names.commodities
    unsaid = commodities - names.lots - {*row.reading.replace(",", " ").split()}
    for text in map(normalise, (*row.history, row.question)):
        for amount in reversed(find_amounts(text, currencies=commodities)):
            text = f"{text[: amount.start]} {text[amount.end :]}"
        ends = (text[start:] for start in range(len(text)) if not text[:start][-1:].isascii())
        parts = [*text.split(), *ends]
        if any(read_currency(part, commodities) in unsaid for part in parts):
            return len(commodities - names.lots) > 1
    return False


def migrated(row: KeyedReading, names: LedgerNames) -> ConfirmedReading | None:
    """The same reading with its query, or None if its sentence leaves any doubt about that."""
    stated: list[Stated] = []
    try:
        if _may_convert(row, names):
            return None
        # Once to learn its periods, and again with what the question means by them.
        SentenceReader(names, row.accounts, stated.append).query(row.reading)
        as_of, whens = dated(row, stated, names.year_end)
        query = SentenceReader(names, row.accounts, whens.__getitem__).query(row.reading)
    except (UncertainError, ValueError, ArithmeticError):
        return None
    # A query without dates is the same on every day.
    day = as_of or date(2000, 1, 1)
    return ConfirmedReading(row.id, row.question, row.reading, to_text(query), day, row.history)
