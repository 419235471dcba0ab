"""The SDK's own client, for tests that are not asynchronous."""

from contextlib import contextmanager
from datetime import date

from anyio.from_thread import start_blocking_portal
from mcp import Client

from beancount_rag import Settings
from beancount_rag.mcp.served import Served
from beancount_rag.mcp.server import build_server

TODAY = date(2025, 10, 15)


class Tools:
    def __init__(self, portal, client):
        self._portal, self._client = portal, client

    def listed(self):
        return {tool.name: tool for tool in self._portal.call(self._client.list_tools).tools}

    def call(self, name, **arguments):
        return self._portal.call(self._client.call_tool, name, arguments)

    def __call__(self, name, **arguments):
        result = self.call(name, **arguments)
        assert not result.is_error, result.content[0].text
        return result.structured_content

    def error(self, name, **arguments):
        result = self.call(name, **arguments)
        assert result.is_error, result.content[0].text
        return result.content[0].text


@contextmanager
def connected(server, **options):
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(server, **options)) as client,
    ):
        yield Tools(portal, client)


def serving(ledger, **options):
    """In this process, which loads the models only once."""
    return connected(build_server(Served(ledger, Settings(prose=False), TODAY), **options))
