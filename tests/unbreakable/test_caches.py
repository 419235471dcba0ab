"""The index on disk: built once, resumed, and rebuilt or worked around whatever befalls it."""

import logging
import sqlite3
from contextlib import closing
from datetime import date
from decimal import Decimal

import pytest
import torch
from ledgers import USD, paid

from beancount_rag import Assistant, assistant
from beancount_rag.ask.pipeline import BY_WORDS
from beancount_rag.index import vector_cache
from beancount_rag.index.vector_cache import VectorCache
from beancount_rag.models.loading import shared_models

TEXTS = ["tent", "stove", "lantern", "sleeping bag", "water filter"]
TODAY = date(2025, 1, 1)


@pytest.fixture
def embedded(monkeypatch):
    """Every text that goes through the encoder."""
    models, texts = shared_models(None), []
    embed = models.embed
    monkeypatch.setattr(models, "embed", lambda some: texts.extend(some) or embed(some))
    return texts


def embed(folder, texts=TEXTS, **more):
    return VectorCache(folder, shared_models(None)).embed(texts, **more)


def test_only_unseen_texts_are_embedded(tmp_path, embedded):
    first, second = embed(tmp_path, ["tent", "stove"]), embed(tmp_path, ["stove", "lantern"])
    assert sorted(embedded) == ["lantern", "stove", "tent"]
    assert (first[1] == second[0]).all()


def test_an_interrupted_build_resumes(tmp_path, embedded, monkeypatch):
    def interrupt(stage, done, total):
        if done == 4:
            raise KeyboardInterrupt

    monkeypatch.setattr(vector_cache, "CHUNK", 2)
    with pytest.raises(KeyboardInterrupt):
        embed(tmp_path, progress=interrupt)
    assert len(embedded) == 4
    assert embed(tmp_path).any(axis=1).all()
    assert sorted(embedded) == sorted(TEXTS)


def truncated(file):
    file.write_bytes(file.read_bytes()[:5000])


def overwritten(file):
    file.write_bytes(b"not a database" * 100)


def of_another_encoder(file):
    file.rename(file.with_name("vectors-2-0123456789abcdef.sqlite"))


def unwritable(file):
    """Root may write to anything that is a file."""
    file.unlink()
    file.mkdir()


def with_a_flipped_bit(file):
    with closing(sqlite3.connect(file)) as connection, connection:
        key, row, _ = connection.execute("SELECT * FROM vectors").fetchone()
        flipped = bytes([row[0], row[1] ^ 64]) + row[2:]
        connection.execute("UPDATE vectors SET vector = ? WHERE key = ?", (flipped, key))


@pytest.mark.parametrize(
    ("harm", "message"),
    [
        (truncated, "is damaged"),
        (overwritten, "is damaged"),
        (of_another_encoder, "another release or encoder"),
        (unwritable, "kept in memory"),
        (with_a_flipped_bit, None),
        (lambda file: file.unlink(), None),
    ],
)
def test_a_harmed_cache_costs_one_rebuild_and_one_message(
    harm, message, tmp_path, embedded, caplog
):
    whole = embed(tmp_path)
    harm(*tmp_path.iterdir())
    with caplog.at_level(logging.WARNING):
        assert embed(tmp_path) == pytest.approx(whole, abs=1e-3)
        embedded.clear()
        assert embed(tmp_path) == pytest.approx(whole, abs=1e-3)
    assert embedded == []
    assert [message in said for said in caplog.messages] == [True] * bool(message)


def test_only_its_owner_can_read_the_cache(tmp_path):
    embed(tmp_path / "cache")
    assert [path.stat().st_mode & 0o077 for path in tmp_path.rglob("*")] == [0, 0]


def test_a_gpu_that_is_wanted_but_missing_is_said_once(tmp_path, caplog, monkeypatch):
    monkeypatch.setattr(vector_cache, "MANY_TEXTS", 1)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: False)
    vector_cache.gpu.cache_clear()
    cache = VectorCache(tmp_path, shared_models(None), gpu=True)
    assert all(cache.embed(some).any(axis=1).all() for some in (TEXTS[:2], TEXTS[2:]))
    assert caplog.text.count("no CUDA or Apple GPU") == 1


def test_the_copy_that_indexes_on_another_device_gives_the_same_vectors():
    models = shared_models(None)
    copied = models.for_many_texts("cpu").embed(TEXTS)
    assert copied == pytest.approx(models.embed(TEXTS), abs=2e-3)


def test_many_texts_are_embedded_in_int8_to_nearly_the_same_vectors(tmp_path, monkeypatch):
    monkeypatch.setattr(vector_cache, "MANY_TEXTS", 1)
    models = shared_models(None)
    exact, rounded = models.embed(TEXTS), VectorCache(tmp_path, models).embed(TEXTS)
    halves = (torch.tensor(one).float().view(-1, 384) for one in (exact, rounded))
    assert 0.95 < torch.cosine_similarity(*halves).min() < 0.9999


def test_totals_and_lookups_by_words_come_before_the_index(tmp_path, monkeypatch, embedded):
    monkeypatch.setenv("BEANCOUNT_RAG_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(assistant, "WAITED_FOR", 0)
    ledger = tmp_path / "main.beancount"
    entries = [
        paid("2024-03-02", "Expenses:Groceries", 30, "Aldi", "Weekly shop"),
        paid("2024-04-06", "Expenses:Hobbies", 189, "Decathlon", "Two-person tent"),
        paid("2024-05-04", "Expenses:Hobbies", 25, "Thomann", "Guitar strings"),
    ]
    ledger.write_text("".join([USD, 'plugin "beancount.plugins.auto_accounts"\n', *entries]))
    early = Assistant(ledger, wait=False)

    total = early.ask("how much did I spend on groceries?", today=TODAY)
    assert (total.status, total.amounts) == ("answered", {"USD": Decimal(30)})
    found = early.ask("did I record the tent?", today=TODAY)
    assert (found.yes, found.date, found.notes[0]) == (True, date(2024, 4, 6), BY_WORDS)
    missing = early.ask("did I record the kayak?", today=TODAY)
    assert (missing.status, missing.notes) == ("flagged", [BY_WORDS])
    assert (early.is_indexed, "guitar strings" in embedded) == (False, False)

    early.index()
    found = early.ask("did I record the tent?", today=TODAY)
    assert (early.is_indexed, found.yes, BY_WORDS in found.notes) == (True, True, False)
