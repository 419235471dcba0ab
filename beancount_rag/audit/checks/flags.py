"""A `!` left on a transaction or a posting."""

from __future__ import annotations

from collections.abc import Iterator

from beancount_rag.audit.case import Case
from beancount_rag.audit.suspicion import Suspicion
from beancount_rag.review import kinds
from beancount_rag.review.finding import ClearFlags, Fix

#: The owner knows of it already, so it ranks below what they do not.
ODDS = 2


def check(case: Case) -> Iterator[Suspicion]:
    """Reports each flagged transaction, with the fix that clears its flags."""
    for booking in case.written:
        entry = booking.entry
        marked = [posting.account for posting in entry.postings if posting.flag == "!"]
        if entry.flag == "!" or marked:
            what = "This transaction" if entry.flag == "!" else f"The posting to {marked[0]}"
            fix = Fix("Clear the flag", (ClearFlags(),))
            message = f"{what} is still flagged with “!”."
            cause = booking.source or booking.account
            yield Suspicion(kinds.FLAG, entry, ODDS, message, fix, cause=cause)
