"""Of the words that a query lacks, which could change its answer and which could not."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from beancount_rag.ask.judge.attempts import Attempt
from beancount_rag.ask.link.candidates import UNUSED
from beancount_rag.ask.link.link import legs_of
from beancount_rag.ask.link.linker import Linker
from beancount_rag.ask.link.place import Place
from beancount_rag.ask.parse.parse import Parse
from beancount_rag.models.parser import ASIDE, HINTS
from beancount_rag.query import tree
from beancount_rag.query.intervals import resolved
from beancount_rag.query.parts import selections
from beancount_rag.text.spellings import TYPO
from beancount_rag.text.thesaurus import slots_of
from beancount_rag.text.words import is_cjk

#: From these chances, a link of a left-over word clears it, and one of any other word counts.
_LIKELY, _SURE = 0.3, 0.6
_NAMES, _TEXTS = ("payees", "links"), ("narrations", "metadata", "tags")


def _place_of(one: Attempt) -> Place:
    return Place(str(next(selections(one.query)).source), one.candidate.kind, has_company=True)


def _holds_for_all(words: str, one: Attempt, linker: Linker) -> bool:
    """Whether every entry that was counted is also one that these words stand for."""
    counted = one.result.evidence.legs(one.books).transaction_mask
    links = (link for link in linker.links(words, _place_of(one)) if link.score >= _LIKELY)
    return bool(counted.any()) and any(
        link.cover > 0 and legs_of(link, one.books).transaction_mask[counted].all()
        for link in links
        if not link.is_nothing
    )


def _is_implied(run: list[int], one: Attempt, parse: Parse) -> bool:
    """Whether they name the answer's only currency, or a period that holds all of the query's."""
    question, amounts = parse.question, one.result.amounts or {}
    if [*amounts] == [question.said(run[0], run[-1]).upper()]:
        return True
    start, end = question.extent(run[0], run[-1])
    named = [m.period for m in question.dates_at(start, end) if m.start <= start and end <= m.end]
    whens = [side.period for side in selections(one.query)]
    if not (named and named[0] and all(isinstance(when, tree.When) for when in whens)):
        return False
    year_end = one.books.fiscal_year_end
    periods = (
        resolved(w, question.today, year_end).period for w in whens if isinstance(w, tree.When)
    )
    return all(day and day in named[0] for own in periods for day in (own.first, own.last))


def _narrows(word: str, one: Attempt, linker: Linker) -> bool:
    """Whether it surely names some of the entries that were counted, and not all."""
    counted = one.result.evidence.legs(one.books).transaction_mask
    if not counted.any():  # notes and events have no postings
        return False
    link = linker.links(word, _place_of(one))[0]
    if link.score < _SURE or link.cover < TYPO or link.way == "meaning":
        return False
    named = legs_of(link, one.books).transaction_mask[counted]
    return bool(named.any()) and not _holds_for_all(word, one, linker)


def with_overlooked_names(one: Attempt, parse: Parse, linker: Linker) -> Attempt:
    """Counts as unused the names that the tagger passed over: in an aside, only proper ones."""
    candidate, names = one.candidate, linker.snapshot.names
    if candidate.outline is None or not one.result.evidence:
        return one
    left, unused = [*candidate.left_out], [*candidate.unused]
    is_free = ~parse.in_slots(candidate.outline) & (parse.tagged("slot:topic") < UNUSED)
    hints = parse.question.hints[1:]
    is_named, is_told = (hints[:, [*map(HINTS.index, own)]].max(1) == 1 for own in (_NAMES, _TEXTS))
    may_name = parse.strange | (is_named & (hints[:, HINTS.index("capitalised")] == 1))
    for place in np.flatnonzero(is_free & may_name & (np.array(left) < UNUSED)):
        word, is_aside = parse.question.words[place].text, parse.tagged(ASIDE)[place] >= 0.5
        is_foreign = word.isascii() and is_cjk(parse.question.text)
        is_proper = is_foreign or not all(slot.is_common for slot in slots_of(word))
        is_marked = is_proper and is_told[place] and word != word.lower()
        is_party = is_marked or (is_named[place] and (is_proper or not is_aside))
        is_account = not is_aside and names.accounts.index.in_any_words(word).max(initial=0) >= TYPO
        if (is_party or is_account) and _narrows(word, one, linker):
            left[place] = UNUSED
            unused.append(word)
    return replace(one, candidate=replace(candidate, left_out=tuple(left), unused=tuple(unused)))


def without_redundant_words(one: Attempt, parse: Parse, linker: Linker) -> Attempt:
    """Counts as used the words that narrow nothing, as "CRM" in "Streak, the CRM"."""
    candidate, is_topic = one.candidate, parse.tagged("slot:topic") > 0.5
    left, unused = [*candidate.left_out], [*candidate.unused]
    for run in candidate.unused_runs:
        words = parse.question.said(run[0], run[-1])
        if words in unused and (
            _is_implied(run, one, parse)
            or (is_topic[run].all() and _holds_for_all(words, one, linker))
        ):
            left[run[0] : run[-1] + 1] = [0] * len(run)
            unused.remove(words)
    return replace(one, candidate=replace(candidate, left_out=tuple(left), unused=tuple(unused)))
