"""The Ask page's endpoints, served by a Fava in this process."""

import time

from fava.application import create_app

HEAD = 'option "title" "books"\n2020-01-01 custom "fava-extension" "fava_ext"\n'


class AskPage:
    """For a ledger that has `HEAD`. `status` is the first that is not "loading"."""

    def __init__(self, ledger):
        self._client = create_app([ledger], load=True, poll_watcher=True).test_client()
        deadline = time.monotonic() + 120
        while (status := self.get("status")["data"])["state"] == "loading":
            assert time.monotonic() < deadline, "gave up waiting"
            time.sleep(0.05)
        self.status = status

    def get(self, endpoint, **params):
        return self._client.get(f"/books/extension/Ask/{endpoint}", query_string=params).json

    def html(self, page):
        return self._client.get(f"/books/extension/{page}/").text

    def post(self, endpoint, **body):
        return self._client.post(f"/books/extension/Ask/{endpoint}", json=body).json
