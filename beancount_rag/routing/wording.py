"""A question's wording as hashed n-grams, with its topics blanked out."""

from __future__ import annotations

import zlib
from collections.abc import Iterable, Iterator
from itertools import groupby

from beancount_rag.reading.reader import Reading
from router.model import BUCKETS

_LONGEST, _LETTERS = 3, 4


def blank(role: str) -> str:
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


def grams(words: Iterable[str], topics: Iterable[str] = ()) -> list[int]:
    """`topics` get buckets of their own, which only fine-tuning on a user's questions fills."""
    kept = ["<start>", *(word for word, _ in groupby(words) if word not in "?？؟.。!"), "<end>"]
    shared = {*_runs(kept), *_spellings(kept)} - {"<start>", "<end>"}
    own = BUCKETS // 16
    return sorted(
        {own + zlib.crc32(gram.encode(errors="replace")) % (BUCKETS - own) for gram in shared}
        | {zlib.crc32(topic.casefold().encode(errors="replace")) % own for topic in topics}
    )


def grams_of(reading: Reading) -> list[int]:
    pairs = zip(reading.question.words, reading.roles, strict=True)
    words = (word.masked if role == "none" else blank(role) for word, (role, _) in pairs)
    return grams(words, (span.text for span in reading.spans("topic")))
