"""Reads a sentence into what it states."""

from __future__ import annotations

from dataclasses import dataclass, field
from datetime import date

import numpy as np

from beancount_rag.history.accounts.prediction import AccountPredictor
from beancount_rag.propose.judging import Case
from beancount_rag.propose.sentences.figures import Figure, need_amount, take_day, take_figures
from beancount_rag.propose.sentences.marks import Marks, take_marks
from beancount_rag.propose.sentences.parties import Parties
from beancount_rag.propose.sentences.scan import Scan
from beancount_rag.propose.sentences.shares import Share, take_share
from beancount_rag.propose.sentences.wallets import Mask, Mention, Wallets
from beancount_rag.text.words import content_terms

_OUTGOING = {"out": True, "bought": True, "moved": True, "withdrew": True, "lent": True}
_OUTGOING |= {"owing": True, "in": False, "billed": False, "repaid": False}


@dataclass(frozen=True)
class Named:
    """One of the owner's accounts, as the sentence words it."""

    said: str
    accounts: Mask


@dataclass
class Statement:
    day: date
    marks: Marks
    share: Share | None
    #: A key of the vocabulary's verbs, or "".
    verb: str
    outgoing: bool | None
    is_refund: bool
    figures: list[Figure]
    #: The word before "paid", where that is not the owner: Nordwind, rent.
    subject: str
    #: The words that stand with each figure, where each has its own: "food 40 and wine 12".
    items: list[str] = field(default_factory=list)
    #: The owner's account that pays or receives, and in a transfer the other one.
    wallet: Named | None = None
    target: Named | None = None
    payee: str = ""
    narration: str = ""
    #: Whether a merchant would have been found, had the sentence named one.
    anonymous: bool = False


def _take_verb(scan: Scan) -> tuple[str, str]:
    """What happened, and the word for who did it if that may not be the owner."""
    verbs = list(scan.phrases("verb"))
    for value, (at, end) in verbs:
        if value != "had" or at == 0 or not scan.is_capital(at):
            scan.take(at, end)
    for _, (at, end) in scan.phrases("self"):
        if at == 0 or not scan.is_free(end) or not scan.is_free(at - 1):
            scan.take(at, end)
    if order := scan.phrase(0, "order"):
        scan.take(0, order[1])
    telling = [(value, run) for value, run in verbs if value != "had"]
    if not telling:
        return "", ""
    value, (at, _) = telling[0]
    has_subject = value == "out" and scan.word(at) in ("paid", "sent") and scan.is_free(at - 1)
    return value, scan.said(at - 1, at) if has_subject and not scan.is_break(at - 1) else ""


def _notice_arithmetic(scan: Scan, figures: list[Figure], case: Case) -> None:
    signs = [*scan.phrases("sum"), *(scan.phrases("within") if figures[1:] else ())]
    for _, run in signs:
        if figures and not figures[-1].is_reply and not scan.is_capital(run.at):
            question = f"It says “{scan.said(*run)}”. How much was paid in all?"
            case.needs.append(need_amount(question, figures))
            return


def _notice_second_wallet(said: Statement, mentions: list[Mention], case: Case) -> None:
    """Two ways of paying for something are no transfer from the one to the other."""
    is_directed = any(mention.link == "to" for mention in mentions) or "to" in said.marks.accounts
    is_move = is_directed or said.verb in ("moved", "withdrew") or said.outgoing is False
    is_purchase = said.payee or content_terms(said.narration)
    if said.wallet and said.target and is_purchase and not is_move:
        names = f"“{said.wallet.said}” to “{said.target.said}”"
        case.doubts.append(f"It names two of your accounts, and is read as a move from {names}.")


class Reader:
    def __init__(self, predictor: AccountPredictor) -> None:
        self._chart = predictor.chart
        self.wallets, self.parties = Wallets(predictor), Parties(predictor)

    def _only(self, account: str) -> Named:
        return Named(account, np.arange(len(self._chart.accounts)) == self._chart.ids[account])

    def read(self, text: str, today: date, case: Case) -> Statement:
        """`text` is normalised. Doubts and questions about it are added to `case`."""
        scan, books = Scan(text), self._chart.books
        marks = take_marks(scan, books)
        # June is no date in "June Park", nor 21 an amount in "Forever 21".
        for at, end in self.parties.spelt_out(scan):
            scan.shielded.update(range(at, end) if end - at > 1 else ())
        share = take_share(scan, today, books, case)
        day = take_day(scan, today, books, case)
        if unreal := next(scan.phrases("not"), None):
            case.doubts.append(f"“{scan.said(*unreal[1])}” suggests that this has not happened.")
        figures = take_figures(scan, books, case)
        # In German the verb is part of the way of paying: "bar bezahlt".
        cash = [m for m in self.wallets.mentions(scan) if scan.follows(m.run.end, "verb")]
        for mention in cash:
            scan.take(*mention.run)
        verb, subject = _take_verb(scan)
        is_refund = any(scan.phrases("refund"))
        outgoing = False if is_refund else None if subject else _OUTGOING.get(verb)
        statement = Statement(day, marks, share, verb, outgoing, is_refund, figures, subject)
        _notice_arithmetic(scan, figures, case)
        mentions = cash + self.wallets.mentions(scan)
        self._take_wallets(scan, statement, mentions)
        statement.payee = self.parties.take(scan, marks.quoted)
        self._notice_unknown_wallet(scan, statement)
        clauses = [scan.clause(figure.run.at) for figure in figures]
        if len(set(clauses)) == len(clauses) > 1:
            statement.items = [scan.rest(clause) for clause in clauses]
        statement.narration = (
            ", ".join(statement.items) if all(statement.items or [""]) else scan.rest()
        )
        statement.anonymous = self.parties.has_payees and not statement.payee
        _notice_second_wallet(statement, mentions, case)
        return statement

    def _take_wallets(self, scan: Scan, statement: Statement, mentions: list[Mention]) -> None:
        payees = set(self.parties.spelt_out(scan))
        leading = "to" if statement.outgoing is False else "from"
        for mention in mentions:
            is_other = mention.link in ("from", "to") and mention.link != leading
            is_other = is_other and not (statement.verb == "bought" and mention.link == "from")
            may_be_payee = is_other or not mention.link or statement.verb == "bought"
            is_move = statement.verb in ("moved", "withdrew") or len(mentions) > 1
            # "Paid PayPal 20" names the payee, unless another payee is named too.
            if may_be_payee and not is_move and payees == {mention.run}:
                continue
            if mention.by_name and not mention.link and not payees - {mention.run}:
                continue
            scan.take(mention.start, mention.run.end)
            named = Named(mention.said, mention.accounts)
            if is_other or (statement.wallet and not mention.link):
                statement.target = named
            elif statement.wallet and not statement.target:  # "paid the card from checking"
                statement.wallet, statement.target = named, statement.wallet
            else:
                statement.wallet = named
        accounts = statement.marks.accounts
        if "from" in accounts:
            statement.wallet = self._only(accounts["from"])
        if "to" in accounts and statement.outgoing is False:
            statement.wallet = self._only(accounts["to"])
        elif "to" in accounts:
            statement.target = self._only(accounts["to"])
        if statement.verb == "withdrew" and not statement.target:
            cash = Named("cash", self.wallets.of_kind("money.cash"))
            is_cash = statement.wallet and (statement.wallet.accounts & cash.accounts).any()
            statement.wallet, statement.target = None if is_cash else statement.wallet, cash
        # "Paid off the card": with nothing else named, the card is what was paid.
        owed = statement.wallet and "liabilities" in self._chart.roots[statement.wallet.accounts]
        is_bare = len(mentions) == 1 and not mentions[0].link and not content_terms(scan.rest())
        if is_bare and owed and not statement.target:
            statement.wallet, statement.target = None, statement.wallet

    def _notice_unknown_wallet(self, scan: Scan, statement: Statement) -> None:
        """A payment "from Monzo" must not be booked to the usual card without a word."""
        if statement.outgoing is False or not statement.payee:
            return
        for link, (at, end) in scan.phrases("link"):
            start = scan.skip(end, "the")
            stop = start + 1 + bool(scan.past(start + 1, "account"))
            is_way = link == "by" or (link == "from" and stop >= scan.clause(at).end - 1)
            is_named = scan.is_capital(start) or stop > start + 1
            if is_way and is_named and statement.verb in ("out", "") and scan.is_free(start, stop):
                nothing = np.zeros(len(self._chart.accounts), bool)
                statement.wallet = statement.wallet or Named(scan.said(start, stop), nothing)
                scan.take(at, stop)
