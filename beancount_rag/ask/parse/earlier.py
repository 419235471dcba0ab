"""The query before a question, as the parser sees it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from beancount_rag.ask.parse.actions import Slot, actions_of
from beancount_rag.ask.parse.leaves import subject_of, with_leaves
from beancount_rag.ledger.books import Books
from beancount_rag.models.parser import BEGIN, HINTS, MAX_ACTIONS
from beancount_rag.models.runtime import Floats
from beancount_rag.query import tree

_HINT_OF = {"payee": "payees", "party": "payees", "tag": "tags", "link": "links"}
_HINT_OF |= {"commodity": "commodities", "meta": "metadata", "type": "events"}


def hint_of(condition: tree.Node, books: Books) -> str:
    """The kind of name that a condition is about."""
    subject = subject_of(condition) or ""
    texts = (part.value for part in tree.walk(condition) if isinstance(part, tree.Text))
    return books.root(next(texts)) if subject == "account" else _HINT_OF.get(subject, "narrations")


def _summed(node: tree.Expression) -> tree.Expression:
    """Rows that stand for their total are summed, as the parser itself would write them."""

    def side(part: Any) -> Any:
        is_rows = isinstance(part, tree.Query) and all(
            isinstance(s, tree.Where) for s in part.steps
        )
        return tree.piped(part, tree.Aggregate("sum")) if is_rows else part

    return (
        tree.with_children(node, side) if isinstance(node, tree.Arithmetic | tree.Sides) else node
    )


@dataclass(frozen=True)
class Earlier:
    """The query before a question, as actions. The first only marks their beginning."""

    actions: list[str]
    #: For each action: what its slot holds, if it is a slot.
    values: list[Any]
    hints: Floats
    query: tree.Expression | None = None

    @classmethod
    def of(cls, query: tree.Expression | None, books: Books) -> Earlier:
        """The actions of a query, with a slot for each name, date and number."""
        leaves: list[Any] = []

        def slot(kind: str, value: Any) -> Any:
            if isinstance(value, tree.Number) and not value.value:
                return value
            leaves.append(value)
            return Slot(kind, len(leaves) - 1, len(leaves) - 1)

        actions = [*actions_of(with_leaves(_summed(query), slot))][:MAX_ACTIONS] if query else []
        values = [None, *(leaves[own.first] if own else None for _, own in actions)]
        hints = np.zeros((len(values), len(HINTS)), np.float32)
        for row, (name, own) in zip(hints[1:], actions, strict=True):
            if own and name == "slot:topic":
                row[HINTS.index(hint_of(leaves[own.first], books))] = 1
        return cls([BEGIN, *(action.name for action in actions)], values, hints, query)
