"""The doubts that code raises about a reading, whatever the critic makes of it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from beancount_rag.ask.judge.attempts import Attempt
from beancount_rag.ask.link.link import Link
from beancount_rag.ask.link.lookup import accounts_in
from beancount_rag.query import tree
from beancount_rag.query.parts import has_twin_sides, leading_conditions, selections
from beancount_rag.text.spellings import TYPO
from beancount_rag.text.thesaurus import slots_of
from beancount_rag.text.words import content_terms, fold

_PROPER_NAMES = ("payees", "links", "metadata")
_BY_MEANING = ("meaning", "name", "text", "cut")
#: From this share of its words, or of their synonyms, a phrase is found as it was said.
_OWN_WORDS = 0.75


def _of_a_link(link: Link) -> Iterator[str]:
    is_near = link.way == "payees" and link.cover < 0.99 and link.words.islower()
    is_other = link.way == "payees" and max(link.cover, link.name_cover) < TYPO
    if (link.way in _PROPER_NAMES and link.cover < 0.6) or (is_other and link.words.istitle()):
        yield f"Only a part of “{link.words}” is in the name that it was taken for."
    elif is_near and all(
        slot.senses and slot.text in link.words.split() for slot in slots_of(link.words)
    ):
        yield f"“{link.words}” is only spelt like the name that it was taken for."
    elif link.way in _BY_MEANING and link.cover < _OWN_WORDS and _has_proper_name(link.words):
        yield f"No name or entry has “{link.words}”, so this goes by what it seems to mean."


def _has_proper_name(words: str) -> bool:
    """Capitals alone do not tell: German nouns have them too."""
    first, *others = words.split() or [""]
    is_unknown = first[:1].isupper() and not all(slot.senses for slot in slots_of(first))
    is_marked = any(word[0].isupper() and len(word) > 1 for word in others)
    return is_unknown or is_marked or (first.isupper() and bool(others))


def _is_plainly_named(link: Link) -> bool:
    """Whether the phrase is a whole name, or surely means one, and is not just a word of it."""
    if link.way not in ("name", "payees", "metadata", "tags", "links"):
        return link.cover >= TYPO or link.score >= 0.9
    if link.way != "name":
        return link.cover >= TYPO and link.name_cover >= 0.3
    parts = (part for key in link.conditions[0].keys for part in str(key).split(":"))
    size = len(content_terms(link.words))
    is_whole = (
        0 < len(own) <= size and own[-1][:4] in fold(link.words)
        for own in map(content_terms, parts)
    )
    return any(is_whole) or (link.cover < 0.99 and link.score >= 0.9)


def _is_half_a_result(query: tree.Query, one: Attempt) -> bool:
    accounts = (accounts_in(own, one.books) for own in leading_conditions(query)[0])
    return query.source == "profit" and any(
        len({*map(one.books.root, own)}) == 1 for own in accounts
    )


def _is_toss_up(one: Attempt, attempts: Sequence[Attempt]) -> bool:
    """Whether the dates can as well be read another way, which gives another answer."""
    own = one.candidate
    return any(
        other is not one
        and other.candidate.dates == 1
        and (other.candidate.outline, other.candidate.links) == (own.outline, own.links)
        and not other.is_answered_by(one)
        for other in attempts
    )


def doubts(one: Attempt, attempts: Sequence[Attempt]) -> Iterator[str]:
    """Each as a sentence."""
    links, sides = one.candidate.links, [*selections(one.query)]
    for link in links:
        yield from _of_a_link(link)
        if link.is_nothing and not one.absent:
            yield f"Nothing in this ledger is “{link.words}”."
    if not one.candidate.caveats and _is_toss_up(one, attempts):
        yield "The dates can be read in two ways."
    if has_twin_sides(one.query):
        yield "This holds a figure against itself."
    if any(_is_half_a_result(side, one) for side in sides):
        yield "This counts only income or only expenses, and so is no profit."
    guessed = [link.words for link in links if not (link.is_nothing or _is_plainly_named(link))]
    if guessed and not one.result.evidence and not one.absent:
        yield f"Nothing was found, but “{guessed[0]}” may be booked under another name."
