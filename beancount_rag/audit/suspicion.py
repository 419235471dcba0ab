"""What a check makes of an entry: the odds of a mistake, and from them IsSup and IsUse."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from beancount.core import data, getters

from beancount_rag.history.bookings import Booking, Sums
from beancount_rag.review.finding import Fix, Remedy, SetDate

#: For what is no guess, such as an error of Beancount's.
CERTAIN = 1e9
#: For what a running balance bears out.
PROVED = 1e4
#: The least odds for an IsUse of 1, 2, 3 and 4. Below them all it is 5.
_USE_ODDS = (100, 5, 1, 0.25)
#: A check drops what is less likely. The rest may yet explain a failing assertion.
FAINT = 0.02


@dataclass(eq=False)
class Suspicion:
    """A possible mistake, with its odds, its explanation and perhaps its fix."""

    kind: str
    #: None for an error that belongs to no loaded entry.
    entry: data.Directive | None
    odds: float
    message: str
    fix: Fix | None = None
    #: With the IsRel of each.
    precedents: Sequence[tuple[Booking, float]] = ()
    related: list[data.Directive] = field(default_factory=list)
    needs_related: bool = False
    until: Remedy | None = None
    error: Any = None
    #: Tells apart the findings of one kind on one entry.
    about: str = ""
    #: Whether `about` alone identifies it: a cause that many entries share, whichever comes first.
    is_shared: bool = False
    #: The failing assertions that it explains.
    assertions: list[data.Directive] = field(default_factory=list)
    #: The account by which very many of one kind are taken together.
    cause: str = ""
    #: Where no fix can say it: what putting it right would post, and on which days.
    restores: Sequence[tuple[int, Sums]] = ()
    #: Whether it rests on a running balance, and not on precedent.
    by_proof: bool = False
    #: Equal for the guesses of one kind that a dismissal settles together. The party comes first.
    like: tuple[Hashable, ...] = ()
    #: Which line of reasoning of its check it comes from. Each learns the owner's habits apart.
    way: str = ""
    #: Whether its message also tells of a flag, an error or a change to reconciled history.
    has_facts: bool = False
    #: Those on single entries, whose fixes together are its fix.
    parts: Sequence[Suspicion] = ()

    @property
    def accounts(self) -> set[str]:
        """The accounts of its entry, and those that putting it right would post to."""
        own = set(getters.get_entry_accounts(self.entry)) if self.entry else set()
        return own | {account for _, sums in self.restores for account, _ in sums}

    @property
    def days(self) -> list[int]:
        """The days, as ordinals, on which putting it right would change a balance."""
        if self.restores:
            return [day for day, _ in self.restores]
        dates = [e.date for e in (self.fix.edits if self.fix else ()) if isinstance(e, SetDate)]
        return [day.toordinal() for day in (self.entry.date, *dates)] if self.entry else []

    @property
    def is_use(self) -> int:
        """The entry's IsUse, from 1 (surely wrong) to 5 (fine)."""
        return next((use for use, least in enumerate(_USE_ODDS, 1) if self.odds >= least), 5)

    @property
    def is_sup(self) -> str:
        """The entry's IsSup: how far its precedents support it."""
        return "none" if self.is_use <= 2 else "partial"


def amount(number: Decimal, currency: str) -> str:
    """An amount without its sign, as messages write it."""
    return f"{abs(number):,f} {currency}"
