"""A record of flagged.jsonl: a doubtful answer that awaits review."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import date

MAX_FLAGGED = 1000


@dataclass(frozen=True)
class Flagged:
    """Enough to show a doubtful answer, and to ask its question again."""

    #: The same for one question on any day, and in any conversation unless it follows up.
    id: str
    question: str
    today: date
    history: tuple[str, ...]
    text: str
    reading: str
    is_use: int
    #: In the text form, if an LLM read the question. Review then needs no LLM.
    llm_query: str | None = None
