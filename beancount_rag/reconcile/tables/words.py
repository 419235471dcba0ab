"""The words of statements in many languages: headings, directions, states and balances."""

from __future__ import annotations

import re
from functools import cache, lru_cache
from importlib.resources import files

from beancount_rag.text.normalise import normalise
from beancount_rag.text.words import fold, is_cjk

_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])")
#: "Amount in EUR" is not "Money in".
_IN_A_CURRENCY = re.compile(
    r"(?<![Pp]aid )(?<![Mm]oney )\b(?:in|In|IN) (?=[A-Z]{3}\b|[$€£]|[Ee]uro?\b|\w+ [Cc]urrency)"
)
#: "Amount (after fees)" is no fee.
_BESIDE_FEES = re.compile(r"(?i)\b(?:after|before|incl\w*\.?|excl\w*\.?) fees?\b")
_LETTERS = re.compile(r"[^\W\d_]+")
#: From this length on a word is also found inside a compound, as in "Buchungsbetrag".
_COMPOUND = 5


def plain(text: str) -> str:
    """A text's words alone, without case or accents. A bare sign stays."""
    return " ".join(_LETTERS.findall(fold(text[:200]))) or text[:200]


@cache
def _sections() -> dict[str, frozenset[str]]:
    text = files(__package__).joinpath("words.txt").read_text(encoding="utf-8")
    parts = (section.split("\n")[:2] for section in text.split("# ")[1:])
    return {name: frozenset(map(plain, normalise(words).split(", "))) for name, words in parts}


@lru_cache(maxsize=4096)
def meanings_in(text: str) -> frozenset[str]:
    """The sections of words.txt that have a word of `text`."""
    text = _BESIDE_FEES.sub("", _IN_A_CURRENCY.sub("", _CAMEL.sub(" ", text)))
    own = f" {plain(text)} "
    return frozenset(
        name
        for name, words in _sections().items()
        if any(
            (word if len(word) >= _COMPOUND or is_cjk(word) else f" {word} ") in own
            for word in words
        )
    )


def is_word(text: str, section: str) -> bool:
    """Whether the whole of `text` is in that section."""
    return len(text) < 40 and plain(text) in _sections()[section]


def direction_of(cell: str) -> int:
    """1 if the cell says that money came in, -1 if that it went out, and else 0."""
    return is_word(cell, "inward") - is_word(cell, "outward")


def balance_named(text: str) -> str | None:
    """ "opening" or "closing" if the text says that and no more than its day."""
    if len(text) > 50:
        return None
    own = re.sub(r"(?: (?:as|of|at|on|per|am|vom|zum|au|al|em))+$", "", plain(text))
    return next((name for name in ("opening", "closing") if own in _sections()[name]), None)
