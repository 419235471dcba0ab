"""The names of a ledger that bear on a question, few enough for a small model's context."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import numpy as np
from beancount.core import data

from beancount_rag.ask.link.options import nearest_names
from beancount_rag.ask.snapshot import Snapshot
from beancount_rag.history.inventory import Kind, metadata_by_use, names_by_use
from beancount_rag.history.taught import Taught
from beancount_rag.index.names import Catalogue
from beancount_rag.index.phrase import Phrase
from beancount_rag.reflection import Json
from beancount_rag.text.words import fold

#: The bytes that each list may take.
_ROOM = {"accounts": 2200, "payees": 600}
_LITTLE_ROOM, _LONGEST = 250, 150
#: How many accounts are taken for their words, and how many for their meaning.
_NAMED, _NEAREST = 25, 12


def _having_words(phrase: Phrase, catalogue: Catalogue) -> list[str]:
    """The names that share a word with the phrase, by how rare the shared words are."""
    index, scores = catalogue.index, np.zeros(len(catalogue.names))
    for term in dict.fromkeys(phrase.terms if catalogue.names else ()):
        scores += index.rarity(term) * index.cover([term]).phrase
    return [catalogue.names[row] for row in np.argsort(-scores, kind="stable") if scores[row] > 0]


def _fitting(kind: str, names: Iterable[str]) -> Iterator[str]:
    room = _ROOM.get(kind, _LITTLE_ROOM)
    for name in dict.fromkeys(name for name in names if len(name) <= _LONGEST):
        if (room := room - len(name.encode(errors="replace")) - 3) < 0:
            return
        yield name


def relevant_names(phrase: Phrase, snapshot: Snapshot, taught: Taught) -> Json:
    """The names that the phrase has or means, then the most used, by kind. No amounts."""
    books, catalogues = snapshot.books, snapshot.names.catalogues
    kinds: list[Kind] = ["payees", "tags", "links", "commodities"]
    lists: dict[str, Iterable[str]] = {
        "accounts": [
            *_having_words(phrase, snapshot.names.accounts)[:_NAMED],
            *nearest_names(phrase, snapshot, _NEAREST),
            *names_by_use("accounts", books),
        ],
        **{k: [*_having_words(phrase, catalogues[k]), *names_by_use(k, books)] for k in kinds},
        "metadata_keys": [*metadata_by_use(books), *snapshot.names.fields],
        "metadata": _having_words(phrase, catalogues["metadata"]),
        "event_types": (event.type for event in books.of_type(data.Event)),
    }
    found: Json = {kind: sorted(_fitting(kind, names)) for kind, names in lists.items()}
    roles = snapshot.accounts.roles(taught.roles)
    found["accounts"] = [f"{a} ({roles[a]})" if a in roles else a for a in found["accounts"]]
    found["phrases_defined_by_the_owner"] = {
        words: {alias.source: [*alias.names]}
        for words, alias in taught.aliases.items()
        if fold(words) in fold(phrase.text)
    }
    return {kind: names for kind, names in found.items() if names}
