"""Findings on identical entries, which only their order in the file tells apart.

When one of three is deleted, the file cannot say which. The user's steps can.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date
from functools import cache

from beancount_rag.errors import StoreError
from beancount_rag.review.finding import Finding, Place
from beancount_rag.review.places import Places
from beancount_rag.review.queue import Queue, holding, is_accepted, worst_first
from beancount_rag.review.standing import standing
from beancount_rag.review.steps import UNDO, Step
from beancount_rag.store.table import Table


def _claims(queue: Queue) -> dict[str, int]:
    """By id: -1 where the latest step was a fix, 1 where the user has decided, and else 0."""
    claims: dict[str, int] = {}
    with suppress(StoreError):  # the listing tells of a damaged file
        claims |= dict.fromkeys(queue.decisions.rows(), 1)
        steps = Table(queue.store.folder, UNDO, Step, is_merged=False).rows().values()
        latest = {item: step for step in steps for item in step.items}
        claims |= {item: -1 for item, step in latest.items() if step.changes}
    return claims


def _survivors(
    group: Sequence[Finding], places: Places, claims: Callable[[], dict[str, int]]
) -> Iterator[Finding]:
    """One finding fewer for each twin that is gone, and the rest moved to the twins that remain."""
    mark = group[0].place.fingerprint
    twins = [p.twin for f in group for p in (f.place, *f.related) if p.fingerprint == mark]
    missing = max(twins) + 1 - places.count(group[0].place)
    if missing <= 0 or len({finding.place.twin for finding in group}) < len(group):
        yield from group
        return
    weakest = sorted(group, key=lambda f: (claims().get(f.id, 0), -f.place.twin))
    gone = {finding.place.twin: finding for finding in weakest[:missing]}

    def moved(place: Place) -> Place:
        # A copy of a copy that is gone is a copy of that one's original.
        for _ in gone:
            if place.fingerprint == mark and place.twin in gone:
                place = next(iter(gone[place.twin].related), place)
        shift = sum(twin < place.twin for twin in gone) if place.fingerprint == mark else 0
        return replace(place, twin=place.twin - shift)

    for f in weakest[missing:]:
        yield replace(f, place=moved(f.place), related=tuple(map(moved, f.related)))


def standing_findings(queue: Queue, places: Places) -> list[Finding]:
    """The audit's findings that are not fixed, decided or not. The worst come first."""
    report, groups = queue.report(), defaultdict(list)
    for finding in report.findings if report else ():
        groups[finding.kind, finding.place.fingerprint].append(finding)
    claims = cache(lambda: _claims(queue))
    kept = (f for g in groups.values() for f in (_survivors(g, places, claims) if g[1:] else g))
    return sorted(filter(None, (standing(f, places) for f in kept)), key=worst_first)


def open_findings(queue: Queue, places: Places, today: date) -> list[Finding]:
    """The standing findings that are not dismissed, snoozed or accepted."""
    decisions = queue.decisions.rows()
    return [
        finding
        for finding in standing_findings(queue, places)
        if not holding(finding.id, decisions, today) and not is_accepted(finding, decisions)
    ]
