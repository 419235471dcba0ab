"""A phrase and the words around it, as hashed n-grams."""

from __future__ import annotations

import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from beancount_rag.text.words import WORD
from router.model import BUCKETS

_LONGEST, _LETTERS = 3, 4
#: The first buckets are left empty for fine-tuning on a user's questions.
_OWN = BUCKETS // 16
#: The words on each side of a phrase that bear on where it is found.
_AROUND = 3


def _runs(words: list[str]) -> Iterator[str]:
    for size in range(1, _LONGEST + 1):
        for start in range(len(words) - size + 1):
            yield " ".join(words[start : start + size])


def _spellings(words: list[str]) -> Iterator[str]:
    """Pieces of words, which survive typos and inflection."""
    for word in words:
        if len(word) > _LETTERS and word.isalpha():
            marked = f"[{word}]"
            yield from (f"~{marked[i : i + _LETTERS]}" for i in range(len(marked) - _LETTERS + 1))


def _hash(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace"))


def own_bucket(phrase: str) -> int:
    """The bucket in which a user's own route for a phrase is kept."""
    return _hash(phrase.casefold()) % _OWN


@dataclass(frozen=True)
class Wording:
    """What the router hears of a question. A written query has no words around its phrases."""

    text: str = ""
    #: The parser's probability for each collection as the target.
    targets: Mapping[str, float] = field(default_factory=dict)

    def grams(self, phrase: str) -> list[int]:
        """The hash buckets of a phrase, and of the words around it."""
        before, _, after = (
            WORD.findall(part) for part in self.text.lower().partition(phrase.lower())
        )
        around = [*before[-_AROUND:], "<phrase>", *after[:_AROUND]]
        words = WORD.findall(phrase.lower())
        found = {*_runs(around), *(f"={word}" for word in words), *_spellings(words)}
        return [
            *sorted({_OWN + _hash(gram) % (BUCKETS - _OWN) for gram in found}),
            own_bucket(phrase),
        ]
