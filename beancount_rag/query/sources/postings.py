"""The sources that are selections of postings: flows, whole transactions and balances."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from decimal import Decimal
from functools import partial
from typing import Any

import numpy as np
from beancount.core.convert import get_weight

from beancount_rag.ledger.books import BALANCE_ROOTS, FLOW_ROOTS, Books, Root
from beancount_rag.ledger.closing import closing_transactions
from beancount_rag.ledger.legs import Ids
from beancount_rag.query.context import Context
from beancount_rag.query.mirror.recompute import matching_legs
from beancount_rag.query.postings import Postings
from beancount_rag.query.sources.columns import LEG_FIELDS
from beancount_rag.query.table import Field, Source
from beancount_rag.query.valuation import valued
from beancount_rag.query.values import Money, Type
from beancount_rag.text.periods import Period
from router.query import Condition, Key, Query


def _sum(kind: Type, meaning: str, name: str) -> Field:
    return Field(kind, meaning, lambda table: table.sums(name))


def _weights(table: Postings) -> list[Money]:
    context, parts = table.context, [list[Money]() for _ in range(len(table))]
    legs, signs, rows = table.counted(None, None)
    for leg, sign, row in zip(legs, signs.tolist(), rows.tolist(), strict=True):
        number, currency = get_weight(leg.posting)
        amounts = {currency: sign * (number or Decimal(0))}
        parts[row].append(valued(amounts, leg.date, context.currency, context.books))
    return [*map(Money.total, parts)]


FLOW_FIELDS = LEG_FIELDS | {
    "amount": _sum("money", "the value of a transaction's chosen postings", "amount"),
    "units": _sum("units", "the same, unconverted", "units"),
    "weight": Field("money", "what balances the entry: a lot counts at its cost", _weights),
    "size": Field(
        "number",
        "one posting's number, without its sign",
        lambda table: np.abs(table.legs.columns.number[table.legs.ids]),
    ),
}
_HELD_FIELDS = FLOW_FIELDS | {
    "amount": _sum("money", "the value of an account at the day's prices", "amount"),
    "cost": _sum("money", "what was paid for it", "cost"),
    "gain": _sum("money", "its unrealised gain", "gain"),
}


def on_accounts(accounts: Iterable[str]) -> Condition:
    """The mirror's condition for postings to these accounts."""
    return Condition("accounts", frozenset[Key](accounts))


def passing(context: Context) -> list[Condition]:
    """Fava's filters as a condition of the mirror, if any are set."""
    if context.passing is None:
        return []
    passed = (i for i, entry in enumerate(context.books.transactions) if context.passes(entry))
    return [Condition("transactions", frozenset[Key](passed))]


def selection(
    source: Source,
    context: Context,
    conditions: Iterable[Condition],
    direction: int = 0,
    **how: Any,
) -> Postings:
    """The postings of the context's period that meet the conditions and pass Fava's filters."""
    days = Period(None, context.as_of) if source.is_state else context.days
    query = Query((*conditions, *passing(context)), days.first, days.last, direction)
    ids = matching_legs(query, context.books).ids
    rows = np.arange(len(ids))
    return Postings(source=source, context=context, query=query, ids=ids, row_of=rows, **how)


def flows(roots: tuple[Root, ...], sign: int, source: Source, context: Context) -> Postings:
    """Income or expenses, without the entries that only close them into equity."""
    conditions = [on_accounts(context.books.under(*roots))]
    if closing := closing_transactions(context.books):
        conditions.append(Condition("transactions", frozenset[Key](closing), negated=True))
    return selection(source, context, conditions, sign=sign)


def _moved(direction: int, source: Source, context: Context) -> Postings:
    conditions = [on_accounts(context.books.under(*BALANCE_ROOTS))]
    # A split brings nothing in and takes nothing out. A transfer of lots does.
    split = [legs for legs in context.books.rearrangements if len({g.account for g in legs}) == 1]
    if split:
        ids = frozenset[Key](leg.id for legs in split for leg in legs)
        conditions.append(Condition("postings", ids, negated=True))
    return selection(source, context, conditions, direction, sign=direction)


def _held(roots: tuple[Root, ...], sign: int, source: Source, context: Context) -> Postings:
    accounts = [on_accounts(context.books.under(*roots))]
    return selection(source, context, accounts, sign=sign, merges="account")


def transaction_signs(books: Books) -> Ids:
    """For each posting, how it counts in what its transaction was for.

    That is its spending or its income, whichever is larger. For a transfer, it is the debits.
    """
    columns, count = books.columns, len(books.transactions)
    is_money = books.money_mask()
    is_money |= ~columns.sharing_a_transaction(is_money)
    spends, earns = (columns.account.among(books.under(root)) & is_money for root in FLOW_ROOTS)
    spent, earned, debited = (
        np.abs(np.bincount(columns.transaction, columns.size * own, count))[columns.transaction]
        for own in (spends, earns, is_money & (columns.size > 0))
    )
    # A fee or a gain beside a much larger transfer or trade is not what the entry was for.
    is_flow = np.maximum(spent, earned) * 10 > debited
    by_flow = np.where(spent >= earned, spends.astype(np.intp), -earns.astype(np.intp))
    return np.where(is_flow, by_flow, is_money & (columns.size > 0)).astype(np.intp)


def _transactions(source: Source, context: Context) -> Postings:
    books = context.books
    signs = books.derived("transaction signs", lambda: transaction_signs(books))
    return selection(source, context, [], sign=signs)


def _flow_source(
    meaning: str, noun: str, row: str, preposition: str, open_: Callable[..., Postings]
) -> Source:
    return Source(
        meaning=meaning,
        noun=noun,
        row=row,
        preposition=preposition,
        fields=FLOW_FIELDS,
        main="amount",
        label="transaction",
        open=open_,
    )


def _held_source(
    meaning: str, noun: str, preposition: str, roots: tuple[Root, ...], sign: int
) -> Source:
    return Source(
        meaning=meaning,
        noun=noun,
        row="account",
        preposition=preposition,
        fields=_HELD_FIELDS,
        main="amount",
        label="account",
        open=partial(_held, roots, sign),
        is_state=True,
    )


SOURCES = {
    "spending": _flow_source(
        "expenses as booked, net of refunds",
        "spending",
        "transaction",
        "on",
        partial(flows, ("expenses",), 1),
    ),
    "income": _flow_source(
        "income as booked, as positive amounts",
        "income",
        "transaction",
        "from",
        partial(flows, ("income",), -1),
    ),
    "profit": _flow_source(
        "income less expenses", "net income", "transaction", "in", partial(flows, FLOW_ROOTS, -1)
    ),
    "inflows": _flow_source(
        "debits to assets and liabilities",
        "money coming in",
        "transaction",
        "to",
        partial(_moved, 1),
    ),
    "outflows": _flow_source(
        "credits to assets and liabilities, as positive amounts",
        "money going out",
        "transaction",
        "of",
        partial(_moved, -1),
    ),
    "postings": _flow_source(
        "every posting, with Beancount's signs",
        "net change",
        "transaction",
        "in",
        partial(selection, conditions=[]),
    ),
    "transactions": _flow_source(
        "whole transactions, each with its spending, its income or what it moved",
        "amount of transactions",
        "transaction",
        "in",
        _transactions,
    ),
    "balances": _held_source(
        "assets and liabilities on a day, with Beancount's signs", "balance", "of", BALANCE_ROOTS, 1
    ),
    "debts": _held_source(
        "liabilities on a day, as positive amounts", "amount owed", "on", ("liabilities",), -1
    ),
}
