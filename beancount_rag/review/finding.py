"""What an audit reports, as plain data. `places.Places` makes a `Place` of an entry or an error."""

from __future__ import annotations

import datetime
import hashlib
import json
from dataclasses import dataclass
from decimal import Decimal


@dataclass(frozen=True)
class Place:
    """Where an entry or an error was, and how to find it again after edits elsewhere."""

    filename: str
    #: The entry's first line.
    lineno: int
    #: None for an error that belongs to no entry.
    date: datetime.date | None
    #: Of what the entry says, wherever it stands. It changes when the entry is edited.
    fingerprint: str
    #: How many entries with this fingerprint come before it.
    twin: int = 0
    #: The entry in a few words: Lyft, ride home, 12.40 USD.
    summary: str = ""


@dataclass(frozen=True)
class Precedent:
    """An earlier entry that a finding rests on, and how like it is."""

    place: Place
    is_rel: float


@dataclass(frozen=True)
class DeleteEntry:
    """Removes the entry."""


@dataclass(frozen=True)
class SetAccount:
    """Moves a posting to another account."""

    #: An index into the loaded entry's postings, here and below.
    posting: int
    account: str


@dataclass(frozen=True)
class SetNumber:
    """Changes a posting's number. One that the file leaves out stays so."""

    posting: int
    number: Decimal


@dataclass(frozen=True)
class SetDate:
    """Gives the entry another date."""

    date: datetime.date


@dataclass(frozen=True)
class SetPayee:
    """Gives the transaction another payee."""

    payee: str


@dataclass(frozen=True)
class SetNarration:
    """Gives it another narration, for ledgers that keep the merchant there."""

    narration: str


@dataclass(frozen=True)
class ClearFlags:
    """The transaction's `!` becomes `*`, its postings lose theirs, and an import's doubts go."""


Edit = DeleteEntry | SetAccount | SetNumber | SetDate | SetPayee | SetNarration | ClearFlags


@dataclass(frozen=True)
class Fix:
    """Edits to the finding's own entry."""

    #: Short and imperative, for a button: Move to Expenses:Taxi.
    label: str
    edits: tuple[Edit, ...]
    #: Why it is this one of two copies that should go: "unbooked", "imported", or only its order.
    reason: str = ""
    #: Whether the edits are to the first related entry instead. `copies` decides that.
    on_related: bool = False


@dataclass(frozen=True)
class ErrorGone:
    """Beancount no longer reports this error. Made by `places.error_gone`."""

    fingerprint: str


@dataclass(frozen=True)
class Booked:
    """A transaction posts to `account` on one of these days, and has this payee if one is named."""

    account: str
    first: datetime.date
    last: datetime.date
    payee: str | None = None


@dataclass(frozen=True)
class FileExists:
    """There is a file at this path."""

    path: str


Remedy = ErrorGone | Booked | FileExists


@dataclass(frozen=True, kw_only=True)
class Finding:
    """A likely mistake. It is open until the user decides, its entry changes, or `until` comes."""

    #: From `stable_id`. A dismissal holds for as long as audits give the same one.
    id: str
    #: Lower case with hyphens: duplicate, wrong-category.
    kind: str
    place: Place
    #: The reason, in a plain sentence, without line numbers: it is shown after lines have moved.
    message: str
    is_use: int
    #: full, partial or none.
    is_sup: str = "none"
    #: Of a mistake. They rank the findings of one IsUse, and are no calibrated chance.
    odds: float = 0.0
    #: The other entries it is about, such as the original of a duplicate.
    related: tuple[Place, ...] = ()
    #: Whether editing or removing a related entry settles it too, as it does for a duplicate.
    needs_related: bool = False
    precedents: tuple[Precedent, ...] = ()
    fix: Fix | None = None
    #: What settles it when the entry itself is left alone: a payment booked, an error gone.
    until: Remedy | None = None
    #: Findings on single entries, such as a statement's copies. Their fixes together are its fix.
    parts: tuple[Finding, ...] = ()

    @property
    def filename(self) -> str:
        """The file of its entry."""
        return self.place.filename

    @property
    def lineno(self) -> int:
        """The first line of its entry."""
        return self.place.lineno

    @property
    def date(self) -> datetime.date | None:
        """The date of its entry, if it has an entry."""
        return self.place.date

    @property
    def fixed_place(self) -> Place:
        """The entry that its fix edits: its own, or the other copy of a duplicate."""
        return self.related[0] if self.fix and self.fix.on_related else self.place


@dataclass(frozen=True, kw_only=True)
class Reminder:
    """Housekeeping, one for each cause. It stands until an audit no longer reports it."""

    #: From `stable_id`, of the kind and the account or commodity.
    id: str
    kind: str
    message: str
    account: str | None = None
    place: Place | None = None


def stable_id(kind: str, *about: Place | str) -> str:
    """An id that holds wherever the entries stand. A string tells two on one entry apart."""
    parts = [[p.fingerprint, p.twin] if isinstance(p, Place) else p for p in about]
    return hashlib.sha256(json.dumps([kind, *parts]).encode()).hexdigest()[:12]
