"""Books a statement in which money moves between the owner's own accounts."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal

from beancount.core.amount import Amount

from beancount_rag.history.accounts.prediction import Guess
from beancount_rag.history.precedents.similarity import PartialEntry
from beancount_rag.propose import habits
from beancount_rag.propose.draft import SURE, MissingError
from beancount_rag.propose.judging import Case, citations, postings_of
from beancount_rag.propose.sentences import sums
from beancount_rag.propose.sentences.labels import beside
from beancount_rag.propose.sentences.linking import Booked, Linkers
from beancount_rag.propose.sentences.paying import currency_of, holding, wallet_for
from beancount_rag.propose.sentences.replies import need_account, need_amount
from beancount_rag.propose.sentences.statement import TRANSFERS, Figure, Statement
from beancount_rag.propose.sentences.wallets import CASH, Mask
from beancount_rag.propose.splits import Legs, split

_NO_GUESS = Guess("", 1, [], 0, [], [])


def as_transfer(said: Statement, ledger: Linkers) -> Statement | None:
    """The statement with its two sides, if it is a transfer: "paid 300 to the Visa" is one."""
    wallets, names = ledger.wallets, (said.who, said.what)
    if said.kind in TRANSFERS:
        if said.who and not (said.source and said.target) and wallets.meant([said.who]).any():
            side = "source" if said.target or said.kind == "withdrew" else "target"
            return replace(said, who="", source=(said.who,)) if side == "source" else replace(said, who="", target=(said.who,))
        return said
    if said.kind not in ("noted", "spent") or said.share or said.accounts:
        return None
    if said.target and not any(names):
        return replace(said, kind="moved")
    is_lender = said.who and not said.what and not said.target and not ledger.parties.linked(said.who).is_known
    if is_lender and (wallets.meant([said.who]) & wallets.of_kind("credit-card") & (ledger.chart.roots == "liabilities")).any():
        return replace(said, kind="moved", who="", target=(said.who,))
    return None


def _target(said: Statement, allowed: Mask, source: str | None, ledger: Linkers, case: Case) -> str:
    if reply := said.accounts.get(""):
        return ledger.purposes.stated(reply)
    words, usable = " ".join(said.target), ledger.chart.usable(said.day, None, [source or ""])
    usual = ledger.purposes.named(PartialEntry(said.day), source) if source and not words else _NO_GUESS
    if not (some := ledger.wallets.usual(usual, said.day, allowed & usable)):
        lead = f"No account called “{words}”" if words else "No account for it"
        raise MissingError(need_account(f"{lead} is open on {said.day}. Where did it go?"))
    # Which of several is seldom a habit: the busiest account need not be the one.
    is_open = said.kind == "moved" and not words
    if some[0][1] < SURE or is_open or (words and some[1:] and some[1][1] > 0.02):
        question = f"Which is “{words}”?" if words else "Which account did it go to?"
        case.needs.append(need_account(question, [account for account, _ in some]))
    return some[0][0]


def _sides(said: Statement, ledger: Linkers, case: Case) -> tuple[str, Guess]:
    """The source, and the target with its precedents."""
    wallets, chart = ledger.wallets, ledger.chart
    cash, banks = wallets.of_kind(CASH), wallets.every & (chart.roots == "assets") & ~ledger.debts.receivable
    sources: Sequence[str] = said.source
    if said.kind == "withdrew" and sources and not (wallets.meant(sources) & ~cash).any() and wallets.meant(sources).any():
        sources = ()  # "withdrew 50 in cash"
    into = wallets.meant(said.target) if said.target else cash if said.kind == "withdrew" else banks & ~cash
    out_of = cash if said.kind == "deposited" else banks & ~cash
    if said.total and said.total.currency and (into & holding(said.total.currency, chart)).any():
        into = into & holding(said.total.currency, chart)
    named = wallets.meant(sources) if sources else None
    sole = chart.accounts[named.argmax()] if named is not None and named.sum() == 1 else None
    target = _target(said, into, sole, ledger, case)
    guess = ledger.purposes.named(PartialEntry(said.day, account=sole, outgoing=True), target)
    arriving = [one for one in guess.others if one.debit == target and not chart.is_flow[chart.ids[one.credit]]]
    guess = replace(guess, own=arriving, others=arriving)
    currency = said.currency if said.currency in chart.books.commodities and (said.kind != "withdrew" or not said.total) else None
    return wallet_for(guess, sources, currency, said.day, out_of, wallets, chart, case), guess


def _arriving(said: Statement, sent: Figure, guess: Guess, ledger: Linkers, case: Case) -> Figure:
    chart, target = ledger.chart, guess.account
    assert sent.currency is not None
    second = said.total or said.rate
    currency = second.currency if second and second.currency != sent.currency else None
    held = chart.held_in(target)
    is_same = chart.takes(target, said.day, sent.currency) and (sent.currency in held or not held)
    currency = currency or (sent.currency if is_same and not said.rate else currency_of(target, _NO_GUESS, said.day, chart))
    if currency == sent.currency:
        if said.rate or (said.total and said.total.number != sent.number and not said.extras):
            case.doubts.append(f"“{second}” has no place in the entry.")
        return sent
    if said.total:
        return Figure(said.total.number, currency)
    if said.rate:
        return Figure(sums.converted(sent, said.rate, currency, said.day, ledger.books, case), currency)
    raise MissingError(need_amount(f"{target} holds {currency}. How much of that arrived?", (), currency))


def transfer(said: Statement, ledger: Linkers, case: Case) -> Booked:
    """Raises DraftError."""
    books, chart = ledger.books, ledger.chart
    source, guess = _sides(said, ledger, case)
    unused = [said.who, said.asset, *(str(item.price) for item in said.items[1:])]
    case.doubts += [f"“{words}” has no place in a transfer." for words in filter(None, unused)]
    if said.share or (said.what and said.kind == "moved" and not said.target):
        case.doubts.append("It may be a payment, and no transfer.")
    cost = sums.cost_of(said.items[0], None, case)
    currency = currency_of(source, _NO_GUESS, said.day, chart)
    sent = Figure(cost.number, cost.currency or currency)
    if not chart.takes(source, said.day, sent.currency) or sent.currency not in (*chart.held_in(source), currency):
        if not said.total:
            raise MissingError(need_amount(f"{source} holds {currency}. What did it come to?", (), currency))
        said, sent = replace(said, total=None), Figure(said.total.number, currency)  # cash abroad
        case.doubts.append(f"It is booked at what {cost} came to.")
    assert sent.currency is not None
    fees: Legs = {}
    leaving = moving = sent.number
    for extra in said.extras:
        usual = beside(guess, said.day, sent.currency, chart)
        key = ledger.extras.apart(extra, said, usual, sent.currency, case), sent.currency
        size = sums.as_usual(sums.part_of(sent.number, extra.size, sent.currency), sent.currency, books)
        fees[key] = fees.get(key, Decimal(0)) + size
        leaving, moving = (leaving + size, moving) if extra.how == "plus" else (leaving, moving - size)
    if moving <= 0:
        raise MissingError(need_amount("More is taken off than it came to. How much was it?"))
    arrived = _arriving(said, Figure(moving, sent.currency), guess, ledger, case)
    assert arrived.currency is not None
    units = Amount(sums.as_usual(arrived.number, arrived.currency, books), arrived.currency)
    paid = {(source, sent.currency): -sums.as_usual(leaving, sent.currency, books)}
    if arrived.currency != sent.currency:
        if fees:
            case.doubts.append("Check in which currency the fee was taken, and from what.")
        rest = [sums.priced(guess.account, units, Amount(moving, sent.currency)), *postings_of(fees)]
    elif fees:
        if said.total and said.total.number not in (moving, leaving):
            case.doubts.append(f"Its figures do not come to {said.total}.")
        rest = postings_of({(guess.account, units.currency): units.number or moving} | fees)
    else:
        query = PartialEntry(said.day, account=source, number=paid[source, sent.currency], currency=sent.currency)
        copied = split(replace(guess, own=[p for p in guess.own if not p.is_priced], others=[]), query, ledger.predictor)
        case.weigh_split(copied)
        rest = postings_of(copied.legs)
    case.reason = f"It moves money from {source} to {guess.account}.{case.reason}"
    case.cited += citations(replace(guess, cited=[(one, 0.5) for one in guess.own[:3]]))
    alike = [one for one in guess.own if one.credit == source]
    return Booked([*rest, *postings_of(paid)], replace(guess, own=alike), habits.sole_payee(alike))
