"""Beancount's own errors, each cause once. Assertions and documents have their own checks."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from beancount.core import data
from beancount.ops.documents import DocumentError

from beancount_rag.audit.case import Case
from beancount_rag.audit.suspicion import CERTAIN, Suspicion
from beancount_rag.errors import without_passwords
from beancount_rag.review import kinds
from beancount_rag.review.places import error_fingerprint, error_gone, position
from beancount_rag.text.phrasing import counted, shortened

#: One missing `open` line, or one wrong currency in it, makes an error of every posting.
_ABOUT_AN_ACCOUNT = re.compile(r"(?:unknown|inactive|for) account '?([^\s']+)")
#: Fewer equal messages than this are separate slips.
_MANY = 10


def is_failed_assertion(error: Any) -> bool:
    """Whether Beancount's error is a balance assertion that fails."""
    return isinstance(error.entry, data.Balance) and str(error.message).startswith("Balance failed")


def is_missing_document(error: Any) -> bool:
    """Whether Beancount's error is a `document` line without its file."""
    return isinstance(error, DocumentError) and isinstance(error.entry, data.Document)


def _first_line(error: Any) -> str:
    line = without_passwords(str(error.message)).strip().partition("\n")[0].rstrip(".")
    return shortened(line, 300)


def _causes(errors: list[Any]) -> Iterator[tuple[str, list[Any]]]:
    """Errors that one edit would end, with what they share if that identifies them."""
    by_message: dict[str, list[Any]] = {}
    for error in errors:
        text = _first_line(error)
        about = _ABOUT_AN_ACCOUNT.search(text)
        by_message.setdefault(about[1] if about else text, []).append(error)
    by_entry: dict[object, list[Any]] = {}
    for shared, group in by_message.items():
        if len(group) >= _MANY or shared != _first_line(group[0]):
            yield shared, group
        else:
            for error in group:
                where = position(getattr(error.entry, "meta", None) or error.source)
                by_entry.setdefault(where if where[1] else shared, []).append(error)
    yield from (("", group) for group in by_entry.values())


def check(case: Case) -> Iterator[Suspicion]:
    """Reports Beancount's other errors, one for each cause."""
    errors = [
        e for e in case.books.errors if not is_failed_assertion(e) and not is_missing_document(e)
    ]
    if not errors:
        return
    # Plugins replace entries, and booking drops those it cannot complete.
    loaded = {position(entry.meta): entry for entry in reversed(case.books.entries)}

    def entry_of(error: Any) -> data.Directive | None:
        where = position(getattr(error.entry, "meta", None) or error.source)
        return loaded.get(where) if where[1] else None

    for shared, group in _causes(errors):
        first = group[0]
        entries = {id(entry): entry for entry in map(entry_of, group) if entry}
        message = f"Beancount reports: {_first_line(first)}."
        if shared and len(group) > 1:
            message += f" The same cause gives {counted(len(group) - 1, 'more error')}."
        yield Suspicion(
            kinds.ERROR,
            entry_of(first),
            CERTAIN,
            message,
            related=[entry for entry in entries.values() if entry is not entry_of(first)],
            until=error_gone(first),
            error=first,
            about=shared or error_fingerprint(first),
            is_shared=bool(shared) and len(group) > 1,
        )
