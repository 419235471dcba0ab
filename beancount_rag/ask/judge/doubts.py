"""The doubts that code raises about a reading, whatever the critic makes of it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from beancount_rag.ask.judge.attempts import Attempt
from beancount_rag.ask.link.link import Link
from beancount_rag.query.parts import selections
from beancount_rag.text.spellings import TYPO
from beancount_rag.text.thesaurus import slots_of

_PROPER_NAMES = ("payees", "links", "metadata")


def _of_a_link(link: Link) -> Iterator[str]:
    is_near = link.way == "payees" and link.cover < 0.99 and link.words.islower()
    if link.way in _PROPER_NAMES and link.cover < 0.6:
        yield f"Only a part of “{link.words}” is in the name that it was taken for."
    elif is_near and all(slot.senses for slot in slots_of(link.words)):
        yield f"“{link.words}” is only spelt like the name that it was taken for."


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
    if _is_toss_up(one, attempts):
        yield "The dates can be read in two ways."
    if len({*sides}) < len(sides):
        yield "This holds a figure against itself."
    guessed = [k.words for k in links if k.cover < TYPO and k.score < 0.9 and not k.is_nothing]
    if guessed and not one.result.evidence and not one.absent:
        yield f"Nothing was found, but “{guessed[0]}” may be booked under another name."
