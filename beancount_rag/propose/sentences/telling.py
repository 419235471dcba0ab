"""Tells a statement to be booked from a question to be answered."""

from __future__ import annotations

from datetime import date

from beancount_rag.ask.parse.tagged import Tagged
from beancount_rag.ask.snapshot import Snapshot
from beancount_rag.propose.sentences.cues import cues
from beancount_rag.propose.sentences.reading import tagged_text, unfamiliar, without_marks
from beancount_rag.propose.sentences.replies import without_replies
from beancount_rag.propose.sentences.statement import NO_STATEMENTS
from beancount_rag.text.normalise import normalise

MAX_SENTENCE = 500
#: From these chances a text is taken for a statement, and a draft of it is offered. In doubt it is
#: a question, which changes nothing.
STATEMENT, MAY_BE_STATEMENT = 0.7, 0.03
_IN_DOUBT = 0.5
#: The chance that a text needs to be taken for a statement if it has no amount.
_WITHOUT_A_SUM = 0.93
_OF_A_SEARCH = frozenset(("to", "on", "at", "for", "from"))


def is_asking(text: str) -> bool:
    """Whether a text ends or begins as a question does."""
    return text.endswith("?") or 0 in dict(cues(text, "asks"))


def _chance(read: Tagged) -> float:
    return 1 - sum(read.classes[kind] for kind in NO_STATEMENTS)


def _is_whole(read: Tagged) -> bool:
    """Not so "the 86.40 on the card", which names nothing, nor "paid to Lyft" and "did I pay"."""
    tags, words, kind = read.tags, read.question.words, next(iter(read.classes))
    if 0 in unfamiliar(read) or words[0].text == "<" or is_asking(read.question.text):
        return False
    if {"amount", "each", "total"}.isdisjoint(tags):
        periods = (one.period for one in read.question.dates)
        if any(period and period.first != period.last for period in periods):
            return False
        # "Fees paid from savings" looks for entries.
        is_plural = any(s.first == 0 and s.tag == "what" and s.text[-1] == "s" for s in read.spans)
        if _chance(read) < _WITHOUT_A_SUM or (is_plural and not {"from", "to"}.isdisjoint(tags)):
            return False
        return kind != "noted" and _OF_A_SEARCH.isdisjoint(word.text for word in words[1:2])
    if words[0].text.casefold() == "the" and tags[1:2] == ["amount"]:
        return False
    return kind != "noted" or not {"who", "what", "asset", "to"}.isdisjoint(tags)


def statement_chance(text: str, today: date, snapshot: Snapshot) -> float:
    """The chance that a text states a transaction. It is 0 for one with a question mark."""
    if len(text) > MAX_SENTENCE or "?" in (text := normalise(text)):
        return 0
    text, _, _ = without_marks(without_replies(text)[0], snapshot.books)
    read = tagged_text(text, today, snapshot.books, snapshot.names, snapshot.models)
    if read is None:
        return 0
    return min(_chance(read), 1 if _is_whole(read) else _IN_DOUBT)
