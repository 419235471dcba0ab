"""Text cut into tokens, and the look-up of a vocabulary's phrases among them."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

_HAN = "\u3007\u3400-\u9fff"
_MARKS = "\u0300-\u036f\u064b-\u065f"
# Chinese has no spaces, so each of its characters is a token.
_TOKEN = re.compile(rf"[0-9]+|[{_HAN}]|(?:[^\W0-9_{_HAN}]|[{_MARKS}])+|\S")
_WORDLIKE = rf"[^\W{_HAN}]"
_JOINED_LEFT = re.compile(rf"(?:{_WORDLIKE}|[#^@]|{_WORDLIKE}[-/\\.:]|[0-9][,'])\Z")
_JOINED_RIGHT = re.compile(rf"{_WORDLIKE}|[-/\\.@]{_WORDLIKE}|:[0-9]|(?<=[0-9])[,'][0-9]")
_YEAR_COMMA_YEAR = re.compile(r"(?<![0-9])(?:19|20)[0-9]{2},(?:19|20)[0-9]{2}")
_SIMPLIFY = str.maketrans(
    "個這過後來從間號週禮兩萬億財會計當現為於點幣歐圓塊錢鎊約滿夠剛筆頭內與對較開終國稅農曆歷舊"
    "貳臺項線幾屆迄‐‒–—−~〜",
    "个这过后来从间号周礼两万亿财会计当现为于点币欧圆块钱镑约满够刚笔头内与对较开终国税农历历旧"
    "二台项线几届迄-------",
)
# Words that tell German, French and Spanish from English, for 03/04/2025 and 1.234.
_CONTINENTAL_WORDS = """ich habe wie viel wieviel am vom seit bis und der das fur ausgaben mehr
als unter zwischen je ai combien le les du depuis depenses mes et entre moins quel quelle de el
los las cuanto gaste gastos desde hasta mas mis que del"""
_CONTINENTAL = frozenset(_CONTINENTAL_WORDS.split()) - {"am"}


class Token(NamedTuple):
    """A word, a number or a sign, and where it stands in the text."""

    word: str  # folded
    start: int
    end: int


@lru_cache(maxsize=8192)
def fold(word: str) -> str:
    """`word` without case, accents or traditional characters."""
    letters = unicodedata.normalize("NFD", word.casefold().translate(_SIMPLIFY))
    return "".join(char for char in letters if not unicodedata.combining(char))


def tokenise(text: str) -> list[Token]:
    """The text's tokens, folded."""
    return [Token(fold(found[0]), *found.span()) for found in _TOKEN.finditer(text)]


class Lexicon:
    """Phrases by tag. An entry lists its phrases apart by commas; `last,year` is two of them."""

    def __init__(self, entries: Mapping[str, str]) -> None:
        self.by_first_word: dict[str, list[tuple[list[str], str, str]]] = {}
        self.words: set[str] = set()
        for key, phrases in entries.items():
            # The key "month:3" gives its phrases the tag "month" and the value "3".
            tag, _, value = key.partition(":")
            for phrase in phrases.split(","):
                if words := [token.word for token in tokenise(phrase)]:
                    self.by_first_word.setdefault(words[0], []).append((words, tag, value))
                    self.words.update(words)
        for found in self.by_first_word.values():
            found.sort(key=lambda entry: -len(entry[0]))


class Sentence:
    """A text's tokens, with every phrase of a lexicon that starts or ends at each of them."""

    def __init__(self, text: str, lexicon: Lexicon, typos: Mapping[str, str] | None = None) -> None:
        self.text = text
        self.tokens = tokenise(text)
        self.words = [(typos or {}).get(token.word, token.word) for token in self.tokens]
        self.continental = not _CONTINENTAL.isdisjoint(self.words) or "über" in text.lower()
        self.starting: dict[int, dict[str, list[tuple[str, int]]]] = {}
        self._ending: dict[tuple[int, str], int] = {}
        for at, word in enumerate(self.words):
            for words, tag, value in lexicon.by_first_word.get(word, ()):
                end = at + len(words)
                if self.words[at:end] == words:
                    self.starting.setdefault(at, {}).setdefault(tag, []).append((value, end))
                    self._ending.setdefault((end, tag), at)

    def word(self, at: int) -> str:
        """The token at this place, or an empty string outside the text."""
        return self.words[at] if 0 <= at < len(self.words) else ""

    def find(self, at: int, tag: str) -> list[tuple[str, int]]:
        """The value and end of each `tag` phrase that starts at token `at`, longest first."""
        tags = self.starting.get(at)
        return tags.get(tag, []) if tags else []

    def past(self, at: int, tag: str) -> int:
        """The end of the longest `tag` phrase at `at`, or 0 when there is none."""
        found = self.find(at, tag)
        return found[0][1] if found else 0

    def skip(self, at: int, *tags: str) -> int:
        """The position after these phrases, each of which may be absent."""
        for tag in tags:
            at = self.past(at, tag) or at
        return at

    def follows(self, at: int, tag: str) -> bool:
        """Whether a `tag` phrase ends just before token `at`."""
        return (at, tag) in self._ending

    def back(self, at: int, tag: str) -> int:
        """The start of the longest `tag` phrase that ends at `at`, or `at`."""
        return self._ending.get((at, tag), at)

    def touches(self, at: int) -> bool:
        """Whether no space comes between token `at` and the one before it."""
        return 0 < at < len(self.tokens) and self.tokens[at - 1].end == self.tokens[at].start

    def digits(self, at: int, *lengths: int) -> int | None:
        """The value of the token, if it has one of these numbers of digits."""
        word = self.word(at)
        return int(word) if len(word) in lengths and word.isascii() and word.isdigit() else None

    def span(self, at: int, end: int) -> tuple[int, int]:
        """Where these tokens begin and end in the text."""
        return self.tokens[at].start, self.tokens[end - 1].end

    def opens(self, at: int) -> bool:
        """Whether token `at` is not the inside of a longer number, name, tag or path."""
        start = self.tokens[at].start
        if is_han(self.text[start]) or _YEAR_COMMA_YEAR.match(self.text, max(start - 5, 0)):
            return True
        joined = _JOINED_LEFT.search(self.text, max(start - 2, 0), start)
        return not joined or (joined[0][-1] in ",'" and not self.text[start].isdigit())

    def closes(self, end: int) -> bool:
        """Whether no longer number, name, tag or path runs on into token `end`."""
        stop = self.tokens[end - 1].end
        if is_han(self.text[stop - 1]) or _YEAR_COMMA_YEAR.match(self.text, max(stop - 4, 0)):
            return True
        return not _JOINED_RIGHT.match(self.text, stop)


def is_han(word: str) -> bool:
    """Whether a word begins with a Chinese character."""
    return "\u3400" <= word[:1] <= "\u9fff" or word == "\u3007"
