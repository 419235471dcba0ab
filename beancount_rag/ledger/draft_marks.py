"""The metadata that marks a doubtful draft in a ledger."""

from __future__ import annotations

import re
from collections.abc import Iterable

from beancount.core import data, flags

#: Why the draft is doubtful, and which other accounts it might belong in.
REASON, GUESSES = "rag-reason", "rag-guesses"
#: Keeps the bank's wording where the ledger's own payee has taken its place.
BANK_TEXT = "bank-text"

_GUESS = re.compile(r"([^\s,]+) (\d{1,3})%")


def guesses_text(guesses: Iterable[tuple[str, float]]) -> str:
    """Accounts and their chances, as the value of GUESSES."""
    return ", ".join(f"{account} {chance:.0%}" for account, chance in guesses)


def guesses_of(entry: data.Transaction) -> list[tuple[str, float]]:
    """The accounts and chances in the entry's GUESSES, the likeliest first."""
    found = _GUESS.findall(str(entry.meta.get(GUESSES, "")))
    return [(account, int(percent) / 100) for account, percent in found]


def is_unchecked_draft(entry: data.Transaction) -> bool:
    """Whether the entry is a guess whose flag nobody has cleared yet."""
    return entry.flag == flags.FLAG_WARNING and REASON in entry.meta
