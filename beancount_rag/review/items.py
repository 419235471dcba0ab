"""All that awaits review, in one shape. A new kind of item adds a function to SOURCES."""

from __future__ import annotations

import datetime
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache

from beancount.utils.encryption import is_encrypted_file

from beancount_rag.errors import ReviewError, StoreError
from beancount_rag.review import kinds, queued, suggested
from beancount_rag.review.copies import deleting_other, keeping_richer
from beancount_rag.review.finding import Finding, Reminder
from beancount_rag.review.imported import booked_to, with_imported
from beancount_rag.review.places import Places
from beancount_rag.review.queue import ACCEPTED, Decision, Queue, holding, is_accepted
from beancount_rag.review.report import Report
from beancount_rag.review.twins import standing_findings
from beancount_rag.store import Flagged
from beancount_rag.store.readings import KeyedReading

ANSWER = "flagged-answer"
#: After a duplicate's id, this asks for the fix that deletes its other copy.
OTHER = ":other"
#: Between the id of an import's doubtful row and an account, this asks to book it there.
TO = ":to:"
REQUEUED = "An earlier release stored too little of its confirmed reading, “{}”. Confirm it again."
ENCRYPTED = "Its file is encrypted, so edit the entry by hand."

Subject = Finding | Flagged | queued.QueuedDraft | Reminder


@dataclass(frozen=True)
class Item:
    """A finding, a doubtful answer or draft, or a reminder, with what all of them have."""

    id: str
    kind: str
    #: What it is about, in a few words, and what is wrong with that.
    title: str
    message: str
    date: datetime.date | None
    #: None for a reminder.
    is_use: int | None
    subject: Subject


def _is_encrypted(filename: str) -> bool:
    """Beancount, and so Fava, calls an encrypted file "<string>"."""
    try:
        return filename == "<string>" or bool(is_encrypted_file(filename))
    except OSError:
        return False


def _title(finding: Finding) -> str:
    if finding.kind == kinds.OLD:
        return "Older entries that are somewhat unusual"
    more = f", and {len(finding.parts) - 1:,} more" if finding.parts[1:] else ""
    return finding.place.summary + more


def _findings(queue: Queue, places: Places, today: datetime.date) -> Iterator[Item]:
    is_encrypted = cache(_is_encrypted)
    for found in with_imported(standing_findings(queue, places), places):
        f = keeping_richer(found, places)
        if f.fix and is_encrypted(f.fixed_place.filename):
            f = replace(f, fix=None, message=f"{f.message} {ENCRYPTED}")
        yield Item(f.id, f.kind, _title(f), f.message, f.date, f.is_use, f)


def _suggestions(queue: Queue, places: Places, today: datetime.date) -> Iterator[Item]:
    for f in suggested.findings(queue.store, places):
        yield Item(f.id, f.kind, f.place.summary, f.message, f.date, f.is_use, f)


def with_other_copy(item: Item) -> Item:
    """A duplicate, with the fix that deletes the copy which its own fix keeps."""
    if not isinstance(item.subject, Finding):
        raise ReviewError(f"Item {item.id} is no duplicate, so it has no other copy.")
    return replace(item, subject=deleting_other(item.subject))


def _with_option(item: Item, option: str, places: Places) -> Item:
    """The item with the fix that is asked for after its id."""
    if option == OTHER:
        return with_other_copy(item)
    if not option.startswith(TO) or not isinstance(item.subject, Finding):
        raise ReviewError(f"Item {item.id} has no such fix.")
    return replace(item, subject=booked_to(item.subject, option.removeprefix(TO), places))


def _answers(queue: Queue, places: Places, today: datetime.date) -> Iterator[Item]:
    for a in reversed(queue.store.flagged()):
        yield Item(a.id, ANSWER, a.question, a.text, a.today, a.is_use, a)


def _requeued(queue: Queue, places: Places, today: datetime.date) -> Iterator[Item]:
    """Readings that were confirmed before there were queries, and cannot be rebuilt as one."""
    keyed = [row for row in queue.store.readings.rows().values() if isinstance(row, KeyedReading)]
    if not keyed:
        return
    # It needs NumPy, which Fava is not to load before the first question.
    from beancount_rag.store.migration import migrated

    flagged = queue.store.doubts.rows()
    for row in keyed:
        if row.id not in flagged and not migrated(row, places.names):
            day, text = row.as_of or today, REQUEUED.format(row.reading)
            doubt = Flagged(row.id, row.question, day, row.history, text, row.reading, 3)
            yield Item(row.id, ANSWER, row.question, text, day, doubt.is_use, doubt)


def _drafts(queue: Queue, places: Places, today: datetime.date) -> Iterator[Item]:
    for d in reversed(queued.table(queue.store).rows().values()):
        yield Item(d.id, queued.KIND, d.sentence, d.text, d.today, d.is_use, d)


def _reminders(queue: Queue, places: Places, today: datetime.date) -> Iterator[Item]:
    report = queue.report()
    for r in report.reminders if report else ():
        yield Item(r.id, r.kind, r.account or "", r.message, None, None, r)


SOURCES: list[Callable[[Queue, Places, datetime.date], Iterator[Item]]] = [
    _findings,
    _suggestions,
    _answers,
    _requeued,
    _drafts,
    _reminders,
]


@dataclass
class Listing:
    """The queue's items on one day, by their state."""

    today: datetime.date
    places: Places
    #: Worst first.
    open: list[Item] = field(default_factory=list)
    reminders: list[Item] = field(default_factory=list)
    #: Dismissed or snoozed, and otherwise open.
    aside: list[Item] = field(default_factory=list)
    #: Findings on entries before `accepted_before`.
    accepted: list[Item] = field(default_factory=list)
    decisions: Mapping[str, Decision] = field(default_factory=dict)
    report: Report | None = None
    #: A damaged file takes only its own items out of the listing.
    faults: list[str] = field(default_factory=list)

    @property
    def accepted_before(self) -> datetime.date | None:
        """The day before which the user has accepted every entry, if any."""
        return self.decisions[ACCEPTED].before if ACCEPTED in self.decisions else None

    def is_aside(self, item: Item) -> bool:
        """Whether the item is dismissed, or still snoozed."""
        return holding(item.id, self.decisions, self.today) is not None

    @contextmanager
    def noting_faults(self) -> Iterator[None]:
        """Adds a fault of the store to `faults`, in place of raising it."""
        try:
            yield
        except StoreError as error:
            self.faults = list(dict.fromkeys([*self.faults, str(error)]))

    def items(self, ids: Sequence[str]) -> list[Item]:
        """The items with these ids. An id may be cut short while no other begins so."""
        known = {item.id: item for item in self.open + self.reminders + self.aside + self.accepted}
        found = {}
        for asked in ids:
            given = asked.partition(":")[0]
            matches = [given] if given in known else [i for i in known if i.startswith(given)]
            if given and matches[1:]:
                raise ReviewError(f"Several items have an id that begins with {given}.")
            if not given or not matches:
                cause = self.faults[0] if self.faults else "It may have been fixed meanwhile."
                raise ReviewError(f"The queue has no item {given[:40]}. {cause}")
            item, option = known[matches[0]], asked.removeprefix(given)
            found[item.id] = _with_option(item, option, self.places) if option else item
        return list(found.values())


def listing(queue: Queue, places: Places, today: datetime.date) -> Listing:
    """Gathers the items of every source, and sorts them by what the user has decided."""
    found = Listing(today, places)
    items: list[Item] = []
    with found.noting_faults():
        found.decisions = queue.decisions.rows()
    with found.noting_faults():
        found.report = queue.report()
    for source in SOURCES:
        with found.noting_faults():
            items += source(queue, places, today)
    # An answer that scored well is here because the user called it wrong.
    for item in sorted(items, key=lambda item: min(item.is_use or 3, 3)):
        if found.is_aside(item):
            found.aside.append(item)
        elif isinstance(item.subject, Finding) and is_accepted(item.subject, found.decisions):
            found.accepted.append(item)
        else:
            (found.reminders if item.is_use is None else found.open).append(item)
    return found
