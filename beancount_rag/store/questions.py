"""The texts of saved.toml and history.jsonl. An edit that would change nothing gives None."""

from __future__ import annotations

from datetime import date
from typing import Any, NamedTuple

import tomlkit
from tomlkit.items import Array

from beancount_rag.store.conversation import question_key
from beancount_rag.store.folder import ContentError
from beancount_rag.store.formats import VERSION, parse_lines, parse_toml, render_lines

MAX_RECENT = 200

_SAVED_TEMPLATE = f"""\
# Saved questions, in the order they are shown. Edit them freely: comments are kept.
version = {VERSION}
"""
_EXPECTED = (
    "questions must be a list of texts in quotes, or of tables like"
    ' { question = "…", query = "…", as_of = 2025-03-14 }'
)


class Saved(NamedTuple):
    """A saved question. One that was corrected has its query's text, and the day of that."""

    question: str
    query: str | None = None
    as_of: date | None = None


def _saved(item: Any) -> Saved:
    if isinstance(item, str):
        return Saved(item)
    types = {"question": str, "query": str, "as_of": date}
    is_table = isinstance(item, dict) and "question" in item
    if is_table and all(type(value) is types.get(key) for key, value in item.items()):
        return Saved(**item)
    raise ContentError(_EXPECTED)


def saved(text: str) -> list[Saved]:
    """The saved questions in the file's text."""
    questions = parse_toml(text, ("questions",)).get("questions", [])
    if not isinstance(questions, list):
        raise ContentError(_EXPECTED)
    return [*map(_saved, questions)]


def _places(text: str, question: str) -> list[int]:
    keys = (question_key(own.question) for own in saved(text))
    return [place for place, key in enumerate(keys) if key == question_key(question)]


def with_saved(text: str, new: Saved) -> str | None:
    """The text with a question added, or in place of the same one with another query."""
    places = _places(text, new.question)
    if places and saved(text)[places[0]][1:] == new[1:]:
        return None
    document: Any = tomlkit.parse(text if text.strip() else _SAVED_TEMPLATE)
    if "questions" not in document:
        document["questions"] = tomlkit.array()
    questions = document["questions"]
    is_array = isinstance(questions, Array)  # and not [[questions]] tables, written by hand
    table = tomlkit.inline_table() if is_array else tomlkit.table()
    table.update({key: value for key, value in new._asdict().items() if value})
    item = new.question if is_array and not new.query else table
    if places:
        questions[places[0]] = item
    else:
        (questions.multiline(True) if is_array else questions).append(item)
    return tomlkit.dumps(document)


def without_saved(text: str, question: str) -> str | None:
    """The text without a question."""
    places = _places(text, question)
    if not places:
        return None
    document: Any = tomlkit.parse(text)
    for place in reversed(places):
        del document["questions"][place]
    return tomlkit.dumps(document)


def history(text: str) -> list[str]:
    """The questions asked, newest first."""
    return [record["question"] for record in reversed(parse_lines(text, {"question": str}))]


def with_asked(text: str, question: str) -> str | None:
    """The history with a question as its newest."""
    key, records = question_key(question), parse_lines(text, {"question": str})
    others = [record for record in records if question_key(record["question"]) != key]
    edited = [*others, {"question": question}][-MAX_RECENT:]
    return None if edited == records else render_lines(edited)


def without_history(text: str) -> str | None:
    """An empty history."""
    return render_lines([]) if history(text) else None
