"""Tells a request for a report from a question, and accounts for each of its words."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from itertools import groupby
from typing import NamedTuple

from beancount_rag.ask.parse.question import Question, words_of
from beancount_rag.ask.parse.tagged import Tagged, is_taggable, tagged
from beancount_rag.index.names import Names
from beancount_rag.ledger.books import Books
from beancount_rag.models.loading import Models
from beancount_rag.models.parser import ASIDE
from beancount_rag.requests import slots
from beancount_rag.requests.slots import Extent
from beancount_rag.requests.wanted import AHEAD, BACK, LAW, TAKES, Wanted
from beancount_rag.store.conversation import MAX_HISTORY, MAX_QUESTION
from beancount_rag.text.normalise import normalise
from beancount_rag.text.periods import Period
from beancount_rag.text.words import WORD, is_grammar

TAGGER = "requests"
#: From these chances a text is some request, and may be one. And its kind is sure.
_IS_REQUEST, _MAY_BE_REQUEST, _IS_KIND = 0.9, 0.7, 0.5
#: From these chances a question needs tax law, and may need it.
_IS_LAW, _MAY_BE_LAW = 0.9, 0.5
#: From this chance a word narrows or changes the request, whatever its likeliest tag.
_NARROWS = 0.3
_UNSAYABLE = ("topic", "cannot")


class Reading(NamedTuple):
    """A request, or None for an ordinary question."""

    wanted: Wanted | None = None
    may_need_law: bool = False


def _filled(wanted: Wanted, tag: str, extent: Extent, question: Question) -> Wanted | None:
    """With the place of this tag filled. None if it has none, or the words do not fit it."""
    said = question.text[slice(*extent)]
    if tag not in TAKES[wanted.kind] or getattr(wanted, tag, None):
        return None
    if tag == "amount":
        if not (found := slots.amount_at(question, extent)):
            return None
        doubts = [f"“{said}” was read as {found.low:,f}."] * found.is_ambiguous
        wanted = replace(wanted, amount=found.low, currency=found.currency)
    elif tag in ("period", "against"):
        if wanted.kind in AHEAD:
            period = slots.period_ahead(question, extent)
        else:
            period = slots.period_back(question, extent, wanted.period)
        mention = slots.mention_at(question, extent)
        # A balance is that of one day, so a range asks for a trend.
        if not period or (wanted.kind == "balance" and mention and mention.parts):
            return None
        is_years = wanted.kind == "tax" and period.earlier("year").overlaps(period)
        is_unsure = (mention and mention.swappable) or (is_years and period.last)
        doubts = [f"“{said}” was read as {period}."] * bool(is_unsure)
        wanted = (
            replace(wanted, period=period) if tag == "period" else replace(wanted, against=period)
        )
    elif tag == "account":
        return replace(wanted, account=said)
    elif tag == "shortfall":
        return replace(wanted, asks_shortfall=True)
    else:
        return replace(wanted, is_cash_basis=wanted.is_cash_basis or tag == "cash")
    return replace(wanted, doubts=(*wanted.doubts, *doubts))


def _implied_period(read: Tagged) -> Period | None:
    """That of "the year in review" or "a quarterly report". A month is the report's own default."""
    question, pairs = read.question, zip(read.question.words, read.tags, strict=True)
    said = " ".join(word.text for word, tag in pairs if tag != ASIDE)
    unit = slots.latest_unit(said, question.books.last_day(question.today))
    return unit if unit and unit.grain in ("quarter", "year") else None


def _wanted(kind: str, read: Tagged) -> Wanted:
    question, wanted, has_topic = read.question, Wanted(kind), False
    left = {question.words.index(word) for word in read.unfamiliar}
    for span in read.spans:
        extent = span.start, span.end
        if filled := wanted if span.tag == ASIDE else _filled(wanted, span.tag, extent, question):
            wanted = filled
        elif not all(map(is_grammar, WORD.findall(span.text))):
            left |= {*range(span.first, span.last + 1)}
            # A period or an account that has no place here makes it another question.
            has_topic |= span.tag not in ("cannot", "cash", "shortfall")
    for place, word in enumerate(question.words):
        if read.chance(place, _UNSAYABLE) >= _NARROWS and not is_grammar(word.text):
            left.add(place)
            has_topic |= read.chance(place, ["topic"]) >= _NARROWS
    runs = ([*own] for is_left, own in groupby(range(len(read.tags)), left.__contains__) if is_left)
    unused = tuple(question.said(run[0], run[-1]) for run in runs)
    if kind in BACK and kind != "tax" and not wanted.period:
        wanted = replace(wanted, period=_implied_period(read))
    return replace(wanted, unused=unused, has_topic=has_topic)


def _only_slot(question: Question) -> tuple[str, Extent] | None:
    """The tag and the place of a date or an amount, if the text says nothing else."""
    dates = [("period", (one.start, one.end)) for one in question.dates]
    found = dates or [("amount", (one.start, one.end)) for one in question.amounts]
    if len(found) != 1:
        return None
    start, end = found[0][1]
    rest = WORD.findall(f"{question.text[:start]} {question.text[end:]}")
    return found[0] if all(map(is_grammar, rest)) else None


def _reading(read: Tagged) -> Reading:
    if read.classes[LAW] >= _IS_LAW:
        return Reading(Wanted(LAW))
    kinds = {kind: chance for kind, chance in read.classes.items() if kind in TAKES}
    kind, may_need_law = next(iter(kinds)), read.classes[LAW] >= _MAY_BE_LAW
    if (chance := sum(kinds.values())) < _MAY_BE_REQUEST:
        return Reading(None, may_need_law)
    is_likely = chance >= _IS_REQUEST and kinds[kind] >= _IS_KIND
    wanted = replace(_wanted(kind, read), is_likely=is_likely)
    # With several strange words, or one in an unlikely request, a report is no fair guess.
    return Reading(wanted if len(read.unfamiliar) <= is_likely else None, may_need_law)


class Reader(NamedTuple):
    """Reads the requests about one ledger."""

    books: Books
    names: Names
    models: Models

    def _followed_up(
        self, question: Question, slot: tuple[str, Extent], history: Sequence[str]
    ) -> Wanted | None:
        """As "and November?" asks for the same report again."""
        before = self.read(history[-1], question.today, history[-MAX_HISTORY:-1]).wanted
        if not before or before.kind == LAW:
            return before
        if not before.is_plain:
            return None
        (tag, extent), mention = slot, next(iter(question.dates), None)
        if before.kind in BACK and mention and mention.earlier:
            period = slots.period_back(question, extent, before.period)
            return replace(before, period=period, against=None, follows=True) if period else None
        emptied = (
            replace(before, period=None, against=None) if mention else replace(before, amount=None)
        )
        return _filled(replace(emptied, follows=True), tag, extent, question)

    def read(self, text: str, today: date, history: Sequence[str] = ()) -> Reading:
        """`history` holds the questions before it, oldest first."""
        text = normalise(text) if len(text) <= MAX_QUESTION else ""
        words = words_of(text, self.models.encoder.pieces)
        if not is_taggable(words):
            return Reading()
        question = Question(text, words, today, self.books, self.names)
        own = _reading(tagged(question, self.models.tagger(TAGGER)))
        if not (slot := _only_slot(question)):
            return own
        # "How was November?" is a request by itself, and "in November" is none.
        alone = own.wanted if own.wanted and own.wanted.is_plain else None
        again = self._followed_up(question, slot, history) if history else None
        return Reading(alone if alone and (not again or again.kind != alone.kind) else again)
