"""Tells a statement to be booked from a question to be answered."""

from __future__ import annotations

from datetime import date

from beancount_rag.ask.snapshot import Snapshot
from beancount_rag.propose.sentences.reading import tagged_text, without_marks
from beancount_rag.propose.sentences.replies import without_replies
from beancount_rag.propose.sentences.statement import NO_STATEMENTS
from beancount_rag.text.normalise import normalise

MAX_SENTENCE = 500
#: From these chances a text is taken for a statement, and a draft of it is offered. In doubt it is
#: a question, which changes nothing.
STATEMENT, MAY_BE_STATEMENT = 0.6, 0.03


def statement_chance(text: str, today: date, snapshot: Snapshot) -> float:
    """The chance that a text states a transaction. It is 0 for one with a question mark."""
    if len(text) > MAX_SENTENCE or "?" in (text := normalise(text)):
        return 0
    text, _, _ = without_marks(without_replies(text)[0], snapshot.books)
    read = tagged_text(text, today, snapshot.books, snapshot.names, snapshot.models)
    return 1 - sum(read.classes[kind] for kind in NO_STATEMENTS) if read else 0
