"""The protocol and the schema, against llama.cpp. Its model's readings are not judged."""

import json
import time
from datetime import date

import jsonschema
import pytest
from llama import MODEL, llama_server

from beancount_rag import Assistant, Settings
from beancount_rag.ask.llm.replies import reply_schema
from beancount_rag.models import chat
from beancount_rag.models.chat import Message
from beancount_rag.models.endpoint import Endpoint

KEY, TODAY, PATIENCE = "sk-0123456789", date(2025, 10, 15), 500
QUESTION = "What did I spend in 2025?"


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    with llama_server(tmp_path_factory.mktemp("llama"), KEY) as running:
        yield running


@pytest.fixture(autouse=True)
def short_replies(monkeypatch):
    """So small a model can nest without end, which would take minutes."""
    monkeypatch.setattr(chat, "MAX_TOKENS", 150)


def assistant(ledger, url):
    settings = Settings(llm_url=url, llm_model=MODEL, llm_always=True, llm_timeout=PATIENCE)
    return Assistant(ledger, settings)


def test_the_server_holds_a_model_to_the_schema_against_bad_examples(url):
    endpoint, asked = Endpoint(url, MODEL, PATIENCE, KEY), Message("user", "Show my purchases.")
    bad = Message("assistant", '{"query":{"op":"from","source":"purchases"}}')
    messages = [asked, bad, asked, bad, asked]
    reply = chat.complete(endpoint, messages, reply_schema(), time.monotonic() + PATIENCE)
    jsonschema.validate(json.loads(reply), reply_schema())


def test_its_query_is_run_like_any_other(ledger, url, monkeypatch):
    monkeypatch.setenv("BEANCOUNT_RAG_LLM_KEY", KEY)
    asking = assistant(ledger, url)
    answer = asking.ask(QUESTION, today=TODAY)
    assert (answer.llm_error, answer.read_by, answer.llm_model) == (None, "llm", MODEL)
    assert asking.query(answer.query, today=TODAY).text == answer.text


def test_a_missing_key_is_explained(ledger, url):
    assert "wants a valid key" in assistant(ledger, url).ask(QUESTION, today=TODAY).llm_error
