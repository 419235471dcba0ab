"""IsRel: which of the retrieved passages are what a phrase is about."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from beancount_rag.ask.link.hits import NEAR, WIDENED, Search
from beancount_rag.ask.link.link import Link, Phrase
from beancount_rag.index.term_index import SYNONYM, Floats
from beancount_rag.index.text_index import TextIndex
from beancount_rag.ledger.legs import Ids, Mask
from beancount_rag.models.loading import Models
from router.query import Condition, Key

RELEVANT = 0.5
#: Below RELEVANT but above this, the best hits still make a doubtful second reading.
POSSIBLE = 0.08
_NEGLIGIBLE = 0.05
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


def _link(phrase: Phrase, scores: Floats, chosen: Mask, index: TextIndex) -> Link:
    legs, passages = index.passages.legs(np.flatnonzero(chosen))
    # A posting's own text is more exact than its transaction's, which lists everything bought.
    is_own = index.passages.own[passages]
    kept = is_own | ~legs.where(is_own).transaction_mask[legs.transaction_of]
    legs, passages = legs.where(kept), passages[kept]
    relevance = dict(zip(legs.transaction_of.tolist(), scores[passages].tolist(), strict=True))
    keys = frozenset[Key](legs.ids.tolist() if is_own.any() else relevance)
    condition = Condition("postings" if is_own.any() else "transactions", keys, words=phrase.text)
    own, missed = scores[chosen], scores[~chosen & (scores > _NEGLIGIBLE)]
    doubt = float(missed.sum() + (1 - own).sum()) / len(own)
    cover = float(index.words.in_any_words(phrase.text)[chosen].min())
    return Link((condition,), "text", float(own.max()), cover, doubt=doubt, relevance=relevance)


def text_links(
    phrase: Phrase, index: TextIndex, models: Models, *, correct: bool = True
) -> list[Link]:
    """The relevant entries, and a stricter or looser reading where the scores allow one."""
    if index.meanings.known.all():
        scores = _by_meaning(phrase, index, models, correct=correct)
    else:
        scores = _by_words(phrase, index)
    best = scores.max()
    if best < (POSSIBLE if correct else RELEVANT):
        return []
    thresholds = [RELEVANT, 0.85 * best, 0.25] if best >= RELEVANT else [0.7 * best, 0.35 * best]
    # Just the entries that have every word is always one reading, and the chooser should know it.
    literal = index.words.cover(phrase.terms).phrase == 1
    sets = {one.tobytes(): one for one in (*(scores >= least for least in thresholds), literal)}
    links = [
        replace(_link(phrase, scores, one, index), name_cover=float((one == literal).all()))
        for one in sets.values()
        if one.any()
    ]
    return list({link.conditions: link for link in links}.values())
