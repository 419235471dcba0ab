"""The leaves of a query that belong to one ledger or one question: names, dates and numbers."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from msgspec import structs

from beancount_rag.query import tree
from beancount_rag.query.tree import Expression, Node

_NAMING = ("account", "payee", "party", "text", "narration", "tag", "link", "commodity", "type")
_METADATA = ("meta", "account_meta")


def subject_of(condition: Node) -> str | None:
    """The column that a condition holds against a name, "meta", or None for any other condition."""
    match condition:
        case tree.Mentions() | tree.About():
            return "text"
        case tree.Comparison(_, tree.Column(name) | tree.Call(name), right):
            values = right.items if isinstance(right, tree.OneOf) else (right,)
            is_naming = name in (*_NAMING, *_METADATA, "invoice", "lot")
            if is_naming and all(isinstance(value, tree.Text) for value in values):
                return "meta" if name in _METADATA else name
        case tree.Or(parts) if all(subjects := [*map(subject_of, parts)]):
            return subjects[0] if len({*subjects}) == 1 else "text"
    return None


def with_leaves(node: Expression, change: Callable[[str, Any], Any]) -> Expression:
    """The tree with each leaf replaced by `change` of its slot's kind and its value."""

    def changed(part: Any) -> Any:
        match part:
            case _ if subject_of(part):
                return change("topic", part)
            case tree.When():
                return change("period", part)
            case tree.Number():
                return change("number", part)
            case tree.Cannot():
                return change("cannot", part)
            case tree.Call(name, (key,)) if name in _METADATA:
                return tree.Call(name, (change("key", key),))
            case tree.Call("level"):
                return part
            case tree.Convert(to) if to not in ("units", "cost"):
                return tree.Convert(change("currency", to))
            case tree.Top(count) if count:
                inner = tree.with_children(part, changed)
                return structs.replace(inner, count=change("count", count))
        return tree.with_children(part, changed)

    outline: Expression = changed(node)
    return outline
