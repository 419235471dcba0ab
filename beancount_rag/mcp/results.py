"""What a tool returns: the whole object for programs, and a shorter text of it for models."""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any, ParamSpec

from mcp.types import CallToolResult, TextContent

from beancount_rag.errors import BeancountRagError, QueryError
from beancount_rag.reflection import Json

Arguments = ParamSpec("Arguments")

_MENDING = "Mend the query and call again. `language` has the syntax, and `names` finds names."


def _filled(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _filled(part) for key, part in value.items() if part not in (None, [], {}, "")}
    return [*map(_filled, value)] if isinstance(value, list) else value


def _encodable(text: str) -> str:
    """A file's name may have bytes that are no UTF-8, and the SDK could not send those."""
    return text.encode(errors="replace").decode()


def _compact(value: Json) -> str:
    return _encodable(json.dumps(value, ensure_ascii=False, separators=(",", ":")))


def text_result(text: str, *, is_error: bool = False) -> CallToolResult:
    """A result that is prose alone."""
    return CallToolResult(content=[TextContent(text=_encodable(text))], is_error=is_error)


def result(whole: Json, brief: Json | None = None) -> CallToolResult:
    """The text is `brief`, or else `whole`, without its empty fields."""
    text = TextContent(text=_compact(_filled(brief or whole)))
    return CallToolResult(content=[text], structured_content=json.loads(_compact(whole)))


def page(name: str, items: Sequence[Any], offset: int, size: int) -> Json:
    """Some of the items, their number, and where the next page begins if there is one."""
    stop = offset + size
    following = stop if stop < len(items) else None
    return {name: [*items[offset:stop]], "total": len(items), "next_offset": following}


def telling_errors(
    tool: Callable[Arguments, CallToolResult],
) -> Callable[Arguments, CallToolResult]:
    """Turns a failure that the client can act on into a result that says what to do."""

    @wraps(tool)
    def told(*args: Arguments.args, **kwargs: Arguments.kwargs) -> CallToolResult:
        try:
            return tool(*args, **kwargs)
        except QueryError as error:
            return text_result(f"{error} {_MENDING}", is_error=True)
        except BeancountRagError as error:
            return text_result(str(error), is_error=True)

    return told
