"""Labels for the account scorer, IsRel, the chooser and the gate."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from beancount_rag.ledger.books import FLOW_ROOTS, Books
from beancount_rag.linking.chooser import Setting, legs_of, link_features
from beancount_rag.linking.link import Link, Phrase
from beancount_rag.linking.phrases import Group
from beancount_rag.planning.understanding import sources_of
from beancount_rag.retrieval.gate import gate_features
from beancount_rag.retrieval.relevance import NEAR, WIDENED, retrieve
from beancount_rag.scorer import matrix
from router.query import Condition
from training.bench import Bench
from training.question_towers import examples
from training.scorers import Labels

#: Each phrase of a question with its setting, and what it truly means.
Case = tuple[str, Setting, Condition]


def _entries(condition: Condition, books: Books) -> set[int]:
    return {leg.transaction_id for leg in legs_of(Link((condition,), "name"), books)}


def _add_accounts(labels: Labels, bench: Bench, phrase: Phrase, truth: Condition) -> None:
    books, features = bench.snapshot.books, bench.snapshot.accounts.features(phrase)
    meant = truth.keys if truth.source == "accounts" else frozenset()
    roots = {books.root(str(account)) for account in meant}
    # "Interest" fits an account under Income as well as one under Expenses: the scope decides.
    alike = np.asarray(features["all words"]) | (np.asarray(features["same"]) > 0.3)
    namesake = alike & [books.root(a) not in (roots or {"expenses"}) for a in books.accounts]
    wanted = np.array([account in meant for account in books.accounts])
    labels.add(bench.part, matrix(features)[~namesake], wanted[~namesake])


def _add_relevance(
    labels: Labels, bench: Bench, phrase: Phrase, truth: Condition, near: float
) -> None:
    snapshot = bench.snapshot
    hits = retrieve(phrase, snapshot.index, snapshot.models, near)
    relevant = _entries(truth, snapshot.books)
    wanted = [snapshot.index.legs[hit][0].transaction_id in relevant for hit in hits.passages]
    if wanted:
        labels.add(bench.part, matrix(hits.features), wanted)


def match_labels(bench: Bench) -> tuple[Labels, Labels]:
    """Which accounts a phrase takes in, and which passages are relevant to it."""
    accounts, relevance = Labels(), Labels()
    linker, books, random = bench.linker(), bench.snapshot.books, bench.random()
    truths = {p.text: p.truth for sample in bench.samples for p in sample.pieces if p.truth}
    for text, truth in truths.items():
        phrase = linker.phrase(text)
        _add_accounts(accounts, bench, phrase, truth)
        is_flow = truth.source == "accounts" and books.root(str(min(truth.keys))) in FLOW_ROOTS
        if truth.source in ("transactions", "payees") or (is_flow and random.random() < 0.25):
            _add_relevance(relevance, bench, phrase, truth, random.choice([NEAR, NEAR, WIDENED]))
    return accounts, relevance


def cases(bench: Bench) -> list[Case]:
    found = []
    asked = [sample for sample in bench.samples if any(piece.truth for piece in sample.pieces)]
    for example in examples(asked, bench.snapshot.models.encoder):
        reading, routes = bench.read(example)
        main = "topic" if example.sample.truths("topic") else "from"
        for piece in example.sample.pieces:
            setting = Setting(
                piece.role, reading.labels, sources_of(routes) if piece.role == main else {}
            )
            if piece.truth:
                found.append((piece.text, setting, piece.truth))
    return found


def _is_right(link: Link, truth: Condition, books: Books) -> bool:
    if not truth.keys or link.is_nothing:
        return not truth.keys and link.is_nothing
    sources = {link.source, truth.source}
    # A search that happens to find just one account's entries is luck: real entries have splits.
    if sources == {"accounts", "transactions"} or (
        sources == {"accounts", "payees"} and link.cover < 0.8
    ):
        return False
    return _entries(link.conditions[0], books) == _entries(truth, books)


def chooser_labels(bench: Bench, every: Iterable[Case]) -> Labels:
    labels = Labels()
    for text, setting, truth in every:
        linker, snapshot = bench.linker(), bench.snapshot
        for retrieved in (False, True):
            links = linker.options(text, retrieve=retrieved)
            rows = link_features(links, linker.phrase(text), setting, snapshot, retrieved=retrieved)
            labels.add(bench.part, rows, [_is_right(link, truth, snapshot.books) for link in links])
    return labels


def gate_labels(bench: Bench, every: Iterable[Case]) -> Labels:
    """A search is needed for what only the entries say, and to be sure a thing is absent."""
    labels = Labels()
    for text, setting, truth in every:
        linker = bench.linker()
        named = linker.readings(Group.of(text), setting, retrieve=False)
        rows = matrix(gate_features(named, linker.phrase(text), setting, bench.snapshot))
        labels.add(bench.part, rows, truth.source == "transactions")
    return labels
