"""The texts of saved.toml and history.jsonl. An edit that would change nothing gives None."""

from __future__ import annotations

from typing import Any

import tomlkit

from beancount_rag.store.conversation import question_key
from beancount_rag.store.folder import ContentError
from beancount_rag.store.formats import VERSION, parse_lines, parse_toml, render_lines

MAX_RECENT = 200

_SAVED_TEMPLATE = f"""\
# Saved questions, in the order they are shown. Edit them freely: comments are kept.
version = {VERSION}
"""


def saved(text: str) -> list[str]:
    questions = parse_toml(text, ("questions",)).get("questions", [])
    if not isinstance(questions, list) or not all(isinstance(q, str) for q in questions):
        raise ContentError("questions must be a list of texts in quotes")
    return questions


def with_saved(text: str, question: str) -> str | None:
    if question_key(question) in map(question_key, saved(text)):
        return None
    document: Any = tomlkit.parse(text if text.strip() else _SAVED_TEMPLATE)
    if "questions" not in document:
        document["questions"] = tomlkit.array()
    document["questions"].multiline(True).append(question)
    return tomlkit.dumps(document)


def without_saved(text: str, question: str) -> str | None:
    places = [i for i, q in enumerate(saved(text)) if question_key(q) == question_key(question)]
    if not places:
        return None
    document: Any = tomlkit.parse(text)
    for place in reversed(places):
        del document["questions"][place]
    return tomlkit.dumps(document)


def history(text: str) -> list[str]:
    """Newest first, which is the file's order reversed."""
    return [record["question"] for record in reversed(parse_lines(text, {"question": str}))]


def with_asked(text: str, question: str) -> str | None:
    key, records = question_key(question), parse_lines(text, {"question": str})
    others = [record for record in records if question_key(record["question"]) != key]
    edited = [*others, {"question": question}][-MAX_RECENT:]
    return None if edited == records else render_lines(edited)


def without_history(text: str) -> str | None:
    return render_lines([]) if history(text) else None
