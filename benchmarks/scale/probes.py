"""Measurements that each want a fresh process, and so import what they time themselves."""

from __future__ import annotations

import gc
import time
from collections.abc import Callable
from datetime import date
from pathlib import Path
from random import Random
from statistics import median, quantiles
from typing import Any
from urllib.parse import quote

import psutil

Figures = dict[str, float]

TODAY = date(2025, 12, 31)
QUESTIONS = (Path(__file__).parent / "questions.txt").read_text(encoding="utf-8").splitlines()
_WARM_UP = ("what did I spend on pets in 2020?", "when did I buy a ladder?", "value of investments")
_EXTENSION = '2000-01-01 custom "fava-extension" "fava_ext"\n'
_SAMPLE = 10_000


def seconds(work: Callable[[], object]) -> float:
    """How long some work takes, by the clock."""
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def _megabytes() -> float:
    gc.collect()
    return float(psutil.Process().memory_info().rss / 1e6)


def _edit(ledger: Path, number: int) -> None:
    """Puts one entry, with a text that is new, in place of the one before."""
    entry = f'{TODAY} * "Corner shop" "Apples and {time.time_ns():x} pears"\n'
    postings = f"  Expenses:Food:Groceries {number} USD\n  Assets:Bank:Checking\n"
    (ledger.parent / "years" / "edited.beancount").write_text(entry + postings, encoding="utf-8")


def beancount_load(ledger: Path) -> Figures:
    """The time to load the ledger, as Fava does."""
    from fava.beans.load import load_uncached

    return {"seconds": seconds(lambda: load_uncached(str(ledger), is_encrypted=False))}


def first_open(ledger: Path) -> Figures:
    """The time to load the model, imports included, and then to give two answers."""

    def load_model() -> None:
        import beancount_rag.assistant  # noqa: F401
        from beancount_rag.models.loading import shared_models

        shared_models(None)

    def answer() -> None:
        from beancount_rag import Assistant

        assistant = Assistant(ledger, wait=False)
        for question in ("how much did I spend on groceries last year?", "checking balance"):
            if assistant.ask(question, today=TODAY).status != "answered":
                raise RuntimeError(f"“{question}” was not answered")

    return {"model": seconds(load_model), "rest": seconds(answer)}


def questions(ledger: Path) -> Figures:
    """Each is asked once, so that none is answered from memory."""
    import beanquery

    from beancount_rag import Assistant

    assistant, ours, theirs = Assistant(ledger), [], []
    for question in _WARM_UP:
        assistant.ask(question, today=TODAY)
    answers = []
    for question in QUESTIONS:
        started = time.perf_counter()
        answers.append(assistant.ask(question, today=TODAY))
        ours.append(1000 * (time.perf_counter() - started))
    books = assistant.snapshot().books
    connection = beanquery.connect(
        "beancount:", entries=books.entries, errors=[], options=books.options
    )
    for bql in filter(None, (answer.bql for answer in answers)):
        theirs.append(1000 * seconds(lambda: connection.execute(bql).fetchall()))  # noqa: B023
    paired = [taken for taken, answer in zip(ours, answers, strict=True) if answer.bql]
    return {
        "median": median(ours),
        "p95": quantiles(ours, n=20, method="inclusive")[-1],
        "answered": sum(answer.status == "answered" for answer in answers),
        "with BQL": median(paired),
        "beanquery": median(theirs),
    }


def indexing(ledger: Path) -> Figures:
    """Texts a second, on one sample of the ledger's distinct payees and narrations."""
    from sentence_transformers import SentenceTransformer

    from beancount_rag.index.passages import embeddable
    from beancount_rag.index.vector_cache import VectorCache
    from beancount_rag.ledger import files
    from beancount_rag.models.hub import ENCODER
    from beancount_rag.models.loading import shared_models
    from beancount_rag.settings import cache_folder

    entries = files.load(ledger).books.transactions
    every = sorted({text for entry in entries for text in (entry.payee, entry.narration) if text})
    texts = Random(1).sample(every, min(_SAMPLE, len(every)))
    cache, plain = (
        VectorCache(cache_folder(), shared_models(None)),
        SentenceTransformer(ENCODER.name),
    )
    cache.embed(["a first text"])
    plain.encode(["a first text"])
    return {
        "ours": len(texts) / seconds(lambda: cache.embed([*map(embeddable, texts)])),
        "plain": len(texts) / seconds(lambda: plain.encode(texts)),
    }


class _Fava:
    def __init__(self, ledger: Path, *, extension: bool, copies: int = 1) -> None:
        from fava.application import create_app

        self.ledger, mains = ledger, []
        for copy in range(copies):
            mains.append(ledger.with_name(f"fava-{extension}-{copy}.beancount"))
            title = f'option "title" "books{copy}"\n'
            mains[-1].write_text(title + ledger.read_text() + _EXTENSION * extension)
        self.app = create_app(mains, load=True, poll_watcher=True)
        self.client = self.app.test_client()
        self.page()

    def page(self) -> None:
        """Fava notices a change, and reloads, when it is asked for one."""
        for path in ("api/changed", "income_statement/", "api/income_statement"):
            if self.client.get(f"/books0/{path}").status_code != 200:
                raise RuntimeError(f"Fava did not serve {path}")

    def ask(self, question: str, copy: int = 0) -> Any:
        home = f"/books{copy}/extension/Ask"
        while (status := self._data(f"{home}/status?starters=no"))["state"] == "loading" or (
            status["indexing"]
        ):
            time.sleep(0.02)
        return self._data(f"{home}/ask?q={quote(question)}")

    def _data(self, path: str) -> Any:
        return self.client.get(path).get_json()["data"]


def fava_start(ledger: Path, extension: bool) -> Figures:
    """The time to start Fava and serve a report."""
    return {"seconds": seconds(lambda: _Fava(ledger, extension=extension))}


def fava(ledger: Path, extension: bool, edits: int = 5) -> Figures:
    """Reloads while the Ask page is in use. Each lasts until a report is served."""
    _edit(ledger, 1)
    server = _Fava(ledger, extension=extension)
    for question in QUESTIONS if extension else ():
        server.ask(question)
    reloads, answers = [], []
    for number in range(2, 2 + edits):
        _edit(ledger, number)
        reloads.append(seconds(server.page))
        if extension:
            started = time.perf_counter()
            text = server.ask("how much did I spend at Corner shop?")["text"]
            answers.append(time.perf_counter() - started)
            if f" {number}.00 USD" not in text:
                raise RuntimeError(f"a stale figure: {text}")
    for question in QUESTIONS if extension else ():
        server.ask(question)
    return {"reload": median(reloads), "megabytes": _megabytes(), "answer": median(answers or [0])}


def growth(ledger: Path) -> Figures:
    """Megabytes that a second ledger adds, and that 50 reloads add to the first five."""
    server = _Fava(ledger, extension=True, copies=2)
    sizes = []
    for copy in range(2):
        server.ask(_WARM_UP[1], copy)
        sizes.append(_megabytes())
    for number in range(55):
        _edit(ledger, number)
        server.page()
        server.ask(QUESTIONS[number % 5 * 7])
        if number in (4, 54):
            sizes.append(_megabytes())
    return {"second ledger": sizes[1] - sizes[0], "reloads": sizes[3] - sizes[2], "of": sizes[2]}
