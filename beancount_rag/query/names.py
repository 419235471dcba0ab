"""Checks the names in a query against those of the ledger."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from beancount_rag.errors import QueryError
from beancount_rag.history.rhythms import RHYTHMS
from beancount_rag.ledger.books import ROOTS, Books
from beancount_rag.query import tree
from beancount_rag.query.comparing import account_pattern
from beancount_rag.query.context import Context
from beancount_rag.query.functions import WEEKDAYS
from beancount_rag.query.table import Table
from beancount_rag.text.spellings import nearest

_FIXED: dict[str, Collection[str]] = {
    "root": ROOTS,
    "weekday": WEEKDAYS,
    "rhythm": [rhythm.name for rhythm in RHYTHMS],
}


def known_names(column: str, books: Books) -> Collection[str]:
    """Every account with its parents, or every payee, tag, link or commodity."""
    match column:
        case "account":
            roots = (books.options[f"name_{root}"] for root in ROOTS)
            return {*roots, *books.accounts_and_parents}
        case "payee":
            return [name for name in books.columns.payee.names if name]
        case "commodity":
            return books.commodities
    return [*map(str, books.index(f"{column}s").having)]


def _own_parts(node: tree.Node) -> Iterator[tree.Node]:
    """An inner query's names are checked when it runs."""
    yield node
    for _, child in tree.children(node):
        if not isinstance(child, tree.Query):
            yield from _own_parts(child)


def _check_account(name: str, node: tree.Node, books: Books) -> None:
    known = books.derived("known accounts", lambda: known_names("account", books))
    if name not in known and not any(map(account_pattern([name]).fullmatch, known)):
        hint = nearest(name, known)
        raise QueryError(f"the ledger has no account {name}. The nearest is {hint}", node)


def _doubt_unknown(
    wanted: Collection[str], column: str, known: Collection[str], context: Context
) -> None:
    folded = set(map(str.casefold, known))
    for name in wanted:
        if name and name.casefold() not in folded:
            hint = f" The nearest is “{nearest(name, known)}”." if known else ""
            context.doubt(f"The ledger has no {column} “{name}”.{hint}")


def check_names(step: tree.Step, table: Table) -> None:
    """An unknown account is an error. Any other unknown name matches nothing, and is a doubt."""
    context, books = table.context, table.context.books
    for node in _own_parts(step):
        for name in tree.names_in(node, "account") or ():
            _check_account(name, node, books)
        for column in ("payee", "tag", "link", "commodity", *_FIXED):
            if wanted := tree.names_in(node, column):
                known = _FIXED.get(column) or known_names(column, books)
                _doubt_unknown(wanted, column, known, context)
