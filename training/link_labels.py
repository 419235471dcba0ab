"""Labels for the account scorer, IsRel, the chooser and the gate."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from beancount_rag.ask.link.chooser import PhraseContext, legs_of, link_features
from beancount_rag.ask.link.gate import gate_features
from beancount_rag.ask.link.hits import NEAR, WIDENED, Search
from beancount_rag.ask.link.link import Link
from beancount_rag.ask.link.phrases import Group
from beancount_rag.ask.link.understanding import sources_of
from beancount_rag.index.phrase import Phrase
from beancount_rag.ledger.books import FLOW_ROOTS, Books
from router.query import Condition
from training.bench import Bench
from training.scorers import Labels

#: The fair readings of a phrase, the likeliest first.
Truths = tuple[Condition, ...]


def _entries(condition: Condition, books: Books) -> set[int]:
    return {leg.transaction_id for leg in legs_of(Link((condition,), "name"), books)}


def _cases(bench: Bench) -> Iterator[tuple[str, PhraseContext, Truths]]:
    for sample, reading, routes in zip(bench.samples, bench.readings, bench.routes, strict=True):
        main = "topic" if sample.truths("topic") else "from"
        for piece in sample.pieces:
            sources = sources_of(routes) if piece.role == main else {}
            if piece.truth:
                context = PhraseContext(piece.role, reading.labels, sources)
                yield piece.text, context, (piece.truth, *piece.others)


def _add_accounts(labels: Labels, bench: Bench, phrase: Phrase, truths: Truths) -> None:
    books, features = bench.snapshot.books, bench.snapshot.accounts.features(phrase)
    meant = next((truth.keys for truth in truths if truth.source == "accounts"), frozenset())
    roots = {books.root(str(account)) for account in meant}
    # "Interest" fits an account under Income as well as one under Expenses: the scope decides.
    alike = (np.asarray(features["all reworded"]) > 0.8) | (np.asarray(features["same"]) > 0.3)
    namesake = alike & [books.root(a) not in (roots or {"expenses"}) for a in books.accounts]
    wanted = np.array([account in meant for account in books.accounts])
    kept = {name: np.broadcast_to(own, wanted.shape)[~namesake] for name, own in features.items()}
    labels.add(bench.part, kept, wanted[~namesake])


def _add_relevance(
    labels: Labels, bench: Bench, phrase: Phrase, truth: Condition, near: float
) -> None:
    snapshot = bench.snapshot
    search = Search(phrase, snapshot.index, snapshot.models.taxonomy)
    hits, relevant = search.hits(near), _entries(truth, snapshot.books)
    wanted = [example in relevant for example in snapshot.index.passages.example[hits].tolist()]
    if wanted:
        labels.add(bench.part, search.features(hits), wanted)


def match_labels(bench: Bench) -> tuple[Labels, Labels]:
    """Which accounts a phrase takes in, and which passages are relevant to it."""
    accounts, relevance = Labels(), Labels()
    linker, books, random = bench.linker(), bench.snapshot.books, bench.random()
    pieces = (piece for sample in bench.samples for piece in sample.pieces)
    for text, truths in {p.text: (p.truth, *p.others) for p in pieces if p.truth}.items():
        phrase, truth = linker.phrase(text), truths[0]
        _add_accounts(accounts, bench, phrase, truths)
        is_flow = truth.source == "accounts" and books.root(str(min(truth.keys))) in FLOW_ROOTS
        if truth.source in ("transactions", "payees") or (is_flow and random.random() < 0.2):
            _add_relevance(relevance, bench, phrase, truth, random.choice([NEAR, NEAR, WIDENED]))
    return accounts, relevance


def _is_right(link: Link, truth: Condition, books: Books) -> bool:
    if not truth.keys or link.is_nothing:
        return not truth.keys and link.is_nothing
    # A search that happens to find just one account's entries is luck: real entries have splits.
    if truth.source == "accounts" and link.source != "accounts" and link.cover < 0.8:
        return False
    if truth.source == link.source == "accounts":
        return truth.keys & books.legs_in.keys() == link.conditions[0].keys & books.legs_in.keys()
    return _entries(link.conditions[0], books) == _entries(truth, books)


def chooser_labels(bench: Bench) -> Labels:
    labels, linker, snapshot = Labels(), bench.linker(), bench.snapshot
    for text, context, truths in _cases(bench):
        for retrieved in (False, True):
            links = linker.options(text, retrieve=retrieved)
            rows = link_features(links, linker.phrase(text), context, snapshot, retrieved=retrieved)
            for link, features in zip(links, rows, strict=True):
                is_right = any(_is_right(link, truth, snapshot.books) for truth in truths)
                labels.add(bench.part, features, is_right)
    return labels


def gate_labels(bench: Bench) -> Labels:
    """A search is needed for what only the entries say, and to be sure a thing is absent."""
    labels, linker = Labels(), bench.linker()
    for text, context, truths in _cases(bench):
        named = linker.readings(Group.of(text), context, retrieve=False)
        features = gate_features(named, linker.phrase(text), context, bench.snapshot)
        labels.add(bench.part, features, all(truth.source == "transactions" for truth in truths))
    return labels
