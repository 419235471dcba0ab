"""Drafts of the entries in an import that are no transactions, such as a balance assertion."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from typing import Any

from beancount_rag.ledger.books import Books
from beancount_rag.propose.checking import printable_line
from beancount_rag.propose.draft import Draft
from beancount_rag.propose.incomplete_entries import InputEntry
from beancount_rag.propose.typed_text import split_comment
from beancount_rag.reflection import Reflection

#: Where an entry stands, and what Beancount notes on an assertion that fails.
_INCIDENTAL = ("meta", "diff_amount")


def _essence(entry: Any) -> list[object]:
    fields = (value for name, value in entry._asdict().items() if name not in _INCIDENTAL)
    return [type(entry), *(value or None for value in fields)]


def _text(given: InputEntry) -> str:
    """As it was typed, with the tags that were pushed on it."""
    first, *rest = given.block.lines
    code, comment = split_comment(first)
    tags = (f"#{tag}" for tag in sorted(getattr(given.entry, "tags", None) or ()))
    if pushed := [tag for tag in tags if tag not in code.split()]:
        first = " ".join([code.rstrip(), *pushed, comment])
    return "".join(f"{printable_line(line)}\n" for line in (*given.block.above, first, *rest))


def passed_on(entries: Sequence[InputEntry], books: Books) -> list[Draft]:
    """A draft for each, unchanged. One that the ledger has already is marked as a duplicate."""
    booked: dict[date, list[Any]] = defaultdict(list)
    for entry_type in {type(given.entry) for given in entries}:
        for entry in books.of_type(entry_type):
            booked[entry.date].append(entry)
    drafts, reflection = [], Reflection(False, None, "full", 5)
    for given in entries:
        essence, kind = _essence(given.entry), type(given.entry).__name__.lower()
        twin = next((e for e in booked[given.entry.date] if _essence(e) == essence), None)
        text = f"This {kind} entry is {'in the ledger already' if twin else 'passed on as it is'}."
        drafts.append(Draft("answered", text, reflection, None, _text(given), 1, duplicate=twin))
    return drafts
