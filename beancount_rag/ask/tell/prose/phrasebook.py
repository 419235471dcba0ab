"""The sentences that are true of each kind of fact, and the check of what was written."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files
from itertools import product

from beancount_rag.ask.brief import Fact

Words = tuple[str, ...]

_WORD = re.compile(r"<\w+>|\w+|[,.()]")
_POINTER = re.compile(r"<(\w+)>")
OPTIONAL = re.compile(r"\[([^\]]*)\]")


@dataclass(frozen=True)
class Line:
    """A sentence of the phrasebook, with its pointers and optional parts."""

    text: str
    #: What stands before its colon.
    label: str = ""


@cache
def lines() -> dict[str, list[Line]]:
    """The phrasebook's sentences, by kind of fact."""
    found: dict[str, list[Line]] = defaultdict(list)
    source = files(__package__).joinpath("phrasebook.txt").read_text(encoding="utf-8")
    for section in source.split("\n## ")[1:]:
        kind, *written = filter(None, section.splitlines())
        found[kind] = [Line(*reversed(line.split(": ", 1))) for line in written]
    return found


def is_entry(kind: str) -> bool:
    """Whether a fact of this kind is one entry, and not a result computed from several."""
    return "^" in lines()[kind][-1].text


def words(text: str) -> Words:
    """A sentence as the generator's tokens."""
    return tuple(_WORD.findall(text))


def pointers(text: str) -> set[str]:
    """The names of the values that a sentence points at."""
    return set(_POINTER.findall(text))


def vocabulary() -> list[str]:
    """Every word of the phrasebook. None is a figure, a date or a name."""
    return sorted({word for own in lines().values() for line in own for word in words(line.text)})


def openings(marks: Sequence[str]) -> list[str]:
    """The ways to begin a sentence about an entry with these marks."""
    return [line.text for line in lines()["openings"] if line.label in ("", *marks)]


def _expanded(text: str) -> Iterator[str]:
    parts = OPTIONAL.split(text)
    choices = [("", part) if index % 2 else (part,) for index, part in enumerate(parts)]
    return map("".join, product(*choices))


@lru_cache(maxsize=256)
def _sayable(kind: str, marks: tuple[str, ...]) -> dict[Words, str]:
    texts = (line.text.replace("^", one) for line in lines()[kind] for one in openings(marks))
    return {words(sentence): sentence for text in texts for sentence in _expanded(text)}


def filled(said: Words, fact: Fact) -> str | None:
    """The sentence with its values in place, or None if the fact does not bear it out."""
    sentence = _sayable(fact.kind, fact.marks).get(said)
    if sentence is None or not pointers(sentence) <= fact.values.keys():
        return None
    return _POINTER.sub(lambda pointer: fact.values[pointer[1]], sentence)
