"""From suspicions to the queue's findings."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace

from beancount_rag.audit.suspicion import Suspicion
from beancount_rag.review.finding import Finding, Precedent, stable_id
from beancount_rag.review.places import Places

#: More would swell the store and tell nobody anything.
MOST_RELATED = 100
#: An id is followed through the deletion of so many identical entries.
_TWINS_GONE = 20


def finding_of(suspicion: Suspicion, places: Places) -> Finding:
    """The suspicion as the queue stores it."""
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
        odds=float(f"{suspicion.odds:.2g}"),
        related=tuple(map(places.of, related)),
        needs_related=suspicion.needs_related,
        precedents=tuple(
            Precedent(places.of(other.entry), round(is_rel, 2))
            for other, is_rel in suspicion.precedents
        ),
        fix=suspicion.fix,
        until=suspicion.until,
        parts=tuple(finding_of(part, places) for part in suspicion.parts),
    )


def findings_of(
    suspicions: Sequence[Suspicion], places: Places, known: Collection[str]
) -> list[Finding]:
    """An id holds its entry's number among identical ones, which changes when one is deleted.

    So a finding whose id is not `known` takes over that which it had under another number.
    """
    findings = [finding_of(suspicion, places) for suspicion in suspicions]
    taken, unknown = {finding.id for finding in findings}, defaultdict(list)
    for at, (suspicion, finding) in enumerate(zip(suspicions, findings, strict=True)):
        if known and finding.id not in known and not suspicion.is_shared:
            unknown[finding.kind, finding.place.fingerprint, suspicion.about].append(at)
    for (kind, _, about), indexes in unknown.items():
        place = findings[indexes[0]].place
        twins = range(places.count(place) + _TWINS_GONE)
        ids = (stable_id(kind, replace(place, twin=twin), about) for twin in twins)
        former = [one for one in ids if one in known and one not in taken]
        for at, one in zip(indexes, former, strict=False):
            findings[at] = replace(findings[at], id=one)
    return findings
