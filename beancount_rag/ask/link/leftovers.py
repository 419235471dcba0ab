"""The parts of a question that a reading has no place for."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from beancount_rag.ask.link.link import Link
from beancount_rag.ask.parse.parse import ROLE_FIELDS, Parse
from beancount_rag.ask.parse.timeframes import Timeframe
from beancount_rag.models.labels import COMPARE_KINDS
from beancount_rag.models.reader import Reading
from beancount_rag.query import tree
from beancount_rag.text.words import content_terms

#: Dates with more characters than this between them are no list.
_FAR_APART = 20


def unused_phrases(
    said: Parse,
    kind: str,
    query: tree.Expression,
    reading: Reading,
    links: Mapping[str, Sequence[Link]],
    *,
    has_field: bool,
) -> Iterator[str]:
    """`kind` is that of the conversation. `has_field`: the field's words name a metadata key."""
    counts = {part.count for part in tree.walk(query) if isinstance(part, tree.Top)}
    placed = {
        "odd": False,
        "n": said.limit is not None and said.limit in counts,
        "currency": said.currency is not None,
        "field": kind in ("field", "events")
        or not content_terms(reading.words("field"))
        or has_field,
    }
    has_a_place = {
        "vs": kind in COMPARE_KINDS and said.kind != "same",
        "anchor": said.bind != "none",
    }
    for role, field in ROLE_FIELDS.items():
        if conditions := getattr(said, field):
            parts = (part for condition in conditions for part in tree.walk(condition))
            is_lost = role == "not" and any(isinstance(part, tree.About) for part in parts)
            placed[role] = has_a_place.get(role, True) and not is_lost
        else:
            placed[role] = any(not link.conditions for link in links[role])
    return (
        reading.words(role) for role, used in placed.items() if not used and reading.words(role)
    )


def _dates_lost(said: Parse, kind: str, frame: Timeframe | None, reading: Reading) -> bool:
    dates = reading.dates()
    # Dates far apart that make no comparison belong to two steps, and a parse has one period.
    apart = any(second.start - first.end > _FAR_APART for first, second in pairwise(dates))
    merged = set(said.periods).isdisjoint(mention.period for mention in dates)
    two_steps = apart and merged and kind not in COMPARE_KINDS
    return two_steps or not said.periods or (frame is not None and frame.incomplete)


def unused_values(
    said: Parse, kind: str, frame: Timeframe | None, reading: Reading
) -> Iterator[str]:
    """The dates and amounts that are not in the parse."""
    dates, amounts = reading.dates(), reading.amounts()
    too_many = len(amounts) > 2 or sum(mention.low is not None for mention in amounts) > 1
    for word, (role, _) in zip(reading.question.words, reading.roles, strict=True):
        if word.mention in dates:
            lost = _dates_lost(said, kind, frame, reading)
        elif word.mention in amounts:
            lost = too_many or not said.thresholds
        else:
            # Digits that nothing claimed are a date or an amount in a form that was not understood.
            lost = role == "none" and not word.mention and any(c.isdigit() for c in word.text)
        if lost:
            yield word.text
