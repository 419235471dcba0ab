"""A record of undo.jsonl: one thing that the user did, and what was there before."""

from __future__ import annotations

from dataclasses import dataclass

from beancount_rag.history.taught import Alias
from beancount_rag.ledger.source import Change
from beancount_rag.review.queue import Decision
from beancount_rag.review.queued import QueuedDraft
from beancount_rag.store import Flagged
from beancount_rag.store.readings import Reading

UNDO, MAX_STEPS = "undo.jsonl", 50

#: The records of the tables that a step can change.
Row = Decision | Flagged | QueuedDraft | Reading


@dataclass(frozen=True)
class Put:
    """A record of the table in `file`, or with no row its absence."""

    file: str
    id: str
    row: Row | None = None


@dataclass(frozen=True)
class Teach:
    """What a phrase means, or with no alias that it means nothing."""

    phrase: str
    alias: Alias | None = None


@dataclass(frozen=True)
class Step:
    """One thing that the user did, with all that it takes to undo it."""

    id: str
    #: What was done, as a sentence without its full stop.
    label: str
    #: The items that undoing it brings back.
    items: tuple[str, ...] = ()
    changes: tuple[Change, ...] = ()
    #: The store as it was.
    former: tuple[Put | Teach, ...] = ()
    #: Undoing it was refused once, so it no longer stands in the way of earlier steps.
    refused: bool = False
