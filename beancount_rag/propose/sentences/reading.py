"""Has the tagger read a sentence, and lists the other ways in which it might be read."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import groupby

import numpy as np

from beancount_rag.ask.parse.question import Question, words_of
from beancount_rag.ask.parse.tagged import Tagged, is_taggable
from beancount_rag.index.names import Names
from beancount_rag.ledger.books import Books
from beancount_rag.models.loading import Models
from beancount_rag.models.parser import ASIDE, FRAME
from beancount_rag.propose.sentences.hints import hints_of
from beancount_rag.propose.sentences.statement import NO_STATEMENTS, NOTHING
from beancount_rag.text.words import fold, is_cjk

TAGGER = "sentences"
#: The tags of words that have no say in the postings.
IDLE = (FRAME, ASIDE, "note")
_MARK = re.compile(r"(?<!\S)([#^])([A-Za-z0-9_/.-]*[A-Za-z0-9])(?!\w)")
#: Another class or tag is tried from these odds.
_WORTH_TRYING, _MOST_RIVALS = 0.04, 8
#: An unfamiliar word is so many times as likely to have a job as the tagger thinks.
_STRANGE = 4


@dataclass(frozen=True)
class Reading:
    """A sentence's class, and a tag for each of its words."""

    kind: str
    tagged: Tagged
    #: How likely it is, if the tagger's first choice has 1.
    odds: float = 1.0
    #: The words that it tags otherwise than the reading that it came from.
    differing: str = ""
    #: Whether it passes over words that had a say in that one.
    drops: bool = False

    def with_tag(self, places: Sequence[int], tag: str, odds: float) -> Reading:
        """The reading in which these words have another tag, at these odds against this one."""
        said = self.tagged.question.said(places[0], places[-1])
        own = self.tagged.tags[places[0]]
        is_payee = own == "who" and self.tagged.question.names.hints(said)["payees"] == 1
        drops = (tag in IDLE and own not in IDLE) or (is_payee and tag == "what")
        return Reading(self.kind, retagged(self.tagged, places, tag), self.odds * odds, said, drops)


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
    question, tagger = Question(text, words, today, books, names), models.tagger(TAGGER)
    chances = tagger.read([word.tokens for word in words], hints_of(question))
    # A word that is surely idle may have its chance spread over the ways of being so.
    idle, tags = np.flatnonzero(np.isin(tagger.tags, IDLE)), chances.tags.copy()
    tags[:, idle] = 0
    tags[range(len(tags)), idle[chances.tags[:, idle].argmax(1)]] = chances.tags[:, idle].sum(1)
    return Tagged(question, tagger, chances._replace(tags=tags))


def retagged(read: Tagged, places: Sequence[int], tag: str, *, apart: bool = False) -> Tagged:
    """The text with these words tagged so. They join like neighbours, unless kept `apart`."""
    tags, begins = read.chances.tags.copy(), read.chances.begins.copy()
    tags[places] = np.array(read.tagger.tags) == tag
    begins[places] = 0
    begins[[at for at in (places[0], places[-1] + 1) if at < len(begins)]] = apart
    return replace(read, chances=read.chances._replace(tags=tags, begins=begins))


def unfamiliar(read: Tagged) -> list[int]:
    """The places of the words taken for frame that no statement in training had there."""
    familiar = read.tagger.familiar

    def is_known(word: str) -> bool:
        is_spelt = is_cjk(word) and familiar.issuperset(word)
        return word in familiar or is_spelt or not any(map(str.isalnum, word))

    words = enumerate(read.question.words)
    return [at for at, word in words if read.tags[at] == FRAME and not is_known(fold(word.text))]


def _kinds(read: Tagged) -> dict[str, float]:
    return {k: p for k, p in read.classes.items() if k not in (NOTHING, *NO_STATEMENTS)}


def first_reading(read: Tagged) -> Reading:
    """The tagger's own, as a transaction."""
    return Reading(next(iter(_kinds(read))), read)


def _other_tags(reading: Reading) -> Iterator[Reading]:
    """With one run of words that share a tag given another."""
    read = reading.tagged
    odds = read.chances.tags / read.chances.tags.max(1, keepdims=True)
    strange = unfamiliar(read)
    odds[strange] = np.minimum(odds[strange] * _STRANGE, 1)
    for column, tag in enumerate(read.tagger.tags):
        keys = [
            own * (odds[at, column] >= _WORTH_TRYING).item() for at, own in enumerate(read.tags)
        ]
        for own, run in groupby(range(len(keys)), keys.__getitem__):
            places = [*run]
            has_word = any(map(str.isalnum, read.question.said(places[0], places[-1])))
            if own not in ("", tag) and has_word:
                yield reading.with_tag(places, tag, float(odds[places, column].mean()))


def rivals_of(reading: Reading) -> list[Reading]:
    """The likeliest readings that differ from it in the class, or in one tag."""
    kinds = _kinds(reading.tagged)
    others = (
        Reading(kind, reading.tagged, reading.odds * chance / kinds[reading.kind])
        for kind, chance in kinds.items()
        if kind != reading.kind
    )
    rivals = (one for one in (*others, *_other_tags(reading)) if one.odds >= _WORTH_TRYING)
    return sorted(rivals, key=lambda one: -one.odds)[:_MOST_RIVALS]
