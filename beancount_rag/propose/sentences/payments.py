"""Books a statement in which money passes between the owner and somebody else."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import replace
from decimal import Decimal

from beancount.core import data
from beancount.core.amount import Amount

from beancount_rag.history.precedents.similarity import PartialEntry
from beancount_rag.propose.draft import MissingError
from beancount_rag.propose.judging import Case, postings_of
from beancount_rag.propose.sentences import sums
from beancount_rag.propose.sentences.labels import beside, labelled
from beancount_rag.propose.sentences.linking import Booked, Linkers
from beancount_rag.propose.sentences.paying import currency_of, wallet_for
from beancount_rag.propose.sentences.replies import need_amount
from beancount_rag.propose.sentences.shares import owed_parts
from beancount_rag.propose.sentences.sides import Sides
from beancount_rag.propose.sentences.statement import Extra, Figure, Statement
from beancount_rag.propose.splits import split
from beancount_rag.text.dates.money_words import ISO_CODES

#: Each account's part of a payment. A part that makes the payment larger is positive.
Parts = dict[str, Decimal]


class Payment:
    """Works out one statement's postings. Raises DraftError."""

    def __init__(self, said: Statement, ledger: Linkers, case: Case) -> None:
        self._said, self._ledger, self._case = said, ledger, case
        self._chart, self._books = ledger.chart, ledger.books
        self._party = ledger.parties.linked(said.who)
        self._side = Sides(said, self._party, ledger, case).found()
        self._guess = self._side.guesses[0]

    def _owed_on(self) -> str | None:
        return self._ledger.purposes.stated(self._said.owed_on) if self._said.owed_on else None

    def _wallet(self, currency: str | None) -> str:
        said, ledger, guess = self._said, self._ledger, self._guess
        if said.kind in ("invoiced", "billed") or (said.kind == "borrowed" and self._side.is_outgoing):
            is_ours = said.kind == "invoiced"
            return self._owed_on() or ledger.debts.account(self._party.name, said.day, currency, is_owed_to_us=is_ours)
        own, other = (said.source, said.target)[:: 1 if self._side.is_outgoing else -1]
        is_at_odds = self._side.is_outgoing and said.kind != "noted" and not own and other and "assets" in self._chart.roots[ledger.wallets.meant(other)]
        if (own and other) or is_at_odds:
            self._case.doubts.append(f"“{' '.join(other)}” has no place in the entry.")
        allowed = ledger.wallets.every & ~ledger.debts.receivable & ~ledger.debts.payable
        if said.kind == "noted" and not own and guess.own and not allowed[[self._chart.ids[a] for a in (guess.own[0].debit, guess.own[0].credit)]].any():
            self._case.doubts.append("Such entries are invoices. Say “invoiced”, or that it was paid.")
        return wallet_for(guess, own or other, currency, said.day, allowed, ledger.wallets, self._chart, self._case)

    def _costs(self) -> list[Figure]:
        said, side = self._said, self._side
        if said.total and not said.items[0].price:  # "970 after a 30 fee"
            return [self._before_extras(said.total)]
        if side.debt and not said.items[0].price:
            owed = side.invoice.outstanding if side.invoice else side.debt.outstanding
            if not said.references or not side.invoice:
                self._case.needs.append(need_amount(f"Was it all of the {owed} that is open?", [owed]))
            return [sums.cost_of(said.items[0], (Figure(owed, side.debt.currency), True), Case())]
        is_usual = said.kind != "refund"
        return [
            sums.cost_of(item, sums.usual_price(guess, said.day, self._chart) if is_usual else None, self._case)
            for item, guess in zip(said.items, side.guesses, strict=True)
        ]

    def _before_extras(self, total: Figure) -> Figure:
        extras = [extra for extra in self._said.extras if extra.how != "part"]
        if any(not isinstance(extra.size, Figure) for extra in extras):
            # "80 after 20% off" is 80, and a share of a figure that is not given is no posting.
            if not self._side.is_outgoing:
                raise MissingError(need_amount("How much was it before that was taken off?"))
            self._said = replace(self._said, extras=())
            return total
        changes = (sums.part_of(total.number, e.size, total.currency) * (1 if e.how == "minus" else -1) for e in extras)
        return Figure(total.number + sum(changes), total.currency)

    def _account_of(self, extra: Extra, currency: str) -> str | None:
        said, extras = self._said, self._ledger.extras
        usual = beside(self._guess, said.day, currency, self._chart)
        is_bought = self._side.is_outgoing and not self._side.debt
        is_staff = is_bought and extra.how == "minus" and labelled(extra.label, usual, said.day, self._ledger.predictor)
        if is_bought and extra.how == "part" and len(usual) == 1 and labelled(extra.label, {*usual, self._guess.account}, said.day, self._ledger.predictor) == [self._guess.account]:
            return self._guess.account
        if (is_bought and not is_staff) or said.kind == "refund":
            return extras.of_purchase(extra, said, usual, currency, self._case)
        return extras.apart(extra, said, usual, currency, self._case)

    def _parts(self, costs: list[Figure], currency: str) -> Parts:
        """The items and their extras, in the currency of their prices."""
        parts: Parts = defaultdict(Decimal)
        for guess, cost in zip(self._side.guesses, costs, strict=True):
            parts[guess.account] += cost.number
        main, whole, rest = self._guess.account, sum(parts.values(), Decimal(0)), Decimal(0)
        shares = [e for e in self._said.extras if not isinstance(e.size, Figure)]
        if self._side.is_outgoing and shares and self._said.extras[1:]:
            self._case.doubts.append("It is not clear of which sum the percentage is taken.")
        for extra in self._said.extras:
            size, account = sums.part_of(whole, extra.size, currency), self._account_of(extra, currency)
            if extra.how == "part" and not isinstance(extra.size, Figure):  # "including 19% VAT"
                size = sums.times(whole, extra.size / (1 + extra.size))
            if account is None and len(parts) > 1 and extra.how != "part" and costs[1:]:
                self._case.doubts.append(f"“{extra.label or extra.size}” is put with the first item.")
            if extra.how == "part" and account == main:
                rest += size
            elif extra.how == "part":
                parts[main] -= size
            if extra.how != "part" or account != main:
                parts[account or main] += -size if extra.how == "minus" else size
        if rest and rest != parts[main]:  # "the mortgage, of which 700 interest"
            others = beside(self._guess, self._said.day, currency, self._chart) - parts.keys()
            if len(others) == 1:
                parts[others.pop()], parts[main] = parts[main] - rest, rest
        if parts[main] <= 0 or sum(parts.values()) <= 0:
            raise MissingError(need_amount("More is taken off than it came to. How much was it?"))
        return parts

    def _as_usually_split(self, paid: Decimal, wallet: str, currency: str) -> Parts:
        said, sign = self._said, 1 if self._side.is_outgoing else -1
        query = PartialEntry(said.day, self._party.name, said.narration, wallet, -sign * paid, currency)
        copied, debts = split(self._guess, query, self._ledger.predictor), self._ledger.debts
        others = [self._chart.ids[account] for account, _ in copied.legs if account != self._guess.account]
        is_shared = any(self._is_shared(one.legs) for one in self._guess.own[:6])
        if said.is_alone and (is_shared or debts.receivable[others].any()):
            return {self._guess.account: paid}
        if debts.receivable[others].any() and sign > 0:
            is_habit = len(self._guess.own) > 2 and all(self._is_shared(one.legs) for one in self._guess.own[:6])
            if not is_habit or said.notes or said.has_asides:
                self._case.doubts.append("Such bills have been shared. Say “alone”, or who owes a part.")
                return {self._guess.account: paid}
        self._case.weigh_split(copied)
        self._others = {key: number for key, number in copied.legs.items() if key[1] != currency}
        return {account: sign * n for (account, own), n in copied.legs.items() if own == currency}

    def _is_shared(self, legs: dict[tuple[str, str], Decimal]) -> bool:
        return any(self._ledger.debts.receivable[self._chart.ids[account]] for account, _ in legs)

    def _paid(self, parts: Parts, stated: str, currency: str) -> Decimal:
        """What left or reached the wallet, which is checked against a total that is said."""
        said, whole = self._said, sum(parts.values(), Decimal(0))
        if stated == currency:
            if said.rate:
                self._case.doubts.append(f"The rate of {said.rate} has no place in the entry.")
            is_payslip = said.total and not said.extras and not self._side.is_outgoing
            if said.total and not is_payslip and abs(said.total.number - whole) > sums.ROUNDING:
                question = f"Its figures come to {whole}, not {said.total.number}. What was paid?"
                self._case.needs.append(need_amount(question, [whole, said.total.number]))
            return said.total.number if said.total and is_payslip else whole
        if said.total:
            if said.rate and abs(sums.converted(Figure(whole, stated), said.rate, currency, said.day, self._books, Case()) / said.total.number - 1) > Decimal("0.005"):
                self._case.doubts.append(f"The rate of {said.rate} does not give {said.total}.")
            return said.total.number
        assert said.rate is not None
        return sums.converted(Figure(whole, stated), said.rate, currency, said.day, self._books, self._case)

    def _currencies(self, costs: list[Figure]) -> tuple[str, str, str]:
        """That of the prices, the wallet, and the wallet's."""
        said, named = self._said, {cost.currency for cost in costs} - {None}
        if len(named) > 1 or (named - {self._books.currency} and costs[1:] and not all(c.currency for c in costs)):
            raise MissingError(need_amount("Its amounts are in several currencies. What was paid?"))
        stated = named.pop() if named else self._side.debt and self._side.debt.currency
        wanted, second = stated, said.total or said.rate
        if second and second.currency != stated:
            wanted = second.currency or (stated if stated == self._books.currency or (not said.rate and said.extras) else self._books.currency)
        if said.rate and wanted == stated != self._books.currency:
            wanted = self._books.currency
        if not said.items[0].price and stated and not self._side.debt and (said.source or said.target):
            wallet = self._wallet(None)
            if (currency := currency_of(wallet, self._guess, said.day, self._chart)) != stated:
                raise MissingError(need_amount(f"It is usually {costs[0]}. How much was it in {currency}?"))
            return stated, wallet, currency
        wallet = self._wallet(wanted)
        currency = wanted or currency_of(wallet, self._guess, said.day, self._chart)
        return stated or currency, wallet, currency

    def _postings(self, parts: Parts, paid: Amount, whole: Figure) -> list[data.Posting]:
        """Every posting but the wallet's. A foreign sum keeps its currency, at a price."""
        sign, day = 1 if self._side.is_outgoing else -1, self._said.day
        currency, (account, *others) = paid.currency, parts
        if whole.currency in (None, currency):
            legs = {(a, currency): sums.as_usual(sign * n, currency, self._books) for a, n in parts.items() if n}
            return postings_of(legs | self._others)
        is_code = whole.currency in ISO_CODES or whole.currency in self._books.commodities
        assert whole.currency is not None
        if not others and is_code and self._chart.takes(account, day, whole.currency):
            units = sums.as_usual(sign * whole.number, whole.currency, self._books)
            return [sums.priced(account, Amount(units, whole.currency), paid)]
        self._case.reason += f" It is booked at what {whole} came to."
        return self._postings(parts, paid, Figure(whole.number))

    def booked(self) -> Booked:
        self._others: dict[tuple[str, str], Decimal] = {}
        costs, side = self._costs(), self._side
        stated, wallet, currency = self._currencies(costs)
        said, main = self._said, self._guess.account
        parts = self._parts(costs, stated)
        whole, paid = sum(parts.values(), Decimal(0)), self._paid(parts, stated, currency)
        is_plain = [*parts] == [main] and not said.share and not side.debt
        if stated != currency:
            scaled = {a: (n * paid / whole).quantize(sums.as_usual(paid, currency, self._books)) for a, n in parts.items()}
            parts = scaled | {main: scaled[main] + paid - sum(scaled.values())}
        elif is_plain and said.kind not in ("lent", "borrowed", "collected", "repaid"):
            if not said.total and not side.is_outgoing:
                paid = sums.net_of(paid, self._guess, said.day, self._chart)
            parts = self._as_usually_split(sums.as_usual(paid, currency, self._books), wallet, currency)
        if stated == currency and said.total and not said.extras and not side.is_outgoing and paid != whole and (not is_plain or parts.get(main) != whole):
            parts = parts if is_plain else {main: paid}
            self._case.doubts.append(f"It does not say what became of {abs(whole - paid)} {currency}.")
        if said.share:
            if len(parts) > 1 or not side.is_outgoing:
                self._case.doubts.append("The part that is owed was left out.")
            else:
                owed = owed_parts(said, paid, currency, self._ledger.debts, self._owed_on(), self._case)
                parts = {main: paid - sum(owed.values())} | owed if main not in owed else parts
        number = sums.as_usual(-paid if side.is_outgoing else paid, currency, self._books)
        postings = self._postings(parts, Amount(number, currency), Figure(whole, stated))
        links = side.invoice.leg.transaction.links if side.invoice else None
        narration = "Refund" if said.kind == "refund" else ""
        return Booked([*postings, *postings_of({(wallet, currency): number})], self._guess, self._party.name, frozenset(links or ()), narration)
