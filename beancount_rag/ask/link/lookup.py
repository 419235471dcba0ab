"""Which of the ledger's accounts and postings a condition selects."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field

from beancount_rag.ledger.books import Books, Root
from beancount_rag.ledger.legs import Legs
from beancount_rag.query import tree
from beancount_rag.query.context import Context
from beancount_rag.query.execute import outcome_of
from beancount_rag.query.parts import selecting
from beancount_rag.query.table import Table
from beancount_rag.query.tree import Expression


def accounts_in(condition: Expression, books: Books) -> frozenset[str]:
    """The accounts that a condition names, with their children. Empty for any other condition."""
    if isinstance(condition, tree.Or):
        parts = [accounts_in(part, books) for part in condition.conditions]
        return frozenset[str]().union(*parts) if all(parts) else frozenset()
    names = tree.names_in(condition, "account") or []
    is_exact = isinstance(condition, tree.Comparison) and condition.operator == "is"
    return frozenset(names) if is_exact else books.with_children(names)


@dataclass(frozen=True)
class Lookup:
    """Tries out conditions on a ledger, for choices that depend on what they select."""

    context: Context
    _rows: dict[tree.Query, Table] = field(default_factory=dict)

    @property
    def books(self) -> Books:
        """The ledger that the conditions are tried on."""
        return self.context.books

    def roots(self, condition: Expression) -> set[Root]:
        """The roots of the accounts that a condition names."""
        return {*map(self.books.root, accounts_in(condition, self.books))}

    def rows(self, query: tree.Query) -> Table:
        """The table that a query gives."""
        if query not in self._rows:
            with self.context.with_new_log() as context:
                found = outcome_of(query, context)
            assert isinstance(found, Table)
            self._rows[query] = found
        return self._rows[query]

    def legs(self, conditions: Iterable[Expression], source: str = "postings") -> Legs:
        """The postings, up to today, that meet the conditions."""
        legs = self.rows(selecting(source, None, [*conditions])).legs
        assert legs is not None
        return legs
