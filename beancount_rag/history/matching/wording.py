"""How well a bank's wording agrees with an entry's."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz.distance import LCSseq

from beancount_rag.history.matching.movements import Movement
from beancount_rag.text.name_words import Words, name_words, significant, split_words
from beancount_rag.text.words import MOST_TEXTS, is_cjk

#: From this agreement on, two texts name one party.
AGREEING = 0.5
#: The share of the agreement that words give. The rest is for references, such as a cheque's.
_WORDS = 0.8
#: "Coffee" says what was bought, not from whom.
_BESIDE_A_PAYEE = 0.5
_YEAR = re.compile(r"(?:19|20)\d\d")
_VOWELS = re.compile("[aeiou]")
#: Banks cut a text off after so many letters or more.
_CUT_OFF = 12
_LONGEST = 300


class Wording(NamedTuple):
    """The words and references of a movement's text."""

    #: The words of the payee and of each line of the text, with how much each says of the party.
    parts: tuple[tuple[Words, float], ...]
    words: frozenset[str]
    squeezed: str
    references: frozenset[str]
    #: All its letters and digits.
    whole: str


def _naming(text: str) -> Words:
    words = tuple(word for word in name_words(text) if not word.isdigit())
    kept = significant(words)
    return tuple(word for word in words if word in kept or is_cjk(word)) or words


@lru_cache(maxsize=MOST_TEXTS)
def _wording(payee: str, text: str) -> Wording:
    first, *rest = text[:_LONGEST].split("\n")
    texts = [(payee, 1.0), (first, _BESIDE_A_PAYEE if payee else 1.0), *((t, 1.0) for t in rest)]
    parts = tuple((words, weight) for part, weight in texts if (words := _naming(part)))
    raw = split_words(f"{payee} {text[:_LONGEST]}")
    references = frozenset(
        word.lstrip("0")
        for word in raw
        if sum(map(str.isdigit, word)) > 2 and not _YEAR.fullmatch(word)
    )
    every = [word for part, _ in texts for word in name_words(part) if not word.isdigit()]
    return Wording(parts, frozenset(every), "".join(every), references - {""}, "".join(raw))


def wording_of(movement: Movement) -> Wording:
    """A movement's payee and text, ready to be compared."""
    return _wording(movement.payee[:_LONGEST], movement.text)


def _is_short_for(short: str, word: str) -> bool:
    """As banks cut a word off, or drop its vowels: "amzn"."""
    if not 2 < len(short) < len(word) or short[0] != word[0]:
        return False
    if word.startswith(short):
        return len(short) > 3
    return not _VOWELS.search(short, 1) and LCSseq.similarity(short, word) == len(short)


def _found(part: Words, other: Wording) -> float:
    """The share of `part` that `other` has. A name's first word counts twice."""
    if len(whole := "".join(part)) > 3 and whole in other.squeezed:
        return 1.0
    found = total = 0
    for place, word in enumerate(part):
        weight = min(len(word), 8) * (1 if place else 2)
        total += weight
        if (
            word in other.words
            or (len(word) > 4 and word in other.squeezed)
            or any(_is_short_for(own, word) for own in other.words)
        ):
            found += weight
    return found / total


def shares_a_reference(one: Movement, other: Movement) -> bool:
    """Whether the text of one has a number that the other has too, in its text or as an id."""
    ours, theirs = (
        wording_of(m).references | {v.lstrip("0") for v in (*m.ids.values(), *m.other_ids.values())}
        for m in (one, other)
    )
    return not ours.isdisjoint(theirs)


def agreement(one: Movement, other: Movement) -> float:
    """How well two movements' texts agree, from 0 to 1. See `AGREEING`."""
    ours, theirs = wording_of(one), wording_of(other)
    sides = ((ours, theirs), (theirs, ours))
    shares = [
        max((weight * _found(part, rest) for part, weight in own.parts), default=0.0)
        for own, rest in sides
    ]
    # Of two names that the text holds, the one that explains more of it is the better.
    words = _WORDS * (0.9 * max(shares) + 0.1 * min(shares))
    short, long = sorted((ours.whole, theirs.whole), key=len)
    if len(short) >= _CUT_OFF and long.startswith(short):
        words = max(words, AGREEING) / 2 + _WORDS / 2
    if shared := ours.references & theirs.references:
        return words + (1 - _WORDS) * len(shared) / len(ours.references | theirs.references)
    # "CHECK 7024" is not "CHECK 7025".
    if not {*map(len, ours.references)}.isdisjoint(map(len, theirs.references)):
        return words / 2
    return words
