"""A phrase of the question, and one thing in the ledger that it may stand for."""

from __future__ import annotations

from dataclasses import dataclass, field

from beancount_rag.ask.link.matches import Match
from beancount_rag.ledger.books import Books
from beancount_rag.ledger.legs import Legs
from beancount_rag.query.mirror.recompute import matching_legs
from beancount_rag.query.tree import About, Expression
from router.query import Condition, Query

#: How a link was made.
WAYS = ("name", "meaning", "payees", "tags", "links", "metadata", "commodities", "text")
WAYS_IN_PARTS = ("listed", "cut")


@dataclass(frozen=True)
class Link:
    """One meaning of a phrase: `conditions` on the mirror, and the same as a query's `filters`."""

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
    #: The router's probability for its collection.
    routed: float = 1.0
    filters: tuple[Expression, ...] = ()
    match: Match = field(default_factory=Match)

    @property
    def source(self) -> str:
        """The collection where its route starts."""
        return source_of(self.conditions)

    @property
    def words(self) -> str:
        """The phrase."""
        return " ".join(condition.words for condition in self.conditions)

    @property
    def is_nothing(self) -> bool:
        """Whether some part of it matches nothing in the ledger."""
        return any(not condition.keys for condition in self.conditions)


def source_of(conditions: tuple[Condition, ...]) -> str:
    """The collection of the most particular condition. Without any, a root account is given."""
    source = (
        min(conditions, key=lambda c: c.source == "accounts").source if conditions else "accounts"
    )
    return "transactions" if source == "postings" else source


def nothing(words: str) -> Link:
    """The link that says that these words are not in the ledger."""
    return Link(
        (Condition("transactions", frozenset(), words=words),),
        "nothing",
        filters=(About(words, unmatched=True),),
    )


def legs_of(link: Link, books: Books) -> Legs:
    """The postings that a link selects."""
    return matching_legs(Query(link.conditions), books)
