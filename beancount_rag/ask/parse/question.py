"""A question as the parser sees it: its words, and the dates, amounts and names they may be."""

from __future__ import annotations

import re
from dataclasses import dataclass
from datetime import date
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from beancount_rag.index.names import Names
from beancount_rag.ledger.books import Books
from beancount_rag.models.parser import HINTS, MAX_TOKENS
from beancount_rag.models.pieces import Pieces
from beancount_rag.text.amounts import AmountMention, find_amounts
from beancount_rag.text.dates import DateMention, find_dates
from beancount_rag.text.fiscal import TAX_YEAR_STARTS
from beancount_rag.text.periods import ONE_DAY
from beancount_rag.text.words import WORD, is_cjk, is_grammar

_OF_TAXES = re.compile(r"tax|steuer|fiscal|\bfy|[税稅]|مالی", re.IGNORECASE)
_TAX_YEAR = re.compile(r"\btax[ -]years?\b", re.IGNORECASE)


@dataclass(frozen=True)
class Word:
    """A word, a sign, or the Chinese characters that share a token."""

    start: int
    end: int
    text: str
    #: None at all for a word past the encoder's reach.
    tokens: tuple[int, ...]


@dataclass(frozen=True)
class Question:
    """A normalised question, on the day and about the books that it is asked."""

    text: str
    words: list[Word]
    today: date
    books: Books
    names: Names

    @property
    def is_bare(self) -> bool:
        """Whether all its words are grammar, as those of "how much was it" are."""
        return all(is_grammar(word.text) for word in self.words)

    def extent(self, first: int, last: int) -> tuple[int, int]:
        """Where these words begin and end in the text."""
        return self.words[first].start, self.words[last].end

    def said(self, first: int, last: int) -> str:
        """The text of these words."""
        return self.text[slice(*self.extent(first, last))]

    @property
    def year_end(self) -> tuple[int, int]:
        """The books' own. Where they name none, a "tax year" is that of their currency."""
        own, start = self.books.fiscal_year_end, TAX_YEAR_STARTS.get(self.books.currency)
        if own != (12, 31) or not start or not _TAX_YEAR.search(self.text):
            return own
        last = date(2001, *start) - ONE_DAY
        return last.month, last.day

    @cached_property
    def dates(self) -> list[DateMention]:
        """All that could be a date. The parser decides which is one."""
        return find_dates(self.text, self.today, self.year_end)

    @cached_property
    def amounts(self) -> list[AmountMention]:
        """All that could be an amount."""
        return find_amounts(self.text, [], self.books.commodities)

    def dates_at(self, start: int, end: int) -> list[DateMention]:
        """The dates that reach into this stretch of the text."""
        return [one for one in self.dates if one.start < end and start < one.end]

    def amounts_at(self, start: int, end: int) -> list[AmountMention]:
        """The amounts that reach into this stretch of the text."""
        return [one for one in self.amounts if one.start < end and start < one.end]

    def words_within(self, start: int, end: int) -> list[int]:
        """The places of the words that begin in this stretch of the text."""
        return [place for place, word in enumerate(self.words) if start <= word.start < end]

    @cached_property
    def tax_years(self) -> list[range]:
        """The words of each period that is given as a tax year or a fiscal one."""
        found = (one for one in self.dates if _OF_TAXES.search(self.text, one.start, one.end))
        inside = (self.words_within(one.start, one.end) for one in found)
        return [range(own[0], own[-1] + 1) for own in inside if own]

    @property
    def masked(self) -> str:
        """The text in lower case, with every date alike and every amount alike."""
        marks = {(one.start, one.end): "$50" for one in self.amounts if not one.bare}
        marks |= {(one.start, one.end): "2020" for one in self.dates}
        text, reached = self.text, len(self.text)
        for (start, end), mark in sorted(marks.items(), reverse=True):
            if end <= reached:
                text, reached = text[:start] + mark + text[end:], start
        return text.lower()

    def _hints(self, word: Word) -> dict[str, float]:
        forms, text = [word.text], self.text
        if is_cjk(word.text) and len(word.text) == 1:
            forms = [text[max(word.start - 1, 0) : word.end], text[word.start : word.end + 1]]
        named = [*map(self.names.hints, forms)]
        return {kind: max(own[kind] for own in named) for kind in named[0]} | {
            "date": bool(self.dates_at(word.start, word.end)),
            "amount": bool(self.amounts_at(word.start, word.end)),
            "capitalised": word.text[0].isupper() and word.start > 0,
            "capitals": word.text.isupper() and len(word.text) > 1,
        }

    @cached_property
    def hints(self) -> NDArray[np.float32]:
        """A row of `HINTS` for the ledger as a whole, and then one for each word."""
        rows = [self.names.shape, *map(self._hints, self.words)]
        return np.array([[row.get(name, 0) for name in HINTS] for row in rows], np.float32)


def words_of(text: str, pieces: Pieces) -> list[Word]:
    """The shortest runs of words that no token reaches out of."""
    lower = "".join(low if len(low := sign.lower()) == 1 else sign for sign in text)
    tokens = pieces.encode([lower], MAX_TOKENS)[0]
    waiting = [*zip(tokens.ids, tokens.offsets, strict=True)][-2:0:-1]
    words: list[Word] = []
    reach = 0
    for found in WORD.finditer(text):
        start, own = found.start(), tuple[int, ...]()
        if start < reach:
            start, own = words[-1].start, words.pop().tokens
        while waiting and waiting[-1][1][0] < found.end():
            token, (_, reach) = waiting.pop()
            own += (token,)
        words.append(Word(start, found.end(), text[start : found.end()], own))
    return words
