"""Books a statement in which money passes between the owner and somebody else."""

from __future__ import annotations

from collections.abc import Iterable
from decimal import Decimal

from beancount.core import data
from beancount.core.account import leaf, root
from beancount.core.amount import Amount

from beancount_rag.history.precedents.similarity import PartialEntry
from beancount_rag.propose.draft import MissingError
from beancount_rag.propose.judging import Case, postings_of
from beancount_rag.propose.sentences import exchange
from beancount_rag.propose.sentences.linking import Booked, Linkers
from beancount_rag.propose.sentences.paying import currency_of
from beancount_rag.propose.sentences.portions import Parts, costs_of, parts_of
from beancount_rag.propose.sentences.replies import need_amount, need_wallet
from beancount_rag.propose.sentences.shares import owed_parts
from beancount_rag.propose.sentences.sides import Sides
from beancount_rag.propose.sentences.statement import LOANS, Figure, Statement
from beancount_rag.propose.sentences.sums import ROUNDING, as_usual, net_of
from beancount_rag.propose.splits import Legs, split
from beancount_rag.text.dates.money_words import ISO_CODES
from beancount_rag.text.words import readable, terms

#: So many of a party's latest entries tell whether its bills are shared.
_LATEST = 6
#: From this chance that it is not split, the sentence would have said so if it were.
_MOSTLY_PLAIN = 0.75


class Payment:
    """Works out one statement's postings. Raises DraftError."""

    def __init__(self, said: Statement, linkers: Linkers, case: Case) -> None:
        self._said, self._linkers, self._case = said, linkers, case
        self._chart, self._books = linkers.chart, linkers.books
        self._party = linkers.parties.linked(said.who)
        self._side = Sides(said, self._party, linkers, case).found()
        self._guess, self._sign = self._side.guesses[0], 1 if self._side.is_outgoing else -1
        self._owed_on = linkers.purposes.stated(said.owed_on) if said.owed_on else None

    def _wallet(self, currency: str | None) -> str:
        """The account that paid or received, or in which the sum is now owed."""
        said, linkers, is_outgoing = self._said, self._linkers, self._side.is_outgoing
        if said.kind in ("invoiced", "billed") or (said.kind == "borrowed" and is_outgoing):
            name, moved = self._party.name, " ".join(said.source + said.target)
            if moved and (linkers.wallets.meant([moved]) & linkers.wallets.no_debts).any():
                self._case.doubts.append(f"“{moved}” has no place in what is still owed.")
            return self._owed_on or linkers.debts.account(
                name,
                said.day,
                currency,
                is_owed_to_us=not is_outgoing,
                is_trade=said.kind != "borrowed",
            )
        own, other = (said.source, said.target)[:: self._sign]
        # "Charged to the Visa" names what paid, and "paid it to savings" does not.
        is_asset = other and "assets" in self._chart.roots[linkers.wallets.meant(other)]
        is_paid = said.kind == "received" and self._books.root(self._guess.account) != "income"
        if other and (own or is_paid or (is_asset and said.kind == "spent")):
            self._case.doubts.append(f"“{' '.join(other)}” has no place in the entry.")
        sides = [(one.debit, one.credit) for one in self._guess.own[:1]]
        if said.kind == "noted" and not own and any(map(linkers.debts.has_invoice, sides)):
            payer, *others = {one.credit for one in self._guess.own[:_LATEST]}
            if not others and self._guess.own[2:] and linkers.debts.is_claim(payer):
                self._case.reason += f" They were all paid for you, and are owed in {payer}."
                return payer
            self._case.doubts.append("Such entries are invoices. Say if this is one, or was paid.")
        payers = [one.credit for one in self._guess.own[:_LATEST]]
        if not (own or other) and 2 * sum(map(linkers.debts.is_claim, payers)) > len(payers):
            self._case.needs.append(
                need_wallet("Others mostly pay these. Who paid?", sorted({*payers}))
            )
        return self._paying(own or other, currency)

    def _paying(self, words: tuple[str, ...], currency: str | None) -> str:
        """The wallet that the words name. In "towards the loan" they name the debt instead."""
        guess, wallets = self._guess, self._linkers.wallets
        is_debts_name = {*terms(" ".join(words))} <= {*terms(readable(guess.account))}
        if self._side.debt and is_debts_name and not (wallets.meant(words) & ~wallets.loans).any():
            words = ()
        wallet = self._linkers.paying.wallet(guess, words, currency, self._said.day, self._case)
        is_known = any(wallet in (one.debit, one.credit) for one in guess.own)
        if wallets.loans[self._chart.ids[wallet]] and not is_known and wallet not in words:
            self._case.doubts.append(f"{wallet} is a loan, which seldom pays or is paid so.")
        is_earned = self._books.root(guess.account) == "income" and self._said.kind != "refund"
        if is_earned and not is_known and self._books.root(wallet) == "liabilities":
            self._case.doubts.append(f"Income is seldom paid into {wallet}.")
        if words and self._side.is_outgoing and (group := self._kept_for(wallet)):
            self._case.doubts.append(f"{wallet} is for what belongs in {group}.")
        return wallet

    def _kept_for(self, wallet: str) -> str | None:
        """The group of expenses that a wallet is for, such as a business's, if this is outside."""
        account, expenses = self._guess.account, self._books.under("expenses")
        if account not in expenses or any(one.credit == wallet for one in self._guess.own):
            return None
        groups = {root(2, one) for one in expenses if one.count(":") > 1} - {root(2, account)}
        return min((group for group in groups if leaf(group) == leaf(wallet)), default=None)

    def _currencies(self, costs: list[Figure]) -> tuple[str, str, str]:
        """That of the prices, the wallet, and the wallet's."""
        said, home, debt = self._said, self._books.currency, self._side.debt
        named = {cost.currency for cost in costs}
        if len(named - {None}) > 1 or (None in named and named - {None, home}):
            raise MissingError(need_amount("Its amounts are in several currencies. What was paid?"))
        stated = next(filter(None, named), debt.currency if debt else None)
        is_usual = not (said.items[0].price or said.total or debt)
        is_chosen = is_usual and (said.source or said.target)
        wanted = None if is_chosen else exchange.paid_in(said, stated, home)
        wallet = self._wallet(wanted)
        currency = wanted or currency_of(wallet, self._guess, said.day, self._chart)
        if is_usual and currency != stated:
            question = f"It is usually {costs[0]}. How much was it in {currency}?"
            raise MissingError(need_amount(question))
        return stated or currency, wallet, currency

    def _is_shared(self, legs: Iterable[tuple[str, str]]) -> bool:
        receivable, ids = self._linkers.debts.receivable, self._chart.ids
        others = (account for account, _ in legs if account != self._guess.account)
        is_bought = self._books.root(self._guess.account) == "expenses"
        return is_bought and any(receivable[ids[account]] for account in others)

    def _as_usually_split(self, paid: Decimal, wallet: str, currency: str) -> Legs:
        """A fee, a tax or a payslip is copied. What a friend owes is, only if that never varies."""
        said, number = self._said, as_usual(self._sign * paid, currency, self._books)
        query = PartialEntry(said.day, self._party.name, said.narration, wallet, -number, currency)
        copied = split(self._guess, query, self._linkers.predictor)
        shared = [self._is_shared(one.legs) for one in self._guess.own[:_LATEST]]
        is_shared, plain = self._is_shared(copied.legs), {(self._guess.account, currency): number}
        if (said.is_alone or not self._side.is_outgoing) and (is_shared or any(shared)):
            return plain
        if is_shared and (len(shared) < 3 or not all(shared) or said.notes or said.has_asides):
            self._case.doubts.append("Such bills were shared. Say “alone”, or who owes a part.")
            return plain
        # A bank's row has the bank's fee in it. The price that the owner names does not.
        fees, others = self._chart.being("fees") > 0.5, copied.legs.keys() - plain.keys()
        if others and self._side.is_outgoing and all(fees[self._chart.ids[a]] for a, _ in others):
            return plain
        if others or copied.doubt or copied.chance < _MOSTLY_PLAIN:
            self._case.weigh_split(copied)
        return copied.legs

    def _legs(self, parts: Parts, currency: str) -> Legs:
        """With what others owe taken out."""
        said, main = self._said, self._guess.account
        if said.share and (len(parts) > 1 or not self._side.is_outgoing):
            self._case.doubts.append("The part that is owed was left out.")
        elif said.share and said.kind != "lent":
            debts = self._linkers.debts
            owed = owed_parts(said, parts[main], currency, debts, self._owed_on, self._case)
            parts = {main: parts[main] - sum(owed.values())} | owed
        return {
            (account, currency): as_usual(self._sign * number, currency, self._books)
            for account, number in parts.items()
            if number
        }

    def _at_home(self, parts: Parts, wallet: str, currency: str) -> list[data.Posting]:
        """Every posting but the wallet's, for prices in the wallet's currency."""
        said, side, main = self._said, self._side, self._guess.account
        whole = sum(parts.values(), Decimal(0))
        total = said.total.number if said.total else whole
        is_bought = said.kind == "repaid" and self._books.root(main) == "expenses"
        is_loan = side.debt or (said.kind in LOANS and not is_bought)
        is_plain = [*parts] == [main] and not (said.share or is_loan)
        if said.rate:
            self._case.doubts.append(f"The rate of {said.rate} has no place in the entry.")
        if is_plain and not side.is_outgoing and not said.extras:
            net = total if said.total else net_of(whole, self._guess, said.day, self._chart)
            legs = self._as_usually_split(net, wallet, currency)
            if total != whole and legs[main, currency] != -whole:
                gap = f"{abs(whole - total)} {currency}"
                self._case.doubts.append(f"It does not say what became of {gap}.")
            return postings_of(legs)
        if abs(total - whole) > ROUNDING:
            question = f"Its figures come to {whole}, not {total}. What was paid?"
            self._case.needs.append(need_amount(question, [whole, total]))
        if is_plain:
            return postings_of(self._as_usually_split(whole, wallet, currency))
        return postings_of(self._legs(parts, currency))

    def _abroad(self, parts: Parts, stated: str, paid: Amount) -> list[data.Posting]:
        """A foreign sum keeps its currency, at a price, if it has one account and that takes it."""
        said, (main, *others), whole = self._said, parts, sum(parts.values(), Decimal(0))
        is_code = stated in ISO_CODES or stated in self._books.commodities
        if is_code and not others and not said.share and self._chart.takes(main, said.day, stated):
            units = as_usual(self._sign * whole, stated, self._books)
            return [exchange.priced(main, Amount(units, stated), paid)]
        assert paid.number is not None
        if said.share and isinstance(said.share.owed or said.share.mine, Figure):
            self._case.doubts.append(f"The share is taken to be in {paid.currency}.")
        self._case.reason += f" It is booked at what {whole} {stated} came to."
        scaled = {a: (parts[a] * paid.number / whole).quantize(paid.number) for a in others}
        scaled = {main: paid.number - sum(scaled.values())} | scaled
        return postings_of(self._legs(scaled, paid.currency))

    def booked(self) -> Booked:
        """Its postings, with the payee and the links of what it settles."""
        said, side, books, case = self._said, self._side, self._books, self._case
        costs = costs_of(said, side, self._chart, case)
        stated, wallet, currency = self._currencies(costs)
        parts = parts_of(said, side, costs, stated, self._linkers, case)
        if stated == currency:
            rest = self._at_home(parts, wallet, currency)
            units = (p.units for p in rest if p.units and p.units.currency == currency)
            number = -sum((own.number or Decimal(0) for own in units), Decimal(0))
        else:
            whole = Figure(sum(parts.values(), Decimal(0)), stated)
            paid = as_usual(exchange.came_to(whole, said, currency, books, case), currency, books)
            rest, number = self._abroad(parts, stated, Amount(paid, currency)), -self._sign * paid
        return Booked(
            [*rest, *postings_of({(wallet, currency): number})],
            self._guess,
            "" if self._guess.own and self._party.is_in(self._guess.account) else self._party.name,
            frozenset(link for one in side.invoices for link in one.leg.transaction.links or ()),
            "Refund" if said.kind == "refund" else "",
        )
