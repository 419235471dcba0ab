"""Puts a doubtful answer in the review queue, or keeps its reading for good."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date

from beancount_rag.ask.answer import Answer, Interpretation
from beancount_rag.store import Store
from beancount_rag.store.conversation import MAX_HISTORY, conversation_id
from beancount_rag.store.readings import ConfirmedReading


def flag(store: Store, question: str, today: date, history: Sequence[str], answer: Answer) -> str:
    """Takes the place of an earlier answer to the same question, and returns its id."""
    reading, is_use = answer.reading.text if answer.reading else "", answer.reflection.is_use
    query = answer.reading.query if answer.reading and answer.read_by == "llm" else None
    return store.flag(
        question,
        today,
        history,
        text=answer.text,
        reading=reading,
        is_use=is_use,
        llm_query=query,
        follows=answer.follows,
    )


def confirm(
    store: Store, question: str, today: date, history: Sequence[str], reading: Interpretation
) -> None:
    """Remembers the reading for this conversation, and takes its answer out of the queue."""
    earlier = tuple(history[-MAX_HISTORY:])
    own = conversation_id(earlier, question)
    row = ConfirmedReading(own, question, reading.text, reading.query, today, earlier)
    store.readings.put({own: row})
    queued = [d.id for d in store.flagged() if conversation_id(d.history, d.question) == own]
    store.doubts.put(dict.fromkeys([own, *queued]))
