"""Puts a doubtful answer in the review queue."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date

from beancount_rag.ask.answer import Answer
from beancount_rag.store import Store


def flag(store: Store, question: str, today: date, history: Sequence[str], answer: Answer) -> None:
    """Takes the place of an earlier answer to the same conversation."""
    reading, is_use = answer.reading.text if answer.reading else "", answer.reflection.is_use
    store.flag(question, today, history, text=answer.text, reading=reading, is_use=is_use)
