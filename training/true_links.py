"""The links that a question's truth gives, as conditions of a query."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

import numpy as np

from beancount_rag.ask.link.chooser import legs_of
from beancount_rag.ask.link.filters import filter_of, with_filters
from beancount_rag.ask.link.link import NO_TOPIC, Link
from beancount_rag.ask.link.linker import Linker
from beancount_rag.ask.link.phrases import alternatives
from beancount_rag.ledger.books import Books
from beancount_rag.models.reader import Reading
from beancount_rag.query import tree
from beancount_rag.query.context import Hits
from router.query import Condition, Key
from training.data.questions import Sample

#: Tells a stand-in from a question's own words, which never hold it once they are normalised.
_MARK = "\n"


@dataclass
class TrueLinker(Linker):
    """A linker that also knows the truth.

    No query can name a set of transactions, so each true set gets a `mentions` to stand in for
    it, and a search for that finds just the set.
    """

    _sets: dict[tree.Mentions, Condition] = field(default_factory=dict)

    def sharing_sets(self) -> TrueLinker:
        """A linker for one question, which can still run the true queries before it."""
        return TrueLinker(self.snapshot, _sets=self._sets)

    def search(self, mentions: tree.Mentions) -> Hits:
        if mentions in self._sets:
            return Hits(self._sets[mentions], {})
        return super().search(mentions)

    def _filter(self, truth: Condition) -> tree.Expression:
        if not truth.keys or truth.source not in ("transactions", "postings"):
            return filter_of(truth, self.snapshot.books)
        known = (own for own, condition in self._sets.items() if condition == truth)
        mentions = next(known, tree.Mentions(truth.words + _MARK * (len(self._sets) + 1)))
        self._sets[mentions] = truth
        return mentions

    def true_link(self, sample: Sample, reading: Reading, role: str) -> Link:
        """What the words of one role stand for."""
        truths = sample.truths(role)
        if not truths:
            return NO_TOPIC
        each = [Link((truth,), "name", filters=(self._filter(truth),)) for truth in truths]
        if each[1:] and alternatives(reading, role, self.snapshot.names)[1:]:
            return self.any_of(each)
        return replace(each[0], conditions=truths, filters=tuple(k.filters[0] for k in each))


def planted_link(account: str, words: str, linker: Linker) -> Link:
    """A link from these words to an account, which the linker did not offer."""
    condition = Condition("accounts", frozenset[Key]([account]), words=words)
    return with_filters(Link((condition,), "nothing", score=0.0), linker.snapshot.books)


def selects_alike(one: Link, other: Link, books: Books) -> bool:
    """Whether two links stand for the same postings."""
    if not one.conditions or not other.conditions:
        return one.conditions == other.conditions
    return np.array_equal(legs_of(one, books).ids, legs_of(other, books).ids)
