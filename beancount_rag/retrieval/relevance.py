"""IsRel: which of the retrieved passages are what a phrase is about."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

from beancount_rag.linking.link import Link, Phrase
from beancount_rag.linking.term_index import Floats
from beancount_rag.models import Models
from beancount_rag.reading.words import is_cjk, terms
from beancount_rag.retrieval.index import TextIndex
from router.query import Condition, Key

#: Cosine similarity that makes a hit, at first and when that found nothing relevant.
NEAR, WIDENED = 0.4, 0.15
RELEVANT = 0.5
#: Below RELEVANT but above this, the best hits still make a doubtful second reading.
POSSIBLE = 0.08
_RELATIVE = (
    *("words", "context words", "reworded", "context reworded"),
    *("narration plain", "narration tuned", "both"),
)


@dataclass(frozen=True)
class Hits:
    passages: NDArray[np.int64]
    features: dict[str, ArrayLike]


def retrieve(phrase: Phrase, index: TextIndex, models: Models, near: float = NEAR) -> Hits:
    meaning, texts = phrase.meaning, index.meanings
    # Generic words count if some text has them all: in "Trip Advisor", a trip is part of the name.
    every = terms(phrase.text)
    literal = len(every) > len(phrase.terms) and index.words.cover(every).best == 1
    wanted = every if literal else phrase.terms
    words, narrated = index.words.cover(wanted), index.narration_words.cover(wanted)
    context = index.context_words.cover(wanted)
    rarest = max(wanted, key=lambda term: (index.words.rarity(term), len(term)), default="")
    reworded, around_it = (i.reworded(phrase.text) for i in (index.words, index.context_words))
    hits = np.flatnonzero(index.near(meaning, near) | (words.phrase > 0) | reworded.any(0))
    # Of "new clutch", it is the clutch that tells entries apart.
    rarity = 1 / np.log(2 + (reworded > 0).sum(1, dtype=np.float32))

    plain, tuned = texts.plain @ meaning.plain, texts.tuned @ meaning.tuned
    inside = texts.concepts @ (models.taxonomy.inside @ meaning.concepts)
    around = texts.concepts @ (meaning.concepts @ models.taxonomy.inside)
    columns: dict[str, Floats] = {
        "words": words.phrase,
        "narration words": narrated.phrase,
        "context words": np.maximum(context.phrase, words.phrase),
        "narration explained": narrated.text,
        "rarest word": index.words.cover([rarest] if rarest else []).phrase,
        "reworded": rarity @ reworded / rarity.sum(),
        "all reworded": reworded.min(0),
        "some reworded": reworded.max(0),
        "first reworded": reworded[0],
        "last reworded": reworded[-1],
        "context reworded": around_it.mean(0),
        "context all reworded": around_it.min(0),
        "account inside": inside[index.accounts.rows],
        "account around": around[index.accounts.rows],
        "account tuned": tuned[index.accounts.rows],
    }
    for name, column in (("payee", index.payees), ("narration", index.narrations)):
        for measure, values in (("plain", plain), ("tuned", tuned), ("inside", inside)):
            columns[f"{name} {measure}"] = values[column.rows] * column.present
    columns["both"] = 2 * index.likeness(meaning)

    features: dict[str, ArrayLike] = {name: values[hits] for name, values in columns.items()}
    for name in _RELATIVE:
        features[f"{name} behind the best"] = columns[name].max() - columns[name][hits]
    # A hit that stands clear of the other texts is likelier than one of many lukewarm ones.
    ranked = np.unique(columns["both"].round(3))
    features["lead"] = columns["both"][hits] - ranked[-min(5, len(ranked))]
    features["all words"] = words.phrase[hits] == 1
    features["things found"] = reworded.max(1).mean()
    features["as good"] = np.log1p((columns["reworded"] >= columns["reworded"].max() - 0.05).sum())
    features["repeats"] = np.log1p([len(index.legs[hit]) for hit in hits])
    features["has narration"] = index.narrations.present[hits]
    features["has payee"] = index.payees.present[hits]
    features["other script"] = [
        is_cjk(index.passages[hit].narration) != is_cjk(phrase.text) for hit in hits
    ]
    return Hits(hits, features | phrase.features())


def _link(phrase: Phrase, scores: dict[int, float], chosen: set[int], index: TextIndex) -> Link:
    kept = {passage: score for passage, score in scores.items() if passage in chosen}
    # A posting's own text is more exact than its transaction's, which lists everything bought.
    itemised = {index.legs[p][0].transaction_id for p in kept if index.passages[p].own}
    legs = {
        leg: score
        for passage, score in kept.items()
        for leg in index.legs[passage]
        if index.passages[passage].own or leg.transaction_id not in itemised
    }
    relevance = {leg.transaction_id: score for leg, score in legs.items()}
    keys = frozenset[Key]([leg.id for leg in legs] if itemised else relevance)
    condition = Condition("postings" if itemised else "transactions", keys, words=phrase.text)
    missed = sum(score for passage, score in scores.items() if passage not in kept and score > 0.05)
    doubt = (missed + sum(1 - score for score in kept.values())) / len(kept)
    cover = float(index.words.in_any_words(phrase.text)[list(kept)].min())
    return Link((condition,), "text", max(kept.values()), cover, doubt=doubt, relevance=relevance)


def text_links(
    phrase: Phrase, index: TextIndex, models: Models, *, correct: bool = True
) -> list[Link]:
    """The relevant entries, and a stricter or looser reading where the scores allow one."""
    scores: dict[int, float] = {}
    for near in (NEAR, WIDENED) if correct else (NEAR,):
        hits = retrieve(phrase, index, models, near)
        if len(hits.passages):
            is_rel = models.scorer("is_rel").yes(hits.features)
            scores = dict(zip(hits.passages.tolist(), is_rel.tolist(), strict=True))
        if max(scores.values(), default=0) >= RELEVANT:
            break
    best = max(scores.values(), default=0)
    if best < (POSSIBLE if correct else RELEVANT):
        return []
    thresholds = [RELEVANT, 0.85 * best, 0.25] if best >= RELEVANT else [0.7 * best, 0.35 * best]
    sets = [{passage for passage in scores if scores[passage] >= least} for least in thresholds]
    # Just the entries that have every word is always one reading, and the chooser should know it.
    literal = scores.keys() & np.flatnonzero(index.words.cover(phrase.terms).phrase == 1).tolist()
    links = [
        replace(_link(phrase, scores, chosen, index), name_cover=float(chosen == literal))
        for chosen in filter(None, [*sets, literal])
    ]
    return list({link.conditions: link for link in links}.values())
