"""What a request for a report asks for, and the words of it that nothing accounts for."""

from __future__ import annotations

from dataclasses import dataclass
from decimal import Decimal

from beancount_rag.text.periods import Period

#: The kinds of request that look back, and those that look ahead.
BACK = ("review", "statement", "closing", "tax")
AHEAD = ("forecast", "balance", "due", "bills", "runway", "lowest", "afford")
#: A question that needs tax law.
LAW = "law"

#: The tags that each kind has a place for.
TAKES = {
    **dict.fromkeys(AHEAD, ("period", "account")),
    "afford": ("period", "account", "amount", "item", "shortfall"),
    "review": ("period", "against", "accrual"),
    "statement": ("period", "against", "accrual"),
    "closing": ("period",),
    "tax": ("period", "cash", "accrual"),
    "unreconciled": ("account",),
}


@dataclass(frozen=True)
class Wanted:
    """A request, with its dates and its amount read. The account is still in words."""

    kind: str
    period: Period | None = None
    against: Period | None = None
    amount: Decimal | None = None
    currency: str | None = None
    account: str | None = None
    is_cash_basis: bool = False
    #: Whether a yes means that the money falls short, as for "would it put me in the red?".
    asks_shortfall: bool = False
    #: Words that bear on the answer and have no place in the request.
    unused: tuple[str, ...] = ()
    #: Whether those make it a question about something else, such as groceries.
    has_topic: bool = False
    #: Sentences on what could have been meant otherwise.
    doubts: tuple[str, ...] = ()
    #: Whether it takes its kind from the request before it.
    follows: bool = False
    #: False if it may as well be an ordinary question, or another kind of request.
    is_likely: bool = True

    @property
    def is_plain(self) -> bool:
        """Whether it is surely this request and nothing more, so that the parser is not asked."""
        return self.is_likely and not self.unused
