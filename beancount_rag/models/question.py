"""A question as the models see it: dates and amounts masked, the ledger's names hinted."""

from __future__ import annotations

from dataclasses import dataclass

from torch import Tensor

from beancount_rag.text.amounts import AmountMention
from beancount_rag.text.dates import DateMention
from beancount_rag.text.words import is_filler

#: One for each kind of name that `Names.hints` looks a word up in.
NAME_HINTS = 10
HINTS = NAME_HINTS + 7
#: The hints that say a word is part of an account, payee or tag.
NAMED_HINTS = slice(6)
FLOW_HINTS = slice(2)


@dataclass(frozen=True)
class Word:
    """A word of a question, or a whole date or amount."""

    start: int
    end: int
    text: str
    mention: DateMention | AmountMention | None = None

    @property
    def masked(self) -> str:
        """The word as the models see it: every date alike, and every amount alike."""
        if isinstance(self.mention, DateMention):
            return "before" if self.mention.earlier else "2020"
        return "$50" if self.mention and not self.mention.bare else self.text.lower()

    @property
    def shape(self) -> list[float]:
        """The hints that tell what sort of date, amount or filler it is."""
        day = self.mention if isinstance(self.mention, DateMention) else None
        amount = self.mention if isinstance(self.mention, AmountMention) else None
        return [
            day is not None,
            bool(day and day.period and day.period.first is None),
            bool(day and day.parts),
            bool(day and (day.earlier or day.later)),
            bool(amount and not amount.bare),
            bool(amount and amount.low != amount.high),
            self.mention is None and is_filler(self.text),
        ]


@dataclass(frozen=True)
class Question:
    """A question's words, its masked text, and how the two map to tokens."""

    text: str
    words: list[Word]
    masked: str
    #: For each token of `masked`, the word it belongs to, or None.
    owners: list[int | None]
    #: For each word, its tokens. One token may cover several Chinese characters.
    tokens: list[list[int]]
    hints: Tensor
