"""A record of readings.jsonl: how a reviewer said that a question is to be read."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import date

from beancount_rag.text.periods import Period


@dataclass(frozen=True)
class Remembered:
    #: Of the conversation. It has earlier questions only if the reading follows up on them.
    id: str
    question: str
    #: The reading's key, and the reading in words as of the day it was chosen.
    key: str
    reading: str
    history: tuple[str, ...] = ()
    #: The query in its text form, as of the day on which the question was asked.
    query: str = ""
    #: In place of the reading's own.
    accounts: tuple[str, ...] = ()
    period: Period | None = None
    #: With a period: the day on which the question was asked.
    as_of: date | None = None
