"""The ledger's names that complete the last words of a question."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, takewhile

from beancount.core.account import parents

from beancount_rag.history.parties import usual_spellings
from beancount_rag.ledger.books import Books
from beancount_rag.text.words import FILLERS, WORD, fold, is_cjk, readable
from fava_ext.incognito import Mask
from fava_ext.responses import Json

OFFERED = 6
#: Only so many of the last characters are looked at, and no longer name is offered.
_LONGEST = 80
_MARKS = {"tag": "#", "link": "^"}


@dataclass(frozen=True)
class _Name:
    text: str
    kind: str
    uses: int


def _key(text: str) -> str:
    """Expenses:EatingOut is "expenses eating out"."""
    return fold(readable(text))


def _names(books: Books) -> Iterator[_Name]:
    entries, spellings = books.transactions, usual_spellings(books)
    accounts: Counter[str] = Counter()
    for account in books.accounts:
        for parent in filter(lambda name: ":" in name, parents(account)):
            accounts[parent] += len(books.legs_in.get(account, ()))
    uses = {
        "account": accounts,
        "payee": Counter(spellings[entry.payee] for entry in entries if entry.payee),
        "tag": Counter(f"#{tag}" for entry in entries for tag in entry.tags or ()),
        "link": Counter(f"^{link}" for entry in entries for link in entry.links or ()),
        "commodity": Counter(books.held_at_cost),
    }
    for kind, counts in uses.items():
        yield from (_Name(text, kind, n) for text, n in counts.items() if len(text) <= _LONGEST)


def _index(books: Books) -> list[tuple[str, int, _Name]]:
    """Each name from each of its words on, in order, with how far from its start that is."""
    found = []
    for name in _names(books):
        key = _key(name.text)
        # Only an account's last part makes it the one that a word names, and not its children.
        own = len(key) - len(_key(name.text.rpartition(":")[2])) if name.kind == "account" else 0
        starts = [word.start() for word in WORD.finditer(key)]
        found += [(key[at:], 0 if at == own else 1 if at > own else 2, name) for at in starts]
    return sorted(found, key=lambda entry: entry[0])


def _is_worth_completing(typed: str) -> bool:
    """Short words and common ones begin too many names."""
    if typed[0] in "#^" or ":" in typed:
        return True
    key = _key(typed)
    is_common = all(word in FILLERS or word.isdigit() for word in key.split())
    return len(key) >= (2 if is_cjk(key) else 3) and not is_common


def _matches(typed: str, index: list[tuple[str, int, _Name]]) -> Iterator[tuple[int, _Name]]:
    key = _key(typed) + " " * (typed[-1] in ": ")
    marked = next((kind for kind, mark in _MARKS.items() if typed[0] == mark), None)
    rest = islice(index, bisect_left(index, key, key=lambda entry: entry[0]), None)
    for _, distance, name in takewhile(lambda entry: entry[0].startswith(key), rest):
        if name.kind == marked if marked else name.kind != "link":
            yield distance, name


def completions(typed: str, books: Books, mask: Mask) -> list[Json]:
    """The names that begin with as many of the last words as can be, the most used first.

    Under incognito, a name with a digit that would be masked is not offered.
    """
    index, typed = books.derived("name completions", lambda: _index(books)), typed[-_LONGEST:]
    for word in WORD.finditer(typed):
        end = typed[word.start() :]
        if not re.match(r"[\w#^]", end) or not _is_worth_completing(end):
            continue
        found = sorted(_matches(end, index), key=lambda one: (one[0], -one[1].uses, one[1].text))
        names = [*dict.fromkeys(name for _, name in found if mask(name.text) == name.text)]
        is_typed_out = any(name.text == end.rstrip() for name in names)
        if is_typed_out or names:
            shown = [] if is_typed_out else names[:OFFERED]
            return [{"name": name.text, "kind": name.kind, "replaces": end} for name in shown]
    return []
