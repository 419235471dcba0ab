"""What a forecast takes for granted."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Literal, NamedTuple

from beancount_rag.query.tree import Query

Kind = Literal["recurring", "invoice", "card", "dated", "typical", "caution", "unusual"]
#: The kinds that are spread over all days, and fall due on none.
EVEN: tuple[Kind, ...] = ("typical", "caution")
#: The mean length of a month in days.
MONTH = Decimal("30.4375")


class Payment(NamedTuple):
    """Money that is expected. What comes in is positive."""

    #: When it is charged or due, and when it reaches cash, which for a card is later.
    day: date
    cash_day: date
    amount: Decimal
    #: The card or the account of invoices that it goes through.
    through: str | None = None
    #: By how many days `cash_day` may well be off.
    slack: int = 0


@dataclass(frozen=True, kw_only=True)
class Assumption:
    """One thing that is expected to happen, once or again and again."""

    kind: Kind
    name: str
    #: Of each payment, or for a typical flow of a month.
    amount: Decimal
    #: As in "every month". Empty for what happens once.
    pace: str = ""
    #: What it comes to in a mean month, if it goes on.
    monthly: Decimal = Decimal(0)
    #: Why it is expected, or why it is left out.
    basis: str
    #: Finds the entries that it rests on.
    query: Query
    payments: Sequence[Payment]
    is_counted: bool = True
    #: The days on which a series was due, and of which the books have no payment.
    missed: Sequence[date] = ()
    #: The name by which the user drops or changes it.
    key: str = ""
    is_changed: bool = False
    is_dropped: bool = False
