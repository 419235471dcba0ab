"""The text of flagged.jsonl: doubtful answers that await review."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from datetime import date

from beancount_rag.store.folder import ContentError
from beancount_rag.store.formats import Record, parse_lines, render_lines
from beancount_rag.store.questions import question_key

MAX_FLAGGED = 1000

_FIELDS = {
    "id": str,
    "question": str,
    "today": str,
    "history": list,
    "text": str,
    "reading": str,
    "is_use": int,
}


@dataclass(frozen=True)
class Flagged:
    """Enough to show a doubtful answer, and to ask its question again."""

    #: The same for one question in one conversation, on whatever day it is asked.
    id: str
    question: str
    today: date
    history: tuple[str, ...]
    text: str
    reading: str
    is_use: int


def conversation_id(questions: Sequence[str]) -> str:
    keys = json.dumps([question_key(question) for question in questions])
    return hashlib.sha256(keys.encode()).hexdigest()[:16]


def _flagged(record: Record) -> Flagged:
    try:
        today = date.fromisoformat(record["today"])
    except ValueError as error:
        raise ContentError(f"“today” of {record['id']} is not a date") from error
    if not all(isinstance(question, str) for question in record["history"]):
        raise ContentError(f"“history” of {record['id']} is not a list of questions")
    values = {name: record[name] for name in _FIELDS}
    values.update(today=today, history=tuple(record["history"]))
    return Flagged(**values)


def parse(text: str) -> list[Flagged]:
    return [_flagged(record) for record in parse_lines(text, _FIELDS)]


def with_flagged(text: str, item: Flagged) -> str | None:
    """`text` with `item`, in place of an earlier answer to it. None if it is there already."""
    records = parse_lines(text, _FIELDS)
    if item in [_flagged(record) for record in records]:
        return None
    by_id = {record["id"]: record for record in records}
    by_id[item.id] = by_id.get(item.id, {}) | asdict(item) | {"today": item.today.isoformat()}
    return render_lines(list(by_id.values())[-MAX_FLAGGED:])
