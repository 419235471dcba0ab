"""The parts of a question that a reading has no place for."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

from beancount_rag.ask.parse.reader import Reading
from beancount_rag.models.labels import COMPARE_KINDS
from beancount_rag.planning.intent import ROLE_FIELDS, Intent
from beancount_rag.planning.timeframes import Timeframe
from beancount_rag.planning.understanding import Understanding
from beancount_rag.text.words import content_terms

#: Dates with more characters than this between them are no list.
_FAR_APART = 20


def _phrases(said: Intent, kind: str, understanding: Understanding) -> Iterator[str]:
    words = understanding.reading.words
    named_field = kind in ("field", "events") or not content_terms(words("field"))
    placed = {
        "odd": False,
        "n": said.limit is not None,
        "currency": said.currency is not None,
        "field": named_field or understanding.linker.field(words("field"), kind)[1] > 0.8,
    }
    has_a_place = {"vs": kind in COMPARE_KINDS, "anchor": said.bind != "none"}
    for role, field in ROLE_FIELDS.items():
        conditions = getattr(said, field)
        if conditions:
            lost = role == "not" and any(not condition.keys for condition in conditions)
            placed[role] = has_a_place.get(role, True) and not lost
        else:
            placed[role] = any(not link.conditions for link in understanding.links[role])
    return (words(role) for role, used in placed.items() if not used and words(role))


def _dates_lost(said: Intent, kind: str, frame: Timeframe | None, reading: Reading) -> bool:
    dates = reading.dates()
    # Dates far apart that make no comparison belong to two steps, and a plan has one period.
    apart = any(second.start - first.end > _FAR_APART for first, second in pairwise(dates))
    merged = set(said.periods).isdisjoint(mention.period for mention in dates)
    two_steps = apart and merged and kind not in COMPARE_KINDS
    return two_steps or not said.periods or (frame is not None and frame.incomplete)


def leftovers(
    said: Intent, kind: str, frame: Timeframe | None, understanding: Understanding
) -> Iterator[str]:
    """`kind` is that of the conversation, where `said` only follows up."""
    reading = understanding.reading
    yield from _phrases(said, kind, understanding)
    dates, amounts = reading.dates(), reading.amounts()
    too_many = len(amounts) > 2 or sum(mention.low is not None for mention in amounts) > 1
    for word, (role, _) in zip(reading.question.words, reading.roles, strict=True):
        if word.mention in dates:
            lost = _dates_lost(said, kind, frame, reading)
        elif word.mention in amounts:
            lost = too_many or not said.bounds
        else:
            # Digits that nothing claimed are a date or an amount in a form that was not understood.
            lost = role == "none" and not word.mention and any(c.isdigit() for c in word.text)
        if lost:
            yield word.text
