"""One chat completion from an OpenAI-compatible server, within a deadline."""

from __future__ import annotations

import asyncio
import json
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Literal, NamedTuple

import httpx2

from beancount_rag.errors import LlmError
from beancount_rag.models.endpoint import KEY, Endpoint
from beancount_rag.reflection import Json

MAX_TOKENS, MAX_BYTES = 2048, 1_000_000


class Message(NamedTuple):
    """One turn of a chat."""

    role: Literal["system", "user", "assistant"]
    content: str


async def _posted(endpoint: Endpoint, body: Json, seconds: float) -> tuple[int, bytes]:
    headers = {"Content-Type": "application/json", "Accept-Encoding": "identity"}
    headers |= {"Authorization": f"Bearer {endpoint.key}"} if endpoint.key else {}
    url, received = f"{endpoint.url}/chat/completions", b""
    # The client's own timeouts are for each read, so a trickle would never trip them. Neither a
    # proxy nor a redirect may take a local request elsewhere.
    async with (
        asyncio.timeout(seconds),
        httpx2.AsyncClient(
            timeout=None, trust_env=not endpoint.is_loopback, follow_redirects=False
        ) as client,
        client.stream("POST", url, content=json.dumps(body), headers=headers) as response,
    ):
        async for chunk in response.aiter_raw():
            if len(received := received + chunk) > MAX_BYTES:
                raise LlmError(f"{endpoint.host} sent more than {MAX_BYTES:,} bytes.")
        return response.status_code, received


def _exchange(endpoint: Endpoint, body: Json, seconds: float) -> tuple[int, bytes]:
    # On a thread of its own, since the caller's may already run an event loop.
    pool = ThreadPoolExecutor(1)
    try:
        return pool.submit(asyncio.run, _posted(endpoint, body, seconds)).result(seconds + 1)
    except TimeoutError:
        raise LlmError(f"It took longer than the {endpoint.timeout:g} s allowed.") from None
    except httpx2.ConnectError:
        raise LlmError(f"No connection could be made to {endpoint.host}.") from None
    except (httpx2.HTTPError, httpx2.InvalidURL, OSError) as error:
        cause = type(error).__name__
        raise LlmError(f"The connection to {endpoint.host} failed ({cause}).") from None
    finally:
        pool.shutdown(wait=False)


def _decoded(received: bytes) -> Any:
    try:
        return json.loads(received)
    except (ValueError, RecursionError):
        return None


def _refusal(endpoint: Endpoint, status: int, reply: Any) -> LlmError:
    if status in (401, 403):  # the server's own words may quote a part of the key
        return LlmError(f"{endpoint.host} wants a valid key in {KEY} (HTTP {status}).")
    match reply:
        case {"error": {"message": str(said)}} | {"error": str(said)}:
            said = endpoint.without_key(said)
            return LlmError(f"{endpoint.host} answered with HTTP {status}: “{said[:200]}”.")
    return LlmError(f"{endpoint.host} answered with HTTP {status}.")


def complete(endpoint: Endpoint, messages: Sequence[Message], schema: Json, deadline: float) -> str:
    """The reply, which the server is to hold to a JSON Schema. `deadline` is on `time.monotonic`.

    Raises LlmError, whose message never has the key.
    """
    body = {
        "model": endpoint.model,
        "messages": [message._asdict() for message in messages],
        "response_format": {
            "type": "json_schema",
            "json_schema": {"name": "reading", "schema": schema},
        },
        "temperature": 0,
        "max_tokens": MAX_TOKENS,
        "stream": False,
    }
    status, received = _exchange(endpoint, body, max(deadline - time.monotonic(), 0))
    match status, _decoded(received):
        case 200, {"choices": [{"message": {"content": str(content)}}, *_]}:
            return content
        case 200, _:
            raise LlmError(f"{endpoint.host} sent something other than a chat completion.")
        case _, reply:
            raise _refusal(endpoint, status, reply)
