"""What a ledger says, in passages: the distinct ways in which its postings are described."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from beancount_rag.ledger.books import FLOW_ROOTS, Books
from beancount_rag.ledger.legs import Coded, Ids, Legs, run_starts, user_metadata
from beancount_rag.text.words import MOST_TEXTS, readable

_IDENTIFIER = re.compile(r"\S*\d\S*\d\S*")
_DIGIT = re.compile(r"\d")


@lru_cache(maxsize=MOST_TEXTS)
def embeddable(text: str) -> str:
    """The text without reference numbers, which would make every bank text a new one."""
    return readable(_IDENTIFIER.sub(" ", text) if _DIGIT.search(text) else text)


class _Sayings(NamedTuple):
    """One row for each transaction, and then for each posting that has a text of its own."""

    legs: Ids
    narrations: list[str]
    transactions: int


def _main_legs(books: Books) -> Ids:
    """Of each transaction, its largest income or expense, or else its largest posting."""
    columns = books.columns
    is_flow = columns.account.among(books.under(*FLOW_ROOTS))
    order = np.lexsort((-np.abs(columns.size), ~is_flow, columns.transaction))
    return order[run_starts(columns.transaction)]


def _sayings(books: Books) -> _Sayings:
    main = _main_legs(books)
    narrations = [entry.narration or "" for entry in books.transactions]
    said = [narrations[i] for i in books.columns.transaction[main].tolist()]
    own = {}
    for leg in books.described:
        text = " ".join(v for v in user_metadata(leg.posting.meta).values() if isinstance(v, str))
        if text and embeddable(text):
            own[leg.id] = text
    return _Sayings(np.append(main, [*own]).astype(np.intp), [*said, *own.values()], len(main))


class Passages:
    """The distinct descriptions of a ledger's postings, as arrays with an item for each."""

    def __init__(self, books: Books) -> None:
        columns, sayings = books.columns, _sayings(books)
        narrations = Coded.of(sayings.narrations)
        is_own = np.arange(len(sayings.legs)) >= sayings.transactions
        payees, accounts = columns.payee.at(sayings.legs), columns.account.at(sayings.legs)
        keys = payees.codes * len(narrations.names) + narrations.codes
        keys = (keys * len(accounts.names) + accounts.codes) * 2 + is_own
        _, firsts, passage_of = np.unique(keys, return_index=True, return_inverse=True)
        self.payees, self.narrations = payees.at(firsts), narrations.at(firsts)
        self.accounts = accounts.at(firsts)
        #: The narration is a posting's own text, which stands for that posting alone.
        self.own = is_own[firsts]
        #: The earliest transaction that has it.
        self.example = columns.transaction[sayings.legs[firsts]]
        #: By transaction. One without postings has passage 0.
        self.of_transaction = np.zeros(len(books.transactions), np.intp)
        whole = slice(sayings.transactions)
        self.of_transaction[columns.transaction[sayings.legs[whole]]] = passage_of[whole]
        self._columns = columns
        self._legs = np.append(np.arange(len(books.legs)), sayings.legs[is_own])
        self._passage = np.append(self.of_transaction[columns.transaction], passage_of[is_own])
        #: In postings.
        self.sizes = np.bincount(self._passage)

    def __len__(self) -> int:
        return len(self.own)

    def legs(self, passages: Ids) -> tuple[Legs, Ids]:
        """Their postings, and for each of those its passage."""
        chosen = np.zeros(len(self), bool)
        chosen[passages] = True
        rows = np.flatnonzero(chosen.take(self._passage))
        return Legs(self._columns, self._legs[rows]), self._passage[rows]
