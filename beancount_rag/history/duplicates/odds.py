"""The odds that two entries of the books are one payment booked twice."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Sequence
from decimal import Decimal
from functools import cache
from itertools import pairwise
from statistics import median

from beancount_rag.history.bookings import Booking, day_of, grouped
from beancount_rag.history.conduits import Conduits
from beancount_rag.history.duplicates.signs import repeat_rate
from beancount_rag.history.identifiers import Identities
from beancount_rag.history.parties import are_numbered_apart
from beancount_rag.text.name_words import Words, is_bank_text, name_alike

#: The prior odds of a copy, against which the chance of an honest repeat is set.
_PRIOR = 0.06
#: Lines between two entries that do not stand together.
_APART = 60
_DIGITS, _WITH_DIGITS = re.compile(r"\d+"), re.compile(r"(?<![A-Za-z\d])[A-Za-z]*\d[A-Za-z\d]*")


def _text(booking: Booking) -> tuple[str, str]:
    return booking.entry.payee or "", booking.entry.narration or ""


def _wording(booking: Booking) -> str:
    return _WITH_DIGITS.sub("", " ".join(_text(booking)))


def _is_distinctive(number: Decimal) -> bool:
    return len(number.normalize().as_tuple().digits) >= 4 and number % 1 != 0


class DuplicateJudge:
    """Weighs a pair of entries against the habits of one ledger."""

    def __init__(
        self, bookings: Sequence[Booking], placeholders: frozenset[str], conduits: Conduits
    ) -> None:
        self._conduits = conduits
        self._placeholders, self.ids = placeholders, Identities(bookings)
        self._uses = Counter(map(_wording, bookings))
        self._parties = grouped(sorted(bookings, key=day_of), lambda b: b.party)
        self._days = cache(lambda party: [booking.day for booking in self._parties[party]])
        self._collision = cache(self._collision_of)

    def uses(self, booking: Booking) -> int:
        """How many entries have its wording, references aside."""
        return self._uses[_wording(booking)]

    def _collision_of(self, party: Words) -> float:
        """The chance that two of a party's entries on different days have one amount."""
        counts = Counter(number for _, number in {(b.day, b.number) for b in self._parties[party]})
        total = counts.total()
        return max(sum(n * (n - 1) for n in counts.values()) - 2, 0) / (total * total)

    def _habit(self, first: Booking, copy: Booking, alike: list[Booking]) -> float:
        """How often this amount honestly comes twice as quickly, as a daily fare does."""
        days = [b.day for b in alike if b is first or b.day not in (first.day, copy.day)]
        return repeat_rate(days, abs(copy.day - first.day))

    def _coincidence(self, copy: Booking, gap: int) -> float:
        days = self._days(copy.party)
        start = bisect_left(days, copy.day - 10)
        near = bisect_right(days, copy.day + 10) - start - 2
        # What comes every week is not booked twice for coming again after six days.
        steps = [b - a for a, b in pairwise(days[max(start - 6, 0) : start + 6])]
        is_next = gap >= 4 and len(steps) >= 4 and abs(median(steps) - gap) <= 2
        return self._collision(copy.party) * max(near, 0) * (gap + 1) / 21 + 0.2 * is_next

    def is_copy(self, booking: Booking, other: Booking) -> bool:
        """Whether it is rather this one than the other that should go."""

        def marks(one: Booking) -> tuple[bool, bool]:
            imported = self.uses(one) <= 3 and is_bank_text(" ".join(_text(one)), _text(one)[0])
            return not self._placeholders.isdisjoint(one.accounts), imported

        return marks(booking) > marks(other)

    def reason(self, copy: Booking, first: Booking) -> str:
        """What speaks against keeping the copy, whatever else it holds."""
        if not self.is_copy(copy, first):
            return ""
        is_booked = [self._placeholders.isdisjoint(one.accounts) for one in (copy, first)]
        return "unbooked" if is_booked == [False, True] else "imported"

    def _name_others(self, first: Booking, copy: Booking) -> bool:
        """Whether the texts name two parties, or two of the bank's transactions."""
        behind = [set(self._conduits.behind(one)) for one in (first, copy)]
        are_raw = not first.entry.payee and not copy.entry.payee
        if are_raw and all(behind) and behind[0].isdisjoint(behind[1]):
            return True
        is_one_form = (first.party, first.narration) == (copy.party, copy.narration)
        if is_one_form and self.ids.references_differ(first, copy):
            return True
        return are_numbered_apart(_text(first)[0], _text(copy)[0])

    def odds(self, first: Booking, copy: Booking, alike: list[Booking]) -> tuple[float, str]:
        """The odds, and how it was copied. `alike` are the entries around them of that amount."""
        if self._name_others(first, copy):
            return 0, ""
        gap, same_legs = abs(copy.day - first.day), first.sums == copy.sums
        same_text = _text(first) == _text(copy)
        unbooked = not self._placeholders.isdisjoint(copy.accounts)
        transfer = not first.flows and (same_legs or unbooked)
        reworded = not same_text and self.is_copy(copy, first)
        # Each bank has its own id for a transfer.
        two_banks = transfer and (first.party, first.narration) != (copy.party, copy.narration)
        if self.ids.differ(first, copy) and not (
            two_banks and copy.entry.links <= first.entry.links
        ):
            return 0, ""
        key = self.ids.shared(first, copy)
        if key and first.party == copy.party and first.account == copy.account:
            # Paid from another account and with a remark, it has been thought about.
            odds = 30 if same_legs else 20 if same_text else 0.5
            return odds * (first.number == copy.number), f"the same {key}"
        if not (same_legs or first.source == copy.source or unbooked):
            return 0, ""
        if two_banks:
            peers = [other for other in alike if other.sums == first.sums]
            rarity = 0.002 if _is_distinctive(copy.number) else 0.004 if len(alike) == 2 else 0.01
            by_chance = rarity * (1 + gap)
            return 2 * _PRIOR / (self._habit(first, copy, peers) + by_chance), "transfer"
        related = not self._conduits.is_anyone(first) and name_alike(
            first.party + first.narration, copy.party + copy.narration, first.party
        )
        if reworded:
            rare = _is_distinctive(copy.number) or len(alike) == 2
            odds = 20 if related else 2 if rare or unbooked else 1.1
            # Where both are in the bank's words, that is no sign of a second import.
            if is_bank_text(" ".join(_text(first)), _text(first)[0] or None) and not unbooked:
                odds *= (1 if related else 0.4) / (1 + 100 * self._habit(first, copy, alike))
            return odds * (1 if same_legs or unbooked else 0.2), "reworded"
        if not same_legs:
            return 0, ""
        if first.party != copy.party:
            new = min(len(self._parties[one.party]) for one in (first, copy)) == 1
            related = name_alike(first.party, copy.party, first.party)
            odds = (3 if related else 0.4) * (1 if new else 0.3) * (1 if len(alike) == 2 else 0.3)
            return odds * (3 if _is_distinctive(copy.number) else 1), "reworded"
        peers = [other for other in alike if other.party == copy.party]
        chance = max(self._habit(first, copy, peers), self._coincidence(copy, gap))
        chance += 0.003 * (1 + gap) ** 1.5 * (0.3 if _is_distinctive(copy.number) else 1)
        # A price such as 13.00 comes again within the week more often than it is copied so late.
        chance *= 2 if gap >= 3 and len(copy.number.normalize().as_tuple().digits) <= 2 else 1
        # Two honest ones of one day stand together in the file, and a second import apart.
        (file, line), (other_file, other_line) = first.position, copy.position
        if not gap and (file != other_file or abs(line - other_line) > _APART):
            chance /= 10
        return _PRIOR * self._agreement(first, copy) / chance, ""

    def _agreement(self, first: Booking, copy: Booking) -> float:
        """Of two entries with one party. Another narration speaks of another purchase."""
        texts = _text(first)[1], _text(copy)[1]
        if texts[0].casefold() == texts[1].casefold() or not all(texts):
            return 3 if bool(self.ids.of(first)) != bool(self.ids.of(copy)) else 1
        numbers = [_DIGITS.findall(text) for text in texts]
        if all(numbers) and numbers[0] != numbers[1]:
            return 0.02
        return 0.3 if _is_distinctive(copy.number) and copy.entry.payee else 0.05
