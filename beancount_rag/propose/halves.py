"""What is known of a half-booked transaction, and what it leaves open."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import replace
from decimal import Decimal
from typing import NamedTuple

from beancount.core import data, interpolate
from beancount.core.amount import Amount

from beancount_rag.errors import DraftError
from beancount_rag.history.chart import usual_unit
from beancount_rag.history.placeholders import is_placeholder
from beancount_rag.history.precedents.similarity import PartialEntry
from beancount_rag.ledger.books import FLOW_ROOTS, Books
from beancount_rag.propose.splits import CENT
from beancount_rag.propose.typed_text import handed_on
from beancount_rag.text.money import EXACT

_MANY = 4


def _number(amount: Amount | None) -> Decimal | None:
    """None where the parser left a gap."""
    if isinstance(amount, Amount) and isinstance(amount.currency, str):
        return amount.number if isinstance(amount.number, Decimal) else None
    return None


def _residual(postings: list[data.Posting], books: Books) -> list[tuple[Decimal, str]]:
    """What the postings leave open, in each currency."""
    lots = interpolate.compute_residual(postings)
    residual = [(lot.units.number, lot.units.currency) for lot in lots]
    if not any(posting.price for posting in postings):
        return residual
    # A price leaves more decimals than money has.
    tolerances, found = interpolate.infer_tolerances(postings, books.options), []
    for number, currency in residual:
        rounded = number.quantize(min(usual_unit(currency, books), CENT), context=EXACT)
        if rounded and abs(number) > tolerances.get(currency, 0):
            found.append((rounded, currency))
    return found


class Half(NamedTuple):
    """An entry without its placeholders, what is known of it, and the placeholders' metadata."""

    entry: data.Transaction
    query: PartialEntry
    meta: data.Meta


def without_stock_notes(halves: Mapping[int, Half], books: Books) -> dict[int, Half]:
    """A narration that a statement gives to many payees, such as "Card purchase", tells nothing.

    It is kept if the ledger's entries with it mostly go to one account.
    """
    payees = defaultdict(set)
    for half in halves.values():
        payees[half.query.narration].add(half.query.payee)
    stock = {note: Counter[frozenset[str]]() for note, own in payees.items() if len(own) >= _MANY}
    for entry in books.transactions if stock else ():
        if entry.narration in stock:
            flows = (p.account for p in entry.postings if books.root(p.account) in FLOW_ROOTS)
            stock[entry.narration][frozenset(flows)] += 1
    idle = {note for note, own in stock.items() if 2 * max(own.values(), default=0) <= own.total()}
    return {
        place: half._replace(query=replace(half.query, narration=""))
        if half.query.payee and half.query.narration in idle
        else half
        for place, half in halves.items()
    }


def half_of(entry: data.Transaction, books: Books) -> Half | None:
    """What is known of an entry, or None if it lacks nothing. Raises DraftError."""
    postings = [p for p in entry.postings if not is_placeholder(p.account, books)]
    unstated = [
        p for p in postings if _number(p.units) is None or (p.price and not _number(p.price))
    ]
    if len(postings) > 1 and (unstated or any(posting.cost for posting in postings)):
        return None
    if unstated or not postings:
        raise DraftError("The entry has no posting with an amount and a currency.")
    if postings[0].cost:
        raise DraftError("An entry with a cost cannot be completed: add its other side yourself.")
    residual = _residual(postings, books)
    if len(residual) > 1:
        raise DraftError("The entry is open in more than one currency.")
    if not residual:
        if len(postings) == 1:
            raise DraftError("The entry's amount is zero, so it has no other side.")
        return None
    number, currency = residual[0]
    side = max(postings, key=lambda posting: (_number(posting.units) or Decimal(0)) / number)
    texts = entry.payee or "", entry.narration or ""
    tags = frozenset(entry.tags or ())
    query = PartialEntry(entry.date, *texts, side.account, number, currency, tags, number < 0)
    replaced = handed_on([p for p in entry.postings if is_placeholder(p.account, books)])
    return Half(entry._replace(postings=postings), query, replaced)
