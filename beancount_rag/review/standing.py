"""Whether a finding still holds in the ledger as it now is, and where its entries now are."""

from __future__ import annotations

import os
from dataclasses import replace
from pathlib import Path

from beancount.core import data

from beancount_rag.review.finding import (
    Booked,
    DeleteEntry,
    ErrorGone,
    FileExists,
    Finding,
    Fix,
    Remedy,
)
from beancount_rag.review.places import Places


def exists(path: str | Path) -> bool:
    """Whether there is such a file or folder."""
    # Unlike Path.exists, this does not raise for a name that is too long or a folder forbidden.
    return os.path.exists(path)  # noqa: PTH110


def _is_booked(awaited: Booked, entry: data.Directive) -> bool:
    return (
        isinstance(entry, data.Transaction)
        and awaited.payee in (None, entry.payee)
        and any(posting.account == awaited.account for posting in entry.postings)
    )


def _has_come(remedy: Remedy, places: Places) -> bool:
    match remedy:
        case ErrorGone():
            return not places.has_error(remedy.fingerprint)
        case Booked():
            return any(_is_booked(remedy, e) for e in places.between(remedy.first, remedy.last))
        case FileExists():
            return exists(remedy.path)


def _of_parts(finding: Finding, places: Places) -> Finding | None:
    parts = tuple(filter(None, (standing(part, places) for part in finding.parts)))
    if not parts:
        return None
    own = finding.place if places.find(finding.place) else parts[0].place
    whole = standing(replace(finding, place=own, parts=()), places)
    label = f"Delete the {len(parts):,} copies" if parts[1:] else "Delete the copy"
    if (fix := parts[0].fix) and fix.edits != (DeleteEntry(),):
        label = f"{fix.label}, in all {len(parts):,}" if parts[1:] else fix.label
    return whole and replace(whole, parts=parts, fix=Fix(label, ()))


def standing(finding: Finding, places: Places) -> Finding | None:
    """The finding with today's line numbers, or None once it has been fixed."""
    if finding.parts:
        return _of_parts(finding, places)
    place = places.find(finding.place)
    if place is None or (finding.until and _has_come(finding.until, places)):
        return None
    related = tuple(filter(None, map(places.find, finding.related)))
    if finding.needs_related and len(related) < len(finding.related):
        return None
    found = [(precedent, places.find(precedent.place)) for precedent in finding.precedents]
    precedents = tuple(replace(precedent, place=now) for precedent, now in found if now)
    return replace(finding, place=place, related=related, precedents=precedents)
