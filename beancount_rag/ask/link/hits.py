"""The passages that a search finds for a phrase, and the features by which IsRel judges them."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from beancount_rag.index.phrase import Phrase
from beancount_rag.index.term_index import Floats
from beancount_rag.index.text_index import TextIndex
from beancount_rag.ledger.legs import Ids
from beancount_rag.models.meanings import Taxonomy
from beancount_rag.text.words import is_cjk, terms

#: Cosine similarity that makes a hit, at first and when that found nothing relevant.
NEAR, WIDENED = 0.4, 0.15


class Search:
    """One phrase's search of the passages, by meaning and by words."""

    def __init__(self, phrase: Phrase, index: TextIndex, taxonomy: Taxonomy) -> None:
        self._phrase, self._index, self._taxonomy = phrase, index, taxonomy
        # Generic words count if a text has them all: in "Trip Advisor", a trip is part of the name.
        every = terms(phrase.text)
        literal = len(every) > len(phrase.terms) and index.words.cover(every).best == 1
        self._wanted = every if literal else phrase.terms
        words, self._reworded = index.words.cover(self._wanted), index.words.reworded(phrase.text)
        # Of "new clutch", it is the clutch that tells entries apart.
        rarity = 1 / np.log(2 + np.count_nonzero(self._reworded, axis=1).astype(np.float32))
        narrations = index.narrations
        plain, tuned = index.cosines(phrase.meaning)
        #: The features that also count by how far they are behind the best.
        self._relative: dict[str, Floats] = {
            "words": words.phrase,
            "context words": np.maximum(
                index.context_words.cover(self._wanted).phrase, words.phrase
            ),
            "reworded": (rarity[:, None] * self._reworded).sum(0) / rarity.sum(),
            "context reworded": index.context_words.reworded(phrase.text).mean(0),
            "narration plain": plain.take(narrations.rows) * narrations.present,
            "narration tuned": tuned.take(narrations.rows) * narrations.present,
            "both": 2 * index.likeness(phrase.meaning),
        }
        self._best = {name: values.max() for name, values in self._relative.items()}

    def hits(self, near: float = NEAR) -> Ids:
        """The passages that are this near or share words with it, the most promising first."""
        worded = (self._relative["words"] > 0) | self._reworded.any(0)
        found = np.flatnonzero(self._index.near(self._phrase.meaning, near) | worded)
        promise = self._relative["both"][found] + self._relative["reworded"][found]
        return found[np.argsort(-promise)]

    def _of_meanings(self, hits: Ids) -> dict[str, Floats]:
        index, meaning, inside = self._index, self._phrase.meaning, self._taxonomy.inside
        concepts, (plain, tuned) = index.meanings.concepts, index.cosines(meaning)
        within, accounts = inside @ meaning.concepts, index.accounts.rows[hits]
        features = {
            "account inside": concepts[accounts] @ within,
            "account around": concepts[accounts] @ (meaning.concepts @ inside),
            "account tuned": tuned[accounts],
        }
        for name, column in (("payee", index.payees), ("narration", index.narrations)):
            rows, present = column.rows[hits], column.present[hits]
            measures = {
                "plain": plain[rows],
                "tuned": tuned[rows],
                "inside": concepts[rows] @ within,
            }
            features |= {f"{name} {key}": values * present for key, values in measures.items()}
        return features

    def features(self, hits: Ids) -> dict[str, ArrayLike]:
        """What IsRel knows of each of these passages."""
        index, phrase, wanted = self._index, self._phrase, self._wanted
        own = {name: values[hits] for name, values in self._relative.items()}
        narrated, reworded = index.narration_words.cover(wanted), self._reworded[:, hits]
        rarest = max(wanted, key=lambda term: (index.words.rarity(term), len(term)), default="")
        features: dict[str, ArrayLike] = {
            "words": own["words"],
            "narration words": narrated.phrase[hits],
            "context words": own["context words"],
            "narration explained": narrated.text[hits],
            "rarest word": index.words.cover([rarest] if rarest else []).phrase[hits],
            "reworded": own["reworded"],
            "all reworded": reworded.min(0),
            "some reworded": reworded.max(0),
            "first reworded": reworded[0],
            "last reworded": reworded[-1],
            "context reworded": own["context reworded"],
            "context all reworded": index.context_words.reworded(phrase.text)[:, hits].min(0),
            **self._of_meanings(hits),
            "both": own["both"],
        }
        features |= {f"{name} behind the best": self._best[name] - own[name] for name in own}
        # A hit that stands clear of the other texts is likelier than one of many lukewarm ones.
        levels = np.flatnonzero(
            np.bincount(np.rint(1000 * self._relative["both"] + 3000).astype(int))
        )
        features |= {
            "lead": own["both"] - (levels[-5:][0] - 3000) / 1000,
            "all words": own["words"] == 1,
            "things found": self._reworded.max(1).mean(),
            "as good": np.log1p(
                (self._relative["reworded"] >= self._best["reworded"] - 0.05).sum()
            ),
            "repeats": np.log1p(index.passages.sizes[hits]),
            "has narration": index.narrations.present[hits],
            "has payee": index.payees.present[hits],
            "other script": index.in_cjk[hits] != is_cjk(phrase.text),
        }
        return features | phrase.features()
