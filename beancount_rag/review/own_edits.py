"""The transactions that review itself changed since the last audit: no news to the next one."""

from __future__ import annotations

import secrets
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date

from beancount.core import data
from beancount.parser import parser

from beancount_rag.ledger.source import Change
from beancount_rag.review import diff
from beancount_rag.store import Store
from beancount_rag.store.table import Table

FILE, RECONCILED = "edits.jsonl", "reconciled.jsonl"
MAX_EDITS = 5000


@dataclass(frozen=True)
class Touched:
    """A transaction as it was or as it became. One that was edited is there twice."""

    day: date
    #: Its payee, or else its narration.
    name: str


@dataclass(frozen=True)
class OwnEdit:
    """A record of edits.jsonl: the transactions that one step touched."""

    id: str
    entries: tuple[Touched, ...]


def table(store: Store) -> Table[OwnEdit]:
    """The store's table of such edits."""
    return Table(store.folder, FILE, OwnEdit, MAX_EDITS, is_merged=False)


def _first_lines(change: Change) -> Iterator[str]:
    head = None
    for line in diff.marked(change):
        if line.text[:1].strip():
            head = line
        if head and line.sign != " " and line.text.strip():
            yield from [head.text] * (2 if head.sign == " " else 1)
            head = None


def note(store: Store, changes: Sequence[Change]) -> None:
    """Notes changes before they are made. Books that no audit has seen reconciled need none."""
    if not changes or not store.folder.read(RECONCILED, bool):
        return
    heads = (head.encode(errors="replace") for change in changes for head in _first_lines(change))
    entries = data.filter_txns([e for head in heads for e in parser.parse_string(head + b"\n")[0]])
    if touched := tuple(Touched(e.date, e.payee or e.narration or "") for e in entries):
        own = secrets.token_hex(6)
        table(store).put({own: OwnEdit(own, touched)})
