"""Works out what others owe of a bill that the owner paid, and in which accounts."""

from __future__ import annotations

from decimal import Decimal
from fractions import Fraction

from beancount_rag.propose.draft import MissingError
from beancount_rag.propose.judging import Case
from beancount_rag.propose.sentences.cues import cues
from beancount_rag.propose.sentences.debts import Debts
from beancount_rag.propose.sentences.replies import need_amount
from beancount_rag.propose.sentences.statement import Share, Statement
from beancount_rag.propose.sentences.sums import ROUNDING, part_of, times


def _owed(share: Share, whole: Decimal, currency: str, case: Case) -> Decimal:
    ways = [whole - times(whole, Fraction(1, share.ways))] if share.ways else []
    mine = [whole - part_of(whole, share.mine, currency)] if share.mine else []
    stated = [part_of(whole, share.owed, currency)] if share.owed else []
    every = stated + mine + ways
    if not every:
        case.doubts.append("It does not say how it was shared, so half is taken to be owed.")
        return times(whole, Fraction(1, 2))
    # "Al and Bo owe me 30" may be 30 each.
    if max(every) - min(every) > ROUNDING or (every == stated and share.debtors[1:]):
        case.doubts.append("It is not clear how much is owed in all.")
    return every[0]


def owed_parts(
    said: Statement, whole: Decimal, currency: str, debts: Debts, account: str | None, case: Case
) -> dict[str, Decimal]:
    """What is owed, in the account given or else in each debtor's. Raises MissingError."""
    assert said.share is not None
    owed = _owed(said.share, whole, currency, case)
    if not 0 < owed <= whole:
        raise MissingError(need_amount("The part that is owed must be a part of what you paid."))
    if cues(said.text, "settled"):
        case.doubts.append("The part that is owed may have been paid already.")
    company = [word for note in said.notes for word in note.split() if debts.own(word, said.day)]
    names = said.share.debtors or company or [""]
    accounts = [
        account or debts.account(name, said.day, currency, is_owed_to_us=True) for name in names
    ]
    if (
        len({*accounts}) == 1
        and (said.share.ways or 2) - 1 > len(names)
        and debts.own(names[0], said.day)
    ):
        case.doubts.append(f"Others than {names[0]} may owe a part.")
    each, parts = times(owed, Fraction(1, len(accounts))), dict.fromkeys(accounts, Decimal(0))
    for own in accounts:
        parts[own] += each
    parts[accounts[0]] += owed - each * len(accounts)
    return parts
