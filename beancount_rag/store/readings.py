"""A record of readings.jsonl: how a reviewer said that a question is to be read."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Remembered:
    #: Of the conversation. It has earlier questions only if the reading follows up on them.
    id: str
    question: str
    #: The reading's key, and the reading in words as of the day it was chosen.
    key: str
    reading: str
    history: tuple[str, ...] = ()
    #: In place of the reading's own.
    accounts: tuple[str, ...] = ()
