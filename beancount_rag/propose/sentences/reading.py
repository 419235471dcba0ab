"""Has the tagger read a sentence, and lists the other ways in which it might be read."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import groupby

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

from beancount_rag.ask.parse.question import Question, words_of
from beancount_rag.ask.parse.tagged import Tagged, is_taggable, tagged
from beancount_rag.index.names import Names
from beancount_rag.ledger.books import FLOW_ROOTS, ROOTS, Books
from beancount_rag.models.loading import Models
from beancount_rag.models.parser import FRAME
from beancount_rag.propose.sentences.statement import NO_STATEMENTS, NOTHING
from beancount_rag.text.words import fold, is_cjk

TAGGER = "sentences"
_QUOTED = re.compile(r'"[^"]*[^\s"][^"]*"')
_MARK = re.compile(r"(?<!\S)([#^])([A-Za-z0-9_/.-]*[A-Za-z0-9])(?!\w)")
#: Another class or tag counts from this chance.
_RIVAL_CLASS, _RIVAL_TAG = 0.1, 0.25
_MOST_RIVALS, _LONGEST_NAME = 8, 8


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
    """None for a normalised text without words, or with more than the encoder reaches."""
    words = words_of(text, models.encoder.pieces)
    if not is_taggable(words):
        return None
    return tagged(Question(text, words, today, books, names), models.tagger(TAGGER))


def _retagged(read: Tagged, places: Sequence[int], tag: str, *, apart: bool = False) -> Tagged:
    """With these words sure to have a tag. They join their like neighbours, unless kept `apart`."""
    tags, begins = read.chances.tags.copy(), read.chances.begins.copy()
    tags[places] = np.array(read.tagger.tags) == tag
    begins[places] = 0
    begins[[at for at in (places[0], places[-1] + 1) if at < len(begins)]] = apart
    return replace(read, chances=read.chances._replace(tags=tags, begins=begins))


def _likeliest(read: Tagged, places: Sequence[int], tags: Sequence[str]) -> str:
    return max(tags, key=lambda tag: sum(read.chance(place, [tag]) for place in places))


def _with_notation(read: Tagged) -> Tagged:
    """Words in quotes stay together, whatever figures they hold, and an account is one."""
    question, books = read.question, read.question.books
    roots = {books.options[f"name_{root}"].casefold(): root for root in ROOTS}
    for place, word in enumerate(question.words):
        if ":" in word.text[1:] and (root := roots.get(word.text.partition(":")[0].casefold())):
            tag = "what" if root in FLOW_ROOTS else _likeliest(read, [place], ("from", "to"))
            read = _retagged(read, [place], tag, apart=True)
    for found in _QUOTED.finditer(question.text):
        start, end = found.span()
        places = [at for at, word in enumerate(question.words) if start <= word.start < end]
        if inner := places[1:-1]:
            tag = _likeliest(read, inner, ("what", "who", "note"))
            read = _retagged(_retagged(read, places, FRAME), inner, tag, apart=True)
    return read


def _with_payees(read: Tagged) -> Tagged:
    """Several words that spell one of the ledger's payees are its name."""
    question, payees = read.question, read.question.names.catalogues["payees"].by_case
    for first in range(len(question.words)):
        for last in range(first + 1, min(first + _LONGEST_NAME, len(question.words))):
            tags, places = {*read.tags[first : last + 1]}, range(first, last + 1)
            is_free = "who" in tags or (
                "who" not in read.tags and not tags <= {FRAME, "from", "to"}
            )
            if is_free and question.said(first, last).casefold() in payees:
                read = _retagged(read, [*places], "who")
    return read


def _with_whole_names(read: Tagged) -> Tagged:
    """A word with a capital straight after a name with one is a part of it: "Shell Beach Cafe"."""
    words = [word.text for word in read.question.words]
    for place in range(1, len(words)):
        is_after_name = read.tags[place - 1 : place + 1] == ["who", "what"]
        is_capital = words[place].istitle() and words[place - 1][0].isupper()
        # German gives every noun a capital, so a word that the ledger uses is left alone.
        if (
            is_after_name
            and is_capital
            and not any(read.question.names.hints(words[place]).values())
        ):
            read = _retagged(read, [place], "who")
    return read


def _with_a_sum(read: Tagged) -> Tagged:
    """A year is no day, so the 2015 of "invoiced Nordwind 2015" is the amount."""
    years = [
        span for span in read.spans if span.tag == "when" and re.fullmatch(r"\d{4}", span.text)
    ]
    if years and {"amount", "each"}.isdisjoint(read.tags):
        return _retagged(read, [years[0].first], "amount", apart=True)
    return read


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
            other = _retagged(read, places, read.tagger.tags[rival[1]])
            yield Reading(best.kind, other, float(chances[places, rival[1]].max()), said)


def readings(read: Tagged) -> list[Reading]:
    """The likeliest as a transaction, and then those that differ from it in one thing."""
    read = _with_notation(_with_whole_names(_with_payees(_with_a_sum(read))))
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
