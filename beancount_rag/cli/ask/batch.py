"""Reading a file of questions. A bad line spoils only itself."""

from __future__ import annotations

import codecs
import io
import json
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from itertools import islice

from beancount_rag.cli.input_files import read_input
from beancount_rag.cli.options import parse_day
from beancount_rag.cli.terminal import CannotRunError

MAX_QUESTIONS, MAX_MEGABYTES = 10_000, 50


@dataclass(frozen=True)
class Asked:
    """One question, with its day and the questions before it."""

    question: str
    today: date
    history: Sequence[str] = ()


@dataclass(frozen=True)
class BadLine:
    """A line that is no question, and why."""

    reason: str


def _content(file: str) -> bytes:
    content = read_input(file, "questions", MAX_MEGABYTES)
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise CannotRunError("The questions are in UTF-16: save them as UTF-8.")
    return content.removeprefix(codecs.BOM_UTF8)


def _asked(line: bytes, number: int, today: date) -> Asked | BadLine:
    try:
        record = json.loads(line.decode("utf-8-sig"))
    except UnicodeDecodeError:
        return BadLine(f"Line {number} is not UTF-8 text.")
    except (ValueError, RecursionError):
        return BadLine(f'Line {number} is not JSON such as {{"question": "..."}}.')
    if not isinstance(record, dict) or not isinstance(record.get("question"), str):
        return BadLine(f'Line {number} is not an object whose "question" is a string.')
    history = [] if record.get("history") is None else record["history"]
    if not isinstance(history, list) or not all(isinstance(earlier, str) for earlier in history):
        return BadLine(f'Line {number} has a "history" that is not a list of strings.')
    try:
        day = today if record.get("today") is None else parse_day(record["today"])
    except (TypeError, ValueError):
        return BadLine(f'Line {number} has a "today" that is not a date written as YYYY-MM-DD.')
    return Asked(record["question"], day, history)


def read_questions(file: str, today: date) -> list[Asked | BadLine]:
    """One item for each line that is not blank. `file` is a path, or - for standard input."""
    filled = ((n, line) for n, line in enumerate(io.BytesIO(_content(file)), 1) if line.strip())
    lines = list(islice(filled, MAX_QUESTIONS + 1))
    if len(lines) > MAX_QUESTIONS:
        raise CannotRunError(
            f"There are too many questions. The limit is {MAX_QUESTIONS:,}: split the file."
        )
    return [_asked(line, number, today) for number, line in lines]
