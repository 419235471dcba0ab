"""Overrules the tagger where the ledger knows better: its names, taught words and notation."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

from beancount_rag.ask.parse.tagged import Tagged
from beancount_rag.history.taught import Taught
from beancount_rag.ledger.books import BALANCE_ROOTS, FLOW_ROOTS, ROOTS
from beancount_rag.models.parser import FRAME
from beancount_rag.propose.sentences.cues import cues
from beancount_rag.propose.sentences.days import is_one_day
from beancount_rag.text.thesaurus import senses_of
from beancount_rag.text.words import fold, is_cjk, is_filler

_QUOTED = re.compile(r'"[^"]*[^\s"][^"]*"')
_LONGEST_NAME = 8
#: From this chance that it has no other job, a word for a thing is taken to tell what was bought.
_ONLY_TELLS = 0.9
#: Words of these meanings tell how it was paid, which would change the entry.
_OF_PAYING = """refund, reimbursement, cashback, discount, instalment, voucher, gift card, points,
    loan, credit, debt, deposit, cancellation, dispute, cash, card, cheque, tip, tax, advance"""


def retagged(read: Tagged, places: Sequence[int], tag: str, *, apart: bool = False) -> Tagged:
    """The text with these words tagged so. They join like neighbours, unless kept `apart`."""
    tags, begins = read.chances.tags.copy(), read.chances.begins.copy()
    tags[places] = np.array(read.tagger.tags) == tag
    begins[places] = 0
    begins[[at for at in (places[0], places[-1] + 1) if at < len(begins)]] = apart
    return replace(read, chances=read.chances._replace(tags=tags, begins=begins))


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


def _likeliest(read: Tagged, places: Sequence[int], tags: Sequence[str]) -> str:
    return max(tags, key=lambda tag: sum(read.chance(place, [tag]) for place in places))


def _with_notation(read: Tagged) -> Tagged:
    """Words in quotes stay together, whatever figures they hold, and an account is one."""
    question, books = read.question, read.question.books
    roots = {books.options[f"name_{root}"].casefold(): root for root in ROOTS}
    for place, word in enumerate(question.words):
        if ":" in word.text[1:] and (root := roots.get(word.text.partition(":")[0].casefold())):
            tag = "what" if root in FLOW_ROOTS else _likeliest(read, [place], ("from", "to"))
            read = retagged(read, [place], tag, apart=True)
    for found in _QUOTED.finditer(question.text):
        places = question.words_within(*found.span())
        if inner := places[1:-1]:
            tag = _likeliest(read, inner, ("what", "who", "note"))
            read = retagged(retagged(read, places, FRAME), inner, tag, apart=True)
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
                read = retagged(read, [*places], "who")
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
            read = retagged(read, [place], "who")
    return read


def _with_places(read: Tagged) -> Tagged:
    """In "a taxi to Hamburg" a name that the ledger has nowhere is no payee, and stays a note."""
    words, hints = read.question.words, read.question.names.hints
    for span in read.spans:
        is_to = span.tag == "who" and span.first > 1 and words[span.first - 1].text == "to"
        if is_to and read.tags[span.first - 2] == "what" and not any(hints(span.text).values()):
            read = retagged(read, [*range(span.first - 1, span.last + 1)], "note")
    return read


def _with_a_sum(read: Tagged) -> Tagged:
    """A year is no day, so the 2015 of "invoiced Nordwind 2015" is the amount."""
    years = [
        span for span in read.spans if span.tag == "when" and re.fullmatch(r"\d{4}", span.text)
    ]
    if years and {"amount", "each"}.isdisjoint(read.tags):
        return retagged(read, [years[0].first], "amount", apart=True)
    return read


def _with_whole_days(read: Tagged) -> Tagged:
    """A date's words that were taken for something else: the 6 of "dec 6"."""
    question = read.question
    for span in read.spans:
        if span.tag != "when" or is_one_day(span.text, question.today):
            continue
        for before, after in ((0, 1), (1, 0), (2, 0)):
            first, last = max(span.first - before, 0), min(span.last + after, len(read.tags) - 1)
            has_sum = any(tag == "amount" for tag in read.tags[first : span.first])
            said = question.said(first, last)
            if not has_sum and "." not in said and is_one_day(said, question.today):
                read = retagged(read, [*range(first, last + 1)], "when")
                break
    return read


def _cued(read: Tagged, kind: str) -> list[int]:
    question = read.question
    return [at for cue in cues(question.text, kind) for at in question.words_within(*cue)]


def _with_idle_words(read: Tagged) -> Tagged:
    """Neither "as usual" nor a passed-over "somehow" changes an entry."""
    fillers = [at for at in _cued(read, "filler") if read.tags[at] == FRAME]
    usual = _cued(read, "usual")
    for span in read.spans:
        places = range(span.first, span.last + 1)
        left = [read.question.words[at].text for at in places if at not in usual]
        if span.tag == "cannot" and len(left) < len(places) and all(map(is_filler, left)):
            read = retagged(read, [*places], FRAME)
    for place in (*fillers, *usual):
        read = retagged(read, [place], "aside")
    return read


def _with_the_rest(read: Tagged) -> Tagged:
    """In "60, of which 8 was soap and the rest food" the main item comes last."""
    words, rest = read.question.words, _cued(read, "rest")
    for span in read.spans if rest and "part" in read.tags else ():
        places = [*range(span.first, span.last + 1)]
        named = [at for at in places if at not in rest and not is_filler(words[at].text)]
        is_item = all(at > rest[-1] and senses_of(words[at].text)[0] for at in named)
        if span.tag == "cannot" and is_item and len(named) < 3:
            read = retagged(read, places, FRAME)
            read = retagged(read, named, "what", apart=True) if named else read
    return read


def _with_things(read: Tagged) -> Tagged:
    """A word passed over that names a thing has a say in the account: "Spende von Al"."""
    # In a sentence of another class it may be the verb that misled the tagger.
    strange = unfamiliar(read) if next(iter(read.classes)) in ("noted", "spent") else []
    for place, word in enumerate(read.question.words):
        if word.text not in strange or read.tags[place] != FRAME:
            continue
        own, broader = senses_of(word.text)
        is_thing = own and {*senses_of(_OF_PAYING)[0]}.isdisjoint(own + broader)
        if is_thing and read.chance(place, (FRAME, "what", "note", "aside", "who")) >= _ONLY_TELLS:
            read = retagged(read, [place], "note" if "what" in read.tags else "what")
    return read


def _with_taught(read: Tagged, taught: Taught) -> Tagged:
    """A word that the owner taught for one of their own accounts names it."""
    for place, word in enumerate(read.question.words):
        alias = taught.alias(word.text) if word.text in taught.aliases else None
        if alias and alias.source == "accounts" and read.tags[place] not in ("who", "label"):
            is_wallet = read.question.books.root(alias.names[0]) in BALANCE_ROOTS
            if is_wallet or read.tags[place] == FRAME:
                tag = _likeliest(read, [place], ("from", "to")) if is_wallet else "what"
                read = retagged(read, [place], tag)
    return read


def corrected(read: Tagged, taught: Taught) -> Tagged:
    """The text with all of this module's corrections, the surest last."""
    names = (_with_places, _with_payees, _with_whole_names)
    for correct in (_with_idle_words, _with_the_rest, _with_whole_days, _with_a_sum, *names):
        read = correct(read)
    return _with_things(_with_notation(_with_taught(read, taught)))
