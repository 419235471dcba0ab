"""What a forecast comes to, in words that never pass an estimate off as a fact."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Context, Decimal

from beancount_rag.reports.forecast.due import Due
from beancount_rag.reports.forecast.gathering import LEAST_MONTHS
from beancount_rag.reports.forecast.horizon import Horizon
from beancount_rag.reports.forecast.movements import ZERO
from beancount_rag.reports.forecast.projection import Projection
from beancount_rag.text.money import to_cents
from beancount_rag.text.phrasing import counted, listed

TOO_LITTLE = (
    "There is too little history for a forecast: it takes entries in "
    f"{LEAST_MONTHS} of the last 12 months of the books."
)


def rounded(number: Decimal) -> Decimal:
    """To three or four digits, since an estimate has no more."""
    if abs(number) < 100:
        return to_cents(number)
    return Decimal(f"{Context(prec=3 if abs(number) < 100_000 else 4).plus(number):f}")


def _in_time(days: int) -> str:
    if days < 14:
        return counted(days, "day")
    return counted(round(days / 7), "week") if days < 60 else counted(round(days / 30.44), "month")


@dataclass(frozen=True)
class Answers:
    """The summary of one projection, for each kind of question."""

    projection: Projection
    horizon: Horizon
    #: As in "cash is expected to be": that word, or the accounts.
    subject: str
    currency: str

    def _about(self, number: Decimal) -> str:
        return f"about {rounded(number):,f} {self.currency}"

    def _range(self, place: int) -> str:
        low, high = (rounded(edge[place]) for edge in (self.projection.low, self.projection.high))
        return "" if low == high else f" (likely between {low:,f} and {high:,f})"

    def _at(self, place: int) -> str:
        return f"{self._about(self.projection.line[place])}{self._range(place)}"

    def _is_out(self, balances: Sequence[Decimal]) -> bool:
        """Whether they went below zero since the books end, and have stayed there until now."""
        place = self.projection.place(self.horizon.now)
        return place > 0 and max(balances[place - 1 : place + 1]) < 0

    def _warning(self, last: date) -> str:
        own, now = self.projection, self.horizon.now
        if own.line[0] < 0:
            return ""
        if self._is_out(own.line):
            return " It would be below zero by now."
        if day := own.below_zero(own.line, now, last):
            return f" It would fall below zero around {day}."
        if self._is_out(own.low):
            return " If things have gone badly, it could be below zero by now."
        day = own.below_zero(own.low, now, last)
        return f" If things go badly, it could fall below zero from {day}." if day else ""

    def balance(self) -> str:
        """Where the balance goes by the last day."""
        own, last = self.projection, self.horizon.last
        return (
            f"On these assumptions, {self.subject} would go from {self._about(own.line[0])} to"
            f" {self._at(own.place(last))} by {last}.{self._warning(last)}"
        )

    def overview(self) -> str:
        """That, and its lowest point if that lies on the way."""
        own, horizon = self.projection, self.horizon
        place = own.lowest(horizon.first, horizon.last)
        if own.day(place) in (horizon.now, horizon.last):
            return self.balance()
        lowest = f"Its lowest would be {self._about(own.line[place])}, around {own.day(place)}."
        return f"{self.balance()} {lowest}"

    def lowest(self) -> str:
        """When the balance is lowest, and how low."""
        own, first, last = self.projection, self.horizon.first, self.horizon.last
        place = own.lowest(first, last)
        day = own.day(place)
        when = f"at the start, on {day}" if day == first else f"around {day}"
        when = f"at the end, on {day}" if day == last else when
        return (
            f"From {first} to {last}, on these assumptions, {self.subject} would be lowest {when},"
            f" at {self._at(place)}.{self._warning(last)}"
        )

    def runway(self) -> str:
        """How long the money lasts."""
        own, now, last = self.projection, self.horizon.now, self.horizon.last
        if own.line[0] < 0:
            return f"The books have {self.subject} below zero already. {self.balance()}"
        edges = own.line, own.low, own.high
        out, early, late = (own.below_zero(edge, now, last) for edge in edges)
        if out is None:
            # Farther out, the range is too wide to warn by.
            risk = self._warning(min(last, now + timedelta(365)))
            return (
                f"On these assumptions, {self.subject} would not run out by {last}, and would be"
                f" {self._about(own.line[own.place(last)])} then.{risk}"
            )
        lasts = f"last about {_in_time((out - now).days)}, until around {out}"
        soonest = "have run out by now" if early == now else f"run out as early as {early}"
        latest = f"last until {late}" if late else f"last beyond {last}"
        return (
            f"On these assumptions, {self.subject} would"
            f" {lasts if out > now else 'have run out by now'}."
            + f" It could {soonest}, or {latest}."
            * (early != late)
        )

    def afford(self, amount: Decimal) -> str:
        """Whether an amount can be spent. The projection must have it spent already."""
        own, first, end = self.projection, self.horizon.first, self.horizon.end
        place = own.lowest(first, end)
        spent = f"{amount:,f} {self.currency} on {first}"
        if own.line[place] < 0:
            verdict = f"{spent} does not look affordable"
        elif min(own.low[own.place(first) :]) < 0:
            verdict = f"{spent} looks possible, but tight"
        else:
            verdict = f"{spent} looks affordable"
        return (
            f"On these assumptions, spending {verdict}. Up to {end}, {self.subject} would then be"
            f" lowest around {own.day(place)}, at {self._at(place)}.{self._warning(end)}"
        )

    def due(self, dues: Sequence[Due]) -> str:
        """What the payments that fall due come to."""
        days = f"From {self.horizon.first} to {self.horizon.last}"
        if not dues:
            return f"{days}, no recurring payment, open invoice or dated entry is expected."
        cash = sorted((due for due in dues if due.is_cash), key=lambda due: -abs(due.amount))
        parts = []
        for verb, sign in (("go out", -1), ("come in", 1)):
            if own := [due for due in cash if due.amount * sign > 0]:
                total = abs(sum((due.amount for due in own), ZERO))
                names = listed([*dict.fromkeys(due.name for due in own)], 3)
                parts.append(f"{self._about(total)} is expected to {verb} ({names})")
        if charges := [due for due in dues if not due.is_cash]:
            total = abs(sum((due.amount for due in charges), ZERO))
            parts.append(f"{self._about(total)} is expected to be charged to a card")
        return f"{days}, {'; '.join(parts)}. Everyday spending comes on top of that."
