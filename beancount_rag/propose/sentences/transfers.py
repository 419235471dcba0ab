"""Books a statement in which money moves between the owner's own accounts."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace
from decimal import Decimal

from beancount.core import data
from beancount.core.amount import Amount

from beancount_rag.history.accounts.prediction import Guess
from beancount_rag.history.precedents.similarity import PartialEntry
from beancount_rag.propose import habits
from beancount_rag.propose.draft import MissingError
from beancount_rag.propose.judging import Case, postings_of
from beancount_rag.propose.sentences import exchange
from beancount_rag.propose.sentences.cues import cues
from beancount_rag.propose.sentences.labels import beside
from beancount_rag.propose.sentences.linking import Booked, Linkers
from beancount_rag.propose.sentences.paying import NO_GUESS, currency_of, holding
from beancount_rag.propose.sentences.replies import need_account, need_amount
from beancount_rag.propose.sentences.statement import TRANSFERS, Figure, Statement
from beancount_rag.propose.sentences.sums import as_usual, cost_of, part_of
from beancount_rag.propose.sentences.wallets import CARD, CASH, Mask, wallet_words
from beancount_rag.propose.splits import Legs, split
from beancount_rag.reflection import Citation

#: An account that has this share of the use of those which some words fit may be meant too.
_IN_USE = 0.02
_LATEST = 3


def _drawings(said: Statement, linkers: Linkers) -> str | None:
    """The equity that an owner's money "for myself" has come out of, if there is one such."""
    if said.kind == "deposited" or not cues(said.text, "myself"):
        return None
    debits = (one.debit for one in linkers.predictor.precedents.all)
    drawn = Counter(account for account in debits if linkers.books.root(account) == "equity")
    usual = [account for account, count in drawn.items() if count >= _LATEST]
    return usual[0] if len(usual) == 1 else None


def as_transfer(said: Statement, linkers: Linkers) -> Statement | None:
    """The statement with its two sides, if it is a transfer. "Paid Amex 300" is one."""
    named = linkers.wallets.meant([said.who]) & bool(said.who)
    if said.kind in TRANSFERS and not said.target and (drawn := _drawings(said, linkers)):
        return replace(said, kind="moved", accounts={"": drawn, **said.accounts})
    if said.kind in TRANSFERS:
        if not named.any() or (said.source and said.target):
            return said
        if said.target or said.kind == "withdrew":
            return replace(said, who="", source=(said.who,))
        return replace(said, who="", target=(said.who,))
    if said.kind not in ("noted", "spent") or said.share or said.what or said.accounts:
        return None
    if said.target and not said.who:
        return replace(said, kind="moved")
    is_card = (named & linkers.wallets.of_kind(CARD) & (linkers.chart.roots == "liabilities")).any()
    if is_card and not said.target and not linkers.parties.linked(said.who).is_known:
        return replace(said, kind="moved", who="", target=(said.who,))
    return None


class Transfer:
    """Works out one statement's postings. Raises DraftError."""

    def __init__(self, said: Statement, linkers: Linkers, case: Case) -> None:
        self._said, self._linkers, self._case = said, linkers, case
        self._chart, self._books, self._cash = (
            linkers.chart,
            linkers.books,
            linkers.wallets.of_kind(CASH),
        )
        self._banks = linkers.wallets.no_debts & (linkers.chart.roots == "assets") & ~self._cash

    def _targets(self) -> Mask:
        said = self._said
        if said.target:
            meant = self._linkers.wallets.meant(said.target)
        else:
            meant = self._cash if said.kind == "withdrew" else self._banks
        wanted = said.total.currency if said.total else None if said.rate else said.currency
        # A bank's name is its card's too, and money is sent to the account.
        assets = meant & (self._chart.roots == "assets")
        is_bank = assets.any() and not wallet_words(" ".join(said.target))
        meant = assets if is_bank and not cues(said.text, "paid") else meant
        fitting = meant & holding(wanted, self._chart) if wanted else meant
        return fitting if fitting.any() else meant

    def _target(self, source: str | None) -> str:
        said, linkers, words = self._said, self._linkers, " ".join(self._said.target)
        if reply := said.accounts.get(""):
            return linkers.purposes.stated(reply)
        usable = self._chart.usable(said.day, None, [source or ""])
        if not (some := linkers.paying.usual(NO_GUESS, said.day, self._targets() & usable)):
            lead = f"No account called “{words}”" if words else "No account for it"
            raise MissingError(need_account(f"{lead} is open on {said.day}. Where did it go?"))
        # The busiest of several accounts need not be the one.
        if (some[1:] and some[1][1] > _IN_USE) or (said.kind == "moved" and not words):
            question = f"Which is “{words}”?" if words else "Which account did it go to?"
            self._case.needs.append(need_account(question, [account for account, _ in some]))
        return some[0][0]

    def _sides(self) -> tuple[str, Guess]:
        """The source, and the target with the earlier transfers into it."""
        said, chart, words = self._said, self._chart, self._said.source
        named = self._linkers.wallets.meant(words) & bool(words)
        if said.kind == "withdrew" and named.any() and self._cash[named].all():
            words, named = (), named & False  # "withdrew 50 in cash"
        sole = chart.accounts[named.argmax()] if named.sum() == 1 else None
        target = self._target(sole)
        arriving = [
            one
            for one in reversed(self._linkers.predictor.precedents.all)
            if one.debit == target and not chart.is_flow[chart.ids[one.credit]]
        ]
        guess = Guess(target, 1, arriving, len(arriving), arriving, [])
        if (
            said.kind == "withdrew"
            and said.notes
            and not (arriving or said.target or said.accounts)
        ):
            question = f"No withdrawal has gone to {target} before. Where did it go?"
            self._case.needs.append(need_account(question, [target]))
        is_abroad = said.kind == "withdrew" and said.total
        among = self._cash if said.kind == "deposited" else self._banks
        currency = None if is_abroad else said.currency
        return self._linkers.paying.wallet(
            guess, words, currency, said.day, self._case, among
        ), guess

    def _fees(self, sent: Decimal, currency: str, guess: Guess) -> tuple[Legs, Decimal]:
        """Their postings, and what is left to arrive."""
        said, fees, left = self._said, Legs(), sent
        usual = beside(guess, said.day, currency, self._chart)
        for extra in said.extras:
            key = self._linkers.extras.apart(extra, said, usual, currency, self._case), currency
            size = as_usual(part_of(sent, extra.size, currency), currency, self._books)
            fees[key] = fees.get(key, Decimal(0)) + size
            left -= size * (extra.how != "plus")
        if left <= 0:
            raise MissingError(need_amount("More is taken off than it came to. How much was it?"))
        return fees, left

    def _arriving_in(self, target: str, sent: str) -> str:
        said = self._said
        if (second := said.total or said.rate) and second.currency not in (None, sent):
            return second.currency or sent
        is_same = holding(sent, self._chart)[self._chart.ids[target]] and not said.rate
        return sent if is_same else currency_of(target, NO_GUESS, said.day, self._chart)

    def _exchanged(self, target: str, sent: Figure, into: str) -> data.Posting:
        said = self._said
        if not (said.total or said.rate):
            question = f"{target} holds {into}. How much of that arrived?"
            raise MissingError(need_amount(question, (), into))
        if said.extras:
            self._case.doubts.append("Check in which currency the fee was taken, and from what.")
        number = exchange.came_to(sent, said, into, self._books, self._case)
        units = Amount(as_usual(number, into, self._books), into)
        return exchange.priced(target, units, Amount(sent.number, sent.currency or into))

    def _arrival(self, guess: Guess, source: str, left: Decimal, currency: str) -> Legs:
        said, number = self._said, as_usual(left, currency, self._books)
        if said.extras or self._books.root(guess.account) != "liabilities":
            return {(guess.account, currency): number}
        # A loan's instalment is split as the earlier ones were.
        plain = replace(guess, own=[one for one in guess.own if not one.is_priced], others=[])
        query = PartialEntry(said.day, account=source, number=-number, currency=currency)
        copied = split(plain, query, self._linkers.predictor)
        self._case.weigh_split(copied)
        is_loan = self._linkers.wallets.loans[self._chart.ids[guess.account]]
        if is_loan and all(one.size != number for one in plain.own[:_LATEST]):
            # A bank's name may be only in its loan's, and mean the current account.
            is_named = said.kind == "moved" and wallet_words(" ".join(said.target))
            if len(copied.legs) > 1 or not is_named:
                self._case.doubts.append(f"It is not the usual instalment of {guess.account}.")
        return copied.legs

    def booked(self) -> Booked:
        """Its postings: what arrives, the fees and what leaves."""
        said, case = self._said, self._case
        source, guess = self._sides()
        unused = [said.who, said.asset, *(str(item.price) for item in said.items[1:])]
        case.doubts += [f"“{words}” has no place in a transfer." for words in filter(None, unused)]
        is_takings = said.kind == "deposited" and (said.what or said.notes) and not said.source
        if said.share or is_takings or (said.what and said.kind == "withdrew"):
            case.doubts.append("It may be a payment, and no transfer.")
        is_owed = self._linkers.debts.receivable[self._chart.ids[guess.account]]
        if is_owed and ":" not in "".join([*said.target, *said.accounts.values()]):
            case.doubts.append(f"It would add to what is owed in {guess.account}.")
        cost, currency = (
            cost_of(said.items[0], None, case),
            currency_of(source, NO_GUESS, said.day, self._chart),
        )
        if said.kind == "withdrew" and said.total and cost.currency not in (None, currency):
            case.doubts.append(f"It is booked at what {cost} came to.")
            cost, self._said = Figure(said.total.number), (said := replace(said, total=None))
        currency = cost.currency or currency
        fees, left = self._fees(cost.number, currency, guess)
        paid = left + sum(fees.values())
        if (into := self._arriving_in(guess.account, currency)) != currency:
            rest = [self._exchanged(guess.account, Figure(left, currency), into)]
        else:
            if said.rate or (said.total and said.total.number not in (left, paid)):
                case.doubts.append(f"“{said.rate or said.total}” has no place in the entry.")
            rest = postings_of(self._arrival(guess, source, left, currency))
        alike = [one for one in guess.own if one.credit == source]
        case.reason = f"It moves money from {source} to {guess.account}.{case.reason}"
        case.cited += [Citation(one.entry, 1.0) for one in alike[:3] if not case.cited]
        leaving = {(source, currency): -as_usual(paid, currency, self._books)}
        postings = [*rest, *postings_of(fees), *postings_of(leaving)]
        return Booked(postings, replace(guess, own=alike), habits.sole_payee(alike))
