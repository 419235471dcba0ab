"""Which words of a phrase are in the names or texts that it was linked to."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from beancount_rag.index.phrase import Phrase
from beancount_rag.index.term_index import NARROWER, TermIndex
from beancount_rag.ledger.legs import Ids, Mask
from beancount_rag.models.meanings import SORTS
from beancount_rag.text.thesaurus import slots_of


class Thing(NamedTuple):
    """One thing that a phrase names, and how well the linked texts have it, in any wording."""

    words: str
    is_common: bool
    found: float

    @property
    def is_missed(self) -> bool:
        """Whether they lack it, or have only a word that begins like it."""
        return self.found < NARROWER - 0.01


@dataclass(frozen=True)
class Match:
    """How a phrase's words are found. The default is that of an exact name."""

    things: tuple[Thing, ...] = ()
    #: The share of its words that are there as they are spelt.
    spelt: float = 1.0
    #: The chance that the phrase is the name of a business.
    merchant: float = 0.0

    @classmethod
    def of(cls, phrase: Phrase, index: TermIndex, rows: Ids | Mask) -> Match:
        """The match with these rows of an index, on average."""
        found = index.reworded(phrase.text)[:, rows].mean(1).tolist()
        named = zip(slots_of(phrase.text), found, strict=False)
        return cls(
            tuple(Thing(slot.text, slot.is_common, share) for slot, share in named),
            float(index.cover(phrase.terms).phrase[rows].mean()),
            float(phrase.meaning.sorts[SORTS.index("merchant")]),
        )

    def features(self) -> dict[str, float]:
        """What the chooser and the critic know of it."""
        found = [thing.found for thing in self.things] or [1.0]
        return {
            "weakest thing": min(found),
            "best thing": max(found),
            "last thing": found[-1],
            "weakest name": min((t.found for t in self.things if not t.is_common), default=1.0),
            "spelt": self.spelt,
            "merchant not spelt": self.merchant * (1 - self.spelt),
        }
