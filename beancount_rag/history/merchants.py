"""Matches a bank's wording, such as "SQ *BLUE BOTTLE 0423", to the names that a ledger uses."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from rapidfuzz import fuzz, process
from rapidfuzz.distance import LCSseq

from beancount_rag.history.bank_wording import bare_name, parted
from beancount_rag.text.dates.tokens import is_han
from beancount_rag.text.name_words import name_key, name_words
from beancount_rag.text.words import is_filler

#: How surely a text means a name: it is the name, starts with it, holds it, is a shortened or
#: mistyped form of it, or shares its first word and no more.
SAME, LEADING, INSIDE, SHORTENED, FIRST_WORD = 1.0, 0.9, 0.8, 0.75, 0.4
_LONGEST_NAME = 12


def _consonants(key: str) -> str:
    return "".join(letter for letter, _ in groupby(key[:1] + re.sub("[aeiou]", "", key[1:])))


def _is_distinctive(words: Sequence[str], letters: int) -> bool:
    length = sum(letters / 2 if is_han(word) else len(word) for word in words)
    return length >= letters and (is_han(words[0]) or not all(map(is_filler, words)))


@dataclass(frozen=True)
class Match:
    """The ledger's names that a text means, and how surely."""

    #: Several where the text fits them equally.
    keys: tuple[str, ...] = ()
    score: float = 0.0
    #: Which of the text's `name_words` are the name.
    start: int = 0
    end: int = 0
    #: Whether the text is only the short first word of a longer name.
    is_first_word: bool = False


class Merchants:
    """An index of the ledger's merchant names."""

    def __init__(self, names: Iterable[str]) -> None:
        self._words = {name_key(name): name_words(name) for name in names if name_key(name)}
        self._sorted = sorted(self._words)
        self._by_consonants = defaultdict(list)
        for key in self._sorted:
            self._by_consonants[_consonants(key)].append(key)

    def match(self, text: str) -> Match:
        """The name that explains most of `text`."""
        words = name_words(text)
        for own in name_words(bare_name(text)), words:
            if (key := "".join(own)) in self._words:
                return Match((key,), SAME, 0, len(own))
        head = len(name_words(parted(text).head))

        def explained(match: Match) -> float:
            return match.score**2 * len("".join(words[match.start : match.end]))

        return max(
            [*self._whole(words), *self._shortened(words, head)], key=explained, default=Match()
        )

    def _whole(self, words: Sequence[str]) -> Iterator[Match]:
        for start in range(len(words)):
            for end in range(start + 1, min(start + _LONGEST_NAME, len(words)) + 1):
                key = "".join(words[start:end])
                if key in self._words and _is_distinctive(words[start:end], 3 if start else 2):
                    yield Match((key,), INSIDE if start else LEADING, start, end)

    def _starting_with(self, prefix: str) -> list[str]:
        first = bisect_left(self._sorted, prefix)
        return self._sorted[first : bisect_left(self._sorted, prefix + "\U0010ffff", first)]

    def _shortened(self, words: Sequence[str], head: int) -> Iterator[Match]:
        """The first `head` words stand before any number."""
        for end in range(1, min(_LONGEST_NAME, len(words)) + 1):
            lead = "".join(words[:end])
            if not _is_distinctive(words[:end], 4) or lead in self._words:
                continue
            longer = self._starting_with(lead)
            # Banks cut a name off anywhere, but "Pizza" is no short form of "Pizzarelli".
            cut = [k for k in longer if len(lead) >= 9 or self._words[k][:end] == words[:end]]
            if cut:
                # Two names that begin alike and then part are two names, unless a town follows.
                is_long = len(lead) >= 9 and end > 1
                whole = end == len(words) or (is_long and (end == head or not cut[1:]))
                is_first = end == 1 and len(lead) < 9
                yield Match(tuple(cut), SHORTENED if whole else FIRST_WORD, 0, end, is_first)
            abbreviated = [
                key
                for key in self._by_consonants.get(_consonants(lead), ())
                if len(_consonants(key)) >= 4 and LCSseq.similarity(lead, key) == len(lead)
            ]
            if len(lead) >= 6 and not cut:
                peers = self._starting_with(lead[0])
                close = process.extractOne(lead, peers, scorer=fuzz.ratio, score_cutoff=88)
                abbreviated += [close[0]] if close and close[0] not in longer else []
            if abbreviated:
                yield Match(tuple(dict.fromkeys(abbreviated)), SHORTENED, 0, end)
