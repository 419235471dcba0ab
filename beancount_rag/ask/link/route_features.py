"""Where in the ledger a phrase occurs, and what the parser says is asked of it.

The words alone cannot settle a route: "taxis" is an account in one ledger, and a few entries under
Travel in the next.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from beancount_rag.ask.link.place import Place
from beancount_rag.ask.link.route_wording import Wording
from beancount_rag.ask.snapshot import Snapshot
from beancount_rag.index.phrase import Phrase
from beancount_rag.index.term_index import TermIndex
from beancount_rag.ledger.books import ROOTS
from beancount_rag.models.meanings import SORTS
from beancount_rag.text.spellings import TYPO
from beancount_rag.text.words import content_terms, terms
from router.model import CHOICES, Observation

_OF_PHRASE = (*SORTS, "category sureness", "has a category", "terms")
#: The features of the likeliest account that tell "is it" from "holds it".
_OF_BEST_ACCOUNT = ("same", "inside", "broader", "near", "contents inside", "tuned", "leaf plain")


def _spelt(name: str, index: TermIndex, wanted: Sequence[str]) -> dict[str, float]:
    cover = index.cover(wanted)
    fullest = cover.phrase >= max(cover.best, 0.01)
    return {
        f"{name} cover": cover.best,
        f"{name} spelt": cover.best >= TYPO,
        f"{name} explained": float(cover.text.max(where=fullest, initial=0)),
        f"{name} matches": math.log1p(fullest.sum()) * cover.best / 2,
    }


def _as_account(phrase: Phrase, ledger: Snapshot) -> dict[str, float]:
    books, features = ledger.books, ledger.accounts.features(phrase)
    belongs = ledger.models.scorer("accounts").yes(features)
    best, roots = int(belongs.argmax()), np.array([*map(books.root, books.accounts)])
    return (
        {
            "account": float(belongs[best]),
            "account odds": float(np.log((belongs[best] + 1e-3) / (1.001 - belongs[best]))) / 4,
            "accounts": math.log1p(belongs.sum()),
        }
        | {root: float(belongs.max(where=roots == root, initial=0)) for root in ROOTS}
        | {name: float(np.asarray(features[name])[best]) for name in _OF_BEST_ACCOUNT}
    )


def _of_phrase(phrase: Phrase, ledger: Snapshot) -> dict[str, float]:
    names, text = ledger.names, phrase.text
    indexes = {source: catalogue.index for source, catalogue in names.catalogues.items()}
    indexes |= {"accounts": names.accounts.index, "narrations": ledger.index.narration_words}
    own = phrase.features()
    features = {name: own[name] for name in _OF_PHRASE} | _as_account(phrase, ledger)
    for name, index in indexes.items():
        features |= _spelt(name, index, phrase.terms)
    for source in ("tags", "commodities"):
        alike = ledger.meanings[source].plain @ phrase.meaning.plain
        features[f"{source} likeness"] = float(alike.max(initial=0))
    return features | {
        "whole payee": indexes["payees"].cover(terms(text)).best,
        "generic": not content_terms(text),
        "tag mark": text.startswith("#"),
        "link mark": text.startswith("^"),
        "path": ":" in text,
        "capitals": text.isupper(),
        "capitalised": text[:1].isupper(),
        "digits": any(map(str.isdigit, text)),
        "latin": text.isascii(),
    }


def observe(phrase: Phrase, place: Place, wording: Wording, ledger: Snapshot) -> Observation:
    """What the router is told of one phrase of a question."""
    targets = np.array([wording.targets.get(str(name), 0) for name in CHOICES["target"]]) + 1e-4
    facts = place.features() | {"has payees": ledger.names.shape["payees"]}
    chances = (targets / targets.sum()).astype(np.float32)
    return Observation(wording.grams(phrase.text), chances, facts, _of_phrase(phrase, ledger))
