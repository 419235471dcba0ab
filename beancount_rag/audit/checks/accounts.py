"""A rarely used account that stands for another: misspelt, misplaced, or that one's parent."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from beancount.core import data
from beancount.core.account import parents
from rapidfuzz import process
from rapidfuzz.distance import OSA

from beancount_rag.audit.case import Case
from beancount_rag.audit.fixes import move
from beancount_rag.audit.refunds import refund_words
from beancount_rag.audit.suspicion import Suspicion
from beancount_rag.history.bookings import Booking, between
from beancount_rag.history.parties import may_be_misspelling
from beancount_rag.ledger.books import FLOW_ROOTS
from beancount_rag.review import kinds
from beancount_rag.text.phrasing import counted

#: An account with more entries is more likely meant.
_RARE = 10
#: Names with so many letters are seldom one letter apart by chance.
_LONG = 7


def _squeezed(account: str) -> str:
    return re.sub(r"[^\w:]", "", account.casefold())


class _Accounts:
    def __init__(self, case: Case) -> None:
        self.case = case
        self.entries: dict[str, list[Booking]] = defaultdict(list)
        for booking in case.originals:
            for account in set(booking.accounts) - case.placeholders:
                self.entries[account].append(booking)
        self.entries = dict(self.entries)
        self._attended = {entry.account for entry in case.books.of_type(data.Balance)}
        self._attended |= {entry.account for entry in case.books.of_type(data.Close)}

    def like(self, booking: Booking, account: str) -> list[Booking]:
        """The same party's entries in that account."""
        conduits = self.case.conduits
        if not booking.party or conduits.is_anyone(booking):
            return []
        same = [other for other in self.entries[account] if other.party == booking.party]
        behind = conduits.is_service(booking) and conduits.behind(booking)
        return [other for other in same if not behind or conduits.behind(other) == behind]

    def are_apart(self, account: str, other: str) -> bool:
        """Whether the owner tells them apart: in one entry, by currency, or by a directive."""
        units = [self.case.books.legs_in[name].currencies.used() for name in (account, other)]
        together = any(other in booking.accounts for booking in self.entries[account])
        return together or units[0].isdisjoint(units[1]) or account in self._attended

    def suspicion(
        self, kind: str, booking: Booking, account: str, better: str, odds: float, claim: str
    ) -> Suspicion:
        message = f"{claim}, which has {counted(len(self.entries[better]), 'transaction')}."
        fix = move(self.case, booking, account, better)
        # Those with one cause become one finding, which stands on the latest.
        cause = " ".join([account, better, *(booking.party if kind == kinds.PARENT else ())])
        found = Suspicion(kind, booking.entry, odds, message, fix, cause=cause, like=(account,))
        if booking in self.entries[account][-_RARE:]:
            like = self.like(booking, better) or self.entries[better]
            found.precedents = self.case.cite_dated(booking, like)
        return found


def _spelling_odds(found: _Accounts, account: str, usual: str) -> float:
    parts = zip(account.split(":"), usual.split(":"), strict=False)
    changed = [(typed, right) for typed, right in parts if typed != right]
    if len(changed) != 1 or account.count(":") != usual.count(":"):
        return 0
    [(typed, right)] = changed
    words = (re.sub(r"(?<=[a-z])(?=[A-Z])|-", " ", name) for name in (typed, right))
    is_variant = _squeezed(typed).removesuffix("s") == _squeezed(right).removesuffix("s")
    # Tickers and initials are often a letter apart.
    if not is_variant and (typed.isupper() or not may_be_misspelling(*words)):
        return 0
    shares_party = any(found.like(booking, usual) for booking in found.entries[account][:_RARE])
    odds = 10 if is_variant else 2 if len(right) >= _LONG else 0.15
    # With one letter for another, it is often another word: Meat and Meal.
    is_word = len(typed) == len(right) and sorted(typed.lower()) != sorted(right.lower())
    return odds * (10 if shares_party else 1) * (0.35 if is_word else 1)


def _misspelt(found: _Accounts) -> Iterator[Suspicion]:
    names = {account: _squeezed(account) for account in found.entries}
    for account, entries in found.entries.items():
        near = process.extract(names[account], names, scorer=OSA.distance, score_cutoff=1)
        usual = (other for _, _, other in near if len(found.entries[other]) >= 2 * len(entries))
        options = [(_spelling_odds(found, account, other), other) for other in usual]
        odds, better = max(options, default=(0, ""))
        if not odds or found.are_apart(account, better):
            continue
        claim = f"{account} looks like a misspelling of {better}"
        odds /= 1 if len(entries) <= _RARE else 5
        yield from (
            found.suspicion(kinds.ACCOUNT, b, account, better, odds, claim) for b in entries
        )


def _misplaced_odds(found: _Accounts, booking: Booking, account: str, usual: str) -> float:
    books, like = found.case.books, found.like(booking, usual)
    own = booking.sums.get((account, booking.currency))
    if books.root(account) == books.root(usual):
        # A trip's food is not the household's. But a subscription has one place.
        return 5 * (sum(o.sums.get((usual, booking.currency)) == own for o in like) >= 3)
    if {books.root(account), books.root(usual)} == {*FLOW_ROOTS}:
        # Rent is both paid and received, but not as the very amount given back.
        recent = between(found.entries[usual], booking.day - 90, booking.day)
        is_mirrored = any(own and o.sums.get((usual, booking.currency)) == -own for o in recent)
        is_mirrored = is_mirrored and bool(like or (own or 0) % 1)
        return 5 * bool(is_mirrored or (recent and refund_words(booking)))
    is_flow = books.root(account) in FLOW_ROOTS
    return (20 if like else 2) * (
        is_flow and account.count(":") > 1 and not found.are_apart(account, usual)
    )


def _misplaced(found: _Accounts) -> Iterator[Suspicion]:
    """The same name under another root, or with one level more or less."""

    def shortened(account: str) -> list[str]:
        parts = account.split(":")
        return [":".join(parts[:at] + parts[at + 1 :]) for at in range(len(parts) - 1)]

    by_form = defaultdict(list)
    for account in found.entries:
        for form in shortened(account):
            by_form[form].append(account)
    for account, entries in found.entries.items():
        rootless, *shorter = shortened(account) or [""]
        twins = {*by_form[rootless], *by_form[account], *found.entries.keys() & shorter}
        for usual in sorted(twins) if len(entries) <= 2 else ():
            for booking in entries if len(found.entries[usual]) >= 2 * len(entries) else ():
                if usual not in booking.accounts and (
                    odds := _misplaced_odds(found, booking, account, usual)
                ):
                    claim = f"{account} is hardly used, and looks like a slip for {usual}"
                    yield found.suspicion(kinds.ACCOUNT, booking, account, usual, odds, claim)


def _in_parent(
    found: _Accounts, parent: str, children: Sequence[str], odds: float
) -> Iterator[Suspicion]:
    for booking in found.entries[parent]:
        in_use = (child for child in children if found.entries[child][0].day <= booking.day)
        counts = Counter({child: len(found.like(booking, child)) for child in in_use})
        for child, count in counts.most_common(1):
            if count > len(found.like(booking, parent)) / 2 and child not in booking.accounts:
                claim = f"It is booked to the parent {parent}, but {booking.name} goes to {child}"
                weight = odds * min(count, 3) * (count / counts.total()) ** 2
                yield found.suspicion(kinds.PARENT, booking, parent, child, weight, claim)


def _parents(found: _Accounts) -> Iterator[Suspicion]:
    """Where the owner posts to leaves, an entry in a parent has lost the end of its account."""
    below = defaultdict(list)
    for account in found.entries:
        for parent in [*parents(account)][1:-1]:
            below[parent].append(account)
    shares = {
        parent: len(found.entries[parent]) / sum(len(found.entries[child]) for child in children)
        for parent, children in below.items()
        if parent in found.entries
    }
    rare = [p for p, share in shares.items() if share <= 0.2 and len(found.entries[p]) <= _RARE]
    for parent in rare:
        yield from _in_parent(found, parent, below[parent], 3 / (1 + 3 * (len(shares) - len(rare))))


def check(case: Case) -> Iterator[Suspicion]:
    """Suspects accounts that are misspelt, misplaced, or the parent of the usual one."""
    found = _Accounts(case)
    for way in _misspelt, _misplaced, _parents:
        # Whoever has dismissed a doubt about an entry's account has answered this one too.
        yield from (s for s in way(found) if not case.is_dismissed(replace(s, kind=kinds.CATEGORY)))
