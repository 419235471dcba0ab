"""Brings a mirror up to date by writing what differs. It takes no lock.

Of two syncs from the same version the first to finish counts, and the other starts again from
that one. So a sync that is killed or suspended holds nobody up, and none of its writes is seen.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import TypeVar

import bson
from pymongo import ReturnDocument

from beancount_rag.errors import MirrorError
from beancount_rag.progress import Progress
from beancount_rag.query.mirror.documents import FIELDS, Documents
from beancount_rag.query.mirror.parts import differing, within
from beancount_rag.query.mirror.place import Place
from beancount_rag.query.mirror.versions import HEAD, Version
from router.mql import Document

BATCH, ATTEMPTS = 5000, 20

Item = TypeVar("Item")


@dataclass(frozen=True)
class Change:
    """What a sync has to write to one collection."""

    added: list[Document]
    #: The `_id` of each row to remove.
    removed: list[object]


@dataclass(frozen=True)
class Synced:
    """The version that a sync left, and what it wrote."""

    version: Version
    #: How many documents were added to each collection, and how many removed.
    written: dict[str, tuple[int, int]]


def _batches(items: Sequence[Item]) -> Iterator[Sequence[Item]]:
    return (items[start : start + BATCH] for start in range(0, len(items), BATCH))


def _change(
    place: Place, collection: str, documents: Documents, base: Version, parts: list[str] | None
) -> Change:
    """Compares these parts, or with None everything."""
    if parts == []:
        return Change([], [])
    stored: dict[bytes, list[object]] = {}
    wanted = base.visible | (within(collection, parts) if parts else {})
    for row in place.rows(collection).find(wanted, {"_added": 0, "_removed": 0}):
        row_id = row.pop("_id")
        stored.setdefault(bson.encode(row), []).append(row_id)
    added = []
    for document in documents.of(collection, parts):
        if stored and (alike := stored.get(bson.encode(document))):
            alike.pop()
        else:
            added.append(document)
    return Change(added, [row_id for ids in stored.values() for row_id in ids])


def _changes(
    place: Place, documents: Documents, base: Version, known: Document | None, progress: Progress
) -> dict[str, Change]:
    """`known` has the digests of the parts of `base`."""
    changes, done, total = {}, 0, sum(documents.counts.values())
    for collection in FIELDS:
        progress("Comparing with MongoDB", done, total)
        ours = documents.digests[collection]
        parts = differing(ours, known["parts"][collection]) if known else None
        changes[collection] = _change(place, collection, documents, base, parts)
        done += documents.counts[collection]
    return changes


def _write(place: Place, changes: dict[str, Change], number: int, progress: Progress) -> None:
    done, total = 0, sum(len(c.added) + len(c.removed) for c in changes.values())
    for collection, change in changes.items():
        rows = place.rows(collection)
        for added in _batches(change.added):
            rows.insert_many([document | {"_added": number} for document in added], ordered=False)
            progress("Writing to MongoDB", done := done + len(added), total)
        for removed in _batches(change.removed):
            rows.update_many({"_id": {"$in": removed}}, {"$addToSet": {"_removed": number}})
            progress("Writing to MongoDB", done := done + len(removed), total)


def _erase(place: Place, numbers: Sequence[int]) -> None:
    """Undoes syncs that can no longer finish."""
    among = {"$in": list(numbers)}
    for rows in map(place.rows, FIELDS):
        rows.delete_many({"_added": among})
        rows.update_many({"_removed": among}, {"$pull": {"_removed": among}})


def _tidy(place: Place, head: Document) -> None:
    """Keeps the current version and the one before it, which somebody may still be reading."""
    version = Version.current(head)
    if version.unfinished:
        # Their numbers stay listed, since a suspended process may yet wake up and write.
        _erase(place, version.unfinished)
    gone = {"_removed": {"$elemMatch": replace(version, number=head["oldest"]).syncs}}
    for rows in map(place.rows, FIELDS):
        rows.delete_many(gone)


def _attempt(
    place: Place, documents: Documents, ledger: str, progress: Progress, *, thorough: bool
) -> Synced | None:
    """None if another sync finished first."""
    place.prepare(thorough=thorough)
    head = place.head.find_one(HEAD)
    if head is None:
        return None
    base, is_same = Version.current(head), head["digest"] == documents.digest
    if is_same and not thorough:
        return Synced(base, {})
    # A kill or a race can leave the digests of another version, which this does not find.
    known = None if thorough else place.digests.find_one({"digest": head["digest"]})
    changes = _changes(place, documents, base, known, progress)
    written = {name: (len(c.added), len(c.removed)) for name, c in changes.items()}
    if is_same and not any(map(any, written.values())):
        return Synced(base, {})

    own, after = HEAD | {"lineage": base.lineage}, ReturnDocument.AFTER
    unmoved = own | {"current": base.number}
    draw: list[Document] = [
        {"$set": {"issued": {"$add": ["$issued", 1]}}},
        {"$set": {"unfinished": {"$concatArrays": ["$unfinished", ["$issued"]]}}},
    ]
    drawn = place.head.find_one_and_update(unmoved, draw, return_document=after)
    if drawn is None:
        return None
    number = drawn["issued"]
    _write(place, changes, number, progress)

    finished = {"$pull": {"unfinished": number}}
    facts = {"current": number, "oldest": base.number, "digest": documents.digest}
    facts |= {"ledger": ledger, "synced": datetime.now(UTC)}
    head = place.head.find_one_and_update(
        unmoved, finished | {"$set": facts}, return_document=after
    )
    if head is None:
        if place.head.find_one(own):
            _erase(place, [number])
            place.head.update_one(own, finished)
        return None
    digests = {"digest": documents.digest, "parts": documents.digests}
    place.digests.replace_one(HEAD, digests, upsert=True)
    _tidy(place, head)
    return Synced(Version.current(head), written)


def sync(
    place: Place, documents: Documents, ledger: str, progress: Progress, *, thorough: bool
) -> Synced:
    """Brings a mirror up to date. `thorough` compares every document, whatever the digests say."""
    for _ in range(ATTEMPTS):
        if synced := _attempt(place, documents, ledger, progress, thorough=thorough):
            return synced
    raise MirrorError(f"Other processes keep changing the mirror {place.name}. Try again.")
