"""One payment booked twice: copied, imported again in the bank's words, or from both banks."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator
from decimal import Decimal
from functools import cache
from itertools import pairwise

from beancount_rag.audit.case import Case
from beancount_rag.audit.suspicion import FAINT, Suspicion, amount
from beancount_rag.history.bookings import Booking, day_of, grouped
from beancount_rag.history.identifiers import Identities
from beancount_rag.review import kinds
from beancount_rag.review.finding import DeleteEntry, Fix
from beancount_rag.text.name_words import Words, is_bank_text, name_alike
from beancount_rag.text.phrasing import counted

#: The prior odds of a copy, against which the chance of an honest repeat is set.
_PRIOR = 0.06
#: Of entries with one amount, each is compared with this many before it, and judged by this many.
_COMPARED, _AROUND = 4, 30
#: Lines between two entries that do not stand together.
_APART = 60
_DIGITS = re.compile(r"\d+")


def _text(booking: Booking) -> tuple[str, str]:
    return booking.entry.payee or "", booking.entry.narration or ""


def _is_distinctive(number: Decimal) -> bool:
    return len(number.normalize().as_tuple().digits) >= 4 and number % 1 != 0


class _Judge:
    def __init__(self, case: Case) -> None:
        self.case, self.ids = case, Identities(case.bookings)
        self._uses = Counter(_DIGITS.sub("", " ".join(_text(b))) for b in case.bookings)
        self._parties = grouped(sorted(case.bookings, key=day_of), lambda b: b.party)
        self._days = cache(lambda party: [booking.day for booking in self._parties[party]])
        self._collision = cache(self._collision_of)

    def uses(self, booking: Booking) -> int:
        return self._uses[_DIGITS.sub("", " ".join(_text(booking)))]

    def _collision_of(self, party: Words) -> float:
        """The chance that two of a party's entries on different days have one amount."""
        counts = Counter(number for _, number in {(b.day, b.number) for b in self._parties[party]})
        total = counts.total()
        return max(sum(n * (n - 1) for n in counts.values()) - 2, 0) / (total * total)

    def _habit(self, first: Booking, copy: Booking, alike: list[Booking]) -> float:
        """How often this amount honestly comes twice as quickly, as a daily fare does."""
        gap = abs(copy.day - first.day)
        others = (b for b in alike if b is first or b.day not in (first.day, copy.day))
        gaps = [b.day - a.day for a, b in pairwise(others)]
        as_close = sum(other <= gap for other in gaps)
        nearly = sum(gap < other <= gap + 3 for other in gaps)
        # One other such pair may well be a duplicate too.
        return (max(as_close - 0.7, 0) + 0.15 * nearly) / (len(gaps) + 1)

    def _coincidence(self, copy: Booking, gap: int) -> float:
        days = self._days(copy.party)
        near = bisect_right(days, copy.day + 10) - bisect_left(days, copy.day - 10) - 2
        return self._collision(copy.party) * max(near, 0) * (gap + 1) / 21

    def is_copy(self, booking: Booking, other: Booking) -> bool:
        """Whether it is rather this one than the other that should go."""

        def marks(one: Booking) -> tuple[bool, bool]:
            imported = self.uses(one) <= 3 and is_bank_text(" ".join(_text(one)), _text(one)[0])
            return not self.case.placeholders.isdisjoint(one.accounts), imported

        return marks(booking) > marks(other)

    def reason(self, copy: Booking, first: Booking) -> str:
        """What speaks against keeping the copy, whatever else it holds."""
        if not self.is_copy(copy, first):
            return ""
        is_booked = [self.case.placeholders.isdisjoint(one.accounts) for one in (copy, first)]
        return "unbooked" if is_booked == [False, True] else "imported"

    def odds(self, first: Booking, copy: Booking, alike: list[Booking]) -> tuple[float, str]:
        gap, same_legs = abs(copy.day - first.day), first.sums == copy.sums
        same_text = _text(first) == _text(copy)
        unbooked = not self.case.placeholders.isdisjoint(copy.accounts)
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
            odds = 30 if same_legs else 3 if same_text else 0.5
            return odds * (first.number == copy.number), f"the same {key}"
        if not (same_legs or first.source == copy.source or unbooked):
            return 0, ""
        if two_banks:
            peers = [other for other in alike if other.sums == first.sums]
            return 2 * _PRIOR / (self._habit(first, copy, peers) + 0.01 * (1 + gap)), "transfer"
        related = name_alike(
            first.party + first.narration, copy.party + copy.narration, first.party
        )
        if reworded:
            rare = _is_distinctive(copy.number) or len(alike) == 2
            odds = 20 if related else 2 if rare or unbooked else 1.1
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


def _pairs(case: Case) -> Iterator[tuple[Booking, Booking, list[Booking]]]:
    """Entries that post one amount to one account within days, with others of that amount."""
    posting: dict[tuple[tuple[str, str], Decimal], list[Booking]] = defaultdict(list)
    for booking in sorted(case.bookings, key=day_of):
        for key, number in booking.sums.items():
            if number and key[0] in (booking.account, booking.source):
                posting[key, number].append(booking)
    seen = set()
    for alike in posting.values():
        for at in range(1, len(alike)):
            second = alike[at]
            for first in reversed(alike[max(at - _COMPARED, 0) : at]):
                limits = case.tuning.of((second.account, second.source))
                if second.day - first.day > limits.duplicate_days:
                    break
                if (first, second) not in seen:
                    seen.add((first, second))
                    yield first, second, alike[max(at - _AROUND, 0) : at + _AROUND]


def _message(first: Booking, copy: Booking, how: str) -> str:
    gap = copy.day - first.day
    when = f"{counted(abs(gap), 'day')} {'earlier' if gap > 0 else 'later'}"
    when = when if gap else "on the same day"
    size = amount(first.number, first.currency)
    if how == "transfer":
        return f"This transfer of {size} is also booked {when}, as if imported from both banks."
    if how == "reworded":
        return f"This looks like {first.name}, {size} {when}, imported again in other words."
    return f"{first.name} is also booked for {size} {when}{f', with {how}' if how else ''}."


def check(case: Case) -> Iterator[Suspicion]:
    judge, judged = _Judge(case), []
    for first, copy, alike in _pairs(case):
        if judge.is_copy(first, copy):
            first, copy = copy, first
        odds, how = judge.odds(first, copy, alike)
        if odds >= FAINT:
            judged.append((odds, how, first, copy))
    copies, originals = set[Booking](), set[Booking]()
    for odds, how, first, copy in sorted(judged, key=lambda pair: -pair[0]):
        if copy in copies or (odds < 1 and copy in originals) or first in copies:
            continue
        copies.add(copy)
        originals.add(first)
        fix = Fix("Delete this entry", (DeleteEntry(),), judge.reason(copy, first))
        suspicion = Suspicion(kinds.DUPLICATE, copy.entry, odds, _message(first, copy, how), fix)
        suspicion.related, suspicion.needs_related = [first.entry], True
        if odds >= 1:
            case.copies.add(copy)
        if case.queues(suspicion):
            suspicion.precedents = case.cite(copy, [first])
        yield suspicion
