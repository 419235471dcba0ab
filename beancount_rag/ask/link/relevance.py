"""IsRel: which of the retrieved passages are what a phrase is about."""

from __future__ import annotations

import numpy as np

from beancount_rag.ask.link.hits import NEAR, WIDENED, Search
from beancount_rag.ask.link.link import Link
from beancount_rag.ask.link.matches import Match
from beancount_rag.index.phrase import Phrase
from beancount_rag.index.term_index import NARROWER, SYNONYM, Floats
from beancount_rag.index.text_index import TextIndex
from beancount_rag.ledger.legs import Ids, Mask
from beancount_rag.models.loading import Models
from beancount_rag.query.context import Hits
from beancount_rag.query.tree import Mentions, Strictness
from router.query import Condition, Key

RELEVANT = 0.5
#: Below RELEVANT but above this, the best hits still make a doubtful second reading.
POSSIBLE = 0.08
_NEGLIGIBLE, _NAMED = 0.05, 0.9
#: Hits are scored this many at a time, the most promising first, until they are all negligible.
_BATCH = 1500


def _scores(search: Search, hits: Ids, count: int, models: Models) -> Floats:
    """For every passage. One that is no hit has 0."""
    scores = np.zeros(count, np.float32)
    for start in range(0, len(hits), _BATCH):
        batch = hits[start : start + _BATCH]
        scores[batch] = models.scorer("is_rel").yes(search.features(batch))
        if scores[batch[-_BATCH // 2 :]].max() < _NEGLIGIBLE:
            break
    return scores


def _by_meaning(phrase: Phrase, index: TextIndex, models: Models, *, correct: bool) -> Floats:
    search = Search(phrase, index, models.taxonomy)
    for near in (NEAR, WIDENED) if correct else (NEAR,):
        scores = _scores(search, search.hits(near), len(index.passages), models)
        if scores.max() >= RELEVANT:
            break
    return scores


def _by_words(phrase: Phrase, index: TextIndex) -> Floats:
    """IsRel needs embeddings. Without them a passage counts if it has every word, or a synonym."""
    shares = index.words.in_any_words(phrase.text)
    return np.where(shares >= SYNONYM * 0.9, 0.95 * shares, 0).astype(np.float32)


def _hits(phrase: Phrase, scores: Floats, chosen: Mask, index: TextIndex) -> Hits:
    legs, passages = index.passages.legs(np.flatnonzero(chosen))
    # A posting's own text is more exact than its transaction's, which lists everything bought.
    is_own = index.passages.own[passages]
    kept = is_own | ~legs.where(is_own).transaction_mask[legs.transaction_of]
    legs, passages = legs.where(kept), passages[kept]
    relevance = dict(zip(legs.transaction_of.tolist(), scores[passages].tolist(), strict=True))
    keys = frozenset[Key](legs.ids.tolist() if is_own.any() else relevance)
    source = "postings" if is_own.any() else "transactions"
    return Hits(Condition(source, keys, words=phrase.text), relevance)


class Retrieved:
    """The passages that a phrase is about, at each of the language's levels of strictness."""

    def __init__(self, phrase: Phrase, index: TextIndex, models: Models, *, correct: bool) -> None:
        self._phrase, self._index = phrase, index
        if index.meanings.known.all():
            self._scores = _by_meaning(phrase, index, models, correct=correct)
        else:
            self._scores = _by_words(phrase, index)
        literal = index.words.cover(phrase.terms).phrase == 1
        if phrase.is_proper:  # whatever else an entry says, it names this party
            self._scores = np.maximum(self._scores, _NAMED * literal, dtype=np.float32)
        best = self._scores.max()
        self._is_found = best >= (POSSIBLE if correct else RELEVANT)
        least: dict[Strictness, float] = {"usually": 0.7 * best, "loosely": 0.35 * best}
        if best >= RELEVANT:
            least = {"usually": RELEVANT, "strictly": 0.85 * best, "loosely": 0.25}
        self._chosen = {name: (self._scores >= n) & self._is_found for name, n in least.items()}
        self._chosen["literally"] = literal
        self._hits: dict[Strictness, Hits] = {}

    @property
    def is_guess(self) -> bool:
        """Whether there are hits, and some of them lack the phrase in any of its wordings."""
        shares = self._index.words.in_any_words(self._phrase.text)[self._chosen["usually"]]
        return bool(shares.size) and bool(shares.min() < NARROWER * 0.9)

    def hits(self, strictness: Strictness) -> Hits:
        """The postings or transactions that are relevant at this strictness."""
        if strictness not in self._hits:
            chosen = self._chosen.get(strictness, self._chosen["usually"])
            self._hits[strictness] = _hits(self._phrase, self._scores, chosen, self._index)
        return self._hits[strictness]

    def _link(self, strictness: Strictness) -> Link:
        scores, chosen, text = self._scores, self._chosen[strictness], self._phrase.text
        own, missed = scores[chosen], scores[~chosen & (scores > _NEGLIGIBLE)]
        return Link(
            (self.hits(strictness).condition,),
            "text",
            likeness=float(own.max()),
            cover=float(self._index.words.in_any_words(text)[chosen].min()),
            name_cover=float((chosen == self._chosen["literally"]).all()),
            doubt=float(missed.sum() + (1 - own).sum()) / len(own),
            filters=(Mentions(text, strictness),),
            match=Match.of(self._phrase, self._index.words, chosen),
        )

    def links(self) -> list[Link]:
        """The relevant entries, and a stricter or looser reading where the scores allow one."""
        distinct: dict[bytes, Strictness] = {}
        # Where the bank's text stands in for payees, every entry with a name in it is that party's.
        is_party = self._phrase.text.istitle() and not any(self._index.passages.payees.names)
        named = self._chosen["literally"] & is_party
        for strictness, chosen in self._chosen.items():
            if self._is_found and chosen.any() and chosen[named].all():
                distinct.setdefault(chosen.tobytes(), strictness)
        links = map(self._link, distinct.values())
        return list({link.conditions: link for link in links}.values())
