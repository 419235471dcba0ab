"""The ledger's passages, searchable by meaning (FAISS) and by words."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from beancount_rag.index.names import below_root
from beancount_rag.index.passages import Passages, embeddable
from beancount_rag.index.term_index import Floats, TermIndex
from beancount_rag.ledger.books import Books
from beancount_rag.ledger.legs import Coded, Ids, Mask
from beancount_rag.models.encoder import WIDTH
from beancount_rag.models.meanings import Meanings
from beancount_rag.recent import Recent
from beancount_rag.text.words import is_cjk, readable

if TYPE_CHECKING:
    import faiss

Understand = Callable[[Sequence[str]], Meanings]


def account_text(account: str) -> str:
    """An account's name as it is embedded."""
    return readable(" ".join(below_root(account).split(":")[-3:]))


@dataclass(frozen=True)
class Column:
    """For each passage, the row of `meanings` that holds one of its texts."""

    rows: Ids
    present: Mask


def _word_index(*columns: Coded, names: bool = False) -> TermIndex:
    starts = np.cumsum([0, *(len(column.names) for column in columns)])
    parts = [start + column.codes for start, column in zip(starts, columns, strict=False)]
    return TermIndex([text for c in columns for text in c.names], names=names, parts=parts)


class TextIndex:
    """A ledger's passages, with their embeddings and their word indexes."""

    def __init__(self, books: Books, understand: Understand) -> None:
        self._transactions = books.transactions
        self.passages = passages = Passages(books)
        said = [
            (passages.payees, [*map(embeddable, passages.payees.names)]),
            (passages.narrations, [*map(embeddable, passages.narrations.names)]),
            (passages.accounts, [*map(account_text, passages.accounts.names)]),
        ]
        #: What `meanings` has a row for.
        self.texts = sorted({text for _, texts in said for text in texts})
        self.meanings = understand(self.texts)
        row_of = {text: row for row, text in enumerate(self.texts)}
        has_meaning = self.meanings.known & np.array([*map(bool, self.texts)])
        self.payees, self.narrations, self.accounts = (
            Column(rows := np.array([*map(row_of.get, texts)])[column.codes], has_meaning[rows])
            for column, texts in said
        )
        self.words = _word_index(passages.payees, passages.narrations, names=True)
        self.narration_words = _word_index(passages.narrations)
        self._cosines: Recent[tuple[Floats, Floats]] = Recent(8)

    @cached_property
    def context_words(self) -> TermIndex:
        """A word index that also has each passage's account and tags."""
        passages = self.passages
        accounts = Coded([*map(below_root, passages.accounts.names)], passages.accounts.codes)
        tags = [" ".join(sorted(entry.tags or ())) for entry in self._transactions]
        marks = Coded.of(tags).at(passages.example)
        return _word_index(passages.payees, passages.narrations, accounts, marks)

    @cached_property
    def in_cjk(self) -> Mask:
        """For each passage, whether its narration is in Chinese, Japanese or Korean script."""
        narrations = self.passages.narrations
        return np.array([*map(is_cjk, narrations.names)])[narrations.codes]

    @cached_property
    def _faiss(self) -> faiss.IndexFlatIP:
        import faiss  # most questions search no entries

        index = faiss.IndexFlatIP(2 * WIDTH)
        index.add(np.hstack([self.meanings.plain, self.meanings.tuned]))
        return index

    def cosines(self, phrase: Meanings) -> tuple[Floats, Floats]:
        """The phrase's cosine with each text, by the plain embeddings and by the tuned ones."""
        own = self.meanings
        return self._cosines.get(
            phrase.plain.tobytes(), lambda: (own.plain @ phrase.plain, own.tuned @ phrase.tuned)
        )

    def likeness(self, phrase: Meanings) -> Floats:
        """For each passage, how close the nearer of its payee and narration is."""
        alike = np.add(*self.cosines(phrase)) / 2
        nearer: Floats = np.maximum(
            *(alike.take(c.rows) * c.present for c in (self.payees, self.narrations))
        )
        return nearer

    def near(self, phrase: Meanings, least: float) -> Mask:
        """The passages with a text at least this similar. A total needs all, not the top few."""
        import faiss

        query = (np.hstack([phrase.plain, phrase.tuned])[None] / 2).astype(np.float32)
        # One query gains nothing from threads, and theirs would spin against the encoder's.
        faiss.omp_set_num_threads(1)
        close = np.zeros(len(self.texts), bool)
        close[self._faiss.range_search(query, least)[2]] = True
        hits: Mask = close.take(self.payees.rows) & self.payees.present
        return hits | (close.take(self.narrations.rows) & self.narrations.present)
