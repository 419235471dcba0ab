"""Words whose job the ledger knows: its notation, its names, and what its owner taught."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from beancount_rag.ask.parse.question import Word
from beancount_rag.ask.parse.tagged import Tagged
from beancount_rag.history.taught import Taught
from beancount_rag.ledger.books import BALANCE_ROOTS, FLOW_ROOTS, ROOTS
from beancount_rag.models.parser import ASIDE, FRAME
from beancount_rag.propose.sentences.cues import cues
from beancount_rag.propose.sentences.linking import Linkers
from beancount_rag.propose.sentences.reading import IDLE, Reading, retagged
from beancount_rag.text.thesaurus import slots_of
from beancount_rag.text.words import is_cjk, is_filler

_QUOTED = re.compile(r'"[^"]*[^\s"][^"]*"')
_LONGEST_NAME = 8
#: The odds that a name in the chatter is the entry's, and that one is where nothing else tells.
_MENTIONED, _ONLY_CLUE = 0.6, 4.0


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
                "who" not in read.tags and not tags <= {FRAME, ASIDE, "from", "to"}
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


def _with_whole_wallets(read: Tagged) -> Tagged:
    """The words between "with the" and "card" say which card: "gift", or "Al's own"."""
    question = read.question
    for _, end in cues(question.text, "by way of"):
        places = question.words_within(end, len(question.text))[:3]
        count = next((n for n, at in enumerate(places) if read.tags[at] not in IDLE), 0)
        idle = places[:count]
        after = read.tags[places[count]] if count else ""
        words = [question.words[at].text for at in idle]
        is_name = all(w == "own" or (w[0].isalpha() and not is_filler(w)) for w in words)
        if after in ("from", "to") and is_name and not is_cjk(words[0]):
            is_kind = question.words[idle[-1] + 1].text in ("card", "account")
            read = retagged(read, [*idle, idle[-1] + 1], after) if is_kind else read
    return read


def _with_taught(read: Tagged, taught: Taught) -> Tagged:
    """A word that the owner taught for a payee or for one of their own accounts names it."""
    for place, word in enumerate(read.question.words):
        alias = taught.alias(word.text) if word.text in taught.aliases else None
        if alias and alias.source == "payees" and "who" not in read.tags:
            read = retagged(read, [place], "who", apart=True)
        elif alias and alias.source == "accounts" and read.tags[place] not in ("who", "label"):
            is_wallet = read.question.books.root(alias.names[0]) in BALANCE_ROOTS
            if is_wallet or read.tags[place] == FRAME:
                tag = _likeliest(read, [place], ("from", "to")) if is_wallet else "what"
                read = retagged(read, [place], tag)
    return read


def with_known_words(read: Tagged, taught: Taught) -> Tagged:
    """The text with those tags that are not for the tagger to choose."""
    read = _with_whole_wallets(_with_whole_names(_with_payees(read)))
    return _with_notation(_with_taught(read, taught))


def _is_a_name(word: Word) -> bool:
    """By its capital or its rarity. "Quick" and "pharmacy" may be in a payee's name by chance."""
    is_marked = len(word.tokens) > 1 or (word.start > 0 and word.text[0].isupper())
    is_thing = any(slot.senses and slot.text == word.text for slot in slots_of(word.text))
    return is_marked and not is_filler(word.text) and not is_thing


def _payees(reading: Reading, linkers: Linkers) -> Iterator[Reading]:
    read, question = reading.tagged, reading.tagged.question
    if any(linkers.parties.linked(s.text).is_known for s in read.spans if s.tag == "who"):
        return
    has_clue = "what" in read.tags or "who" in read.tags
    spelt = [
        tag in (*IDLE, "who") and question.names.hints(word.text)["payees"] == 1
        for word, tag in zip(question.words, read.tags, strict=True)
    ]
    for is_spelt, run in groupby(range(len(spelt)), spelt.__getitem__):
        places = [*run]
        said = question.said(places[0], places[-1])
        is_name = is_spelt and (places[1:] or _is_a_name(question.words[places[0]]))
        if is_name and linkers.parties.linked(said).is_known:
            yield reading.with_tag(places, "who", _MENTIONED if has_clue else _ONLY_CLUE)


def _wallets(reading: Reading, linkers: Linkers) -> Iterator[Reading]:
    read, question = reading.tagged, reading.tagged.question
    for _, end in cues(question.text, "by way of") if {"from", "to"}.isdisjoint(read.tags) else ():
        for at in question.words_within(end, len(question.text))[:1]:
            word, tag = question.words[at].text, read.tags[at]
            is_word = tag in IDLE and (is_cjk(word) or not is_filler(word) or word == "cash")
            meant = linkers.wallets.meant([word]) if is_word else None
            if meant is not None and 0 < (meant & linkers.wallets.paying).sum() < 3:
                odds = _MENTIONED if tag == ASIDE else _ONLY_CLUE
                yield reading.with_tag([at], _likeliest(read, [at], ("from", "to")), odds)


def mentions(reading: Reading, linkers: Linkers) -> list[Reading]:
    """The readings in which a payee or an account among the idle words has a say after all."""
    return [*_payees(reading, linkers), *_wallets(reading, linkers)]
