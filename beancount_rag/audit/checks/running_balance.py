"""An entry at which the bank's running balance, as the books note it, stops adding up."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from datetime import MAXYEAR, date
from decimal import Decimal

from dateutil.relativedelta import relativedelta

from beancount_rag.audit.case import Case
from beancount_rag.audit.fixes import deletion, redate
from beancount_rag.audit.gaps import Gap, causes, near_each
from beancount_rag.audit.suspicion import PROVED, Suspicion, amount
from beancount_rag.history.proof.explanations import explanations, in_words, likeliest
from beancount_rag.history.proof.noted import Row
from beancount_rag.history.proof.running import Break, RunningBalance
from beancount_rag.history.proof.slips import slip_of
from beancount_rag.review import kinds
from beancount_rag.review.finding import Fix, SetNumber

#: For a break that no slip accounts for: the bank or the note may be at fault too.
_UNEXPLAINED = 20
#: In a longer break, each row is not tried against every balance.
_MOST_ROWS = 200


def _misdated(row: Row, before: Row) -> Suspicion:
    entry, then = row.leg.transaction, before.leg.date
    years = (
        entry.date + relativedelta(year=year) for year in {then.year, min(then.year + 1, MAXYEAR)}
    )
    day = next((day for day in years if 0 <= (day - then).days <= 40), None)
    message = f"It is dated {entry.date}, but its running balance follows on that of {then}"
    if day:
        fix = redate(day)
        message += f": the year is probably {day.year}."
        return Suspicion(kinds.YEAR, entry, PROVED, message, fix, by_proof=True)
    related = [before.leg.transaction]
    return Suspicion(kinds.RUNNING, entry, PROVED, f"{message}.", related=[*related], by_proof=True)


def _true_numbers(found: Break) -> dict[Row, Decimal]:
    """What the balances say that some rows were for, if those slips are the whole difference."""
    balances = {row.balance for row in (found.last, *found.rows) if row.balance is not None}

    def mended(rows: Sequence[Row]) -> dict[Row, Decimal]:
        numbers: dict[Row, Decimal] = {}
        for row in rows if len(found.rows) <= _MOST_ROWS else ():
            steps = [row.balance - before for before in balances] if row.balance is not None else []
            slips = [(slip.chance, true) for true in steps if (slip := slip_of(row.number, true))]
            numbers |= {row: max(slips)[1]} if slips else {}
        return numbers

    alone = [{row: true} for row, true in mended(found.unlinked).items()]
    for numbers in (*alone, mended(found.unlinked), mended(found.rows)):
        if sum(row.number - true for row, true in numbers.items()) == found.excess:
            return numbers
    return {}


def _slip(case: Case, row: Row, true: Decimal) -> Suspicion:
    leg, legs = row.leg, case.books.legs_of[row.leg.transaction_id]
    is_reversed, size = true == -row.number, amount(true, leg.currency)
    is_shifted = any(row.number == true.scaleb(shift) for shift in range(-3, 4))
    kind = kinds.SIGN if is_reversed else kinds.DECIMAL if is_shifted else kinds.RUNNING
    how = f"{'came into' if true > 0 else 'went out of'} {leg.account}"
    booked = "the other way" if is_reversed else f"as {abs(row.number):,f}"
    message = f"By the running balance, {size} {how}, but it is booked {booked}."
    fix = None
    if len(legs) == len(leg.transaction.postings) == 2 and legs[0].number == -legs[1].number:
        edits = (SetNumber(at, true if one is leg else -true) for at, one in enumerate(legs))
        fix = Fix("Reverse the signs" if is_reversed else f"Change the amount to {size}", (*edits,))
    found = Suspicion(kind, leg.transaction, PROVED, message, fix, by_proof=True)
    found.restores = () if fix else [(row.day, {(leg.account, leg.currency): true - row.number})]
    return found


def _copy(case: Case, row: Row, first: Row) -> Suspicion:
    message = (
        f"The entry of {first.leg.date} has the same amount and the same running balance:"
        f" the bank had {amount(row.number, row.leg.currency)} only once."
    )
    fix, entry = deletion(), row.leg.transaction
    found = Suspicion(kinds.DUPLICATE, entry, PROVED, message, fix, by_proof=True)
    found.related, found.needs_related = [first.leg.transaction], True
    case.copies.update(filter(None, [case.booking_of.get(id(entry))]))
    return found


def _unexplained(case: Case, found: Break, gap: Gap) -> Suspicion | None:
    row, last = (found.unlinked or found.rows)[0], found.last
    # A balance that was worked out by hand agrees with a wrong amount, and the next one does not.
    search = explanations(case.books, gap.account, gap.currency, gap.end, gap.excess, last.leg.date)
    rivals = likeliest(
        [one for one in search if one.cause not in ("outstanding", "late", "misstated")], 3
    )
    if not found.is_confirmed and not rivals:
        return None
    more = "more" if gap.excess > 0 else "less"
    message = (
        f"The running balance stops adding up here: from now on, {gap.account} has"
        f" {amount(gap.excess, gap.currency)} {more} than is noted on its entries. "
    )
    guess = "This entry or the one before has a wrong amount, or one is missing between them."
    before = [one for one in (last, *found.rows) if one.balance is not None and one is not row]
    start = (row.balance or 0) - row.number + gap.excess
    entries = [one.leg.transaction for one in before if one.balance == start][-1:]
    entries = [entry for rival in rivals for entry in rival.entries] + entries
    related = {id(entry): entry for entry in entries if entry is not row.leg.transaction}
    return Suspicion(
        kinds.RUNNING,
        row.leg.transaction,
        _UNEXPLAINED if found.is_confirmed else 2,
        message + (in_words(rivals) if rivals else guess),
        related=[*related.values()],
        restores=[(row.day, {(gap.account, gap.currency): -gap.excess})],
        by_proof=True,
    )


def _gap(running: RunningBalance, found: Break) -> Gap:
    days = (min(row.day + 1, date.max.toordinal()) for row in (found.last, found.rows[-1]))
    since, end = map(date.fromordinal, days)
    return Gap(running.account, running.currency, since, end, found.excess)


def _suspicions(
    case: Case, running: RunningBalance, others: Sequence[Suspicion]
) -> Iterator[Suspicion]:
    yield from (_misdated(row, before) for row, before in running.misdated.items())
    gaps = [_gap(running, found) for found in running.breaks]
    for found, gap, near in zip(running.breaks, gaps, near_each(gaps, others), strict=True):
        if numbers := _true_numbers(found):
            yield from (_slip(case, row, true) for row, true in numbers.items())
        elif sum(row.number for row in found.copies) == found.excess:
            yield from (_copy(case, row, first) for row, first in found.copies.items())
        elif suspected := causes(case, gap, near, Decimal(0)):
            for one in (one for one in suspected if not one.by_proof):
                one.message += (
                    f" The running balance of {gap.account} breaks there, and bears it out."
                )
                one.odds, one.by_proof = max(one.odds, PROVED), True
        elif suspicion := _unexplained(case, found, gap):
            yield suspicion


def check(case: Case, others: Sequence[Suspicion]) -> Iterator[Suspicion]:
    """Where `others` explain a break they are told so, and it makes no finding of its own."""
    for running in case.proof.running.values():
        yield from (
            one for one in _suspicions(case, running, others) if id(one.entry) in case.booking_of
        )
