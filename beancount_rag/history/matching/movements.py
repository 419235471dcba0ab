"""Money into or out of one account, as a bank or the books tell it."""

from __future__ import annotations

import datetime
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal

from beancount.core import data

from beancount_rag.ledger.books import BALANCE_ROOTS, Books
from beancount_rag.ledger.legs import user_metadata

_NAMES_AN_ID = re.compile(r"(?:^|[-_])(?:no|nr|number|tx|txn)$|id$|ref|che(?:ck|que)")
_NAMES_A_TEXT = re.compile(r"desc|memo|orig|raw|text|statement-line")
#: Ids of these are the same for many rows, or are not the bank's.
_NAMES_ANOTHER_THING = re.compile(r"paid|account|card|customer|client|member|invoice|order|pref")


@dataclass(frozen=True, slots=True)
class Movement:
    """A row of a statement, or a posting. `number` has the ledger's sign."""

    date: datetime.date
    number: Decimal
    text: str = ""
    currency: str = ""
    #: The other party's name, where it is known apart from the text.
    payee: str = ""
    #: By metadata key. Two movements with different values under one key never match.
    ids: Mapping[str, str] = field(default_factory=dict)
    #: Ids that may be the other bank's, as on a transfer: they only speak for a match.
    other_ids: Mapping[str, str] = field(default_factory=dict)
    #: The day of the purchase or the value date, where there are two dates.
    other_date: datetime.date | None = None

    @property
    def day(self) -> int:
        """Its date as an ordinal."""
        return self.date.toordinal()

    def days_after(self, other: Movement) -> int:
        """How many days it is after another, by their closest dates."""
        if self.other_date is None and other.other_date is None:
            return (self.date - other.date).days
        ours, theirs = ((m.date, m.other_date or m.date) for m in (self, other))
        return min(((one - two).days for one in ours for two in theirs), key=abs)

    def has_other_id(self, other: Movement) -> bool:
        """Whether the two have different ids under one key."""
        return any(other.ids.get(key, value) != value for key, value in self.ids.items())


def _ids(meta: Mapping[str, object]) -> dict[str, str]:
    return {
        key: str(value).strip()
        for key, value in meta.items()
        if _NAMES_AN_ID.search(key.casefold()) and not _NAMES_ANOTHER_THING.search(key.casefold())
        if isinstance(value, str | Decimal | int) and not isinstance(value, bool) and value != ""
    }


def movement_of(entry: data.Transaction, posting: data.Posting, books: Books) -> Movement:
    """The movement of a posting that has an amount. The entry need not be in `books`."""
    assert posting.units is not None
    assert posting.units.number is not None
    shared, own = user_metadata(entry.meta), user_metadata(posting.meta)
    ids, other_ids, text, other_date = _ids(own), {}, entry.narration or "", None
    if shared or own:
        held = {p.account for p in entry.postings if books.root(p.account) in BALANCE_ROOTS}
        if len(held) > 1:
            other_ids = _ids(shared)
        else:
            ids = _ids(shared) | ids
        for key, value in (shared | own).items():
            if isinstance(value, str) and _NAMES_A_TEXT.search(key.casefold()):
                text = f"{text}\n{value}"
            elif isinstance(value, datetime.date) and abs((value - entry.date).days) <= 60:
                other_date = value if "due" not in key else other_date
    number, currency = posting.units.number, posting.units.currency
    payee = entry.payee or ""
    return Movement(entry.date, number, text, currency, payee, ids, other_ids, other_date)
