"""Which stored rows make up a version of the mirror.

A standalone server has no transactions. So each sync draws a number, marks the rows that it adds
and removes with it, and makes them all count at once by one write to the head document.
"""

from __future__ import annotations

from dataclasses import dataclass

from bson import ObjectId

from router.mql import Document

HEAD = {"_id": "head"}


@dataclass(frozen=True)
class Version:
    """One state of a mirror: the rows that the syncs up to `number` left."""

    #: Tells this mirror from one that was made anew under the same name.
    lineage: ObjectId
    number: int
    #: The syncs that are under way, were killed or were overtaken. Their marks do not count.
    unfinished: tuple[int, ...]

    @classmethod
    def current(cls, head: Document) -> Version:
        """The version that a head document names."""
        return cls(head["lineage"], head["current"], tuple(head["unfinished"]))

    @property
    def syncs(self) -> Document:
        """A test for the numbers of the syncs that led to this version."""
        return {"$lte": self.number, "$nin": list(self.unfinished)}

    @property
    def visible(self) -> Document:
        """A filter for its rows."""
        return {"_added": self.syncs, "_removed": {"$not": {"$elemMatch": self.syncs}}}

    def is_kept(self, head: Document | None) -> bool:
        """Whether all its rows are still there."""
        return bool(head and head["lineage"] == self.lineage and head["oldest"] <= self.number)


def view_of_current(head_collection: str) -> list[Document]:
    """`Version.visible` for whichever version is current when the view is read."""

    def counts(number: str) -> Document:
        unfinished = {"$in": [number, "$_head.unfinished"]}
        return {"$and": [{"$lte": [number, "$_head.current"]}, {"$not": unfinished}]}

    removals = {"$map": {"input": {"$ifNull": ["$_removed", []]}, "in": counts("$$this")}}
    return [
        {"$lookup": {"from": head_collection, "pipeline": [{"$match": HEAD}], "as": "_head"}},
        {"$unwind": "$_head"},
        {
            "$match": {
                "$expr": {"$and": [counts("$_added"), {"$not": {"$anyElementTrue": removals}}]}
            }
        },
        {"$unset": ["_head", "_added", "_removed"]},
    ]
