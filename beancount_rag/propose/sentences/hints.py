"""What the tagger is told of each word, besides the parser's hints."""

from __future__ import annotations

import re
from collections.abc import Iterator

import numpy as np

from beancount_rag.ask.parse.question import Question
from beancount_rag.models.parser import HINTS
from beancount_rag.models.runtime import Floats
from beancount_rag.propose.sentences.days import day_words
from beancount_rag.propose.sentences.figures import money_words
from beancount_rag.propose.sentences.wallets import wallet_words
from beancount_rag.text.name_words import name_key
from beancount_rag.text.thesaurus import is_a_place, senses_of, slots_of
from beancount_rag.text.words import is_grammar

_SHAPES = {
    "whole number": re.compile(r"(?<![\w.,:/-])\d+(?![\w:/]|[.,-]\d)"),
    "cents": re.compile(r"(?<![\d.])\d[\d.,]*[.,]\d\d(?![\d/]|\.\d)"),
    "figures": re.compile(r"\d"),
}
_LISTED = {"day word": day_words, "money word": money_words, "wallet word": wallet_words}
SENTENCE_HINTS = (*HINTS, "whole payee", "thing", "brand", "place", *_LISTED, *_SHAPES)
_LONGEST_NAME = 6


def _payees(question: Question) -> Iterator[tuple[int, int]]:
    """Where words spell a whole payee, however they are spaced."""
    payees = question.names.catalogues["payees"].names
    keys = question.books.derived("payee keys", lambda: frozenset(map(name_key, payees)))
    words = [at for at, word in enumerate(question.words) if word.text[0].isalpha()]
    for place, first in enumerate(words):
        for last in words[place : place + _LONGEST_NAME]:
            said = question.said(first, last)
            if name_key(said) in keys and name_key(said) != name_key(said.rpartition(" ")[0]):
                yield question.extent(first, last)


def _named(question: Question) -> Iterator[tuple[str, tuple[int, int]]]:
    """Where the thesaurus has a name, and of what sort."""
    at = 0
    for slot in slots_of(question.text):
        if (start := question.text.find(slot.text, at)) < 0:
            continue
        at = start + len(slot.text)
        if senses_of(slot.text)[0] and not is_grammar(slot.text):
            sort = "place" if is_a_place(slot.text) else "thing" if slot.senses else "brand"
            yield sort, (start, at)


def hints_of(question: Question) -> Floats:
    """A row of `SENTENCE_HINTS` for the ledger as a whole, and then one for each word."""
    text, hints = question.text, np.zeros((len(question.hints), len(SENTENCE_HINTS)), np.float32)
    hints[:, : len(HINTS)] = question.hints
    starts, ends = np.array([(word.start, word.end) for word in question.words]).T
    for name, (start, end) in (
        *(("whole payee", extent) for extent in _payees(question)),
        *_named(question),
        *((name, extent) for name, find in _LISTED.items() for extent in find(text)),
        *((name, one.span()) for name, shape in _SHAPES.items() for one in shape.finditer(text)),
    ):
        hints[1:][(starts < end) & (start < ends), SENTENCE_HINTS.index(name)] = 1
    return hints
