"""Divides a payment among accounts, by its items and what comes on top of them or off them."""

from __future__ import annotations

from collections import defaultdict
from decimal import Decimal
from fractions import Fraction

from beancount_rag.history.chart import Chart
from beancount_rag.propose.draft import MissingError
from beancount_rag.propose.judging import Case
from beancount_rag.propose.sentences.labels import beside, labelled
from beancount_rag.propose.sentences.linking import Linkers, Side
from beancount_rag.propose.sentences.replies import need_amount
from beancount_rag.propose.sentences.statement import Extra, Figure, Statement
from beancount_rag.propose.sentences.sums import cost_of, part_of, times, usual_price

#: Each account's part of a payment. A part that makes the payment larger is positive.
Parts = dict[str, Decimal]


def _before_extras(total: Figure, said: Statement) -> Figure:
    """The price in "970 after a fee of 30"."""
    number, factor = total.number, Fraction(1)
    for extra in said.extras:
        sign = {"minus": -1, "plus": 1, "part": 0}[extra.how]
        if isinstance(extra.size, Fraction):
            factor += sign * extra.size
        else:
            number -= sign * part_of(total.number, extra.size, total.currency)
    if factor <= 0 or number <= 0:
        raise MissingError(need_amount("Its figures do not add up. How much was it?"))
    return Figure(times(number, 1 / factor), total.currency)


def costs_of(said: Statement, side: Side, chart: Chart, case: Case) -> list[Figure]:
    """What each item cost. Raises MissingError."""
    first = said.items[0]
    if said.total and not first.price:
        return [_before_extras(said.total, said)]
    if side.debt and not first.price:
        owed = sum((one.outstanding for one in side.invoices or side.debt.invoices), Decimal(0))
        cost = cost_of(first, (Figure(owed, side.debt.currency), True), Case())
        if not side.invoices or said.kind == "noted":
            case.needs.append(need_amount(f"Was it {cost}?", [cost.number]))
        return [cost]
    return [
        cost_of(item, None if said.kind == "refund" else usual_price(guess, said.day, chart), case)
        for item, guess in zip(said.items, side.guesses, strict=True)
    ]


def _account_of(
    extra: Extra, said: Statement, side: Side, currency: str, linkers: Linkers, case: Case
) -> str | None:
    """None for what only changes the price."""
    main = side.guesses[0]
    usual = beside(main, said.day, currency, linkers.chart)
    if side.debt or not (side.is_outgoing or said.kind == "refund"):
        return linkers.extras.apart(extra, said, usual, currency, case)
    is_loan = usual and not linkers.books.under("liabilities").isdisjoint({*usual, main.account})
    among = {*usual, main.account} if extra.how == "part" and is_loan else ()
    if labelled(extra.label, among, said.day, linkers.predictor) == [main.account]:
        return main.account  # the interest in a loan's instalment
    return linkers.extras.of_purchase(extra, said, usual, currency, case)


def _notice_unclear(said: Statement, side: Side, case: Case) -> None:
    has_share = any(isinstance(extra.size, Fraction) for extra in said.extras)
    if side.is_outgoing and has_share and said.extras[1:]:
        case.doubts.append("It is not clear of which sum the percentage is taken.")
    if said.extras and len({guess.account for guess in side.guesses}) > 1:
        case.doubts.append("It is not clear to which item the further sums belong.")


def parts_of(
    said: Statement, side: Side, costs: list[Figure], currency: str, linkers: Linkers, case: Case
) -> Parts:
    """Each account's part of the payment, in the prices' currency. Raises MissingError."""
    _notice_unclear(said, side, case)
    parts: Parts = defaultdict(Decimal)
    for guess, cost in zip(side.guesses, costs, strict=True):
        parts[guess.account] += cost.number
    main, whole, kept = side.guesses[0].account, sum(parts.values(), Decimal(0)), Decimal(0)
    for extra in said.extras:
        account = _account_of(extra, said, side, currency, linkers, case)
        how, size = extra.how, part_of(whole, extra.size, currency)
        is_deduction = not side.is_outgoing and account in linkers.books.under("expenses")
        if side.is_outgoing and how == "minus" and account in linkers.books.under("expenses"):
            case.doubts.append(f"“{extra.label}” is taken to come off it, and lowers an expense.")
        if how == "minus" and not (account or extra.is_reduction):
            case.doubts.append(f"{size} is taken to come off it, though no word says so.")
        if is_deduction and how == "plus":
            case.doubts.append(f"“{extra.label}” is taken to come off it, and not on top.")
        if is_deduction or how == "minus":
            parts[account or main] -= size
        elif how == "plus":
            parts[account or main] += size
        elif account:
            if isinstance(extra.size, Fraction):  # "including 19% VAT"
                size = times(whole, extra.size / (1 + extra.size))
            kept += size * (account == main)
            parts[main] -= size
            parts[account] += size
    usual = beside(side.guesses[0], said.day, currency, linkers.chart)
    is_loan = not linkers.books.under("liabilities").isdisjoint({*usual, main})
    if kept and kept != parts[main] and is_loan:  # "the mortgage, of which 700 interest"
        others = usual - parts.keys()
        if len(others) != 1:
            raise MissingError(need_amount("It does not say what the rest was for. What was paid?"))
        parts[others.pop()], parts[main] = parts[main] - kept, kept
    if parts[main] < 0 or sum(parts.values()) <= 0:
        raise MissingError(need_amount("More is taken off than it came to. How much was it?"))
    return {account: number for account, number in parts.items() if number}
