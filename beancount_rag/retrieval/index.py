"""The ledger's texts, searchable by meaning (FAISS) and by words."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import faiss
import numpy as np
from numpy.typing import NDArray

from beancount_rag.ledger.books import FLOW_ROOTS, Books, Leg, user_metadata
from beancount_rag.linking.meanings import Meanings
from beancount_rag.linking.names import below_root
from beancount_rag.linking.term_index import Floats, TermIndex
from beancount_rag.reading.words import readable
from router.encoder import WIDTH

Understand = Callable[[Sequence[str]], Meanings]

_IDENTIFIER = re.compile(r"\S*\d\S*\d\S*")


class Passage(NamedTuple):
    """What many postings may share. Each distinct one is scored once."""

    payee: str
    narration: str
    account: str
    #: The narration is a posting's own text, which stands for that posting alone.
    own: bool


def embeddable(text: str) -> str:
    """Reference numbers mean nothing, and would make every bank text a new one."""
    return readable(_IDENTIFIER.sub(" ", text))


def account_text(account: str) -> str:
    return readable(" ".join(below_root(account).split(":")[-3:]))


def _passages(books: Books) -> dict[Passage, list[Leg]]:
    passages: dict[Passage, list[Leg]] = defaultdict(list)
    for entry, legs in zip(books.transactions, books.legs_of, strict=True):
        if not legs:
            continue
        main = max(legs, key=lambda leg: (books.root(leg.account) in FLOW_ROOTS, abs(leg.number)))
        passages[Passage(entry.payee or "", entry.narration or "", main.account, False)] += legs
        for leg in legs:
            values = user_metadata(leg.posting.meta).values()
            own = " ".join(value for value in values if isinstance(value, str))
            if embeddable(own):
                passages[Passage(entry.payee or "", own, leg.account, True)].append(leg)
    return passages


@dataclass(frozen=True)
class Column:
    """For each passage, the row of `meanings` that holds one of its texts."""

    rows: NDArray[np.int64]
    present: NDArray[np.bool_]


class TextIndex:
    def __init__(self, books: Books, understand: Understand) -> None:
        found = _passages(books)
        self.passages, self.legs = list(found), list(found.values())
        columns = [
            [embeddable(passage.payee) for passage in self.passages],
            [embeddable(passage.narration) for passage in self.passages],
            [account_text(passage.account) for passage in self.passages],
        ]
        row_of = {text: row for row, text in enumerate(sorted({t for c in columns for t in c}))}
        self.meanings = understand(list(row_of))
        self.payees, self.narrations, self.accounts = (
            Column(np.array([row_of[t] for t in c], np.int64), np.array([bool(t) for t in c], bool))
            for c in columns
        )
        self.words = TermIndex([f"{p.payee} {p.narration}" for p in self.passages], names=True)
        self.narration_words = TermIndex([passage.narration for passage in self.passages])
        self.context_words = TermIndex(
            [
                " ".join(
                    [p.payee, p.narration, below_root(p.account), *(legs[0].transaction.tags or ())]
                )
                for p, legs in found.items()
            ]
        )
        self._faiss = faiss.IndexFlatIP(2 * WIDTH)
        self._faiss.add(np.hstack([self.meanings.plain, self.meanings.tuned]))

    def likeness(self, phrase: Meanings) -> Floats:
        """For each passage, how close the nearer of its payee and narration is."""
        alike = (self.meanings.plain @ phrase.plain + self.meanings.tuned @ phrase.tuned) / 2
        nearer: Floats = np.maximum(
            *(alike[c.rows] * c.present for c in (self.payees, self.narrations))
        )
        return nearer

    def near(self, phrase: Meanings, least: float) -> NDArray[np.bool_]:
        """The passages with a text at least this similar. A total needs all, not the top few."""
        query = (np.hstack([phrase.plain, phrase.tuned])[None] / 2).astype(np.float32)
        # One query gains nothing from threads, and theirs would spin against the encoder's.
        faiss.omp_set_num_threads(1)
        close = np.zeros(len(self.meanings.plain), bool)
        close[self._faiss.range_search(query, least)[2]] = True
        hits: NDArray[np.bool_] = close[self.payees.rows] & self.payees.present
        return hits | (close[self.narrations.rows] & self.narrations.present)
