"""A question's wording as hashed n-grams, with its topics blanked out."""

from __future__ import annotations

import zlib
from collections.abc import Iterable, Iterator
from itertools import groupby

from beancount_rag.models.reader import Reading
from router.model import BUCKETS

_LONGEST, _LETTERS = 3, 4
#: The first buckets are left empty for fine-tuning on a user's questions.
_OWN = BUCKETS // 16


def blank(role: str) -> str:
    """The token that stands for words with this role."""
    return f"<{role}>"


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


def _kept(words: Iterable[str]) -> list[str]:
    return ["<start>", *(word for word, _ in groupby(words) if word not in "?？؟.。!"), "<end>"]


def grams(words: Iterable[str]) -> list[int]:
    """The hash buckets of these words' n-grams and spellings."""
    kept = _kept(words)
    found = {*_runs(kept), *_spellings(kept)} - {"<start>", "<end>"}
    return sorted({_OWN + _hash(gram) % (BUCKETS - _OWN) for gram in found})


def _blanked(reading: Reading) -> Iterator[str]:
    for word, (role, _) in zip(reading.question.words, reading.roles, strict=True):
        yield word.masked if role == "none" else blank(role)


def frame_bucket(reading: Reading) -> int:
    """The bucket of the whole wording, whatever its topic and dates."""
    return _hash(" ".join(word for word in _kept(_blanked(reading)) if word != "2020")) % _OWN


def topic_buckets(reading: Reading) -> list[int]:
    """The bucket of each phrase of the topic."""
    spans = reading.spans("topic") or reading.spans("from")
    return [_hash(span.text.casefold()) % _OWN for span in spans]


def grams_of(reading: Reading) -> list[int]:
    """All the buckets of a question."""
    return [*grams(_blanked(reading)), frame_bucket(reading), *topic_buckets(reading)]
