"""Doubtful rows of an import, which are in the queue as soon as they are in the ledger."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from beancount.core import data

from beancount_rag.errors import ReviewError
from beancount_rag.ledger.draft_marks import REASON, guesses_of, is_unchecked_draft
from beancount_rag.review import kinds
from beancount_rag.review.finding import ClearFlags, Finding, Fix, SetAccount, stable_id
from beancount_rag.review.places import Places
from beancount_rag.review.queue import worst_first

#: A finding of these kinds on a doubtful row is settled by picking its account.
_OF_ITS_ACCOUNT = (kinds.FLAG, kinds.CATEGORY, kinds.PLACEHOLDER)


def guessed_account(entry: data.Transaction) -> str | None:
    """The account that is in doubt. A draft's own posting follows the bank's."""
    own = [posting.account for posting in entry.postings]
    named = (account for account, _ in guesses_of(entry) if account in own)
    return next(named, own[1] if len(own) == 2 else None)


def _finding(entry: data.Transaction, places: Places) -> Finding:
    place, account = places.of(entry), guessed_account(entry)
    label = f"Keep {account}" if account and guesses_of(entry) else "Clear the flag"
    return Finding(
        # As the audit's own finding of the flag, so that a decision holds for both.
        id=stable_id(kinds.FLAG, place, ""),
        kind=kinds.FLAG,
        place=place,
        message=f"Imported with a “!”. {entry.meta[REASON]}",
        is_use=3,
        is_sup="partial",
        fix=Fix(label, (ClearFlags(),)) if entry.postings[1:] else None,
    )


def with_imported(findings: Iterable[Finding], places: Places) -> list[Finding]:
    """The audit's findings, and one for each doubtful row of which it has no more to say."""
    own = {f.id: f for f in (_finding(entry, places) for entry in places.unchecked_drafts)}
    kept = [finding for finding in findings if finding.id not in own]
    told = {
        part.place
        for finding in kept
        for part in finding.parts or [finding]
        if part.fix and part.kind in (kinds.DUPLICATE, *_OF_ITS_ACCOUNT)
    }
    return sorted([*kept, *(f for f in own.values() if f.place not in told)], key=worst_first)


def doubtful_row(finding: Finding, places: Places) -> data.Transaction | None:
    """The finding's entry, if it is an import's whose account can be picked."""
    entry = places.entry_at(finding.place)
    if finding.kind not in _OF_ITS_ACCOUNT or not isinstance(entry, data.Transaction):
        return None
    return entry if finding.fix and is_unchecked_draft(entry) and guessed_account(entry) else None


def booked_to(finding: Finding, account: str, places: Places) -> Finding:
    """The finding of a doubtful row, with the fix that books it to `account` and clears it."""
    entry = doubtful_row(finding, places)
    if entry is None:
        raise ReviewError(f"Item {finding.id} is no imported row with an account to pick.")
    guessed = guessed_account(entry)
    if account == guessed:
        return replace(finding, fix=Fix(f"Keep {account}", (ClearFlags(),)))
    if account not in places.open_accounts(entry.date):
        raise ReviewError(f"The ledger has no account “{account[:80]}” open on {entry.date}.")
    moves = [SetAccount(at, account) for at, p in enumerate(entry.postings) if p.account == guessed]
    return replace(finding, fix=Fix(f"Book to {account}", (*moves, ClearFlags())))
