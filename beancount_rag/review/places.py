"""Fingerprints of entries and errors, and finding one again after the files have changed."""

from __future__ import annotations

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import date
from decimal import Decimal
from functools import cached_property
from typing import TYPE_CHECKING, Any

from beancount.core import data

from beancount_rag.errors import WriteError
from beancount_rag.ledger.draft_marks import is_unchecked_draft
from beancount_rag.ledger.marks import KIND, MARK, FindingError
from beancount_rag.ledger.source import SourceFile
from beancount_rag.review.finding import ErrorGone, Place

if TYPE_CHECKING:
    from beancount_rag.store.migration import LedgerNames

# The balance check sets diff_amount after plugins, and it changes with other entries.
_DERIVED = {"diff_amount", "filename", "lineno", MARK, KIND}
_FOLDERS = re.compile(r"(?:[A-Za-z]:)?[/\\][^\s\"']*[/\\]")


def _plain(value: Any) -> Any:
    """Free of what reformatting a file, or moving its folder, would change."""
    if isinstance(value, Decimal):
        return str(value.normalize())
    if isinstance(value, tuple) and hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, Mapping):
        kept = {k: v for k, v in value.items() if k not in _DERIVED and not k.startswith("__")}
        return sorted((key, part) for key, v in kept.items() if (part := _plain(v)))
    if isinstance(value, set | frozenset):
        return sorted(map(str, value))
    if isinstance(value, list | tuple):
        return [_plain(part) for part in value]
    return None if value is None else str(value)


def _digest(parts: object) -> str:
    return hashlib.sha256(repr(parts).encode(errors="replace")).hexdigest()[:16]


def fingerprint(entry: data.Directive) -> str:
    """A hash of what an entry says, wherever it stands and however it is laid out."""
    document = _FOLDERS.sub("", entry.filename) if isinstance(entry, data.Document) else ""
    return _digest([type(entry).__name__, document, _plain(entry)])


def error_fingerprint(error: Any) -> str:
    """A hash of one of Beancount's errors, without its file and line."""
    entry = getattr(error, "entry", None)
    if isinstance(entry, data.Balance):
        # Its message quotes the running balance, and the assertion fails whatever that is.
        return _digest(["error", type(error).__name__, fingerprint(entry)])
    about = entry.date if isinstance(entry, data.ALL_DIRECTIVES) else None
    return _digest(["error", str(about), _FOLDERS.sub("", str(error.message))])


def error_gone(error: Any) -> ErrorGone:
    """The remedy that Beancount no longer reports this error."""
    return ErrorGone(error_fingerprint(error))


def summary(entry: data.Directive) -> str:
    """An entry in a few words: Lyft, ride home, 12.40 USD."""
    if not isinstance(entry, data.Transaction):
        names = ("account", "currency", "amount")
        parts = [str(getattr(entry, name)) for name in names if hasattr(entry, name)]
        return " ".join([type(entry).__name__.lower(), *parts])
    units = [posting.units for posting in entry.postings if posting.units]
    sizes = [(abs(u.number), u.currency) for u in units if isinstance(u.number, Decimal)]
    size = "{:,f} {}".format(*max(sizes)) if sizes else None
    return ", ".join(
        " ".join(text.split()) for text in (entry.payee, entry.narration, size) if text
    )


def position(meta: Mapping[str, Any] | None) -> tuple[str, int]:
    """The file and line in an entry's or a posting's metadata."""
    return str((meta or {}).get("filename") or ""), int((meta or {}).get("lineno") or 0)


class Places:
    """Finds entries in one version of a ledger. Only the days asked about are hashed."""

    def __init__(self, entries: Iterable[data.Directive], errors: Sequence[Any] = ()) -> None:
        self._days: dict[date, list[data.Directive]] = defaultdict(list)
        for entry in entries:
            self._days[entry.date].append(entry)
        self._twins: dict[date, dict[str, list[data.Directive]]] = {}
        self._lines: dict[str, Sequence[str]] = {}
        self._errors: dict[str, list[Any]] = defaultdict(list)
        for error in sorted(errors, key=lambda error: position(error.source)):
            if not isinstance(error, FindingError):
                self._errors[error_fingerprint(error)].append(error)

    def _twins_of(self, day: date, mark: str) -> list[data.Directive]:
        if day not in self._twins:
            twins = defaultdict(list)
            for entry in sorted(self._days.get(day, ()), key=lambda e: position(e.meta)):
                twins[fingerprint(entry)].append(entry)
            self._twins[day] = twins
        return self._twins[day].get(mark, [])

    def of(self, entry: data.Directive) -> Place:
        """The place of one of the ledger's entries."""
        mark, here = fingerprint(entry), position(entry.meta)
        before = sum(position(twin.meta) < here for twin in self._twins_of(entry.date, mark))
        return Place(*here, entry.date, mark, before, summary(entry))

    def of_error(self, error: Any) -> Place:
        """The place of an error with no loaded entry, such as one of syntax."""
        mark, here = error_fingerprint(error), position(error.source)
        before = sum(position(twin.source) < here for twin in self._errors.get(mark, ()))
        return Place(*here, None, mark, before)

    def entry_at(self, place: Place) -> data.Directive | None:
        """The entry that has this place now, if any has."""
        twins = self._twins_of(place.date, place.fingerprint) if place.date else []
        return twins[place.twin] if place.twin < len(twins) else None

    def count(self, place: Place) -> int:
        """How many entries, or errors, now have the place's fingerprint."""
        twins = self._twins_of(place.date, place.fingerprint) if place.date else []
        return len(twins or self._errors.get(place.fingerprint, []))

    def lines_of(self, filename: str) -> Sequence[str]:
        """A file's lines, read once. One that cannot be read as text has none."""
        if filename not in self._lines:
            try:
                self._lines[filename] = SourceFile(filename).lines
            except WriteError:
                self._lines[filename] = ()
        return self._lines[filename]

    def find(self, place: Place) -> Place | None:
        """The place with today's file and line, or None if it was edited or is gone."""
        errors = self._errors.get(place.fingerprint, [])
        if entry := self.entry_at(place):
            filename, lineno = position(entry.meta)
        elif place.twin < len(errors):
            filename, lineno = position(errors[place.twin].source)
        else:
            return None
        return replace(place, filename=filename, lineno=lineno)

    @cached_property
    def _on_line(self) -> Counter[tuple[type, str, int]]:
        return Counter((type(e), *position(e.meta)) for day in self._days.values() for e in day)

    def is_shared(self, entry: data.Directive) -> bool:
        """Whether a plugin made several entries of its lines."""
        return self._on_line[type(entry), *position(entry.meta)] > 1

    @cached_property
    def names(self) -> LedgerNames:
        """The ledger's names, for readings that an earlier release stored."""
        # It needs NumPy, which Fava is not to load before the first question.
        from beancount_rag.store.migration import LedgerNames

        return LedgerNames(entry for day in self._days.values() for entry in day)

    @cached_property
    def unchecked_drafts(self) -> list[data.Transaction]:
        """The doubtful rows of imports, which still have their flag."""
        every = (entry for day in self._days.values() for entry in day)
        return [e for e in every if isinstance(e, data.Transaction) and is_unchecked_draft(e)]

    @cached_property
    def _lifetimes(self) -> list[data.Open | data.Close]:
        every = (entry for day in self._days.values() for entry in day)
        return [entry for entry in every if isinstance(entry, data.Open | data.Close)]

    @property
    def accounts(self) -> set[str]:
        """The accounts that are not closed."""
        return self.open_accounts(date.max)

    def open_accounts(self, day: date) -> set[str]:
        """The accounts that can be posted to on this day."""
        opened = {e.account for e in self._lifetimes if isinstance(e, data.Open) and e.date <= day}
        closed = {e.account for e in self._lifetimes if isinstance(e, data.Close) and e.date < day}
        return opened - closed

    def has_error(self, mark: str) -> bool:
        """Whether Beancount reports an error with this fingerprint."""
        return bool(self._errors.get(mark))

    def between(self, first: date, last: date) -> list[data.Directive]:
        """The entries from the first day to the last, both included."""
        days = map(date.fromordinal, range(first.toordinal(), last.toordinal() + 1))
        return [entry for day in days for entry in self._days.get(day, ())]
