"""An LLM's server that is down, slow or talks nonsense, and which servers may be used at all."""

import asyncio
import json
import logging
import time

import pytest
from llm_server import raw, says, stand_in, trickles, writes
from mongo_server import free_port

from beancount_rag import Assistant, Settings, SettingsError
from beancount_rag.models.endpoint import llm_endpoint
from fava_ext.config import settings_from

QUESTION = "how much did I spend on groceries in 2025?"
GROCERIES = "spending in 2025 | where Expenses:Food:Groceries | sum"
KEY = "sk-0123456789"
# These are only read, and never contacted.
REMOTE = "https://llm.invalid/v1"


def assistant(ledger, url, **settings):
    return Assistant(ledger, Settings(llm_url=url, llm_model="own", llm_always=True, **settings))


def note_of(answer):
    assert (answer.status, answer.read_by) == ("answered", "parser")
    assert answer.to_json()["amounts"] == {"EUR": "115.25"}
    assert answer.notes[-1] == f"The language model own gave no reading. {answer.llm_error}"
    return answer.llm_error


@pytest.mark.parametrize(
    ("reply", "note"),
    [
        (raw(404, {"error": {"message": "model 'own' not found"}}), "404: “model 'own' not found”"),
        (raw(500, {"error": f"bad header: Bearer {KEY}"}), "500: “bad header: Bearer …”"),
        (raw(401, {"error": {"message": f"Wrong key {KEY[:9]}***"}}), "BEANCOUNT_RAG_LLM_KEY"),
        (raw(200, b"<html>"), "other than a chat completion"),
        (raw(200, {"choices": []}), "other than a chat completion"),
        (raw(200, b"[" * 100_000), "other than a chat completion"),
        (raw(200, b" " * 2_000_000), "more than 1,000,000 bytes"),
        (says('{"query": {"op": "from", "source": "spen'), "no whole JSON object"),
        (says('{"query": {"op": "cannot", "words": "\\ud800"}}'), "no whole JSON object"),
        (says(json.dumps({"query": {"op": KEY}})), "no valid query"),
        (lambda handler: None, "connection to 127.0.0.1"),
    ],
)
def test_nonsense_costs_a_note_and_never_shows_the_key(
    ledger, llm, monkeypatch, caplog, reply, note
):
    monkeypatch.setenv("BEANCOUNT_RAG_LLM_KEY", KEY)
    caplog.set_level(logging.DEBUG)
    llm.replies.append(reply)
    answer = assistant(ledger, llm.url).ask(QUESTION)
    assert note in note_of(answer)
    assert llm.requests[0]["key"] == f"Bearer {KEY}"
    assert KEY[:9] not in json.dumps(answer.to_json()) + caplog.text


def test_a_server_that_is_down_is_named(ledger):
    host = f"127.0.0.1:{free_port()}"
    assert host in note_of(assistant(ledger, f"http://{host}").ask(QUESTION))


def test_the_wait_is_bounded_and_the_parsers_answer_comes_first(ledger, llm):
    llm.replies.append(trickles)
    seen = []
    answer = assistant(ledger, llm.url, llm_timeout=1).ask(
        QUESTION, before_llm=lambda own: seen.extend([own.status, len(llm.requests), time.time()])
    )
    assert "longer than the 1 s allowed" in note_of(answer)
    assert seen[:2] == ["answered", 0]
    assert time.time() - seen[2] < 20


def test_a_local_request_goes_to_no_proxy_and_follows_no_redirect(ledger, llm, monkeypatch):
    with stand_in() as other:
        llm.replies.append(raw(307, b"", Location=f"{other.url}/chat/completions"))
        asking = assistant(ledger, llm.url)
        for name in ("http_proxy", "HTTP_PROXY"):
            monkeypatch.setenv(name, other.url.removesuffix("/v1"))
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        assert "HTTP 307" in note_of(asking.ask(QUESTION))
        assert other.requests == []


def test_it_can_be_asked_from_an_event_loop_and_is_asked_once(ledger, llm):
    llm.replies.append(writes(GROCERIES))
    asking = assistant(ledger, llm.url.removesuffix("/v1"))

    async def twice():
        return [asking.ask(QUESTION).read_by for _ in range(2)]

    assert asyncio.run(twice()) == ["llm", "llm"]
    assert [one["path"] for one in llm.requests] == ["/v1/chat/completions"]


@pytest.mark.parametrize("host", ["localhost:11434", "127.0.0.1", "[::1]:8080"])
def test_loopback_needs_no_leave(host):
    assert llm_endpoint(Settings(llm_url=f"http://{host}/v1/", llm_model="m")).host == host


@pytest.mark.parametrize("url", [REMOTE, "http://localhost.invalid", "http://127.0.0.1.invalid"])
def test_another_machine_needs_the_users_leave(url, monkeypatch):
    with pytest.raises(SettingsError, match="is not this machine"):
        llm_endpoint(Settings(llm_url=url, llm_model="m"))
    assert llm_endpoint(Settings(llm_url=url, llm_model="m", allow_remote_llm=True))
    monkeypatch.setenv("BEANCOUNT_RAG_ALLOW_REMOTE_LLM", "1")
    assert llm_endpoint(Settings(llm_url=url, llm_model="m"))


def test_a_ledger_can_neither_give_that_leave_nor_draw_another_servers_key(tmp_path, monkeypatch):
    config = {"llm_url": REMOTE, "llm_model": "m"}
    with pytest.raises(SettingsError, match="a ledger cannot allow"):
        settings_from(str(config | {"allow_remote_llm": True}), tmp_path)
    monkeypatch.setenv("BEANCOUNT_RAG_ALLOW_REMOTE_LLM", "1")
    monkeypatch.setenv("BEANCOUNT_RAG_LLM_URL", "https://own.invalid/v1")
    monkeypatch.setenv("BEANCOUNT_RAG_LLM_KEY", KEY)
    assert llm_endpoint(settings_from(str(config), tmp_path)).key == ""
    own = llm_endpoint(Settings(llm_model="m"))
    assert (own.key, KEY in repr(own)) == (KEY, False)
    assert llm_endpoint(Settings(llm_url="")) is None


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"llm_url": "localhost:11434", "llm_model": "m"}, "must look like"),
        ({"llm_url": "http://localhost:port", "llm_model": "m"}, "must look like"),
        ({"llm_url": f"http://me:{KEY}@localhost", "llm_model": "m"}, "no login"),
        ({"llm_url": f"http://localhost/v1?key={KEY}", "llm_model": "m"}, "no login"),
        ({"llm_url": "http://localhost"}, "needs a name"),
        ({"llm_always": True}, "needs a URL"),
        ({"llm_timeout": 0}, "from 1 to 500"),
    ],
)
def test_a_bad_setting_is_explained(settings, words):
    with pytest.raises(SettingsError, match=words) as raised:
        llm_endpoint(Settings(**settings))
    assert KEY not in str(raised.value)
