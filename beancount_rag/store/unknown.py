"""Taught names that the ledger does not have."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from beancount_rag.linking.taught import Alias, Taught
from beancount_rag.store.store import TAUGHT

if TYPE_CHECKING:
    from beancount_rag.ledger.books import Books


def _known(source: str, books: Books) -> set[str]:
    if source == "payees":
        return {entry.payee for entry in books.transactions if entry.payee}
    if source == "tags":
        return {tag for entry in books.transactions for tag in entry.tags or ()}
    paths = [account.split(":") for account in books.accounts]
    return {":".join(path[: depth + 1]) for path in paths for depth in range(len(path))}


def unknown_names(aliases: Iterable[Alias], books: Books) -> Iterator[str]:
    """Each with its kind, as in: the payee “Uber”."""
    known: dict[str, set[str]] = {}
    for alias in aliases:
        if alias.source not in known:
            known[alias.source] = _known(alias.source, books)
        kind = alias.source.removesuffix("s")
        yield from (f"the {kind} “{n}”" for n in alias.names if n not in known[alias.source])


def taught_warnings(taught: Taught, books: Books) -> list[str]:
    declared = [*taught.aliases.values(), Alias("accounts", tuple(taught.roles))]
    unknown = list(dict.fromkeys(unknown_names(declared, books)))
    if not unknown:
        return []
    more = f" and {len(unknown) - 3} more" if unknown[3:] else ""
    return [f"{TAUGHT} names {', '.join(unknown[:3])}{more}, which the ledger does not have."]
