"""Taught names that the ledger does not have."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from beancount_rag.history.taught import Alias, Taught
from beancount_rag.ledger.encodings import other_spellings
from beancount_rag.store.store import TAUGHT

if TYPE_CHECKING:
    from beancount_rag.ledger.books import Books


def _known(source: str, books: Books) -> set[str]:
    if source == "payees":
        return {entry.payee for entry in books.transactions if entry.payee}
    if source == "tags":
        return {tag for entry in books.transactions for tag in entry.tags or ()}
    return set(books.accounts_and_parents)


def _names(aliases: Iterable[Alias], books: Books) -> Iterator[tuple[str, bool, bool]]:
    """Each name with its kind, whether the ledger has it, and whether in no other spelling."""
    known: dict[str, set[str]] = {}
    for alias in aliases:
        if alias.source not in known:
            known[alias.source] = _known(alias.source, books)
        kind, own = alias.source.removesuffix("s"), known[alias.source]
        for name in alias.names:
            is_whole = set(other_spellings(name, own)) <= set(alias.names)
            yield f"the {kind} “{name}”", name in own, is_whole


def _unknown(name: str, is_whole: bool) -> str:
    return name if is_whole else f"{name} with its accents in that Unicode form"


def unknown_names(aliases: Iterable[Alias], books: Books) -> Iterator[str]:
    """The names that the ledger lacks, each with its kind: the payee “Uber”."""
    return (_unknown(n, is_whole) for n, known, is_whole in _names(aliases, books) if not known)


def taught_warnings(taught: Taught, books: Books) -> list[str]:
    """Warnings about taught names that match nothing, or only some spellings."""
    declared = [*taught.aliases.values(), Alias("accounts", tuple(taught.roles))]
    names = dict.fromkeys(_names(declared, books))
    warnings = [
        f"{TAUGHT} names {name}, but misses the entries that have its accents in another Unicode"
        " form."
        for name, known, is_whole in names
        if known and not is_whole
    ]
    if unknown := [_unknown(name, is_whole) for name, known, is_whole in names if not known]:
        more = f" and {len(unknown) - 3} more" if unknown[3:] else ""
        listed = ", ".join(unknown[:3])
        warnings.append(f"{TAUGHT} names {listed}{more}, which the ledger does not have.")
    return warnings
