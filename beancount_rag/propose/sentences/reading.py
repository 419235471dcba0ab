"""Has the tagger read a sentence, and lists the other ways in which it might be read."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from itertools import groupby

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

from beancount_rag.ask.parse.question import Question, words_of
from beancount_rag.ask.parse.tagged import Tagged, is_taggable, tagged
from beancount_rag.history.taught import Taught
from beancount_rag.index.names import Names
from beancount_rag.ledger.books import Books
from beancount_rag.models.loading import Models
from beancount_rag.models.parser import FRAME
from beancount_rag.propose.sentences.retagging import corrected, retagged
from beancount_rag.propose.sentences.statement import NO_STATEMENTS, NOTHING
from beancount_rag.text.words import fold, is_cjk

TAGGER = "sentences"
_MARK = re.compile(r"(?<!\S)([#^])([A-Za-z0-9_/.-]*[A-Za-z0-9])(?!\w)")
#: Another class or tag counts from this chance.
_RIVAL_CLASS, _RIVAL_TAG = 0.1, 0.25
_MOST_RIVALS = 8


@dataclass(frozen=True)
class Reading:
    """A sentence's class, and a tag for each of its words."""

    kind: str
    tagged: Tagged
    chance: float = 1.0
    #: The words that it tags otherwise than the likeliest reading does.
    differing: str = ""


def without_marks(text: str, books: Books) -> tuple[str, set[str], set[str]]:
    """The text, and its tags and links. The 1234 of "order #1234" is no tag."""
    found: dict[str, set[str]] = {"#": set(), "^": set()}

    def taken(mark: re.Match[str]) -> str:
        sign, name = mark.groups()
        is_number = sign == "#" and name.isdigit() and name not in books.index("tags").having
        if is_number or text.count('"', 0, mark.start()) % 2:
            return mark[0]
        found[sign].add(name)
        return ""

    return " ".join(_MARK.sub(taken, text).split()), found["#"], found["^"]


def tagged_text(
    text: str, today: date, books: Books, names: Names, models: Models
) -> Tagged | None:
    """A normalised text with its tags. None without words, or with too many for the encoder."""
    words = words_of(text, models.encoder.pieces)
    if not is_taggable(words):
        return None
    return tagged(Question(text, words, today, books, names), models.tagger(TAGGER))


def _other_tags(best: Reading) -> Iterator[Reading]:
    read = best.tagged
    chances = read.chances.tags
    seconds = np.argsort(-chances, axis=1, kind="stable")[:, 1]
    rivals = [
        (read.tags[place], second) if chances[place, second] >= _RIVAL_TAG else None
        for place, second in enumerate(seconds.tolist())
    ]
    for rival, run in groupby(range(len(rivals)), rivals.__getitem__):
        places = [*run]
        said = read.question.said(places[0], places[-1])
        if rival and any(map(str.isalnum, said)):
            other = retagged(read, places, read.tagger.tags[rival[1]])
            yield Reading(best.kind, other, float(chances[places, rival[1]].max()), said)


def readings(read: Tagged, taught: Taught) -> list[Reading]:
    """The likeliest as a transaction, and then those that differ from it in one thing."""
    read = corrected(read, taught)
    kinds = {k: p for k, p in read.classes.items() if k not in (NOTHING, *NO_STATEMENTS)}
    whole = sum(kinds.values()) or 1
    best, *others = (Reading(kind, read, chance / whole) for kind, chance in kinds.items())
    rivals = [*(one for one in others if one.chance >= _RIVAL_CLASS), *_other_tags(best)]
    return [best, *sorted(rivals, key=lambda one: -one.chance)[:_MOST_RIVALS]]


def _is_familiar(word: str, familiar: frozenset[str]) -> bool:
    if any(word + ending in familiar for ending in ("", "d", "ed", "s")) or not any(
        map(str.isalnum, word)
    ):
        return True
    if is_cjk(word):
        return familiar.issuperset(word)
    is_long = len(word) > 5 and word.isalpha()
    return is_long and bool(process.extractOne(word, familiar, scorer=OSA.distance, score_cutoff=1))


def unfamiliar(read: Tagged) -> list[str]:
    """The words taken for frame that no statement in training had there, slips of typing apart."""
    frame = (w.text for w, tag in zip(read.question.words, read.tags, strict=True) if tag == FRAME)
    return [word for word in frame if not _is_familiar(fold(word), read.tagger.familiar)]
