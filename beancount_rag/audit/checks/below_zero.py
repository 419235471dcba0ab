"""Cash that the books have spent before it was there."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import groupby

from beancount_rag.audit.case import Case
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


def _dips(legs: Sequence[Leg]) -> list[tuple[Leg, Decimal, bool]]:
    """Each posting that takes a day's closing balance below zero, how far, and if it stays so."""
    dips: list[tuple[Leg, Decimal, bool]] = []
    total = Decimal(0)
    for _, group in groupby(legs, key=lambda leg: leg.date):
        own, is_down = [*group], bool(dips) and dips[-1][2]
        total += sum(leg.number for leg in own)
        if is_down:
            dips[-1] = dips[-1][0], min(dips[-1][1], total), total < 0
        elif total <= -_LEAST:
            dips.append((min(own, key=lambda leg: leg.number), total, True))
    return dips


def check(case: Case) -> Iterator[Suspicion]:
    books, written = case.books, {id(booking.entry) for booking in case.written}
    for account in sorted(books.under("assets") & books.legs_in.keys()):
        if not _CASH.search(" ".join(map(readable, account.split(":")[1:])).casefold()):
            continue
        legs = books.legs_in[account]
        for _, own in legs.split(legs.currencies.codes):
            dips = _dips([leg for leg in own if leg.date <= case.today])
            # A broker settles a trade days later.
            dips = [dip for dip in dips if id(dip[0].transaction) in written]
            dips = [dip for dip in dips if not any(p.cost for p in dip[0].transaction.postings)]
            if not dips or not books.is_money(dips[-1][0].currency):
                continue
            leg, lowest, lasts = dips[-1]
            message = (
                f"It takes {account} below zero, as far as -{amount(lowest, leg.currency)}"
                f"{', and it has not come back' * lasts}. A withdrawal or an opening balance may be"
                " missing, or it was paid from another account."
            )
            if dips[1:]:
                message += f" It was below zero {counted(len(dips) - 1, 'time')} before."
            earlier = [dip[0].transaction for dip in dips[-2::-1]]
            odds = 30 if lasts else 5 / len(dips) * (0.3 if case.proof.proves(leg) else 1)
            yield Suspicion(
                kinds.BELOW_ZERO, leg.transaction, odds, message, related=[*earlier], about=account
            )
