"""An entry's text as words to compare, and who it was with where no payee says so."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache

from beancount_rag.text.dates.names import NAMES
from beancount_rag.text.words import FILLERS

Words = tuple[str, ...]

_REFERENCE = re.compile(r"[a-z]*\d[a-z]*\d[a-z\d]*")
_WORD = re.compile(r"[^\W\d_]+")
_ACCENTS = re.compile("[\u0300-\u036f'’]")
_BANK_MARK = re.compile(r"\b[A-Z]{3,}\b\W+[A-Z]{3,}\b|[A-Z]{2} ?[*#]|\b(?!19|20)\d{4,}\b|\d{5}")
_VOWELS = re.compile(r"(?<=.)[aeiou]")
#: No name is longer, and a longer start is not worth counting.
_NAME_WORDS = 5


def _split(text: str) -> list[str]:
    plain = text if text.isascii() else unicodedata.normalize("NFKD", text)
    return _WORD.findall(_REFERENCE.sub(" ", _ACCENTS.sub("", plain.casefold())))


_MONTHS = frozenset(
    word for key, names in NAMES.items() if key.startswith("month:") for word in _split(names)
)


@lru_cache(maxsize=1 << 17)
def words(text: str) -> Words:
    """Without case, accents, numbers or months: "Rent, March 2024" is the same as April's."""
    found = _split(text)
    return tuple([word for word in found if word not in _MONTHS] or found)


def telling(text: Iterable[str]) -> set[str]:
    return {word for word in text if len(word) > 1 and word not in FILLERS}


def is_bank_text(text: str, payee: str) -> bool:
    """Banks write in capitals, and add references."""

    def shouts(part: str) -> bool:
        capitals = sum(map(str.isupper, part))
        return capitals >= 4 and capitals > 2 * sum(map(str.islower, part))

    return shouts(payee) or bool(_BANK_MARK.search(text))


def name_alike(text: Words, other: Words, name: Words) -> bool:
    """Whether `other` has a word of `text`, or has `name` run together or cut short."""
    if not telling(text).isdisjoint(other):
        return True
    squeezed, own = "".join(other), "".join(name)
    starts = {own[:5], _VOWELS.sub("", own)[:4], *(w[:4] for w in telling(name) if len(w) > 3)}
    return any(
        len(start) >= (3 if start.isascii() else 2) and start in squeezed for start in starts
    )


def parties_of(narrations: Mapping[Words, Counter[str]]) -> dict[Words, Words]:
    """For each narration, given the accounts it was booked to, the start that acts as its payee.

    That is the shortest start which mostly means one account: "farm boy", but not "pos debit".
    """
    booked: dict[Words, Counter[str]] = defaultdict(Counter)
    for narration, accounts in narrations.items():
        for size in range(1, min(len(narration), _NAME_WORDS) + 1):
            counts = booked[narration[:size]]
            for account, count in accounts.items():
                counts[account] += count

    @cache
    def is_name(start: Words) -> bool:
        counts = booked[start]
        return bool(telling(start)) and 3 * max(counts.values()) >= 2 * counts.total() > 2

    def party(narration: Words) -> Words:
        starts = (narration[:size] for size in range(1, min(len(narration), _NAME_WORDS) + 1))
        return next(filter(is_name, starts), narration)

    return {narration: party(narration) for narration in narrations}
