"""The number that a slot's words name."""

from __future__ import annotations

import re
from decimal import Decimal

from beancount_rag.ask.parse.question import Question
from beancount_rag.query.tree import Number
from beancount_rag.text.amounts import AmountMention, find_amounts, read_count

_PER_CENT = re.compile(r"[%٪]|per ?cent|prozent|pour ?cent|por ?ciento|درصد|百分之", re.IGNORECASE)


def amount_in(question: Question, first: int, last: int) -> AmountMention | None:
    """The one amount in these words, read as the question's language writes numbers."""
    start, end = question.extent(first, last)
    words = _PER_CENT.sub(" ", question.said(first, last))
    around = question.amounts_at(start, end)
    alone = find_amounts(words, [], question.books.commodities)
    for found in around, alone:
        if len(found) == 1 and len({found[0].low, found[0].high} - {None}) == 1:
            return found[0]
    return None


def number_in(question: Question, first: int, last: int) -> Number | None:
    """The number in these words, with its currency, or with % for a percentage."""
    words = question.said(first, last)
    unit = "%" if _PER_CENT.search(words) else None
    if amount := amount_in(question, first, last):
        value = amount.high if amount.low is None else amount.low
        assert value is not None
        return Number(value, unit or amount.currency)
    count = read_count(words)
    return None if count is None else Number(Decimal(count), unit)
