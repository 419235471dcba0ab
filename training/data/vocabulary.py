"""Draws words from the corpus, keeping some from the towers so that later stages meet new ones."""

from __future__ import annotations

import re
import tomllib
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from random import Random
from typing import Any, TypeVar

from training.corpus.concepts import HERE, Concept, Words

T = TypeVar("T")

#: The share of each sort of text that no tower is trained on.
HELD_OUT = {"phrase": 0.13, "account": 0.1, "merchant": 0.25, "item": 0.35}
#: How often a ledger or question for the later stages is given such a text. In use, most
#: narrations and merchants are new to the models, and most words for a category are not.
NOVELTY = {"phrase": 0.2, "account": 0.2, "merchant": 0.65, "item": 0.7}


@cache
def names() -> dict[str, Any]:
    """The corpus's people, firms, places and other names."""
    return tomllib.loads((HERE / "names.toml").read_text(encoding="utf-8"))


def is_held_out(sort: str, text: str) -> bool:
    """Whether no tower is trained on this text."""
    return zlib.crc32(text.casefold().encode()) % 1000 < 1000 * HELD_OUT[sort]


def seen(sort: str, texts: Sequence[str]) -> list[str]:
    """The plainest words come first in the lexicon, and are never held out."""
    return [text for index, text in enumerate(texts) if index < 2 or not is_held_out(sort, text)]


def seen_items(concept: Concept) -> list[Words]:
    """The category's items that are not held out."""
    return [item for item in concept.items if not is_held_out("item", item["en"][0])]


@dataclass
class Vocabulary:
    """Draws the corpus's texts at random."""

    random: Random
    #: Whether held-out texts may be drawn.
    novel: bool

    def _draw(self, sort: str, known: Sequence[T], every: Sequence[T]) -> T:
        fresh = [text for text in every if text not in known]
        use_fresh = fresh and self.novel and self.random.random() < NOVELTY[sort]
        return self.random.choice(fresh if use_fresh else known or every)

    def text(self, sort: str, texts: Sequence[str]) -> str:
        """One of these texts, which are of this sort."""
        return self._draw(sort, seen(sort, texts), texts)

    def in_language(self, sort: str, words: Words, language: str) -> str:
        """One of these words in the language, or else in English."""
        return self.text(sort, words.get(language) or words["en"])

    def item(self, concept: Concept, language: str) -> Words:
        """A thing that is bought in this category, with its names."""
        fitting = [item for item in concept.items if language in item] or concept.items
        return self._draw(
            "item", [item for item in seen_items(concept) if item in fitting], fitting
        )

    def shop(self, concept: Concept, language: str) -> str:
        """A local business that is named after its trade: "Okafor Dental"."""
        sort, words = self.random.choice(
            [("phrase", concept.phrases), ("account", concept.accounts)]
        )
        trade = min((self.in_language(sort, words, language) for _ in range(2)), key=len).title()
        owner = self.random.choice(names()["people"]).split()[-1]
        return self.random.choice([f"{owner} {trade}", f"{trade} {owner}", f"{owner}'s {trade}"])


def typo(text: str, random: Random) -> str:
    """The text with a slip in one of its longer words, if it has one."""
    words = list(re.finditer(r"[a-z]{5,}", text))
    if not words:
        return text
    word = random.choice(words)
    at = random.randrange(word.start() + 1, word.end() - 1)
    slips = [text[at + 1] + text[at], text[at + 1], text[at] * 2 + text[at + 1], "e" + text[at + 1]]
    return text[:at] + random.choice(slips) + text[at + 2 :]
