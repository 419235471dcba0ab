"""From suspicions to the queue's findings."""

from __future__ import annotations

from beancount_rag.audit.suspicion import Suspicion
from beancount_rag.review.finding import Finding, Precedent, stable_id
from beancount_rag.review.places import Places

#: More would swell the store and tell nobody anything.
MOST_RELATED = 100


def finding_of(suspicion: Suspicion, places: Places) -> Finding:
    entry, kind = suspicion.entry, suspicion.kind
    place = places.of(entry) if entry else places.of_error(suspicion.error)
    related = suspicion.related[:MOST_RELATED] + suspicion.assertions[:MOST_RELATED]
    return Finding(
        id=stable_id(kind, *([] if suspicion.is_shared else [place]), suspicion.about),
        kind=kind,
        place=place,
        message=suspicion.message,
        is_use=suspicion.is_use,
        is_sup=suspicion.is_sup,
        related=tuple(map(places.of, related)),
        needs_related=suspicion.needs_related,
        precedents=tuple(
            Precedent(places.of(other.entry), round(is_rel, 2))
            for other, is_rel in suspicion.precedents
        ),
        fix=suspicion.fix,
        until=suspicion.until,
    )
