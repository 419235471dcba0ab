"""Cash that the books have spent before it was there."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from decimal import Decimal
from itertools import groupby
from typing import NamedTuple

from beancount.core import data

from beancount_rag.audit.case import Case
from beancount_rag.audit.gaps import Gap, mends
from beancount_rag.audit.open_items import role_of
from beancount_rag.audit.suspicion import Suspicion, amount
from beancount_rag.ledger.legs import Leg
from beancount_rag.review import kinds
from beancount_rag.text.phrasing import counted
from beancount_rag.text.words import readable

_CASH = re.compile(
    r"\b(?:cash|wallet|purse|till|bar|caisse|esp[eè]ces|liquide|porte ?monnaie|efectivo|caja|caixa"
    r"|dinheiro|carteira|contanti|cassa|kas|contant|kontant|got[oó]wka)\b"
    r"|bargeld|kasse\b(?<!sparkasse)|geldb|现金|現金|钱包|錢包|財布|현금|наличн|نقد|صندوق"
)
#: Less than this is rounding, as in a broker's cash.
_LEAST = 1
#: So many postings show that an account is not one to be overdrawn.
_LONG = 30


class _Dip(NamedTuple):
    #: The posting that took a day's closing balance below zero.
    leg: Leg
    lowest: Decimal
    #: Whether the balance is still below zero.
    lasts: bool


def _dips(legs: Sequence[Leg]) -> list[_Dip]:
    dips: list[_Dip] = []
    total = Decimal(0)
    for _, group in groupby(legs, key=lambda leg: leg.date):
        own, is_down = [*group], bool(dips) and dips[-1].lasts
        total += sum(leg.number for leg in own)
        if is_down:
            dips[-1] = _Dip(dips[-1].leg, min(dips[-1].lowest, total), total < 0)
        elif total <= -_LEAST:
            dips.append(_Dip(min(own, key=lambda leg: leg.number), total, True))
    return dips


def _suspicion(account: str, dips: Sequence[_Dip], odds: float) -> Suspicion:
    leg, lowest, lasts = dips[-1]
    message = (
        f"It takes {account} below zero, as far as -{amount(lowest, leg.currency)}"
        f"{', and it has not come back' * lasts}. A withdrawal or an opening balance may be"
        " missing, or it was paid from another account."
    )
    if dips[1:]:
        message += f" It was below zero {counted(len(dips) - 1, 'time')} before."
    earlier: list[data.Directive] = [dip.leg.transaction for dip in dips[-2::-1]]
    return Suspicion(
        kinds.BELOW_ZERO, leg.transaction, odds, message, None, (), earlier, about=account
    )


def _odds(case: Case, legs: Sequence[Leg], dips: Sequence[_Dip]) -> float:
    leg, _, lasts = dips[-1]
    is_current = lasts or leg.date.toordinal() >= case.recent
    if _CASH.search(" ".join(map(readable, leg.account.split(":")[1:])).casefold()):
        return 30 if lasts else (5 if is_current else 2) / len(dips)
    # A bank allows it. It is news only where it has never happened in a long time.
    is_first = len(dips) == 1 and sum(other.date < leg.date for other in legs) >= _LONG
    return 2 if is_first and is_current and not role_of(case, leg.account) else 0


def _is_doubtful(case: Case, dip: _Dip, others: Sequence[Suspicion]) -> bool:
    """Not if the bank had it so, a trade is settled later, or another finding is its cause."""
    leg = dip.leg
    is_trade = any(posting.cost for posting in leg.transaction.postings)
    if is_trade or case.proof.proves(leg) or id(leg.transaction) not in case.booking_of:
        return False
    gap = Gap(leg.account, leg.currency, date.min, leg.date + timedelta(1), dip.lowest)
    return not any(mends(one, gap) >= -dip.lowest and case.is_shown(one) for one in others)


def check(case: Case, others: Sequence[Suspicion]) -> Iterator[Suspicion]:
    """Suspects an asset's latest dip below zero, unless one of `others` explains it."""
    books, queued = case.books, [one for one in others if one.fix and case.queues(one)]
    for account in sorted(books.under("assets") & books.legs_in.keys()):
        legs = books.legs_in[account]
        for _, own in legs.split(legs.currencies.codes):
            if own.sizes.cumsum().min() > -_LEAST or not books.is_money(own[0].currency):
                continue
            so_far = [leg for leg in own if leg.date <= case.today]
            dips = _dips(so_far)
            if (
                dips
                and (odds := _odds(case, so_far, dips))
                and _is_doubtful(case, dips[-1], queued)
            ):
                yield _suspicion(account, dips, odds)
