"""Labels for the account scorer, IsRel, the chooser and the gate."""

from __future__ import annotations

from dataclasses import replace
from random import Random

import numpy as np

from beancount_rag.ask.link import compounds
from beancount_rag.ask.link.chooser import link_features
from beancount_rag.ask.link.gate import gate_features
from beancount_rag.ask.link.hits import NEAR, WIDENED, Search
from beancount_rag.ask.link.lookup import accounts_in
from beancount_rag.index.phrase import Phrase
from beancount_rag.ledger.books import FLOW_ROOTS
from training.bench import ROUTER_FOLDS, Bench, Meant, fold_of
from training.scorers import Labels


def _add_accounts(labels: Labels, bench: Bench, phrase: Phrase, meant: Meant) -> None:
    books, features = bench.snapshot.books, bench.snapshot.accounts.features(phrase)
    accounts = accounts_in(meant.condition, books)
    roots = {*map(books.root, accounts)}
    # "Interest" fits an account under Income as well as one under Expenses: the source decides.
    alike = (np.asarray(features["all reworded"]) > 0.8) | (np.asarray(features["same"]) > 0.3)
    namesake = alike & [books.root(a) not in (roots or {"expenses"}) for a in books.accounts]
    wanted = np.array([account in accounts for account in books.accounts])
    kept = {name: np.broadcast_to(own, wanted.shape)[~namesake] for name, own in features.items()}
    labels.add(bench.part, kept, wanted[~namesake])


def _add_relevance(labels: Labels, bench: Bench, phrase: Phrase, meant: Meant, near: float) -> None:
    snapshot = bench.snapshot
    search = Search(phrase, snapshot.index, snapshot.models.taxonomy)
    if (hits := search.hits(near)).size:
        relevant = meant.legs.transaction_ids if meant.legs else ()
        wanted = np.isin(snapshot.index.passages.example[hits], relevant)
        labels.add(bench.part, search.features(hits), wanted)


def match_labels(bench: Bench) -> tuple[Labels, Labels]:
    """Which accounts a phrase takes in, and which passages are relevant to it."""
    accounts, relevance, random = Labels(), Labels(), Random(bench.file.name)
    for meant in {meant.text: meant for meant in bench.phrases}.values():
        phrase, books = bench.linker(meant).phrase(meant.text), bench.snapshot.books
        _add_accounts(accounts, bench, phrase, meant)
        is_flow = any(books.root(a) in FLOW_ROOTS for a in accounts_in(meant.condition, books))
        if meant.route.source in ("transactions", "payees") or (is_flow and random.random() < 0.2):
            _add_relevance(relevance, bench, phrase, meant, random.choice([NEAR, NEAR, WIDENED]))
    return accounts, relevance


def _is_compound(meant: Meant, bench: Bench) -> bool:
    text = meant.text
    return bool(compounds.listed_in(text) or compounds.split_at_name(text, bench.snapshot.names))


def chooser_labels(bench: Bench, *, compound: bool) -> Labels:
    """Labels for the plain phrases, or for those with parts, which need a first chooser."""
    labels, snapshot = Labels(), bench.snapshot
    # The router is too good on its own ledgers, so there the chooser learns to do without it.
    is_unguided = fold_of(bench.file.name) in ROUTER_FOLDS
    for meant in (one for one in bench.phrases if _is_compound(one, bench) == compound):
        linker = replace(bench.linker(meant), is_unguided=is_unguided)
        for retrieved in (False, True):
            links = linker.options(meant.text, meant.place, retrieve=retrieved)
            phrase = linker.phrase(meant.text)
            rows = link_features(links, phrase, meant.place, snapshot, retrieved=retrieved)
            for link, features in zip(links, rows, strict=True):
                labels.add(bench.part, features, bench.is_right(link, meant))
    return labels


def gate_labels(bench: Bench) -> Labels:
    """A search is needed for what only the entries say, and to be sure a thing is absent."""
    labels = Labels()
    for meant in (one for one in bench.phrases if not _is_compound(one, bench)):
        linker = bench.linker(meant)
        named = linker.scored(meant.text, meant.place, retrieve=False)
        features = gate_features(named, linker.phrase(meant.text), meant.place, bench.snapshot)
        is_named = any(bench.is_right(link, meant) for link in named if not link.is_nothing)
        labels.add(bench.part, features, meant.route.source == "transactions" and not is_named)
    return labels
