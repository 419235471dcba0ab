"""Doubtful drafts that await review. This module imports no model."""

from __future__ import annotations

import datetime
import re
from dataclasses import dataclass

from beancount_rag.ledger.draft_marks import GUESSES, REASON
from beancount_rag.review.finding import stable_id
from beancount_rag.store import Store
from beancount_rag.store.table import Table

FILE, KIND = "drafts.jsonl", "doubtful-draft"
MAX_DRAFTS = 1000

_DOUBT = re.compile(rf"^[ \t]+(?:{REASON}|{GUESSES}):.*\n", re.MULTILINE)


@dataclass(frozen=True)
class QueuedDraft:
    """A record of drafts.jsonl: a sentence, and the doubtful entry that was made of it."""

    #: The same for one sentence on one day, whatever replies have been added to it since.
    id: str
    sentence: str
    today: datetime.date
    #: The entry as it would be added, and why it is doubtful.
    entry: str
    text: str
    is_use: int


def confirmed(entry: str) -> str:
    """A draft's text once its owner has seen it: without the flag and the reason for that."""
    return re.sub(r"^(\S+) !", r"\1 *", _DOUBT.sub("", entry))


def draft_id(sentence: str, today: datetime.date) -> str:
    """The id of a sentence's draft on a day, whatever its case and spacing."""
    return stable_id(KIND, " ".join(sentence.casefold().split()), today.isoformat())


def table(store: Store) -> Table[QueuedDraft]:
    """The store's table of queued drafts."""
    return Table(store.folder, FILE, QueuedDraft, MAX_DRAFTS)
