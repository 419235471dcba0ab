"""The one shape that every endpoint answers in, and who may write."""

from __future__ import annotations

import logging
from collections.abc import Callable
from functools import wraps
from typing import Any, Literal, TypeVar
from urllib.parse import urlsplit

from fava.ext import FavaExtensionBase, extension_endpoint
from flask import Response, current_app, jsonify, request

from beancount_rag.errors import BeancountRagError, StaleError
from fava_ext.incognito import current_mask

log = logging.getLogger(__name__)

MAX_POSTED = 5_000_000

Json = dict[str, Any]
Extension = TypeVar("Extension", bound=FavaExtensionBase)


class RequestError(BeancountRagError):
    """The request makes no sense."""

    kind, status = "invalid", 400


class InvalidQueryError(RequestError):
    """The user's query has a mistake, at these characters of its text if that is known."""

    kind = "query"

    def __init__(self, message: str, text: str, place: tuple[int, int] | None) -> None:
        super().__init__(message)
        self.details = {"text": text, "place": place}


class NotReadyError(RequestError):
    """There is no snapshot of the ledger as it now is."""

    kind, status = "not-ready", 409


class ForeignOriginError(RequestError):
    """Another site made the browser send this."""

    kind, status = "foreign", 403


def is_read_only() -> bool:
    """Whether Fava was started with --read-only."""
    # Fava keeps no setting for this: it only registers the hook that refuses writes.
    hooks = current_app.before_request_funcs.get(None, [])
    return any(getattr(hook, "__name__", "") == "_read_only" for hook in hooks)


def _check_origin() -> None:
    """Fava has no CSRF protection. No other site can send JSON without asking the server first.

    Over plain HTTP a browser sends no Sec-Fetch-Site, and a proxy may rewrite Host. So the page
    names its origin in a header of its own, for which another site would have to ask as well.
    """
    site, origin = request.headers.get("Sec-Fetch-Site"), request.headers.get("Origin")
    hosts = {request.host, request.headers.get("X-Forwarded-Host")}
    is_named = origin == request.headers.get("X-Page-Origin")
    is_host = not origin or urlsplit(origin).netloc in hosts
    is_own = site == "same-origin" if site else is_named or is_host
    if not is_own or not request.is_json:
        raise ForeignOriginError("Only the page itself can make this change.")


def posted_text(name: str) -> str:
    """A text in the request's body. Raises RequestError if it is missing or blank."""
    value = posted().get(name)
    if not isinstance(value, str) or not value.strip():
        raise RequestError(f"The request lacks its {name}.")
    return value


def posted_texts(name: str) -> list[str]:
    """A list of texts in the request's body, which may be missing. Raises RequestError."""
    values = posted().get(name, [])
    if not isinstance(values, list) or not all(isinstance(value, str) for value in values):
        raise RequestError(f"The request's {name} must be a list of texts.")
    return values


def posted() -> Json:
    """The request's body. Raises RequestError if it is too large, or no JSON object."""
    if (request.content_length or 0) > MAX_POSTED:
        raise RequestError(f"The request is larger than {MAX_POSTED:,} bytes.")
    body = request.get_json(silent=True)
    if not isinstance(body, dict):
        raise RequestError("The request's body is not a JSON object.")
    return body


def _respond(data: Json | None, error: Json | None = None, status: int = 200) -> Response:
    response = jsonify({"ok": error is None, "data": data, "error": error})
    response.status_code = status
    response.cache_control.no_store = True
    return response


def _failure(kind: str, message: str, status: int, **details: object) -> Response:
    return _respond(None, {"kind": kind, "message": current_mask()(message), **details}, status)


def endpoint(
    method: Literal["GET", "POST"],
) -> Callable[[Callable[[Extension], Json]], Callable[[Extension], Response]]:
    """Serves a method under its own name. A GET must write nothing."""

    def decorate(handle: Callable[[Extension], Json]) -> Callable[[Extension], Response]:
        @wraps(handle)
        def respond(extension: Extension) -> Response:
            try:
                if method == "POST":
                    _check_origin()
                return _respond(handle(extension))
            except InvalidQueryError as error:
                return _failure(error.kind, str(error), error.status, **error.details)
            except RequestError as error:
                return _failure(error.kind, str(error), error.status)
            except StaleError as error:
                return _failure("stale", str(error), 409)
            except BeancountRagError as error:
                return _failure(RequestError.kind, str(error), RequestError.status)
            except Exception as error:  # Fava would answer with an HTML page
                log.exception("%s failed", request.path)
                cause = type(error).__name__
                return _failure("fault", f"That failed ({cause}). Fava's log has the details.", 500)

        register: Any = extension_endpoint(handle.__name__, [method])
        register(respond)
        return respond

    return decorate
