"""The difference between the books and the bank's closing balance, in parts that add up to it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from beancount.core import data

from beancount_rag.history.proof.explanations import Explanation, explanations, likeliest
from beancount_rag.history.proof.usual import Register
from beancount_rag.ledger.books import Books
from beancount_rag.reconcile.comparing import Comparison
from beancount_rag.reconcile.postings import total
from beancount_rag.text.periods import ONE_DAY

#: What each part of a difference is.
CAUSES = {
    "missing": "rows that the books lack",
    "extra": "entries that the statement lacks",
    "differing": "entries with another amount",
    "outstanding": "entries that the bank may book later",
    "dated-later": "rows that the books date later",
    "gap": "rows that the file lacks, going by its own balances",
    "carried": "there before the statement's first day",
}


@dataclass(frozen=True)
class Closing:
    """The bank's balance and the books' at the end of `day`, and why they differ."""

    currency: str
    day: date
    bank: Decimal
    books: Decimal
    #: By cause. They add up to `difference`.
    parts: dict[str, Decimal]
    #: The rival explanations of what is carried or unexplained, the likeliest first.
    rivals: Sequence[Explanation] = ()

    @property
    def difference(self) -> Decimal:
        """How much more the books have."""
        return self.books - self.bank

    @property
    def agrees(self) -> bool:
        """Whether any difference is only a matter of dates."""
        return self.parts.keys() <= {"outstanding", "dated-later"}


@dataclass(frozen=True)
class Assertion:
    """A `balance` line that would pass."""

    account: str
    day: date
    number: Decimal
    currency: str
    #: Whether the bank has given a balance. Without one, the number is only the books'.
    is_proved: bool
    is_in_ledger: bool
    remark: str = ""

    @property
    def line(self) -> str:
        """The directive as Beancount text."""
        amount = f"{self.number:f} {self.currency}"
        remark = f"  ; {self.remark}" if self.remark else ""
        return f"{self.day} balance {self.account}  {amount}{remark}"


def closing_of(found: Comparison, books: Books, account: str) -> Closing | None:
    """The balances at the statement's end, or None if it has no balance."""
    statement, currency = found.statement, found.statement.currency
    if statement.closing is None or found.carried is None:
        return None
    opening = statement.opening
    parts = {
        "missing": -total(found.missing),
        "extra": total(found.extra),
        "differing": sum(
            (own.posting.number - own.row.number for own in found.differing), Decimal(0)
        ),
        "outstanding": total(found.later),
        "dated-later": -total(own for own in found.paired if own.date > found.last),
        "gap": Decimal(0) if opening is None else opening + statement.total - statement.closing,
        "carried": found.carried + total(found.earlier),
    }
    paired = {leg.id for own in found.paired for leg in own.legs}
    ranked = explanations(books, account, currency, found.first, parts["carried"])
    rivals = [
        own
        for own in ranked
        if own.cause != "misstated" and paired.isdisjoint(leg.id for leg in own.legs)
    ]
    booked = Register.of(books, account, currency).balance(found.last + ONE_DAY)
    parts = {cause: number for cause, number in parts.items() if number}
    return Closing(currency, found.last, statement.closing, booked, parts, likeliest(rivals))


def closing_alone(books: Books, account: str, currency: str, day: date, bank: Decimal) -> Closing:
    """The balances where the bank's is given without a statement."""
    booked = Register.of(books, account, currency).balance(day + ONE_DAY)
    rivals = explanations(books, account, currency, day + ONE_DAY, booked - bank)
    parts = {"unexplained": booked - bank} if booked != bank else {}
    return Closing(currency, day, bank, booked, parts, likeliest(rivals))


def _last_agreeing(
    found: Comparison, closing: Closing, register: Register
) -> tuple[date, Decimal] | None:
    """The last day at whose end the books have the bank's balance, and that balance."""
    moves: dict[date, list[Decimal]] = defaultdict(lambda: [Decimal(0), Decimal(0)])
    for row in found.statement.rows:
        moves[row.date][0] += row.number
    for leg in register.within(found.first.toordinal(), found.last.toordinal() + 1):
        moves[leg.date][1] += leg.number
    bank, booked = closing.bank, closing.books
    for day in sorted(moves, reverse=True):
        bank, booked = bank - moves[day][0], booked - moves[day][1]
        if bank == booked and day > found.first and (found.last - day).days < 10:
            return day - ONE_DAY, bank
    return None


def assertion_for(
    books: Books, account: str, currency: str, closing: Closing | None, found: Comparison | None
) -> Assertion | None:
    """The line to add once all agrees. It has the bank's own figure wherever that would pass."""
    register, remark = Register.of(books, account, currency), ""
    day = closing.day if closing else found.last if found else date.min
    number = register.balance(day + ONE_DAY)
    if closing and closing.difference and found:
        agreeing = _last_agreeing(found, closing, register)
        day, number = agreeing or (day, number)
        remark = "" if agreeing else f"the bank has {closing.bank:f}, and the rest is in transit"
    if not any(entry.account == account for entry in books.of_type(data.Open)):
        return None
    is_there = any(
        (entry.account, entry.date, entry.amount.currency) == (account, day + ONE_DAY, currency)
        for entry in books.of_type(data.Balance)
        if entry.diff_amount is None
    )
    return Assertion(account, day + ONE_DAY, number, currency, bool(closing), is_there, remark)
