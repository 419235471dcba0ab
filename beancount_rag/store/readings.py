"""The records of readings.jsonl: how a reviewer said that a question is to be read."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import date
from typing import ClassVar

from beancount_rag.text.periods import Period


@dataclass(frozen=True)
class ConfirmedReading:
    """A question and the query that it stands for."""

    #: Of the conversation.
    id: str
    question: str
    #: The query as a sentence, for people, and in its text form.
    reading: str
    query: str
    #: The day on which the query's periods were those of the question.
    as_of: date
    #: The earlier questions, if it follows up on them.
    history: tuple[str, ...] = ()


@dataclass(frozen=True)
class KeyedReading:
    """A line from before there were queries. `store.migration` rebuilds its query."""

    #: Its "type" in undo.jsonl.
    TAG: ClassVar[str] = "remembered"

    id: str
    question: str
    #: A hash that names no reading any more.
    key: str
    #: In words, with the dates of the day on which it was asked.
    reading: str
    history: tuple[str, ...] = ()
    #: What the reviewer gave in place of the reading's own.
    accounts: tuple[str, ...] = ()
    period: Period | None = None
    #: With a period: the day on which the question was asked.
    as_of: date | None = None


Reading = ConfirmedReading | KeyedReading
