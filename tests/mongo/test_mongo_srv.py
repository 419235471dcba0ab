"""A mongodb+srv:// URI, against a DNS server of the test's own."""

import socket
import threading

import pytest
from dns import message, rcode, resolver

from beancount_rag.errors import MirrorError
from beancount_rag.query.mirror.server import Server


@pytest.fixture
def dns(monkeypatch):
    with socket.socket(type=socket.SOCK_DGRAM) as server:
        server.bind(("127.0.0.1", 0))
        own = resolver.Resolver(configure=False)
        own.port, own.nameservers = server.getsockname()[1], ["127.0.0.1"]
        monkeypatch.setattr(resolver, "default_resolver", own)
        yield server


def answer(server, code):
    query, client = server.recvfrom(512)
    response = message.make_response(message.from_wire(query))
    response.set_rcode(code)
    server.sendto(response.to_wire(), client)


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        (None, "no DNS server answers"),
        (rcode.SERVFAIL, "no DNS server answers"),
        (rcode.NXDOMAIN, "DNS has no SRV record for it"),
    ],
)
def test_a_failed_lookup_is_no_malformed_uri(dns, code, cause):
    if code:
        threading.Thread(target=answer, args=(dns, code), daemon=True).start()
    with pytest.raises(MirrorError) as raised:
        Server("mongodb+srv://me:secret@db.books.invalid/books")
    assert str(raised.value).startswith(f"Cannot reach MongoDB at db.books.invalid ({cause}).")
    assert "secret" not in str(raised.value)


def test_a_malformed_one_is_still_called_so(dns):
    with pytest.raises(MirrorError, match="URI cannot be used"):
        Server("mongodb+srv://db.books.invalid:27017/books")
