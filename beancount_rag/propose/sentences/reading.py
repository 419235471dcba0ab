"""Has the tagger read a sentence, and lists the other ways in which it might be read."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from itertools import groupby

import numpy as np

from beancount_rag.ask.parse.question import Question, words_of
from beancount_rag.ask.parse.tagged import Tagged, is_taggable, tagged
from beancount_rag.history.taught import Taught
from beancount_rag.index.names import Names
from beancount_rag.ledger.books import Books
from beancount_rag.models.loading import Models
from beancount_rag.propose.sentences.cues import cues
from beancount_rag.propose.sentences.retagging import corrected, retagged
from beancount_rag.propose.sentences.statement import NO_STATEMENTS, NOTHING

TAGGER = "sentences"
_MARK = re.compile(r"(?<!\S)([#^])([A-Za-z0-9_/.-]*[A-Za-z0-9])(?!\w)")
#: Another class or tag counts from this chance.
_RIVAL_CLASS, _RIVAL_TAG = 0.1, 0.25
_MOST_RIVALS = 8
#: What is left of a chance below `_OUTSPOKEN` that money came back, if no word says that it did.
_UNSAID, _OUTSPOKEN = 0.2, 0.5
#: Below this chance, an invoice that names a supplier is theirs.
_OWN_INVOICE = 0.7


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


def _kinds(read: Tagged, *, is_with_supplier: bool) -> dict[str, float]:
    """The chance of each class of transaction, likeliest first, as far as words bear it out."""
    kinds = {k: p for k, p in read.classes.items() if k not in (NOTHING, *NO_STATEMENTS)}
    if not cues(read.question.text, "back"):
        for kind in ("refund", "received") if is_with_supplier else ("refund",):
            kinds[kind] *= _UNSAID if kinds[kind] < _OUTSPOKEN else 1
    if is_with_supplier and max(kinds.values()) == kinds["invoiced"] < _OWN_INVOICE:
        kinds |= {"billed": kinds["billed"] + kinds["invoiced"], "invoiced": 0}
    return dict(sorted(kinds.items(), key=lambda pair: -pair[1]))


def readings(read: Tagged, taught: Taught, *, is_with_supplier: bool = False) -> list[Reading]:
    """The likeliest as a transaction, and then those that differ from it in one thing."""
    read = corrected(read, taught)
    kinds = _kinds(read, is_with_supplier=is_with_supplier)
    whole = sum(kinds.values()) or 1
    best, *others = (Reading(kind, read, chance / whole) for kind, chance in kinds.items())
    rivals = [*(one for one in others if one.chance >= _RIVAL_CLASS), *_other_tags(best)]
    return [best, *sorted(rivals, key=lambda one: -one.chance)[:_MOST_RIVALS]]
