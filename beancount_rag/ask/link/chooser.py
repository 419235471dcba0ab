"""Weighs a phrase's links against each other, in the light of the question and its route."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from beancount_rag.ask.link.link import WAYS, WAYS_IN_PARTS, Link, legs_of
from beancount_rag.ask.link.place import Place
from beancount_rag.ask.link.tax_years import unnumbered_leaf, yearless
from beancount_rag.ask.snapshot import Snapshot
from beancount_rag.index.phrase import Phrase
from beancount_rag.ledger.books import BALANCE_ROOTS, FLOW_ROOTS, ROOTS, Books
from beancount_rag.ledger.legs import Legs, Mask
from beancount_rag.text.words import content_terms


def _branches(link: Link, books: Books) -> int:
    """How many unlike accounts it names."""
    keys = map(str, link.conditions[0].keys) if link.source == "accounts" else ()
    return len({*map(unnumbered_leaf, yearless(books.abridged(keys)))})


def _of_accounts(link: Link, phrase: Phrase, snapshot: Snapshot) -> dict[str, float]:
    """How wholly the phrase says their names, and how well it suits the least suitable."""
    keys = link.conditions[0].keys if link.source == "accounts" else frozenset()
    own = np.array([account in keys for account in snapshot.books.accounts])
    features = snapshot.accounts.features(phrase)
    return {
        f"least {name}": float(np.asarray(features[name])[own].min()) if own.any() else 0
        for name in ("part explained", "inside", "tuned", "contents reworded")
    }


def _missed_elsewhere(link: Link, phrase: Phrase, snapshot: Snapshot) -> float:
    """How well the ledger has, somewhere, a word of the phrase that the link lacks."""
    indexes = snapshot.index.words, snapshot.names.accounts.index
    anywhere = np.max([index.reworded(phrase.text).max(1) for index in indexes], 0).tolist()
    pairs = zip(link.match.things, anywhere, strict=False)
    return max((best - thing.found for thing, best in pairs), default=0)


def _money(legs: Legs, among: Mask) -> float:
    return float(np.abs(legs.sizes[among[legs.ids]]).sum())


def link_features(
    links: Sequence[Link],
    phrase: Phrase,
    place: Place,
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
    fits = [float(not own.isdisjoint(place.roots)) for own in roots]
    expected = books.columns.account.among(books.under(*place.roots))
    whole = _money(books.legs, expected) or 1.0
    by_root = {
        root: float(snapshot.models.taxonomy.of_root(root) @ phrase.meaning.concepts)
        for root in ROOTS
    }
    shared: dict[str, float] = {
        "retrieved": retrieved,
        "words in texts": snapshot.index.words.cover(phrase.terms).best,
        "words in narrations": snapshot.index.narration_words.cover(phrase.terms).best,
        "reworded in texts": float(snapshot.index.words.in_any_words(phrase.text).max()),
        "capitalised": phrase.text[:1].isupper(),
        "generic": not content_terms(phrase.text),
        "digits": any(map(str.isdigit, phrase.text)),
    }
    shared |= phrase.features() | place.features()

    rows = []
    for index, link in enumerate(links):
        others = [i for i in range(len(links)) if i != index]
        overlaps = [int(np.count_nonzero(entries[index] & entries[i])) for i in others]
        own_size = sizes[index]
        row: dict[str, float] = {
            way: link.way == way for way in (*WAYS, *WAYS_IN_PARTS, "nothing")
        } | {
            "likeness": link.likeness,
            "cover": link.cover,
            "whole cover": link.cover > 0.99,
            "name cover": link.name_cover,
            "doubt": min(link.doubt, 2),
            "size": math.log1p(own_size),
            "names": math.log1p(len(link.conditions[0].keys)),
            "branches": min(_branches(link, books), 4),
            "literal": link.way == "text" and link.name_cover == 1,
            "no payees": link.way == "text" and not snapshot.names.catalogues["payees"].names,
            "postings that fit": math.log1p(expected[legs[index].ids].sum()),
            "share of the money": math.sqrt(_money(legs[index], expected) / whole),
            "one entry": own_size == 1,
            "best of its way": link.likeness
            - max(other.likeness for other in links if other.way == link.way),
            "fit": fits[index],
            "root suits the words": sum(by_root[root] for root in roots[index]),
            "route": link.routed,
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
        row |= link.match.features() | _of_accounts(link, phrase, snapshot)
        row["missed, and found elsewhere"] = _missed_elsewhere(link, phrase, snapshot)
        row |= {
            root: link.source == "accounts" and root in roots[index]
            for root in FLOW_ROOTS + BALANCE_ROOTS
        }
        # A rival counts if it selects other entries and suits the query's source as well.
        rivals = [
            links[i]
            for n, i in zip(overlaps, others, strict=True)
            if not 0 < n == own_size == sizes[i] and fits[i] >= fits[index] - 0.3
        ]
        for way in (*WAYS, *WAYS_IN_PARTS):
            row[f"rival {way} cover"] = max((r.cover for r in rivals if r.way == way), default=0)
            row[f"rival {way}"] = max(
                (r.likeness or r.name_cover for r in rivals if r.way == way), default=0
            )
        rows.append(row | shared)
    return rows


def chosen(
    links: Sequence[Link],
    phrase: Phrase,
    place: Place,
    snapshot: Snapshot,
    *,
    retrieved: bool,
) -> list[Link]:
    """The links with their scores, best first."""
    features = link_features(links, phrase, place, snapshot, retrieved=retrieved)
    scores = snapshot.models.scorer("chooser").of_each(features)[:, 1].tolist()
    scored = (replace(link, score=score) for link, score in zip(links, scores, strict=True))
    return sorted(scored, key=lambda link: -link.score)
