"""Books a purchase or a sale of shares, funds or coins."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction

import numpy as np
from beancount.core import data
from beancount.core.amount import Amount
from beancount.core.inventory import Inventory
from beancount.core.position import Cost, Position

from beancount_rag.errors import DraftError
from beancount_rag.history.accounts.prediction import Guess
from beancount_rag.history.precedents.table import Precedent
from beancount_rag.propose.draft import MissingError
from beancount_rag.propose.judging import Case, postings_of
from beancount_rag.propose.sentences import sums
from beancount_rag.propose.sentences.exchange import priced
from beancount_rag.propose.sentences.linking import Booked, Linkers
from beancount_rag.propose.sentences.paying import currency_of
from beancount_rag.propose.sentences.replies import need_account, need_amount
from beancount_rag.propose.sentences.statement import Statement
from beancount_rag.propose.splits import CENT, Legs
from beancount_rag.reflection import Citation
from beancount_rag.text.money import EXACT
from beancount_rag.text.words import terms


class Trade:
    """Works out one statement's postings. Raises DraftError."""

    def __init__(self, said: Statement, ledger: Linkers, case: Case) -> None:
        self._said, self._ledger, self._case = said, ledger, case
        self._chart, self._books, self._is_sale = ledger.chart, ledger.books, said.kind == "sold"
        words = said.asset or said.what or said.who
        if not (ticker := ledger.commodity(words)):
            raise DraftError(
                f"The ledger has no commodity “{words}”. Book its first trade yourself."
            )
        self._ticker, self._place = (
            ticker,
            (*said.source, *said.target, *[said.who] * (said.who not in ("", words))),
        )
        self._holding = self._held_in()
        every = ledger.predictor.precedents.all
        trades = [one for one in reversed(every) if one.is_priced and one.entry.date <= said.day]
        parent = self._holding.rpartition(":")[0]
        self._earlier = [one for one in trades if (self._holding, ticker) in one.legs]
        self._nearby = self._earlier + [
            one
            for one in trades
            if any(
                a.startswith(f"{parent}:") for a, own in one.legs if own in self._books.held_at_cost
            )
        ]

    def _held_in(self) -> str:
        said, chart = self._said, self._chart
        if reply := said.accounts.get(""):
            return self._ledger.purposes.stated(reply)
        usable = chart.usable(said.day, self._ticker) & self._ledger.wallets.every
        having = [
            a for a in chart.accounts if usable[chart.ids[a]] and self._ticker in chart.held_in(a)
        ]
        meant = [self._ledger.wallets.meant([words]) for words in self._place]
        having = [a for a in having if any(mask[chart.ids[a]] for mask in meant)] or having
        if len(having) != 1:
            raise MissingError(need_account(f"Which account holds the {self._ticker}?", having))
        return having[0]

    def _lots(self) -> list[Position]:
        held = Inventory()
        for leg in self._books.legs_in.get(self._holding, ()):
            if leg.date <= self._said.day and leg.currency == self._ticker:
                held.add_position(leg.posting)
        return sorted(held, key=lambda lot: (lot.cost.date, lot.cost.number) if lot.cost else ())

    def _units(self) -> Decimal:
        item = self._said.items[0]
        if item.count is None or self._said.items[1:]:
            raise DraftError(f"Say how many {self._ticker} it was, and at what price.")
        units = EXACT.divide(item.count.numerator, item.count.denominator)
        if item.is_number or not self._is_sale:
            return units
        return units * sum(lot.units.number or 0 for lot in self._lots())  # "all", "half"

    def _usual_of(self, root: str, among: Sequence[Precedent]) -> Counter[str]:
        years = ((one, self._said.day.year - one.entry.date.year) for one in among[:12])
        accounts = (self._chart.rolled(a, n) for one, n in years for a, _ in one.legs)
        return Counter(account for account in accounts if self._books.root(account) == root)

    def _fees(self, value: Decimal, currency: str) -> Legs:
        said, usual = self._said, self._usual_of("expenses", self._nearby)
        fees: Legs = {}
        for extra in said.extras:
            is_usual = len(usual) == 1 and len(said.extras) == 1 and "tax" not in terms(extra.label)
            account = (
                min(usual)
                if is_usual
                else self._ledger.extras.apart(extra, said, usual, currency, self._case)
            )
            size = sums.as_usual(sums.part_of(value, extra.size, currency), currency, self._books)
            fees[account, currency] = fees.get((account, currency), Decimal(0)) + size
            if extra.how == "part":
                self._case.doubts.append(f"Check whether {size} {currency} is a part of the price.")
        if (
            not said.extras
            and not said.has_asides
            and self._usual_of("expenses", self._earlier[:1])
        ):
            self._case.doubts.append("Earlier trades had a commission, and this names none.")
        return fees

    def _sold_lots(self, units: Decimal) -> list[tuple[Decimal, Cost | None]]:
        """By the account's booking method. Under a strict one the oldest are only offered."""
        opened = (one for one in self._books.of_type(data.Open) if one.account == self._holding)
        method = (
            next((one.booking for one in opened), None) or self._books.options["booking_method"]
        )
        lots, sold, left = self._lots(), [], units
        if method.name == "HIFO":
            lots.sort(key=lambda lot: -lot.cost.number if lot.cost else 0)
        for lot in reversed(lots) if method.name == "LIFO" else lots:
            if (part := min(left, lot.units.number or Decimal(0))) > 0:
                sold.append((part, lot.cost))
                left -= part
        if left:
            raise DraftError(f"{self._holding} holds only {units - left} {self._ticker}.")
        is_all = units == sum(lot.units.number or 0 for lot in lots)
        if lots[1:] and not is_all and method.name not in ("FIFO", "LIFO", "HIFO"):
            self._case.doubts.append(
                "It does not say which lots were sold, so the oldest are taken."
            )
        return sold

    def _gains(self) -> str:
        if reply := self._said.accounts.get("gain"):
            return self._ledger.purposes.stated(reply, "gain")
        sales = [one for one in self._nearby if any(p.cost and p.price for p in one.entry.postings)]
        usual = self._usual_of("income", [one for one in sales if one in self._earlier] or sales)
        chances = self._chart.being("investment-income.gains") * self._chart.usable(
            self._said.day, None
        )
        fitting = [*usual] or [self._chart.accounts[row] for row in np.flatnonzero(chances > 0.5)]
        if len(fitting) != 1:
            raise MissingError(need_account("Which account takes the gain?", fitting, "gain"))
        return fitting[0]

    def _lot_postings(self, units: Decimal, price: Amount, value: Decimal) -> list[data.Posting]:
        def posting(number: Decimal, cost: Cost | None, at: Amount | None) -> data.Posting:
            return data.Posting(self._holding, Amount(number, self._ticker), cost, at, None, None)

        assert price.number is not None
        if self._earlier and self._ticker not in self._books.held_at_cost:
            return [posting(-units if self._is_sale else units, None, price)]
        if not self._is_sale:
            return [posting(units, Cost(price.number, price.currency, self._said.day, None), None)]
        lots = self._sold_lots(units)
        basis = sum((part * cost.number for part, cost in lots if cost), Decimal(0))
        gain = {(self._gains(), price.currency): (basis - value).quantize(value)}
        return [*(posting(-part, cost, price) for part, cost in lots), *postings_of(gain)]

    def booked(self) -> Booked:
        said, item, chart, wallets = (
            self._said,
            self._said.items[0],
            self._chart,
            self._ledger.wallets,
        )
        units = self._units()
        if not item.price or not item.price.number or not units:
            raise MissingError(need_amount("What did they come to in all?"))
        cash = [
            replace(one, debit=self._holding, credit=a)
            for one in self._nearby[:12]
            for a, own in one.legs
            if wallets.every[chart.ids[a]] and own not in (self._ticker, *self._books.held_at_cost)
        ]
        guess = Guess(self._holding, 1, cash, len(cash), cash, [])
        near = [w for w in self._place if not wallets.meant([w])[chart.ids[self._holding]]]
        wallet = self._ledger.paying.wallet(guess, near, said.currency, said.day, self._case)
        currency = said.currency or currency_of(wallet, guess, said.day, chart)
        value = sums.times(item.price.number, Fraction(units) if item.each else Fraction(1))
        value = sums.as_usual(value.quantize(CENT), currency, self._books)
        each = priced(self._holding, Amount(units, self._ticker), Amount(value, currency)).price
        price = (
            Amount(sums.as_usual(item.each.number, currency, self._books), currency)
            if item.each
            else each
        )
        assert price is not None
        fees = self._fees(value, currency)
        paid = (value if self._is_sale else -value) - sum(fees.values())
        if (
            said.rate
            or said.share
            or (said.total and abs(said.total.number - abs(paid)) > sums.ROUNDING)
        ):
            self._case.doubts.append(
                f"Its figures come to {abs(paid)} {currency}, and not all are used."
            )
        self._case.reason = f"{self._ticker} is held in {self._holding}."
        self._case.cited += [Citation(one.entry, 0.5) for one in self._earlier[:3]]
        postings = [
            *self._lot_postings(units, price, value),
            *postings_of(fees | {(wallet, currency): paid}),
        ]
        narration = f"{'Sell' if self._is_sale else 'Buy'} {units} {self._ticker}"
        return Booked(postings, replace(guess, own=[]), narration=narration)
