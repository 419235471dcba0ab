"""The parts of a query in the words that its sentence has for them."""

from __future__ import annotations

from beancount_rag.query.sentence import Wording
from beancount_rag.query.sentence.conditions import Conditions
from beancount_rag.query.tree import Expression

phrase = Wording().phrase


def condition(test: Expression, preposition: str = "in") -> str:
    """A condition in words, as it would follow a noun: "tagged #rome"."""
    return Conditions(Wording(), preposition=preposition).clause(test).after_noun
