"""Reads the periods and the amount that a request's words stand for."""

from __future__ import annotations

from contextlib import suppress
from datetime import date
from decimal import Decimal
from itertools import dropwhile

from beancount_rag.ask.parse.question import Question
from beancount_rag.text.amounts import AmountMention, find_amounts, read_count
from beancount_rag.text.dates import DateMention
from beancount_rag.text.dates.ahead import grain_in, length_ahead, next_such
from beancount_rag.text.periods import ONE_DAY, Period, period_of
from beancount_rag.text.words import WORD, is_grammar

#: Where some words begin and end in the text.
Extent = tuple[int, int]


def mention_at(question: Question, extent: Extent) -> DateMention | None:
    """The one date that all these words are part of."""
    start, end = extent
    found = question.dates_at(start, end)
    if len(found) != 1:
        return None
    (mention,) = found
    outside = f"{question.text[start : mention.start]} {question.text[mention.end : end]}"
    is_whole = all(map(is_grammar, WORD.findall(outside))) or length_ahead(outside, question.today)
    return mention if is_whole else None


def period_ahead(question: Question, extent: Extent) -> Period | None:
    """The coming period that these words name. None if there is none, or it is over."""
    today, mention = question.today, mention_at(question, extent)
    with suppress(OverflowError, ValueError):  # past the calendar's end
        if not mention or not mention.period:
            return length_ahead(question.text[slice(*extent)], today)
        said = question.text[mention.start : mention.end]
        period = next_such(said, mention.period, today, question.books.fiscal_year_end)
        return period if (period.last or today) >= today else None
    return None


def latest_unit(text: str, day: date) -> Period | None:
    """The unit that "the year" or "quarterly" means: `day`'s if half over, else the last."""
    if not (grain := grain_in(text)):
        return None
    period = period_of(day, grain)
    first, last = period.first or day, period.last or day
    return (
        period
        if day - first >= last - day or first == date.min
        else period_of(first - ONE_DAY, grain)
    )


def period_back(question: Question, extent: Extent, beside: Period | None = None) -> Period | None:
    """A week or longer, that has begun. "The year before" counts from the period `beside` it."""
    mention, today = mention_at(question, extent), question.today
    if not mention:
        said = question.text[slice(*extent)]
        is_bare = sum(not is_grammar(word) for word in WORD.findall(said)) == 1
        return latest_unit(said, question.books.last_day(today)) if is_bare else None
    period = mention.period
    if beside and mention.earlier:
        period = beside.earlier(None if mention.earlier == "period" else mention.earlier)
    if not period or not period.first or period.first > today:
        return None
    return period if not period.last or (period.last - period.first).days >= 6 else None


def amount_at(question: Question, extent: Extent) -> AmountMention | None:
    """One exact amount. "About 900" is 900."""
    (start, end), said = extent, question.text[slice(*extent)]
    # The whole text tells best whether 3.000 is three or three thousand.
    among = question.amounts_at(start, end)
    bare = " ".join(dropwhile(is_grammar, said.split()))
    for found in (among, find_amounts(bare, [], question.books.commodities)):
        if len(found) == 1 and found[0].low and found[0].low == found[0].high:
            return found[0]
    count = None if among else read_count(said)
    return AmountMention(start, end, Decimal(count), Decimal(count)) if count else None
