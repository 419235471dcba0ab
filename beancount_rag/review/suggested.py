"""Fixes that an MCP client or a statement suggests. Unlike findings, they outlast an audit."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

from beancount_rag.review import kinds
from beancount_rag.review.finding import Finding, Fix, Place, stable_id
from beancount_rag.review.places import Places
from beancount_rag.store import Store
from beancount_rag.store.table import Table

FILE = "suggestions.jsonl"
MAX_SUGGESTIONS = 1000


@dataclass(frozen=True)
class Suggestion:
    """A fix to one entry. It is open until that entry is edited or removed."""

    id: str
    place: Place
    reason: str
    fix: Fix | None
    #: How many identical entries there were. Once one is gone, another has its place.
    copies: int = 1
    kind: str = kinds.SUGGESTED

    @classmethod
    def of(cls, place: Place, reason: str, fix: Fix, places: Places) -> Suggestion:
        """A client's suggestion. It has no path, so that the store can move."""
        own = stable_id(kinds.SUGGESTED, place, repr(fix.edits))
        return cls(own, replace(place, filename="", lineno=0), reason, fix, places.count(place))

    @classmethod
    def keeping(cls, finding: Finding, places: Places) -> Suggestion:
        """The suggestion that keeps a finding which no audit would make again."""
        place, copies = replace(finding.place, filename="", lineno=0), places.count(finding.place)
        return cls(finding.id, place, finding.message, finding.fix, copies, finding.kind)

    def finding(self, places: Places) -> Finding | None:
        """Its finding with today's file and line, or None if it is settled."""
        place = places.find(self.place)
        if place is None or places.count(place) != self.copies:
            return None
        message, is_use = self.reason, 2
        if self.kind == kinds.SUGGESTED:
            message, is_use = f"Suggested by an assistant, and not checked: {self.reason}", 3
        return Finding(
            id=self.id, kind=self.kind, place=place, message=message, is_use=is_use, fix=self.fix
        )


def table(store: Store) -> Table[Suggestion]:
    """The store's table of suggestions."""
    return Table(store.folder, FILE, Suggestion, MAX_SUGGESTIONS)


def findings(store: Store, places: Places) -> Iterator[Finding]:
    """The findings of the suggestions that stand, the newest first."""
    return filter(None, (row.finding(places) for row in reversed(table(store).rows().values())))
