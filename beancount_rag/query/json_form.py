"""A query as JSON, and its JSON Schema."""

from __future__ import annotations

from typing import Any

import msgspec

from beancount_rag.errors import QueryError
from beancount_rag.query.tree import MAX_DEPTH, Expression, Node, check_size


def to_json(tree: Node) -> dict[str, Any]:
    """Plain values for `json.dumps`. Numbers are decimal strings."""
    plain: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(tree))
    return plain


def from_json(given: object) -> Expression:
    """The tree in a JSON text, or in the values that one was decoded to."""
    try:
        tree: Expression = (
            msgspec.json.decode(given, type=Expression)
            if isinstance(given, str)
            else msgspec.convert(given, Expression)
        )
    except (msgspec.DecodeError, UnicodeError) as error:
        raise QueryError(f"The query's JSON is not valid: {error}.") from error
    except RecursionError as error:
        message = f"The query is nested too deeply. The limit is {MAX_DEPTH} levels."
        raise QueryError(message) from error
    check_size(tree)
    return tree


def schema() -> dict[str, Any]:
    """The JSON Schema of a query."""
    about = {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": "Query"}
    return about | msgspec.json.schema(Expression)
