"""Which of many terms are another spelling of one: a typo, an abbreviation or the same stem."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterable

from rapidfuzz import fuzz, process
from rapidfuzz.distance import OSA, Prefix

from beancount_rag.recent import Recent
from beancount_rag.text.words import is_cjk

TYPO, ABBREVIATED, TWO_TYPOS, RELATED = 0.85, 0.8, 0.68, 0.6

_DOUBLED = re.compile(r"(.)\1+")


def nearest(word: str, known: Iterable[str]) -> str | None:
    """The known name that is spelt most like a word, if any is known."""
    found = process.extractOne(word, sorted(known), scorer=fuzz.ratio, processor=str.casefold)
    return found[0] if found else None


def _skeleton(term: str) -> str:
    return term[0] + "".join(letter for letter in term[1:] if letter not in "aeiou")


class Spellings:
    """Finds a term's other spellings among the known ones."""

    def __init__(self, known: list[str]) -> None:
        """`known` is sorted."""
        self._known = known
        self._found: Recent[dict[str, float]] = Recent(256)

    def place(self, term: str) -> int | None:
        """Where a term stands among the known ones, if it is one."""
        place = bisect_left(self._known, term)
        return place if self._known[place : place + 1] == [term] else None

    def _beginning(self, start: str) -> list[str]:
        ends = (bisect_left(self._known, text) for text in (start, start + "\U0010ffff"))
        return [*filter(str.isalpha, self._known[slice(*ends)])]

    def _like(self, term: str) -> dict[str, float]:
        exact = {} if self.place(term) is None else {term: 1.0}
        if len(term) < 4 or not term.isalpha() or is_cjk(term):
            return exact
        stems = self._beginning(term[:4])
        shared = process.extract(term, stems, scorer=Prefix.similarity, limit=50)
        found = {
            other: RELATED
            for other, length, _ in shared
            if length == min(len(term), len(other)) or length >= max(5, len(term) - 3)
        }
        if not exact:
            # People seldom mistype a first letter, and "rental" is not "dental".
            peers, edits = self._beginning(term[0]), (len(term) >= 5) + (len(term) >= 9)
            close = process.extract(term, peers, scorer=OSA.distance, score_cutoff=edits, limit=5)
            found |= {other: TYPO if count == 1 else TWO_TYPOS for other, count, _ in close}
            sound = re.compile("+".join(_DOUBLED.sub(r"\1", term)) + "+")
            found |= dict.fromkeys(filter(sound.fullmatch, peers), TYPO)
        if len(_skeleton(term)) >= 4 and self.place(_skeleton(term)) is not None:
            found[_skeleton(term)] = ABBREVIATED
        return found | exact

    def like(self, term: str) -> dict[str, float]:
        """The known spellings of a term, each with a score that is 1 for the term itself."""
        return self._found.get(term, lambda: self._like(term))
