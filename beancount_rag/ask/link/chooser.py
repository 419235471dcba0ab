"""Weighs a phrase's links against each other, in the light of the question and its route."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from beancount_rag.ask.link.link import WAYS, Link
from beancount_rag.ask.snapshot import Snapshot
from beancount_rag.index.phrase import Phrase
from beancount_rag.ledger.books import BALANCE_ROOTS, FLOW_ROOTS, ROOTS, Books, Root
from beancount_rag.ledger.legs import Legs
from beancount_rag.models.labels import HELD_KINDS, PICK_KINDS
from beancount_rag.query.mirror.recompute import matching_legs
from router.query import Query

_ROOTS_OF_SCOPE: dict[str, tuple[Root, ...]] = {
    "spend": ("expenses",),
    "income": ("income",),
    "net": FLOW_ROOTS,
    "debts": ("liabilities",),
    **dict.fromkeys(("into", "out", "worth"), BALANCE_ROOTS),
    **dict.fromkeys(("assets", "receivable", "cash", "investments"), ("assets",)),
}


@dataclass(frozen=True)
class PhraseContext:
    """The role of a phrase and the kind of question it is in."""

    role: str
    labels: Mapping[str, Mapping[str, float]]
    #: The router's probability for each collection as the source.
    sources: Mapping[str, float]

    def kind(self, kinds: Sequence[str]) -> float:
        """The probability that the question is of one of these kinds."""
        return sum(self.labels["kind"][kind] for kind in kinds)

    def fit(self, roots: set[Root]) -> float:
        """The chance that the question's scope lies in these roots."""
        scopes = self.labels["scope"]
        return sum(scopes[s] for s, own in _ROOTS_OF_SCOPE.items() if not roots.isdisjoint(own))


def legs_of(link: Link, books: Books) -> Legs:
    """The postings that a link selects."""
    return matching_legs(Query(link.conditions), books)


def link_features(
    links: Sequence[Link],
    phrase: Phrase,
    context: PhraseContext,
    snapshot: Snapshot,
    *,
    retrieved: bool,
) -> list[dict[str, float]]:
    """What the chooser knows of each link."""
    books = snapshot.books
    legs = [legs_of(link, books) for link in links]
    entries, sizes = (
        [own.transaction_mask for own in legs],
        [len(own.transaction_ids) for own in legs],
    )
    roots = [set(map(books.root, own.accounts.used())) for own in legs]
    for link, own in zip(links, roots, strict=True):
        if link.source == "accounts":
            own.add(books.root(str(min(link.conditions[0].keys))))
    fits = [context.fit(own) for own in roots]
    by_root = {
        root: float(snapshot.models.taxonomy.of_root(root) @ phrase.meaning.concepts)
        for root in ROOTS
    }
    shared: dict[str, float] = {
        "retrieved": retrieved,
        "paid from": context.role == "from",
        "main": context.role == "topic",
        "held": context.kind(HELD_KINDS),
        "holdings": context.kind(("units", "cost", "gain", "price")),
        "picks": context.kind(PICK_KINDS),
        "any scope": context.labels["scope"]["any"],
        "by payee": context.labels["group"]["payee"],
        "words in texts": snapshot.index.words.cover(phrase.terms).best,
        "words in narrations": snapshot.index.narration_words.cover(phrase.terms).best,
        "reworded in texts": float(snapshot.index.words.in_any_words(phrase.text).max()),
        "counts": context.kind(("count", "rank", "average", "breakdown")),
        "owed": context.labels["scope"]["receivable"] + context.labels["scope"]["debts"],
    } | phrase.features()

    rows = []
    for index, link in enumerate(links):
        others = [i for i in range(len(links)) if i != index]
        overlaps = [int(np.count_nonzero(entries[index] & entries[i])) for i in others]
        own_size = sizes[index]
        row: dict[str, float] = {way: link.way == way for way in WAYS} | {
            "likeness": link.likeness,
            "cover": link.cover,
            "whole cover": link.cover > 0.99,
            "name cover": link.name_cover,
            "doubt": min(link.doubt, 2),
            "size": math.log1p(own_size),
            "names": math.log1p(len(link.conditions[0].keys)),
            "branches": min(len(books.abridged(map(str, link.conditions[0].keys))), 4)
            if link.source == "accounts"
            else 0,
            "literal": link.way == "text" and link.name_cover == 1,
            "no payees": link.way == "text" and not snapshot.names.catalogues["payees"].names,
            "held elsewhere": shared["held"] * (link.source not in ("accounts", "commodities")),
            "one entry": own_size == 1,
            "best of its way": link.likeness
            - max(other.likeness for other in links if other.way == link.way),
            "fit": fits[index],
            "root suits the words": sum(by_root[root] for root in roots[index]),
            "route": context.sources.get(link.source, 0),
            "agreed": max(
                (n / (own_size + sizes[i] - n) for n, i in zip(overlaps, others, strict=True) if n),
                default=0,
            ),
            "part of another": any(
                0 < n == own_size < sizes[i] for n, i in zip(overlaps, others, strict=True)
            ),
            "holds another": any(
                0 < n == sizes[i] < own_size for n, i in zip(overlaps, others, strict=True)
            ),
            "surer twin": max(
                (
                    link.doubt - links[i].doubt
                    for i in others
                    if links[i].source == link.source and roots[i] == roots[index]
                ),
                default=0,
            ),
        }
        row |= {
            root: link.source == "accounts" and root in roots[index]
            for root in FLOW_ROOTS + BALANCE_ROOTS
        }
        # A rival counts if it selects other entries and suits the question's scope as well.
        rivals = [
            links[i]
            for n, i in zip(overlaps, others, strict=True)
            if not 0 < n == own_size == sizes[i] and fits[i] >= fits[index] - 0.3
        ]
        for way in WAYS[:-1]:
            row[f"rival {way} cover"] = max((r.cover for r in rivals if r.way == way), default=0)
            row[f"rival {way}"] = max(
                (r.likeness or r.name_cover for r in rivals if r.way == way), default=0
            )
        rows.append(row | shared)
    return rows


def chosen(
    links: Sequence[Link],
    phrase: Phrase,
    context: PhraseContext,
    snapshot: Snapshot,
    *,
    retrieved: bool,
) -> list[Link]:
    """The links with their scores, best first."""
    features = link_features(links, phrase, context, snapshot, retrieved=retrieved)
    scores = snapshot.models.scorer("chooser").of_each(features)[:, 1].tolist()
    scored = (replace(link, score=score) for link, score in zip(links, scores, strict=True))
    return sorted(scored, key=lambda link: -link.score)
