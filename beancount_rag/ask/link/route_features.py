"""Where in the ledger a question's topic occurs, and what the reader says it asks for.

The words alone cannot settle a route: "taxis" is an account in one ledger, and a few entries under
Travel in the next.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from beancount_rag.ask.link.linker import Linker
from beancount_rag.ask.link.phrases import Group, alternatives, split_at_name
from beancount_rag.ask.link.route_wording import grams_of
from beancount_rag.ask.link.routes import route_of
from beancount_rag.ask.snapshot import Snapshot
from beancount_rag.index.names import Names
from beancount_rag.index.phrase import Phrase
from beancount_rag.index.term_index import Floats, TermIndex
from beancount_rag.ledger.books import ROOTS
from beancount_rag.models.labels import HEADS, HELD_KINDS, LINKED_ROLES, PICK_KINDS
from beancount_rag.models.meanings import SORTS
from beancount_rag.models.question import NAME_HINTS
from beancount_rag.models.reader import Reading
from beancount_rag.text.spellings import TYPO
from beancount_rag.text.words import content_terms, terms
from router.model import CHOICES, PHRASES, Observation

_TARGETS = np.array(
    [
        [CHOICES["target"].index(route_of(kind, group, ()).target) for group in HEADS["group"]]
        for kind in HEADS["kind"]
    ]
)
_UNROUTED = np.isin(HEADS["kind"], ("same", "off"))
_OF_PHRASE = (*SORTS, "category sureness", "has a category", "terms")
#: The features of the likeliest account that tell "is it" from "holds it".
_OF_BEST_ACCOUNT = ("same", "inside", "broader", "near", "contents inside", "tuned", "leaf plain")


def _targets(reading: Reading) -> Floats:
    """The chance of each target, by the reader's kinds and groups."""
    kinds, groups = (np.array([*reading.labels[head].values()]) for head in ("kind", "group"))
    chances = np.outer(np.where(_UNROUTED, 0, kinds), groups)
    summed = np.bincount(_TARGETS.ravel(), chances.ravel(), len(CHOICES["target"])) + 1e-6
    targets: Floats = (summed / summed.sum()).astype(np.float32)
    return targets


def _of_question(reading: Reading, groups: list[Group], ledger: Snapshot) -> dict[str, float]:
    kind, scope = reading.labels["kind"], reading.labels["scope"]
    passed_over = [i for i, (role, _) in enumerate(reading.roles) if role == "none"]
    tokens = [token for index in passed_over for token in reading.question.tokens[index]]
    hinted = reading.question.hints[tokens, :NAME_HINTS].numpy().max(0, initial=0)
    return {
        "has a topic": bool(reading.spans("topic")),
        "paid from": bool(reading.spans("from")),
        "listed": len(groups) > 1,
        "qualified": any(group.parts[1:] for group in groups),
        "passed over": max((reading.role_probability[index] for index in passed_over), default=0),
        "held": sum(kind[name] for name in HELD_KINDS),
        "holdings": sum(kind[name] for name in ("units", "cost", "gain", "price")),
        "picks": sum(kind[name] for name in PICK_KINDS),
        "unpaid": kind["unpaid"],
        "spending": scope["spend"],
        "income": scope["income"],
        "owing": scope["receivable"] + scope["debts"],
        "has payees": bool(ledger.names.catalogues["payees"].names),
    } | {f"passed over name {index}": float(hint) for index, hint in enumerate(hinted)}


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


def phrase_texts(reading: Reading, names: Names) -> list[str]:
    """Every phrase that linking will want a meaning for, so that one pass embeds them all."""
    groups = [group for role in LINKED_ROLES for group in alternatives(reading, role, names)]
    cuts = (text for group in groups for text in split_at_name(group.whole, names) or ())
    return sorted({*cuts, *(text for group in groups for text in (group.whole, *group.parts))})


def observe(reading: Reading, linker: Linker) -> Observation:
    """What the router is told of a question."""
    ledger, names = linker.snapshot, linker.snapshot.names
    groups = alternatives(reading, "topic", names) or alternatives(reading, "from", names)
    sureness = {p: sure for g in groups for p, sure in zip(g.parts, g.sureness, strict=True)}
    # A group in several parts may be one name after all, so it is looked up whole too.
    topics = [*dict.fromkeys([*sureness, *(group.whole for group in groups)])][:PHRASES]
    linker.embed(phrase_texts(reading, names))
    phrases = [
        _of_phrase(linker.phrase(text), ledger)
        | {"sureness": sureness.get(text, 0), "whole": text not in sureness}
        for text in topics
    ]
    return Observation(
        grams_of(reading), _targets(reading), _of_question(reading, groups, ledger), phrases
    )
