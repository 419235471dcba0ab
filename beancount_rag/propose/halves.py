"""Reads a file of half-booked transactions. A bad one spoils only itself."""

from __future__ import annotations

import re
from dataclasses import dataclass
from itertools import pairwise

from beancount.core import data

from beancount_rag.errors import DraftError
from beancount_rag.ledger import encodings
from beancount_rag.ledger.books import Books
from beancount_rag.propose.checking import cause, parse

MAX_ENTRIES = 10_000

_DATED = re.compile(r"\d{4}[-/]\d")
_OTHER_DIRECTIVE = re.compile(
    r"\S+\s+(?:open|close|balance|pad|note|document|price|event|query|custom|commodity)\b"
)


@dataclass(frozen=True)
class Unreadable:
    reason: str


def _blocks(text: str) -> list[tuple[int, str]]:
    """Each dated directive with the number of its first line."""
    lines = text.split("\n")
    starts = [number for number, line in enumerate(lines) if _DATED.match(line)]
    return [(at + 1, "\n".join(lines[at:end])) for at, end in pairwise([*starts, len(lines)])]


def _half(lineno: int, block: str, books: Books, name: str) -> data.Transaction | Unreadable:
    entries, errors = parse(block, books, name)
    found = list(data.filter_txns(entries))
    if len(found) != 1:
        why = cause(errors[0]) if errors else "it is not one transaction"
        return Unreadable(f"Beancount cannot read the entry at line {lineno}: {why}.")
    # An error after its last posting is about the lines between two entries.
    last = max((p.meta["lineno"] for p in found[0].postings if p.meta), default=1)
    if own := [error for error in errors if error.source["lineno"] <= last]:
        return Unreadable(f"Beancount cannot read the entry at line {lineno}: {cause(own[0])}.")
    return found[0]._replace(meta=found[0].meta | {"lineno": lineno})


def read_halves(content: bytes, name: str) -> list[tuple[int, str]]:
    """The file's transactions as text. Its other directives are passed over."""
    try:
        text = encodings.as_utf8(content).decode().replace("\r\n", "\n")
    except UnicodeDecodeError as error:
        raise DraftError(f"{name} is not UTF-8 text: save it as UTF-8.") from error
    blocks = [block for block in _blocks(text) if not _OTHER_DIRECTIVE.match(block[1])]
    if len(blocks) > MAX_ENTRIES:
        raise DraftError(
            f"There are {len(blocks):,} entries. The limit is {MAX_ENTRIES:,}: split the file."
        )
    if not blocks and any(re.match(r"\s*[^\s;*]", line) for line in text.split("\n")):
        raise DraftError(f"{name} holds no transactions in Beancount's syntax.")
    return blocks


def parse_halves(
    blocks: list[tuple[int, str]], books: Books, name: str
) -> list[data.Transaction | Unreadable]:
    return [_half(lineno, block, books, name) for lineno, block in blocks]
