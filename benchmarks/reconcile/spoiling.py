"""Makes a bank's statement of an account's true entries, and then spoils the books."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from decimal import Decimal
from random import Random
from typing import Any

from beancount.core import data
from beancount.core.amount import Amount

from beancount_rag.ledger.books import BALANCE_ROOTS, Books
from beancount_rag.reconcile.result import Reconciliation
from benchmarks.reconcile.styles import Bank, BankRow

_CENT = Decimal("0.01")
#: An extra entry nearer than this to the first or last row is rightly called outstanding.
_MARGIN = timedelta(6)
_APART = timedelta(7)


@dataclass(frozen=True)
class Register:
    """The entries that move one account in one currency, by how much."""

    account: str
    currency: str
    entries: Sequence[tuple[data.Transaction, Decimal]]


def registers_of(books: Books) -> list[Register]:
    """Of the accounts that a bank might keep: busy ones that hold money."""
    found = []
    for account in sorted(books.under(*BALANCE_ROOTS) & books.legs_in.keys()):
        legs = list(books.legs_in[account])
        currency = Counter(leg.currency for leg in legs).most_common(1)[0][0]
        sums: dict[int, Decimal] = {}
        for leg in (leg for leg in legs if leg.currency == currency):
            sums[leg.transaction_id] = sums.get(leg.transaction_id, Decimal()) + leg.number
        entries = [(books.transactions[at], number) for at, number in sums.items() if number]
        is_money = currency == books.currency and all(n == n.quantize(_CENT) for _, n in entries)
        if is_money and len(entries) >= 100:
            found.append(Register(account, currency, entries))
    return found


def _mistyped(number: Decimal, chance: Random) -> Decimal:
    digits = list(f"{abs(number):.2f}".replace(".", ""))
    at = chance.randrange(len(digits) - 1)
    digits[at : at + 2] = digits[at + 1], digits[at]
    swapped = Decimal("".join(digits)).scaleb(-2).copy_sign(number)
    untipped = (number * Decimal(chance.randint(80, 97)) / 100).quantize(_CENT)
    slips = [
        swapped,
        swapped,
        number * 10,
        -number,
        untipped,
        number + chance.randint(1, 9) * _CENT,
    ]
    return chance.choice([slip for slip in slips if slip and slip != number])


def _with_number(entry: data.Transaction, register: Register, number: Decimal) -> data.Transaction:
    other = next(p for p in entry.postings if p.account != register.account)
    postings = [
        data.Posting(account, Amount(own, register.currency), None, None, None, None)
        for account, own in ((register.account, number), (other.account, -number))
    ]
    return entry._replace(postings=postings)


def _sighting(entry: data.Transaction, number: Decimal) -> tuple[object, ...]:
    """Of two entries that are alike in these, either is the extra one."""
    return entry.date, entry.payee, entry.narration, number


@dataclass(frozen=True)
class Case:
    account: str
    bank: Bank
    #: The spoilt books' entries.
    entries: Sequence[data.Transaction]
    missing: Counter[tuple[object, ...]]
    extra: Counter[tuple[object, ...]]
    differing: Counter[tuple[object, ...]]

    def faults(self, found: Reconciliation) -> list[str]:
        """Empty if exactly the planted differences were found, and they explain the balance."""
        differing = (
            (*_sighting(d.posting.entry, d.posting.number), d.row.number) for d in found.differing
        )
        lists: dict[str, tuple[Counter[Any], Counter[Any]]] = {
            "missing": (self.missing, Counter((row.date, row.number) for row in found.missing)),
            "extra": (self.extra, Counter(_sighting(own.entry, own.number) for own in found.extra)),
            "differing": (self.differing, Counter(differing)),
        }
        faults = [
            f"{name}: not found {[*planted - got]}, not planted {[*got - planted]}"
            for name, (planted, got) in lists.items()
            if planted != got
        ]
        for own in found.closings:
            if sum(own.parts.values()) != own.difference or own.parts.keys() & {"carried", "gap"}:
                faults.append(f"closing: {own.parts} for {own.difference}")
        return faults


def _bank_rows(register: Register, chance: Random) -> list[tuple[BankRow, list[int]]]:
    """Each with the places of its entries. Some of a day's deposits are one row."""
    rows: list[tuple[BankRow, list[int]]] = []
    most = chance.choice([0, 2, 3, 4])
    for at, (entry, number) in enumerate(register.entries):
        before = rows[-1][0] if rows else None
        is_like = before and before.bought == entry.date and min(before.number, number) > 0
        if before and is_like and chance.random() < 0.15:
            rows[-1] = (
                replace(before, number=before.number + number, name="Deposit"),
                [*rows[-1][1], at],
            )
            continue
        day = entry.date + timedelta(chance.randint(0, most))
        name = " ".join((entry.payee or entry.narration or "").split())
        rows.append(
            (BankRow(day, entry.date, number, name, str(chance.randrange(10**7, 10**8))), [at])
        )
    return sorted(rows, key=lambda pair: pair[0].day)


def _distinct(
    rows: Sequence[tuple[BankRow, int]], register: Register
) -> Iterator[tuple[BankRow, int]]:
    """Those whose loss no reader could take for another's, or for a change of amount.

    No entry near such a row has its amount, and no row chosen before it is within a week.
    """
    days: dict[Decimal, list[date]] = defaultdict(list)
    for entry, number in register.entries:
        days[abs(number)].append(entry.date)
    chosen: list[date] = []
    for row, at in rows:
        is_alone = sum(abs(day - row.bought) <= _APART for day in days[abs(row.number)]) == 1
        if is_alone and all(abs(day - row.bought) > _APART for day in chosen):
            chosen.append(row.bought)
            yield row, at


def case_of(
    register: Register, chance: Random, days: int, *, anywhere: bool = False
) -> Case | None:
    """A statement of so many days with up to two of each difference. None if it has few rows.

    With `anywhere` they are also planted among look-alikes, where the truth cannot be known.
    """
    every = _bank_rows(register, chance)
    start = chance.choice(every)[0].day
    first = date(start.year, start.month, 1)
    last = first + timedelta(days - 1)
    rows = [pair for pair in every if first <= pair[0].day <= last]
    if len(rows) < 10:
        return None
    opening = sum((row.number for row, _ in every if row.day < first), Decimal())
    bank = Bank([row for row, _ in rows], opening, register.currency, first, last)
    entries: list[data.Transaction | None] = [entry for entry, _ in register.entries]
    case = Case(register.account, bank, [], Counter(), Counter(), Counter())
    single = [(row, places[0]) for row, places in rows if len(places) == 1]
    chance.shuffle(single)
    kinds = [
        kind for kind in ("missing", "differing", "extra") for _ in range(chance.randint(0, 2))
    ]
    chance.shuffle(kinds)
    low, high = rows[0][0].day + _MARGIN, rows[-1][0].day - _MARGIN
    for kind, (row, at) in zip(
        kinds, single if anywhere else _distinct(single, register), strict=False
    ):
        entry, number = register.entries[at]
        if kind == "missing":
            entries[at] = None
            case.missing[row.day, number] += 1
        elif kind == "differing":
            number = _mistyped(number, chance)
            entries[at] = entry = _with_number(entry, register, number)
            case.differing[*_sighting(entry, number), row.number] += 1
        elif low <= entry.date <= high:
            if chance.random() < 0.5:  # not a copy, but another account's purchase
                like, number = chance.choice(register.entries)
                number += chance.randint(1, 500) * _CENT.copy_sign(number)
                entry = _with_number(like, register, number)._replace(date=entry.date)
            entries.append(entry._replace(meta=dict(entry.meta)))
            case.extra[_sighting(entry, number)] += 1
    return replace(case, entries=[*filter(None, entries)])
