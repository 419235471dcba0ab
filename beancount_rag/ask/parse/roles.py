"""Mends the tagger's roles where a question's other words settle them."""

from __future__ import annotations

from dataclasses import replace

from beancount_rag.ledger.books import Books
from beancount_rag.models.reader import Reading
from beancount_rag.text.cues import cues
from beancount_rag.text.dates import DateMention


def _with_home_currency(reading: Reading, books: Books) -> Reading:
    """The operating currency's code is never a topic, though accounts may be named after it."""
    pairs = zip(reading.question.words, reading.roles, strict=True)
    roles = [
        ("currency", 1.0)
        if role[0] == "topic"
        and word.text.upper() == books.currency
        and index
        and reading.roles[index - 1][0] == "none"
        else role
        for index, (word, role) in enumerate(pairs)
    ]
    return replace(reading, roles=roles)


def _with_second_side(reading: Reading) -> Reading:
    """A topic after "versus" is the other side, whatever the tagger made of it."""
    roles, after = list(reading.roles), False
    for index, word in enumerate(reading.question.words):
        if after and roles[index][0] == "topic":
            roles[index] = "vs", roles[index][1]
        after |= "versus" in cues(word.text) and any(role == "topic" for role, _ in roles[:index])
    return replace(reading, roles=roles)


def _with_deduction(reading: Reading) -> Reading:
    """A doubtful topic straight after "less" is what is taken off."""
    roles, words = list(reading.roles), reading.question.words
    for index, (role, chance) in enumerate(reading.roles[1:], 1):
        if role == "topic" and chance < 0.6 and "deducted" in cues(words[index - 1].text):
            roles[index] = "not", chance
    return replace(reading, roles=roles)


def _with_skipped_date(reading: Reading) -> Reading:
    """A date straight after "excluding" is what is left out."""
    roles, words = list(reading.roles), reading.question.words
    for index, word in enumerate(words[1:], 1):
        if isinstance(word.mention, DateMention) and "excluding" in cues(words[index - 1].text):
            roles[index] = "not", 1.0
    return replace(reading, roles=roles)


def _without_idle_anchor(reading: Reading) -> Reading:
    """In a question of one step, what looked like a first step is part of the topic."""
    if reading.labels["bind"]["none"] < 0.8:
        return reading
    return replace(reading, roles=[("topic" if r == "anchor" else r, p) for r, p in reading.roles])


def mended(reading: Reading, books: Books) -> Reading:
    """The reading with each of these mistakes put right."""
    reading = _with_skipped_date(_with_deduction(_with_home_currency(reading, books)))
    return _with_second_side(_without_idle_anchor(reading))
