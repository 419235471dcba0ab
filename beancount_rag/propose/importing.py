"""The work of the import hooks, which are given a ledger's entries and nothing else of it."""

from __future__ import annotations

import threading
from collections import Counter
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from beancount.core import data, flags
from beancount.parser.options import OPTIONS_DEFAULTS
from beangulp.importer import Importer

from beancount_rag.history.duplicates.originals import Originals
from beancount_rag.ledger.books import ROOTS, Books
from beancount_rag.ledger.draft_marks import BANK_TEXT, GUESSES, REASON
from beancount_rag.propose.draft import Draft
from beancount_rag.propose.proposer import Proposer
from beancount_rag.settings import Settings

#: beangulp's mark, which Fava's import page reads too.
DUPLICATE = "__duplicate__"

_building = threading.Lock()
_latest: dict[tuple[object, ...], Proposer] = {}


def root_names(entries: Sequence[Any]) -> dict[str, str]:
    """The options that rename the five roots, as the postings' signs betray them."""
    names: dict[str, str] = {root: str(OPTIONS_DEFAULTS[f"name_{root}"]) for root in ROOTS}
    counts, debits = Counter[str](), Counter[str]()
    totals: dict[str, Decimal] = {}
    for entry in entries:
        if isinstance(entry, data.Open):
            counts[entry.account.partition(":")[0]] += 0
        for posting in entry.postings if isinstance(entry, data.Transaction) else ():
            own, number = posting.account.partition(":")[0], posting.units and posting.units.number
            if isinstance(number, Decimal):
                counts[own] += 1
                debits[own] += number > 0
                totals[own] = totals.get(own, Decimal(0)) + number
    unknown = [own for own, _ in counts.most_common() if own not in names.values()]
    signs = {
        "expenses": lambda own: debits[own] > 0.85 * counts[own],
        "assets": lambda own: totals.get(own, 0) > 0 or debits[own] / max(counts[own], 1) > 0.15,
        "income": lambda own: debits[own] < 0.03 * counts[own],
        "liabilities": lambda own: counts[own] > 3 or debits[own] > 0,
        "equity": lambda own: True,
    }
    for root, fits in signs.items():
        found = next(filter(fits, unknown), None) if names[root] not in counts else None
        if found:
            names[root] = found
            unknown.remove(found)
    return {f"name_{root}": name for root, name in names.items()}


def _proposer(entries: list[Any], settings: Settings, ignored: frozenset[str]) -> Proposer:
    """Kept for the next hook and the next file. It holds the entries, so their ids stay theirs."""
    key = (settings, ignored, *map(id, entries))
    with _building:
        if key not in _latest:
            books = Books(entries, [], OPTIONS_DEFAULTS | root_names(entries))
            _latest.clear()
            _latest[key] = Proposer(books, settings, ignored=ignored)
        return _latest[key]


def deduplicates_by_amount(importer: Importer) -> bool:
    """Whether it has beangulp's default, to which any amount within 5% and two days is a copy."""
    kind = type(importer)
    return bool(kind.deduplicate is Importer.deduplicate and importer.cmp is Importer.cmp)


def _is_marked_by_amount(entry: data.Transaction, importer: Importer | None) -> bool:
    """An importer's own way of finding duplicates is trusted, and beangulp's default is not."""
    original = entry.meta.get(DUPLICATE)
    if not isinstance(original, data.Transaction):
        return False
    return deduplicates_by_amount(importer) if importer else bool(Importer.cmp(entry, original))


def mark_repeats(entries: Sequence[Any], earlier: Sequence[Any], existing: Sequence[Any]) -> None:
    """Marks the entries that surely repeat one from an `earlier` file of the same import."""
    seen = Originals(Books([], [], OPTIONS_DEFAULTS | root_names(existing)))
    for entry in data.filter_txns(list(earlier)):
        if not entry.meta.get(DUPLICATE):
            seen.add(entry)
    new = [entry for entry in data.filter_txns(list(entries)) if not entry.meta.get(DUPLICATE)]
    # The other side of a doubtful row is only a guess.
    known = [e._replace(postings=e.postings[:1]) if GUESSES in e.meta else e for e in new]
    for entry, repeat in zip(new, seen.repeats(known), strict=True):
        if repeat and repeat.is_sure:
            entry.meta[DUPLICATE] = repeat.original


class Import:
    """One call of a hook."""

    def __init__(
        self,
        imported: Sequence[Any],
        existing: Sequence[Any],
        settings: Settings,
        ignored: frozenset[str],
    ) -> None:
        # beangulp adds what it has extracted to the ledger's entries before it calls the hooks.
        new = [entry for item in imported for entry in item[1]]
        ids, files = {id(entry) for entry in new}, {item[0] for item in imported}
        places = {(entry.meta.get("filename"), entry.meta.get("lineno")) for entry in new}
        booked = [
            entry
            for entry in existing
            if id(entry) not in ids
            and entry.meta.get("filename") not in files
            and (entry.meta.get("filename"), entry.meta.get("lineno")) not in places
        ]
        self._proposer = _proposer(booked, settings, ignored)
        self._seen = Originals(self._proposer.books)

    def _drafts(self, entries: Sequence[Any], halves: Sequence[Any]) -> list[Draft | None]:
        """For each entry, or None for one that is no transaction."""
        drafts = iter(self._proposer.complete(list(data.filter_txns(list(halves))), self._seen))
        return [next(drafts) if isinstance(e, data.Transaction) else None for e in entries]

    def completed(self, entries: Sequence[Any], importer: Importer | None) -> list[Any]:
        """The entries with their other sides. `importer` is None if the hook is not told."""
        done = []
        for entry, draft in zip(entries, self._drafts(entries, entries), strict=True):
            if draft and draft.transaction is None:
                meta = entry.meta | {REASON: draft.text}
                entry = entry._replace(flag=flags.FLAG_WARNING, meta=meta)
            elif draft and draft.transaction:
                is_by_amount = _is_marked_by_amount(entry, importer)
                is_doubted = REASON in draft.transaction.meta and not draft.duplicate
                entry = draft.transaction if draft.guesses or is_doubted else entry
                if is_by_amount:
                    meta = {key: value for key, value in entry.meta.items() if key != DUPLICATE}
                    entry = entry._replace(meta=meta)
                if draft.duplicate and not entry.meta.get(DUPLICATE):
                    entry = entry._replace(meta=entry.meta | {DUPLICATE: draft.duplicate})
                elif not entry.meta.get(DUPLICATE):
                    self._seen.add(draft.transaction._replace(meta=entry.meta))
            done.append(entry)
        return done

    def with_payees(self, entries: Sequence[Any], *, overwrite: bool) -> list[Any]:
        """The entries with the ledger's own payees. Only `overwrite` replaces the bank's."""
        halves = [
            e._replace(postings=e.postings[:1]) if isinstance(e, data.Transaction) else e
            for e in entries
        ]
        done = []
        for entry, draft in zip(entries, self._drafts(entries, halves), strict=True):
            made = draft and draft.transaction
            if made and made.payee != entry.payee and (overwrite or not entry.payee):
                kept = {BANK_TEXT: entry.payee} if entry.payee else {}
                entry = entry._replace(payee=made.payee, meta=kept | entry.meta)
            done.append(entry)
        return done
