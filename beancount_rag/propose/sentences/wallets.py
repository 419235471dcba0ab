"""Takes out of a statement the owner's own accounts: "from checking", "on the Visa", "cash"."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from beancount_rag.history.accounts.prediction import AccountPredictor
from beancount_rag.ledger.books import BALANCE_ROOTS
from beancount_rag.propose.sentences.scan import Run, Scan
from beancount_rag.text.words import is_filler, terms

Mask = NDArray[np.bool_]

_SPELT, _LIKELY = 0.99, 0.4


@dataclass(frozen=True)
class Mention:
    run: Run
    said: str
    #: The preposition before it, if any, and where that starts.
    link: str
    start: int
    #: The accounts that it can mean. None of them, if the ledger has nothing of that name.
    accounts: Mask
    #: Whether only a name says so, which might be a payee's as well.
    by_name: bool


class Wallets:
    def __init__(self, predictor: AccountPredictor) -> None:
        self._chart = chart = predictor.chart
        self._held = np.isin(chart.roots, BALANCE_ROOTS)
        self._debts = chart.is_debt("receivable") | chart.is_debt("payable")
        debit, credit = predictor.precedents.sides(2000).T
        paid = np.bincount(credit[chart.roots[debit] == "expenses"], minlength=len(self._held))
        self._pays = self._held & (paid > 0)

    def _spelling(self, word: str) -> Mask:
        spelt: Mask = self._chart.path_words.cover(terms(word)).phrase >= _SPELT
        return spelt & self._held

    def of_kind(self, concept: str) -> Mask:
        chart = self._chart
        fitting: Mask = chart.being(concept) > _LIKELY
        if concept == "credit-card":
            fitting |= self._pays & (chart.roots == "liabilities") & ~self._debts
        if concept == "money.cash":  # not a broker's Cash
            fitting &= self._pays | np.array([account.count(":") < 3 for account in chart.accounts])
        if not fitting.any() and concept in ("credit-card", "money.bank.checking"):
            others = chart.being("money.cash", "money.payment-app", "money.bank.savings")
            fitting = self._pays & (chart.roots == "assets") & (others < _LIKELY)
        return fitting & self._held

    def _word(self, scan: Scan, at: int) -> tuple[Mask, int, bool] | None:
        """The accounts that the word at `at` can mean, its end, and whether it is just a name."""
        if brand := scan.phrase(at, "brand"):
            return (
                self._spelling(brand[0]) | self._spelling(scan.said(at, brand[1])),
                brand[1],
                False,
            )
        if kind := scan.phrase(at, "wallet"):
            spelt, meant = self._spelling(scan.said(at, kind[1])), self.of_kind(kind[0])
            narrower = spelt & meant
            # "Bank" is spelt in the savings account's name too, and "cash" in a broker's.
            use_spelt = spelt if not meant.any() and kind[0] != "money.cash" else meant
            return narrower if narrower.any() else use_spelt, kind[1], False
        word = scan.said(at, at + 1) if scan.is_free(at) else ""
        if len(word) > 2 and not is_filler(word) and (spelt := self._spelling(word)).any():
            return spelt, at + 2 if scan.words[at + 1 : at + 3] == ["'", "s"] else at + 1, True
        return None

    def _mention(self, scan: Scan, at: int) -> Mention | None:
        accounts, end, by_name = self._held.copy(), at, True
        while found := self._word(scan, end):
            both = accounts & found[0]
            # In "Chase card" each word narrows it down.
            accounts = both if both.any() or end == at or not by_name else accounts
            end, by_name = found[1], by_name and found[2]
            if scan.word(end) in "-:" and scan.touches(end) and self._word(scan, end + 1):
                end += 1
        if end == at:
            return None
        if noun := scan.phrase(end, "account"):
            end, by_name = noun[1], False
        link, start = scan.before(at, "link") or ("", scan.back(at, "the"))
        # Somebody's account is meant only in "paid by Sam", and not in "dinner with Sam".
        accounts &= ~self._debts | (self._pays if link == "by" else False)
        follows = scan.is_free(end) and scan.word(end).isalpha() and not scan.is_break(end)
        continued = follows and not any(scan.find(end, tag) for tag in ("link", "verb", "self"))
        if by_name and not (accounts & self._pays).any() and link not in ("from", "to"):
            return None
        # "Bank fee" and "birthday card" name no account, and "at Chase" names a payee.
        described = (
            scan.is_free(at - 1) and not link and start == at and scan.word(at - 1).isalpha()
        )
        described = described and scan.word(at) != "cash" and not scan.follows(end, "verb")
        is_han = scan.touches(end) and scan.is_free(end) and not scan.word(end).isascii()
        if link in ("at", "for") or (by_name and not accounts.any()):
            return None
        if not is_han and (described or (continued and (link in ("", "on") or by_name))):
            return None
        return Mention(Run(at, end), scan.said(at, end), link, start, accounts, by_name)

    def mentions(self, scan: Scan) -> list[Mention]:
        found: list[Mention] = []
        at = 0
        while at < len(scan.words):
            mention = self._mention(scan, at)
            found += filter(None, [mention])
            at = mention.run.end if mention else at + 1
        return found
