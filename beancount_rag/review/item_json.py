"""Items of the review queue, and their diffs, as JSON."""

from __future__ import annotations

from collections.abc import Sequence

from beancount_rag.ledger.draft_marks import guesses_of
from beancount_rag.reflection import Json
from beancount_rag.review.copies import copies_of, has_two_copies, kept_copy
from beancount_rag.review.diff import Hunk
from beancount_rag.review.finding import Finding, Place
from beancount_rag.review.imported import doubtful_row
from beancount_rag.review.items import Item, Listing
from beancount_rag.store import Flagged


def _place_json(place: Place) -> Json:
    return {"filename": place.filename, "lineno": place.lineno}


def hunks_json(hunks: Sequence[Hunk]) -> list[Json]:
    """A diff as plain values."""
    return [{"filename": h.filename, "lines": list(map(vars, h.lines))} for h in hunks]


def item_json(item: Item, found: Listing) -> Json:
    """An item as plain values, with the fields that its kind has."""
    decision, subject = found.decisions.get(item.id), item.subject
    record: Json = {name: getattr(item, name) for name in ("id", "kind", "title", "message")}
    record |= {"date": item.date and item.date.isoformat(), "is_use": item.is_use}
    if decision and found.is_aside(item):
        record["until"] = decision.until and decision.until.isoformat()
    if isinstance(subject, Flagged):
        record |= {"history": list(subject.history), "reading": subject.reading}
    if isinstance(subject, Finding):
        record |= _place_json(subject.place) | {
            "related": list(map(_place_json, subject.related)),
            "precedents": [_place_json(p.place) | {"is_rel": p.is_rel} for p in subject.precedents],
            "fix": subject.fix and subject.fix.label,
        }
        if has_two_copies(subject):
            record["keeps"] = _place_json(kept_copy(subject))
        if copies := copies_of(subject):
            record["copies"] = [_place_json(part.fixed_place) for part in copies]
        if row := doubtful_row(subject, found.places):
            record["guesses"] = [{"account": a, "chance": chance} for a, chance in guesses_of(row)]
    return record
