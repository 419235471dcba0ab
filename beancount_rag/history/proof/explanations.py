"""The rival explanations of a balance that is off, ranked by their chances.

Each is weighed by how often its mistake is made, and by how much more usual the entry would be
once mended. They compete with each other, and with a cause that the books cannot show.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from itertools import combinations
from typing import Literal

from beancount.core import data

from beancount_rag.history.proof.proved import Proof
from beancount_rag.history.proof.slips import slip_of
from beancount_rag.history.proof.usual import Register, party_of
from beancount_rag.ledger.books import BALANCE_ROOTS, Books
from beancount_rag.ledger.legs import Leg
from beancount_rag.text.phrasing import listed

Cause = Literal[
    "mistyped", "twice", "extra", "outstanding", "late", "elsewhere", "missing", "misstated"
]

#: The chance that an entry has some mistake, and that its date is on the wrong side of the day.
_MISTAKE, _TIMING = 0.005, 0.1
#: How long a bank may take to book something.
_CLEARING_DAYS = 10
#: So many entries around the day are tried in twos and threes, and so many of any day in twos.
_NEAREST, _PAIRED = 14, 60
#: What is left of the odds against an entry that the bank bears out.
_PROVED = 0.02


@dataclass(frozen=True)
class Explanation:
    """One way to account for the whole difference."""

    cause: Cause
    #: The postings at fault. For "missing" one like the missing one, and for "misstated" none.
    legs: tuple[Leg, ...]
    #: It completes "That would be explained if".
    clause: str
    #: The chances of all rivals add up to less than 1.
    chance: float
    #: For "mistyped", "missing" and "misstated": the number that would be right.
    number: Decimal | None = None

    @property
    def entries(self) -> list[data.Transaction]:
        """The transactions at fault, each once."""
        return [*{leg.transaction_id: leg.transaction for leg in self.legs}.values()]


def _text(leg: Leg) -> str:
    words = " ".join((leg.transaction.payee or leg.transaction.narration or "").split())
    return f"{words[:40]}{'…' * (len(words) > 40)}, " * bool(words)


def _named(*legs: Leg) -> str:
    names = [f"{leg.date} ({_text(leg)}{abs(leg.number):,f} {leg.currency})" for leg in legs]
    return f"the {'entries' if legs[1:] else 'entry'} of {listed(names)}"


class _Search:
    """Here the `chance` of an explanation is still a weight."""

    def __init__(
        self, books: Books, account: str, currency: str, days: range, excess: Decimal
    ) -> None:
        self._books, self._account, self._currency = books, account, currency
        self._days, self._excess = days, excess
        self._register, self._proves = (
            Register.of(books, account, currency),
            Proof.of(books).proves,
        )
        self.inside = self._register.within(days.start, days.stop)

    def _doubt(self, leg: Leg) -> float:
        """An amount that is wrong here is wrong in the entry's other account too."""
        legs = self._books.legs_of[leg.transaction_id]
        is_proved = any(abs(one.number) == abs(leg.number) and self._proves(one) for one in legs)
        return _MISTAKE * (_PROVED if is_proved else 1)

    def mistyped(self) -> Iterator[Explanation]:
        for leg in self.inside:
            true = leg.number - self._excess
            if slip := slip_of(leg.number, true):
                gain = self._register.chance(leg, true) / self._register.chance(leg, leg.number)
                clause = f"{_named(leg)} should be {abs(true):,f}, with {slip.words}"
                if true == -leg.number:
                    clause = f"{_named(leg)} has its sign reversed"
                weight = self._doubt(leg) * slip.chance * min(gain, 1000)
                yield Explanation("mistyped", (leg,), clause, weight, true)

    def extra(self) -> Iterator[Explanation]:
        same = self._register.by_number.get(self._excess, [])
        for at, leg in enumerate(same):
            if leg.date.toordinal() not in self._days:
                continue
            twin = same[at - 1] if at else None
            if twin and (leg.date - twin.date).days <= _CLEARING_DAYS:
                is_alike = party_of(twin) == party_of(leg)
                clause = f"{_named(leg)} repeats that of {twin.date}"
                weight = self._doubt(leg) * (20 if is_alike else 5) / len(same)
                yield Explanation("twice", (leg,), clause, weight)
            else:
                clause = f"{_named(leg)} does not belong in this account"
                yield Explanation("extra", (leg,), clause, _MISTAKE * 0.15)
        # Among many entries, some two add up to anything.
        for pair in combinations(self.inside, 2) if len(self.inside) <= _PAIRED else ():
            if pair[0].number + pair[1].number == self._excess:
                clause = f"{_named(*pair)} do not belong in this account"
                yield Explanation("extra", pair, clause, (_MISTAKE * 0.5) ** 2)

    def timing(self) -> Iterator[Explanation]:
        """Entries that the bank booked on the other side of the day."""
        end = self._days.stop
        before = self._register.within(max(end - _CLEARING_DAYS, self._days.start), end)
        after = self._register.within(end, end + _CLEARING_DAYS)
        sides: list[tuple[Cause, Sequence[Leg], Decimal, str, float]] = [
            ("outstanding", before[::-1], self._excess, "cleared later", _TIMING),
            ("late", after, -self._excess, "cleared before that day", _TIMING / 3),
        ]
        for cause, legs, wanted, how, prior in sides:
            groups = [(leg,) for leg in legs], *(combinations(legs[:_NEAREST], n) for n in (2, 3))
            for group in (group for some in groups for group in some):
                if sum(leg.number for leg in group) == wanted:
                    away = (abs(leg.date.toordinal() + 0.5 - end) for leg in group)
                    weight = math.prod(prior * math.exp(-days / 2.5) for days in away)
                    own = tuple(sorted(group, key=lambda leg: leg.id))
                    yield Explanation(cause, own, f"{_named(*own)} {how}", weight)

    def elsewhere(self) -> Iterator[Explanation]:
        books, touched = self._books, {leg.transaction_id for leg in self.inside}
        others = books.under(*BALANCE_ROOTS) - books.with_children([self._account])
        columns = books.columns
        first, end = columns.day.searchsorted([self._days.start, self._days.stop])
        for at in first + (columns.size[first:end] == float(-self._excess)).nonzero()[0]:
            leg = columns.leg(int(at))
            is_here = leg.transaction_id in touched or leg.account not in others
            if not is_here and leg.currency == self._currency:
                clause = f"{_named(leg)} belongs here and not in {leg.account}"
                weight = _MISTAKE * 0.15 * (_PROVED if self._proves(leg) else 1)
                yield Explanation("elsewhere", (leg,), clause, weight)

    def missing(self) -> Iterator[Explanation]:
        """One more of an amount that the account has had, the likelier the more it lacks it."""
        first, end = max(self._days.start, self._days.stop - 400), self._days.stop
        same = self._register.by_number.get(-self._excess, [])
        same = [leg for leg in same if first - 400 <= leg.date.toordinal() < end + 400]
        if same:
            span = max((same[-1].date - same[0].date).days, 0 if same[2:] else 365, end - first)
            expected = len(same) * (end - first) / max(span, 1)
            booked = sum(leg.date.toordinal() in self._days for leg in same)
            like = min(same, key=lambda leg: abs(leg.date.toordinal() - end))
            weight = _MISTAKE * expected * (10 if same[2:] and booked < expected - 0.5 else 0.3)
            clause = (
                f"an entry is missing that is like {_named(like).replace('the entry', 'that', 1)}"
            )
            yield Explanation("missing", (like,), clause, weight, like.number)

    def misstated(self) -> Iterator[Explanation]:
        booked = self._register.balance(date.fromordinal(self._days.stop))
        if slip := slip_of(booked - self._excess, booked):
            clause = f"the stated balance should be {booked:,f}, with {slip.words}"
            yield Explanation("misstated", (), clause, 2 * _MISTAKE * slip.chance, booked)


def explanations(
    books: Books, account: str, currency: str, day: date, excess: Decimal, since: date | None = None
) -> list[Explanation]:
    """Why the account and its children have `excess` more in the books than at the bank.

    The balance is that at the start of `day`, as in an assertion. Entries from `since` on are
    searched, by default from the last assertion that passes. The likeliest explanation is first.
    """
    if not excess:
        return []
    since = since or Proof.of(books).assertions.last_held(account, currency, day)
    search = _Search(books, account, currency, range(since.toordinal(), day.toordinal()), excess)
    ways = search.mistyped, search.extra, search.timing, search.elsewhere
    found = [one for way in (*ways, search.missing, search.misstated) for one in way()]
    unseen = _MISTAKE * max(len(search.inside), 5) * Register.chance_of_any(excess)
    total = unseen + math.fsum(one.chance for one in found)
    ranked = sorted(found, key=lambda one: -one.chance)
    return [replace(one, chance=one.chance / total) for one in ranked]


def likeliest(ranked: Sequence[Explanation], most: int = 4) -> list[Explanation]:
    """The best explanation, and its rivals with at least a fiftieth of its chance."""
    return [one for one in ranked[:most] if one.chance >= max(ranked[0].chance / 50, 0.005)]


def in_words(rivals: Sequence[Explanation]) -> str:
    """One or more explanations as a sentence."""
    if len(rivals) == 1:
        return f"That would be explained if {rivals[0].clause}."
    clauses = "; ".join(f"({n}) {one.clause}" for n, one in enumerate(rivals, 1))
    return f"Each of these would explain it, the likeliest first: {clauses}."
