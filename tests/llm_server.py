"""A stand-in for an LLM's server, on a free loopback port. It replies as it is told to."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from beancount_rag.query.json_form import to_json
from beancount_rag.query.text_parser import from_text


def raw(status, body, **headers):
    def respond(handler):
        handler.send_response(status)
        for name, value in headers.items():
            handler.send_header(name, value)
        handler.end_headers()
        handler.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

    return respond


def says(content):
    return raw(200, {"choices": [{"message": {"role": "assistant", "content": content}}]})


def writes(query):
    return says(json.dumps({"query": to_json(from_text(query))}))


def trickles(handler):
    raw(200, b"")(handler)
    while not handler.server.closing.wait(0.1):
        handler.wfile.write(b" ")


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server = self.server
        server.requests.append(body | {"path": self.path, "key": self.headers["Authorization"]})
        server.go_on.wait(120)
        with suppress(OSError):
            (server.replies.pop(0) if server.replies[1:] else server.replies[0])(self)

    def log_message(self, *arguments):
        pass


class StandIn(ThreadingHTTPServer):
    """The last of its `replies` is repeated. It holds them back while `go_on` is clear."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests, self.replies = [], []
        self.go_on, self.closing = threading.Event(), threading.Event()
        self.go_on.set()

    def asked(self, number=-1):
        """The last message of a request."""
        return json.loads(self.requests[number]["messages"][-1]["content"])


@contextmanager
def stand_in():
    with StandIn() as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.go_on.set()
            server.shutdown()
