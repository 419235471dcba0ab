"""A phrase of the question, and one thing in the ledger that it may stand for."""

from __future__ import annotations

from dataclasses import dataclass

from beancount_rag.query.tree import About, Expression
from router.query import Condition

#: How a link was made.
WAYS = ("name", "meaning", "payees", "tags", "links", "metadata", "commodities", "text", "nothing")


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
    #: Items of a list that match nothing, beside others that do.
    absent: tuple[str, ...] = ()
    #: Words that were taken to restrict nothing.
    passed_over: tuple[str, ...] = ()
    filters: tuple[Expression, ...] = ()

    @property
    def source(self) -> str:
        """The collection where its route starts."""
        return source_of(self.conditions)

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


NO_TOPIC = Link((), "name", 1.0, 1.0, 1.0)
