"""Finds the accounts of the sums that come on top of a price, off it or with it."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from beancount_rag.history.accounts.prediction import AccountPredictor
from beancount_rag.history.precedents.similarity import PartialEntry
from beancount_rag.propose.draft import MissingError
from beancount_rag.propose.judging import Case
from beancount_rag.propose.sentences.cues import cues
from beancount_rag.propose.sentences.labels import labelled
from beancount_rag.propose.sentences.parties import Party
from beancount_rag.propose.sentences.purposes import Purposes
from beancount_rag.propose.sentences.replies import item_key, need_account
from beancount_rag.propose.sentences.statement import Extra, Statement
from beancount_rag.propose.sentences.wallets import wallet_words
from beancount_rag.text.words import content_terms

#: Unless the ledger keeps them apart, these are a part of what the thing cost.
_INCIDENTAL = ("tips", "taxes", "fees", "shipping")
_OF_BANKS = ("fees.bank", "fees.currency-exchange")
#: From this chance of an account, what comes on top may be a thing of its own.
_ELSEWHERE = 0.4


@dataclass(frozen=True)
class Extras:
    """Finds the accounts of tips, fees, taxes and deductions."""

    predictor: AccountPredictor
    purposes: Purposes

    def _stated(self, extra: Extra, said: Statement) -> str | None:
        name = self._name(extra)
        if reply := said.accounts.get(item_key(name)):
            return self.purposes.stated(reply, name)
        return self.purposes.taught_account([extra.label])

    @staticmethod
    def _name(extra: Extra) -> str:
        return extra.label or str(extra.size)

    def _chosen(self, extra: Extra, fitting: list[str], case: Case) -> str:
        if fitting[1:]:
            name = self._name(extra)
            case.needs.append(need_account(f"Which account is “{name}”?", fitting, name))
        return fitting[0]

    def _open(self, said: Statement, currency: str, *roots: str) -> list[str]:
        """Of accounts for tax years, only this year's."""
        chart = self.predictor.chart
        rows = np.flatnonzero(chart.usable(said.day, currency) & np.isin(chart.roots, roots))
        accounts = (chart.accounts[row] for row in rows)
        return [a for a in accounts if not chart.is_yearly(a) or str(said.day.year) in a]

    def apart(
        self, extra: Extra, said: Statement, usual: Collection[str], currency: str, case: Case
    ) -> str:
        """The account of a deduction or a fee, which always has a posting. Or MissingError."""
        if account := self._stated(extra, said):
            return account
        if not extra.label and len(usual) == 1:
            return min(usual)
        others = self._open(said, currency, "expenses", "liabilities", "assets")
        for among in (usual, self._open(said, currency, "expenses"), others):
            if fitting := labelled(extra.label, among, said.day, self.predictor):
                return self._chosen(extra, fitting, case)
        name = self._name(extra)
        raise MissingError(need_account(f"Which account is “{name}”?", sorted(usual), name))

    def _is_apart(self, extra: Extra, query: PartialEntry, text: str) -> bool:
        """As the wine is in "40 food and 12 wine", and the service in "40 plus 4 service" not."""
        concepts, within = (
            self.predictor.meanings([query])[0][0].concepts,
            self.predictor.chart.taxonomy.within,
        )
        is_thing = bool(concepts @ within(*_INCIDENTAL) < 0.4)
        if extra.how != "plus":
            return is_thing and extra.how == "part"
        has_account = any(
            one.chance >= _ELSEWHERE for one in self.purposes.ranking(query, ()).guesses
        )
        is_item = is_thing and not cues(text, "plus")
        return has_account and bool(is_item or concepts @ within(*_OF_BANKS) > 0.5)

    def of_purchase(
        self, extra: Extra, said: Statement, usual: Collection[str], currency: str, case: Case
    ) -> str | None:
        """A purchase's extra's account. None for one that only changes what it cost."""
        chart, label = self.predictor.chart, extra.label
        if (account := self._stated(extra, said)) or not label:
            return account
        if fitting := labelled(label, usual, said.day, self.predictor):
            return self._chosen(extra, fitting, case)
        spelt = chart.leaf_words.cover(content_terms(label))
        roots = ("assets", "liabilities", "income") if extra.how == "minus" else ("expenses",)
        named = [
            account
            for account in self._open(said, currency, *roots)
            if min(spelt.text[chart.ids[account]], spelt.phrase[chart.ids[account]]) > 0.8
        ]
        words = f"{label} fee" if wallet_words(label) else label  # "25 for the wire"
        query = PartialEntry(said.day, "", words, outgoing=True, anonymous=True)
        if self._is_apart(extra, query, said.text):
            return self.purposes.guessed(query, Party(), "", (), case, label).account
        if named:
            question = f"Does “{label}” have a posting of its own?"
            case.needs.append(need_account(question, named, label))
        return None
