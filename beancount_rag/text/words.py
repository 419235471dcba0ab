"""Words, and the terms by which texts are matched whatever their case, accents or plural."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache
from importlib.resources import files
from itertools import pairwise

from beancount_rag.text.normalise import normalise

#: What is worked out of a text is remembered for so many, which makes a reload cheap.
MOST_TEXTS = 2**18

_CJK = "\u3040-\u30ff\u3400-\u9fff"
_LETTER = rf"[^\W_{_CJK}]"
#: A word with its inner punctuation, one Chinese character, or one other sign.
WORD = re.compile(rf"[#^]?{_LETTER}+(?:['.:*_-]{_LETTER}+)*|\S")
#: What stands between the items of a list.
LIST_SIGN = re.compile(
    r"\b(?:and|or|plus|und|oder|sowie|et|ou|y|o|و|یا)\b|[,+&/、]|以及|还有|[和与與及或跟]", re.I
)
_PIECE = re.compile(rf"[{_CJK}]+|{_LETTER}+")
_HAS_CJK = re.compile(f"[{_CJK}]")
_POSSESSIVE = re.compile(r"'s\b|\b[ldjLDJ]'(?=\w{3})|'", re.IGNORECASE)
_UNIT = re.compile(rf"[{_CJK}]|[^{_CJK}]+")
# These begin with a letter and then look behind it, which `re` scans for several times faster.
#: The first character of each later part of "WholeFoods", "IBMCloud" or "Shop24".
_CAMEL = re.compile(r"[A-Z\d](?:(?<=\w[a-z][A-Z])|(?<=[A-Z]{2})(?=[a-z]{2})|(?<=[a-z]{3}\d))")
_SPELT_UMLAUT = re.compile(r"e(?<=[aou]e)(?=[^\Wse])")
_SINGULARS = [
    (re.compile(r"ies\b(?<=\w\wies)"), "y"),
    (re.compile(r"es\b(?:(?<=\w[sx]es)|(?<=[cs]hes))|s\b(?<=\w\w[^\Wsu]s)"), ""),
    (re.compile(r"e\b(?<=\w{3}se)"), ""),
    (re.compile(r"ie\b(?<=\w\wie)"), "y"),
]


def _parted(text: str) -> str:
    return _CAMEL.sub(r" \g<0>", text)


def is_cjk(text: str) -> bool:
    """Whether the text has any Chinese character or Japanese kana."""
    return not text.isascii() and bool(_HAS_CJK.search(text))


def fold(text: str) -> str:
    """The text without case or accents. German ä and ae, and so on, come out alike."""
    if not text.isascii():
        text = unicodedata.normalize("NFKD", text)
        for accent in filter(unicodedata.combining, set(text)):
            text = text.replace(accent, "")
    return _SPELT_UMLAUT.sub("", text.casefold())


def _stem(text: str) -> str:
    if text.isalnum() and not text.endswith(("s", "se", "ie")):
        return text
    for ending, singular in _SINGULARS:
        text = ending.sub(singular, text)
    return text


def _fillers() -> tuple[frozenset[str], frozenset[str]]:
    sections = files(__package__).joinpath("fillers.txt").read_text(encoding="utf-8").split("# ")
    grammar: set[str] = set()
    generic: set[str] = set()
    for section in sections:
        title, _, words = section.partition("\n")
        (generic if title.startswith("generic") else grammar).update(fold(normalise(words)).split())
    return frozenset(grammar), frozenset(grammar | generic)


#: Words that name nothing: grammar alone, and with generic words such as "payment".
GRAMMAR, FILLERS = _fillers()
_CJK_FILLERS = "|".join(sorted(filter(is_cjk, FILLERS), key=lambda word: (-len(word), word)))
# Only at the ends of a run, or its 的: inside, a filler may be half of a word.
_CJK_EDGES = re.compile(rf"^(?:{_CJK_FILLERS})(?=..)|(?<=..)(?:{_CJK_FILLERS}|[费費])$|的")


@lru_cache(maxsize=65536)
def is_filler(word: str) -> bool:
    """Whether a word names nothing: grammar, a generic word such as "payment", or a sign."""
    return fold(word) in FILLERS or not any(character.isalnum() for character in word)


@lru_cache(maxsize=65536)
def is_grammar(word: str) -> bool:
    """Whether a word is only grammar. In capitals it is not: "IT" and "US" are names."""
    shouted = len(word) > 1 and word.isupper()
    return (fold(word) in GRAMMAR and not shouted) or not any(
        c.isalnum() or c in "$€£¥" for c in word
    )


@lru_cache(maxsize=65536)
def _pieces_of(word: str) -> list[str]:
    return _PIECE.findall(_parted(_POSSESSIVE.sub("", word)))


def _pieces(text: str) -> list[str]:
    return [piece for word in normalise(text).split() for piece in _pieces_of(word)]


@lru_cache(maxsize=65536)
def _terms_of(piece: str) -> list[str]:
    # Chinese has no spaces, so it is matched by pairs of characters.
    return (
        (list(map("".join, pairwise(piece))) or [piece]) if is_cjk(piece) else [_stem(fold(piece))]
    )


@lru_cache(maxsize=MOST_TEXTS)
def terms(text: str) -> tuple[str, ...]:
    """The stems of a text's words, folded. Chinese comes as pairs of characters."""
    return tuple(term for piece in _pieces(text) for term in _terms_of(piece))


@lru_cache(maxsize=65536)
def _content_of(piece: str) -> list[str]:
    parts = [] if is_filler(piece) else _CJK_EDGES.split(piece) if is_cjk(piece) else [piece]
    return [term for part in parts if part for term in _terms_of(part)]


@lru_cache(maxsize=4096)
def content_terms(text: str) -> tuple[str, ...]:
    """The terms that carry meaning."""
    return tuple([term for piece in _pieces(text) for term in _content_of(piece)])


def key_terms(text: str) -> tuple[str, ...]:
    """The terms that carry meaning, or all of them if none does."""
    return content_terms(text) or terms(text)


def plain_form(text: str) -> str:
    """Each word as its term, for a long text at one go. Lines and punctuation stay."""
    lines = normalise(text.replace("\n", " ¶ "))
    return _stem(fold(_parted(_POSSESSIVE.sub("", lines)))).replace("¶", "\n")


@lru_cache(maxsize=65536)
def _units_of(piece: str) -> list[tuple[str, str]]:
    return [(unit, _terms_of(unit)[0]) for unit in _UNIT.findall(piece)]


def units(text: str) -> list[tuple[str, str]]:
    """Each word or Chinese character, as it is written and as its term."""
    return [unit for piece in _pieces(text) for unit in _units_of(piece)]


@lru_cache(maxsize=65536)
def joined(first: str, second: str) -> str:
    """Two terms written as one: "Sticker Mule" as "stickermule"."""
    return _stem(fold(first + second))


def readable(name: str) -> str:
    """An account, tag or bank text as plain lower-case words, which the encoder reads best."""
    return " ".join(re.sub(r"[:_*#^-]", " ", _parted(normalise(name))).lower().split())
