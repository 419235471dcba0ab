"""Word search: how much of a phrase each of many texts contains, through typos and compounds."""

from __future__ import annotations

from collections.abc import Sequence, Sized
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain, pairwise

import numpy as np
from numpy.typing import NDArray

from beancount_rag.ledger.legs import Coded, Ids
from beancount_rag.recent import Recent
from beancount_rag.text.spellings import Spellings
from beancount_rag.text.thesaurus import senses_of, slots_of
from beancount_rag.text.words import MOST_TEXTS, content_terms, is_cjk, joined, key_terms, terms

Floats = NDArray[np.float32]

SYNONYM, NARROWER = 0.9, 0.7


@dataclass(frozen=True)
class Cover:
    """How far a phrase and each text overlap in their words."""

    #: Per text: the share of the phrase found in it, and the share of it that the phrase explains.
    phrase: Floats
    text: Floats

    @property
    def best(self) -> float:
        """The largest share of the phrase that any text has."""
        return float(self.phrase.max(initial=0))


@lru_cache(maxsize=MOST_TEXTS)
def _keys(text: str, is_name: bool) -> tuple[str, ...]:
    """All that a text is found by."""
    found = list(own := terms(text))
    if is_name and own:
        found += [joined(*pair) for pair in pairwise(own)] + [joined("".join(own), "")]
        if len(own) > 2 and text.istitle():
            found.append("".join(term[0] for term in own))
    if is_cjk(text):
        found += filter(is_cjk, text)
    return tuple(set(found))


@lru_cache(maxsize=MOST_TEXTS)
def _letters(text: str) -> tuple[int, int]:
    return len("".join(content_terms(text))), len("".join(terms(text)))


def _owners(items: Sequence[Sized]) -> Ids:
    """For each element of these run together, the item that it came from."""
    return np.repeat(np.arange(len(items)), [*map(len, items)])


class TermIndex:
    """An inverted index of texts by their words."""

    def __init__(
        self, texts: Sequence[str], *, names: bool = False, parts: Sequence[Ids] = ()
    ) -> None:
        """With `names`, texts are also found by their words run together and by their initials.

        With `parts`, what is searched is rows made of one text from each, such as a payee and a
        narration. Those are far more than the texts, each of which is so analysed only once.
        """
        self._texts, self._parts = texts, parts
        keys = [_keys(text, names) for text in texts]
        found = Coded.of([*chain.from_iterable(keys)])
        self._spellings, order = Spellings(found.names), np.argsort(found.codes)
        #: The texts that have each term, one term after another, and where each term's begin.
        self._owners = _owners(keys)[order]
        self._starts = np.searchsorted(found.codes[order], np.arange(len(found.names) + 1))
        self._covers: Recent[Cover] = Recent(16)
        self._rewordings: Recent[Floats] = Recent(8)

    def _having(self, term: str) -> Ids:
        code = self._spellings.place(term)
        return self._owners[slice(0) if code is None else slice(*self._starts[code : code + 2])]

    @cached_property
    def _sizes(self) -> Floats:
        """Of each row, in the letters of its meaningful words."""
        own, every = np.array([*map(_letters, self._texts)], np.float32).reshape(-1, 2).T
        if self._parts:
            own, every = (
                np.sum([sizes[part] for part in self._parts], 0) for sizes in (own, every)
            )
        sizes: Floats = np.where(own > 0, own, np.maximum(every, 1))
        return sizes

    def _by_row(self, by_text: Floats) -> Floats:
        if not self._parts:
            return by_text
        by_row = np.zeros((len(by_text), len(self._parts[0])), np.float32)
        for row, scores in zip(by_row, by_text, strict=True):
            for part in self._parts if scores.any() else ():
                np.maximum(row, scores.take(part), out=row)
        return by_row

    def knows(self, term: str) -> float:
        """How well the best-matching text spells this term."""
        return max(self._spellings.like(term).values(), default=0.0)

    def rarity(self, term: str) -> float:
        """How rare a term is: from 0, in every row, to 1, in one or none."""
        having = np.zeros((1, len(self._texts)), np.float32)
        having[0, self._having(term)] = 1
        found = int(np.count_nonzero(self._by_row(having)))
        return float(1 - np.log(max(found, 1)) / np.log(len(self._sizes) + 2))

    def _cover(self, wanted: Sequence[str]) -> Cover:
        scores = np.zeros((len(wanted), len(self._texts)), np.float32)
        for row, term in zip(scores, wanted, strict=True):
            for other, score in sorted(
                self._spellings.like(term).items(), key=lambda item: item[1]
            ):
                row[self._having(other)] = score
        for position, pair in enumerate(pairwise(wanted)):
            scores[position : position + 2, self._having(joined(*pair))] = 1
        scores, lengths = self._by_row(scores), np.array([*map(len, wanted)], np.float32)
        explained = (lengths[:, None] * scores).sum(0) / self._sizes
        return Cover(scores.sum(0) / max(len(wanted), 1), np.minimum(explained, 1))

    def cover(self, wanted: Sequence[str]) -> Cover:
        """How far each text and these terms overlap."""
        return self._covers.get(tuple(wanted), lambda: self._cover(wanted))

    @cached_property
    def _senses(self) -> list[tuple[float, Ids, Ids]]:
        """Meanings beside their texts: those that the texts lie within, then those they name."""
        both = [*map(senses_of, self._texts)]
        listed = (NARROWER, [pair[1] for pair in both]), (SYNONYM, [pair[0] for pair in both])
        return [
            (score, np.fromiter(chain.from_iterable(senses), np.intp), _owners(senses))
            for score, senses in listed
        ]

    def _reworded(self, phrase: str) -> Floats:
        slots = slots_of(phrase)
        scores = np.zeros((max(len(slots), 1), len(self._texts)), np.float32)
        for row, slot in zip(scores, slots, strict=False):
            for score, senses, owners in self._senses if slot.senses else ():
                for sense in slot.senses:
                    row[owners[senses == sense]] = score
        scores = self._by_row(scores)
        for row, slot in zip(scores, slots, strict=False):
            literal = self.cover(key_terms(slot.text)).phrase
            np.maximum(row, literal, out=row)
        return scores

    def reworded(self, phrase: str) -> Floats:
        """For each thing that a phrase names and each row: is it there, in any words?"""
        return self._rewordings.get(phrase, lambda: self._reworded(phrase))

    def in_any_words(self, phrase: str) -> Floats:
        """The share of a phrase that each row has, literally or reworded."""
        literal = self.cover(key_terms(phrase)).phrase
        either: Floats = np.maximum(literal, self.reworded(phrase).mean(0))
        return either
