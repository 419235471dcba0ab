"""Everything among the ledger's names that a phrase may stand for."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from beancount.core.account import leaf
from numpy.typing import NDArray

from beancount_rag.ask.link.filters import with_filters
from beancount_rag.ask.link.link import Link
from beancount_rag.ask.link.matches import Match
from beancount_rag.ask.link.tax_years import of_other_years, unnumbered_leaf
from beancount_rag.ask.snapshot import Snapshot
from beancount_rag.index.names import Names
from beancount_rag.index.phrase import Phrase
from beancount_rag.index.term_index import Floats
from beancount_rag.ledger.books import BALANCE_ROOTS, ROOTS, Books
from beancount_rag.ledger.legs import Mask
from beancount_rag.text.amounts import read_currency
from beancount_rag.text.spellings import TYPO
from beancount_rag.text.words import content_terms, fold, terms
from router.query import Condition, Key

#: The least share of a phrase's words that a name must have, and likeness without any.
LEAST_COVER, LEAST_LIKENESS = 0.45, 0.45
#: The most words that a metadata value may have beyond those of a phrase that names it.
_SPARE_WORDS = 2


def _condition(source: str, names: list[str], phrase: Phrase) -> tuple[Condition]:
    return (Condition(source, frozenset[Key](names), words=phrase.text),)


def _written_out(phrase: Phrase, books: Books) -> list[str]:
    """The accounts under a path, or part of one, such as "food:groceries"."""
    path = f":{fold(phrase.text)}:"
    return [a for a in books.accounts if path in f":{fold(a)}:"] if ":" in phrase.text else []


def _of_a_party(phrase: Phrase, cover: Floats, books: Books) -> Mask:
    """The accounts of what a payee owes or is owed, which may go by a part of its name."""
    own = np.zeros(len(cover), bool)
    for row in np.flatnonzero(cover).tolist():
        account = books.accounts[row]
        name = terms(leaf(account) or "")
        own[row] = books.root(account) in BALANCE_ROOTS and name == phrase.terms[: len(name) or 1]
    return own


def _with_namesakes(chosen: Mask, named: Mask, cover: Floats, books: Books) -> Mask:
    """Words that fit two accounts of one name equally well do not choose between them."""

    def likeness(row: int) -> tuple[str, float]:
        return unnumbered_leaf(books.accounts[row]), round(float(cover[row]), 2)

    own = {*map(likeness, np.flatnonzero(chosen & named).tolist())}
    rows = [row for row in np.flatnonzero(named).tolist() if likeness(row) in own]
    return chosen | np.isin(np.arange(len(chosen)), rows)


def account_links(phrase: Phrase, snapshot: Snapshot) -> Iterator[Link]:
    """Per root, the accounts that have the phrase's words and those that it means."""
    books = snapshot.books
    features = snapshot.accounts.features(phrase)
    belongs, whole = snapshot.models.scorer("accounts").yes(features), features["part explained"]
    words = snapshot.names.accounts.index.cover(phrase.terms)
    cover = snapshot.names.accounts.index.in_any_words(phrase.text)
    if written := _written_out(phrase, books):
        cover = belongs = np.isin(books.accounts, written).astype(np.float32)
    if phrase.text.casefold() in snapshot.names.catalogues["payees"].by_case:
        cover = np.maximum(cover, _of_a_party(phrase, cover, books))
    roots = np.array([books.root(account) for account in books.accounts])
    used = np.array([account in books.legs_in for account in books.accounts])

    is_current = ~np.array(of_other_years(books.accounts, phrase.text), bool)

    for root in ROOTS:
        here = (roots == root) & is_current
        likeliest, fullest = belongs.max(where=here, initial=0), cover.max(where=here, initial=0)
        sets = []
        if fullest >= LEAST_COVER:
            sets += [("name", here & (cover >= fullest - slack)) for slack in (0.01, 0.11)]
            if (in_full := sets[0][1] & (np.asarray(whole) >= TYPO)).any():
                sets.append(("name", in_full))
        if likeliest >= 0.05:
            thresholds = [0.5, 0.85 * likeliest, 0.2] if likeliest >= 0.5 else [0.6 * likeliest]
            likely = (here & (belongs >= least) for least in thresholds)
            sets += [("meaning", snapshot.accounts.with_whole_parents(c, phrase)) for c in likely]
        links: dict[tuple[Condition, ...], Link] = {}
        for way, chosen in sets:
            chosen = _with_namesakes(chosen & here, here & (cover >= LEAST_COVER), cover, books)
            names = [books.accounts[row] for row in np.flatnonzero(chosen)]
            wrongness = np.where(chosen, 1 - belongs, belongs)[here & (used | chosen)]
            link = Link(
                _condition("accounts", names, phrase),
                way,
                float(belongs[chosen].max()),
                float(cover[chosen].min()),
                float(words.text[chosen].max()),
                float(wrongness.max()),
                match=Match.of(phrase, snapshot.names.accounts.index, chosen),
            )
            links.setdefault(link.conditions, link)
        yield from links.values()


def _usual_account(payee: str, snapshot: Snapshot) -> str:
    passages = snapshot.index.passages
    own = np.flatnonzero(passages.payees.codes == bisect_left(passages.payees.names, payee))
    accounts = Counter(passages.accounts.codes[own[np.argsort(passages.example[own])]].tolist())
    return passages.accounts.names[accounts.most_common(1)[0][0]] if accounts else ""


def _same_payee(names: list[str], explained: Floats, snapshot: Snapshot) -> list[str]:
    """Beside an exact name, a longer one is another business if it is booked elsewhere."""
    spellings = snapshot.spellings
    exact = {spellings[name] for name, share in zip(names, explained, strict=True) if share > 0.8}
    if not exact or len(exact) == len(names):
        return names
    accounts = {_usual_account(name, snapshot) for name in exact}
    return [n for n in names if spellings[n] in exact or _usual_account(n, snapshot) in accounts]


def _by_initials(phrase: Phrase, names: list[str]) -> NDArray[np.int64]:
    """Finds #trip-sd for "San Diego"."""
    initials = "".join(term[0] for term in phrase.terms)
    return np.flatnonzero([any(initials in (t, t[:-1]) for t in terms(name)) for name in names])


def _are_labels(shares: Floats, names: Names, phrase: Phrase) -> Mask:
    """Which metadata that has the phrase's words is no remark, which yields to a search."""
    labels = np.zeros(len(shares), bool)
    for row in np.flatnonzero(shares).tolist():
        key, _, value = names.catalogues["metadata"].names[row].partition(": ")
        spare = 0 if key in names.unrepeated_fields else _SPARE_WORDS
        labels[row] = len(content_terms(value)) <= len(phrase.terms) + spare
    return labels


def _catalogue_link(source: str, phrase: Phrase, snapshot: Snapshot) -> Link | None:
    catalogue = snapshot.names.catalogues[source]
    if not catalogue.names:
        return None
    exact = catalogue.by_case.get(phrase.text.lstrip("#^").casefold(), [])
    is_short = len(phrase.terms) == 1
    if (
        source == "commodities"
        and is_short
        and (currency := read_currency(phrase.text, catalogue.names))
    ):
        exact = [currency]
    if exact and source != "payees":
        return Link(_condition(source, exact, phrase), source, 1, 1, 1)

    words = catalogue.index.cover(phrase.terms)
    # In a name, even a small word counts: "Bank of America", "The Home Depot".
    literal = catalogue.index.cover(terms(phrase.text))
    words = literal if literal.best >= words.best and source == "payees" else words
    if source in ("tags", "commodities"):
        words = replace(words, phrase=catalogue.index.in_any_words(phrase.text))
    meanings = snapshot.meanings.get(source)
    alike = meanings.plain @ phrase.meaning.plain if meanings else np.zeros_like(words.phrase)
    if source == "commodities":  # the few letters of a code or a ticker resemble anything
        is_ticker = is_short and phrase.text.isascii() and phrase.text.isupper()
        alike = alike * np.isin(
            catalogue.names, [] if is_ticker else [*snapshot.books.held_at_cost]
        )
    is_in_texts = snapshot.index.words.cover(phrase.terms).best >= words.best
    if source == "metadata" and (is_in_texts or words.best < TYPO):
        labels = _are_labels(words.phrase, snapshot.names, phrase)
        words = replace(words, phrase=words.phrase * labels)
    if words.best >= LEAST_COVER:
        slack = (
            0.21 if source == "payees" and words.best >= TYPO and len(phrase.terms) == 1 else 0.01
        )
        rows = np.flatnonzero(words.phrase >= words.best - slack)
    elif (
        source == "tags"
        and len(phrase.terms) > 1
        and (rows := _by_initials(phrase, catalogue.texts)).size
    ):
        alike = np.maximum(alike, 0.8)
    elif alike.max() >= LEAST_LIKENESS:
        rows = np.flatnonzero(alike >= alike.max() - 0.02)
    else:
        return None
    if source == "commodities":  # in "VHT shares", the ticker decides
        is_spelt = np.isin(catalogue.names, phrase.text.split())[rows]
        rows = rows[is_spelt] if is_spelt.any() else rows
    names = [catalogue.names[row] for row in rows]
    link = Link((), source, float(alike[rows].max()), words.best, float(words.text[rows].max()))
    if source == "payees":
        spellings = snapshot.spellings
        usual = {spellings[name] for name in _same_payee(names, words.text[rows], snapshot)}
        names = [name for name in catalogue.names if spellings[name] in usual]
        link = replace(link, doubt=1 - 1 / len(usual))
    else:
        link = replace(link, doubt=1 - 1 / len(names))
    match = Match.of(phrase, catalogue.index, rows)
    return replace(link, conditions=_condition(source, names, phrase), match=match)


def name_links(phrase: Phrase, snapshot: Snapshot) -> list[Link]:
    """The phrase's links to accounts, payees, tags, links, commodities and metadata."""
    named = (_catalogue_link(source, phrase, snapshot) for source in snapshot.names.catalogues)
    links = [*account_links(phrase, snapshot), *filter(None, named)]
    return [with_filters(link, snapshot.books) for link in links]


def nearest_names(phrase: Phrase, snapshot: Snapshot, count: int = 3) -> list[str]:
    """The accounts to suggest when nothing matches."""
    features = snapshot.accounts.features(phrase)
    closeness = np.asarray(features["own tuned"]) + np.asarray(features["leaf plain"])
    accounts = (snapshot.books.accounts[row] for row in np.argsort(-closeness, kind="stable"))
    return [account for account in accounts if account in snapshot.books.legs_in][:count]
