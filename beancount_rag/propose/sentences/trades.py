"""Books a purchase or a sale of shares, funds or coins."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from decimal import ROUND_HALF_UP, Decimal

import numpy as np
from beancount.core import data
from beancount.core.account import parent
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

_LATEST = 12


class Trade:
    """Works out one statement's postings. Raises DraftError."""

    def __init__(self, said: Statement, linkers: Linkers, case: Case) -> None:
        self._said, self._linkers, self._case = said, linkers, case
        self._chart, self._books, self._is_sale = linkers.chart, linkers.books, said.kind == "sold"
        words = said.asset or said.what or said.who
        if not (ticker := linkers.commodity(words)):
            raise DraftError(
                f"The ledger has no commodity “{words}”. Book its first trade yourself."
            )
        self._ticker = ticker
        #: The words for the broker or its accounts.
        self._place = {*said.source, *said.target, said.who} - {"", words}
        self._holding = self._held_in()
        every = reversed(linkers.predictor.precedents.all)
        trades = [one for one in every if one.is_priced and one.entry.date <= said.day]
        self._earlier = [one for one in trades if (self._holding, ticker) in one.legs]
        #: Those, and then the trades of the accounts beside this one.
        self._nearby = [*self._earlier, *filter(self._is_beside, trades)][:_LATEST]

    def _is_beside(self, trade: Precedent) -> bool:
        lots = (account for account, own in trade.legs if own in self._books.held_at_cost)
        return parent(self._holding) in map(parent, lots)

    def _held_in(self) -> str:
        said, chart = self._said, self._chart
        if reply := said.accounts.get(""):
            return self._linkers.purposes.stated(reply)
        usable = chart.usable(said.day, self._ticker) & self._linkers.wallets.every
        having = [
            a for a in chart.accounts if usable[chart.ids[a]] and self._ticker in chart.held_in(a)
        ]
        meant = [self._linkers.wallets.meant([words]) for words in self._place]
        having = [a for a in having if any(mask[chart.ids[a]] for mask in meant)] or having
        if len(having) != 1:
            raise MissingError(need_account(f"Which account holds the {self._ticker}?", having))
        return having[0]

    def _lots(self) -> list[Position]:
        held = Inventory()
        for leg in self._books.legs_in.get(self._holding, ()):
            if leg.date <= self._said.day and leg.currency == self._ticker:
                held.add_position(leg.posting)
        lots = held.get_positions()
        return sorted(lots, key=lambda lot: (lot.cost.date, lot.cost.number) if lot.cost else ())

    def _units(self) -> Decimal:
        item = self._said.items[0]
        if item.count is None or self._said.items[1:]:
            raise DraftError(f"Say how many {self._ticker} it was, and at what price.")
        units = EXACT.divide(item.count.numerator, item.count.denominator)
        if item.is_number or not self._is_sale:
            return units
        return units * sum(lot.units.number or 0 for lot in self._lots())  # "all", "half"

    def _usual_of(self, root: str, among: Sequence[Precedent]) -> Counter[str]:
        years = ((one, self._said.day.year - one.entry.date.year) for one in among)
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
                else self._linkers.extras.apart(extra, said, usual, currency, self._case)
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
            return self._linkers.purposes.stated(reply, "gain")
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
        gain = {
            (self._gains(), price.currency): (basis - value).quantize(CENT, ROUND_HALF_UP, EXACT)
        }
        return [*(posting(-part, cost, price) for part, cost in lots), *postings_of(gain)]

    def _cash(self) -> Guess:
        """The holding, with precedents that say which account pays for it."""
        ids, is_held = self._chart.ids, self._linkers.wallets.every
        paid = [
            replace(one, debit=self._holding, credit=account)
            for one in self._nearby
            for account, own in one.legs
            if is_held[ids[account]] and own not in (self._ticker, *self._books.held_at_cost)
        ]
        return Guess(self._holding, 1, paid, len(paid), paid, [])

    def _price(self, units: Decimal, currency: str) -> tuple[Amount, Decimal]:
        """Of one unit, and the value of all."""
        item, books = self._said.items[0], self._books
        if not item.price or not item.price.number or not units:
            raise MissingError(need_amount("What did they come to in all?"))
        number = sums.as_usual(item.price.number, currency, books)
        if item.each:
            return Amount(number, currency), (number * units).quantize(CENT, ROUND_HALF_UP, EXACT)
        price = priced(self._holding, Amount(units, self._ticker), Amount(number, currency)).price
        assert price is not None
        return price, number

    def _notice_odd(self, price: Amount, paid: Decimal) -> None:
        said, doubts = self._said, self._case.doubts
        if said.rate or said.share:
            doubts.append("A rate or a share has no place in a trade.")
        if said.total and abs(said.total.number - abs(paid)) > sums.ROUNDING:
            doubts.append(f"Its figures come to {abs(paid)} {price.currency}, not {said.total}.")
        known = self._books.prices.rate(self._ticker, price.currency, said.day)
        # "10 shares for 190" may give the price of one or of all.
        if known and price.number and not known / 2 < price.number < known * 2:
            doubts.append(f"{price} is far from the last price of {self._ticker}.")

    def booked(self) -> Booked:
        """Its postings: the lots, any gain, the fees and the money."""
        said, case, guess, units = self._said, self._case, self._cash(), self._units()
        row, meant = self._chart.ids[self._holding], self._linkers.wallets.meant
        broker = self._linkers.parties.linked(said.who).name
        is_usual = any(broker == one.entry.payee for one in self._nearby)
        elsewhere = sorted(w for w in self._place - {said.who * is_usual} if not meant([w])[row])
        usual = np.isin(self._chart.accounts, [one.credit for one in guess.own])
        among = usual if usual.any() else None
        wallet = self._linkers.paying.wallet(guess, elsewhere, said.currency, said.day, case, among)
        currency = said.currency or currency_of(wallet, guess, said.day, self._chart)
        price, value = self._price(units, currency)
        fees = self._fees(value, currency)
        paid = (value if self._is_sale else -value) - sum(fees.values())
        self._notice_odd(price, paid)
        case.reason = f"{self._ticker} is held in {self._holding}."
        case.cited += [Citation(one.entry, 1.0) for one in self._earlier[:3]]
        money = postings_of(fees | {(wallet, currency): paid})
        narration = f"{'Sell' if self._is_sale else 'Buy'} {units} {self._ticker}"
        postings = [*self._lot_postings(units, price, value), *money]
        return Booked(postings, replace(guess, own=[]), narration=narration)
