"""Word search: how much of a phrase each of many texts contains, through typos and compounds."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, pairwise

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import process
from rapidfuzz.distance import OSA, Prefix

from beancount_rag.linking.thesaurus import slots_of, thesaurus
from beancount_rag.reading.words import content_terms, is_cjk, joined, terms

Floats = NDArray[np.float32]

TYPO, ABBREVIATED, RELATED = 0.85, 0.8, 0.6
SYNONYM, NARROWER = 0.9, 0.7


@dataclass(frozen=True)
class Cover:
    #: Per text: the share of the phrase found in it, and the share of it that the phrase explains.
    phrase: Floats
    text: Floats

    @property
    def best(self) -> float:
        return float(self.phrase.max(initial=0))


def _skeleton(term: str) -> str:
    return term[0] + "".join(letter for letter in term[1:] if letter not in "aeiou")


def _undoubled(term: str) -> str:
    return "".join(letter for letter, _ in groupby(term))


class TermIndex:
    def __init__(self, texts: Sequence[str], *, names: bool = False) -> None:
        """With `names`, texts are also found by their words run together and by their initials."""
        self._texts = texts
        postings: dict[str, set[int]] = defaultdict(set)
        for index, text in enumerate(texts):
            found = list(terms(text))
            if names and found:
                found += [joined(*pair) for pair in pairwise(found)] + [joined("".join(found), "")]
                if len(terms(text)) > 2 and text.istitle():
                    found.append("".join(term[0] for term in terms(text)))
            found += [character for character in text if is_cjk(character)]
            for term in found:
                postings[term].add(index)
        self._postings = {term: np.fromiter(found, np.int64) for term, found in postings.items()}
        self._sizes = np.array(
            [len("".join(content_terms(t) or terms(t))) or 1 for t in texts], np.float32
        )
        self._by_initial: dict[str, list[str]] = defaultdict(list)
        self._by_sound: dict[str, list[str]] = defaultdict(list)
        for term in sorted(self._postings):
            if term.isalpha() and not is_cjk(term):
                self._by_initial[term[0]].append(term)
                self._by_sound[_undoubled(term)].append(term)

    def _similar(self, term: str) -> dict[str, float]:
        exact = {term: 1.0} if term in self._postings else {}
        if len(term) < 4 or not term.isalpha():
            return exact
        # People seldom mistype a first letter, and "rental" is not "dental".
        peers = self._by_initial.get(term[0], [])
        shared = process.extract(term, peers, scorer=Prefix.similarity, score_cutoff=4, limit=50)
        found = {
            other: RELATED
            for other, length, _ in shared
            if length == min(len(term), len(other)) or length >= max(5, len(term) - 3)
        }
        if not exact:
            edits = (len(term) >= 5) + (len(term) >= 9)
            close = process.extract(term, peers, scorer=OSA.distance, score_cutoff=edits, limit=5)
            found |= {other: TYPO for other, _, _ in close}
            found |= dict.fromkeys(self._by_sound.get(_undoubled(term), ()), TYPO)
        if len(_skeleton(term)) >= 4 and _skeleton(term) in self._postings:
            found[_skeleton(term)] = ABBREVIATED
        return found | exact

    def knows(self, term: str) -> float:
        """How well the best-matching text spells this term."""
        return max(self._similar(term).values(), default=0.0)

    def rarity(self, term: str) -> float:
        """From 0, in every text, to 1, in one or none."""
        found = len(self._postings.get(term, ()))
        return float(1 - np.log(max(found, 1)) / np.log(len(self._sizes) + 2))

    def cover(self, wanted: Sequence[str]) -> Cover:
        scores = np.zeros((len(wanted), len(self._sizes)), np.float32)
        for row, term in zip(scores, wanted, strict=True):
            for other, score in sorted(self._similar(term).items(), key=lambda item: item[1]):
                row[self._postings[other]] = score
        for position, pair in enumerate(pairwise(wanted)):
            if joined(*pair) in self._postings:
                scores[position : position + 2, self._postings[joined(*pair)]] = 1
        lengths = np.array([len(term) for term in wanted], np.float32)
        return Cover(
            scores.sum(0) / max(len(wanted), 1), np.minimum(lengths @ scores / self._sizes, 1)
        )

    @cached_property
    def _by_sense(self) -> list[tuple[float, dict[int, list[int]]]]:
        """The texts that name something within each meaning, and those that name it itself."""
        narrower, same = defaultdict(list), defaultdict(list)
        for index, text in enumerate(self._texts):
            senses = thesaurus().senses_in(text)
            for sense in senses:
                same[sense].append(index)
            for sense in thesaurus().broader(senses):
                narrower[sense].append(index)
        return [(NARROWER, narrower), (SYNONYM, same)]

    def reworded(self, phrase: str) -> Floats:
        """For each thing that a phrase names and each text: is it there, in any words?"""
        slots = slots_of(phrase)
        scores = np.zeros((max(len(slots), 1), len(self._sizes)), np.float32)
        for row, slot in zip(scores, slots, strict=False):
            for score, having in self._by_sense:
                row[[index for sense in slot.senses for index in having.get(sense, ())]] = score
            np.maximum(
                row, self.cover(content_terms(slot.text) or terms(slot.text)).phrase, out=row
            )
        return scores

    def in_any_words(self, phrase: str) -> Floats:
        """The share of a phrase that each text has, literally or reworded."""
        literal = self.cover(content_terms(phrase) or terms(phrase)).phrase
        either: Floats = np.maximum(literal, self.reworded(phrase).mean(0))
        return either
