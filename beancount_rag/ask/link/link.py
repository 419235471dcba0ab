"""A phrase of the question, and one thing in the ledger that it may stand for."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from beancount_rag.models.meanings import SORTS, Meanings
from beancount_rag.text.thesaurus import slots_of
from beancount_rag.text.words import content_terms, fold, terms
from router.query import Condition

#: How a link was made.
WAYS = ("name", "meaning", "payees", "tags", "links", "metadata", "commodities", "text", "nothing")


@dataclass(frozen=True)
class Phrase:
    text: str
    meaning: Meanings

    @property
    def terms(self) -> tuple[str, ...]:
        return content_terms(self.text) or terms(self.text)

    def features(self) -> dict[str, float]:
        slots = slots_of(self.text)
        return dict(zip(SORTS, self.meaning.sorts.tolist(), strict=True)) | {
            "category sureness": float(self.meaning.concepts.max()),
            "has a category": float(self.meaning.concepts.sum()),
            "terms": min(len(self.terms), 4),
            "things": min(len(slots), 4),
            "in the thesaurus": sum(bool(slot.senses) for slot in slots) / max(len(slots), 1),
            "other script": not fold(self.text).isascii(),
        }


@dataclass(frozen=True)
class Link:
    conditions: tuple[Condition, ...]
    way: str
    #: What the linker, IsRel or the embeddings made of it.
    likeness: float = 0.0
    #: The share of the phrase's words that the name has, and of the name's that the phrase has.
    #: For a search, the second is 1 if it found just the entries that have all the words.
    cover: float = 0.0
    name_cover: float = 0.0
    #: How unsure it is where the set ends.
    doubt: float = 0.0
    #: The chance that it is what was meant.
    score: float = 1.0
    #: IsRel by transaction, where retrieval made it.
    relevance: Mapping[int, float] = field(default_factory=dict)
    #: Items of a list that match nothing, beside others that do.
    absent: tuple[str, ...] = ()
    #: Words that were taken to restrict nothing.
    passed_over: tuple[str, ...] = ()

    @property
    def source(self) -> str:
        """Where its route starts."""
        return source_of(self.conditions)

    @property
    def is_nothing(self) -> bool:
        return any(not condition.keys for condition in self.conditions)


def source_of(conditions: tuple[Condition, ...]) -> str:
    """The collection of the most particular condition. Without any, a root account is given."""
    source = (
        min(conditions, key=lambda c: c.source == "accounts").source if conditions else "accounts"
    )
    return "transactions" if source == "postings" else source


def nothing(words: str) -> Link:
    """Not being in the ledger is always an option."""
    return Link((Condition("transactions", frozenset(), words=words),), "nothing")


NO_TOPIC = Link((), "name", 1.0, 1.0, 1.0)
