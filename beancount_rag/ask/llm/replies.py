"""What an LLM may reply: its JSON Schema, and the query in a reply."""

from __future__ import annotations

import json
from collections.abc import Iterable
from functools import cache
from typing import Any

from beancount_rag.errors import QueryError
from beancount_rag.query import tree
from beancount_rag.query.functions import FUNCTIONS
from beancount_rag.query.json_form import from_json, schema, to_json
from beancount_rag.query.parts import selections
from beancount_rag.query.sources import SOURCES
from beancount_rag.reflection import Json

_WHOLE_QUERIES = ("Query", "Arithmetic", "Comparison", "Call", "Sides", "Cannot")
_ANNOTATIONS = ("title", "description", "default", "discriminator", "format")
#: The nodes in which a text is a name or a key. Anywhere else it would be shown as a result.
_NAMING = (tree.Comparison, tree.OneOf, tree.Call)


def _references(names: Iterable[str]) -> Json:
    return {"anyOf": [{"$ref": f"#/$defs/{name}"} for name in names]}


def _plain(part: Any, expression: Json) -> Any:
    """Without annotations, and with each choice among all expressions as one reference."""
    if isinstance(part, list):
        return [_plain(each, expression) for each in part]
    if not isinstance(part, dict):
        return part
    own = {name: value for name, value in part.items() if name not in _ANNOTATIONS}
    if own == expression:
        return {"$ref": "#/$defs/Expression"}
    return {name: _plain(value, expression) for name, value in own.items()}


@cache
def reply_schema() -> Json:
    """The tree's schema, with only the sources and functions that there are."""
    whole = schema()
    expression = {"anyOf": whole["anyOf"]}
    nodes = _plain(whole["$defs"], expression) | {"Expression": expression}
    fields = {name: node.get("properties") for name, node in nodes.items()}
    del nodes["FavaFilter"], fields["About"]["unmatched"]
    fields["Query"]["steps"]["items"]["anyOf"].remove({"$ref": "#/$defs/FavaFilter"})
    inner = _references(name for name in _WHOLE_QUERIES if name != "Cannot")["anyOf"]
    fields["Query"]["source"] = {"anyOf": [{"enum": [*SOURCES]}, *inner]}
    fields["Query"]["period"] = _references(["When", "Query", "Call"])
    fields["Call"]["function"] = {"enum": [*FUNCTIONS]}
    fields["Number"]["value"]["pattern"] = r"^-?[0-9]+(\.[0-9]+)?$"
    return {
        "type": "object",
        "properties": {"query": _references(_WHOLE_QUERIES)},
        "required": ["query"],
        "additionalProperties": False,
        "$defs": nodes,
    }


def as_reply(query: tree.Expression) -> str:
    """The reply that has this query."""
    return json.dumps({"query": to_json(query)}, ensure_ascii=False, separators=(",", ":"))


def _decoded(reply: str) -> object:
    # A server that ignores the schema may let the model think aloud, or fence its JSON.
    text = reply.rpartition("</think>")[2]
    try:
        found = json.JSONDecoder(parse_float=str).raw_decode(text, text.index("{"))[0]
        json.dumps(found, ensure_ascii=False).encode()
    except (ValueError, RecursionError):
        raise QueryError("The reply is no whole JSON object.") from None
    return found.get("query", found)


def query_in(reply: str) -> tree.Expression:
    """The query in a reply. Raises QueryError unless it reads the ledger or says it cannot."""
    query = from_json(_decoded(reply))
    parts = [*tree.walk(query)]
    if unsayable := [part for part in parts if isinstance(part, tree.Cannot)]:
        return unsayable[0]
    if not any(selections(query)):
        raise QueryError("The query reads no source, and every figure must come from the ledger.")
    for part in parts:
        if isinstance(part, tree.FavaFilter):
            raise QueryError("There is no step fava.")
        inner = (child for _, child in tree.children(part))
        if not isinstance(part, _NAMING) and any(isinstance(own, tree.Text) for own in inner):
            raise QueryError("A text can only be compared with a column, or name a metadata key.")
    return query
