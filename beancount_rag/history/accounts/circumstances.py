"""What the trained scorer cannot know of an imported row: the owner's ways with their accounts."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable
from decimal import Decimal
from typing import NamedTuple

import numpy as np

from beancount_rag.history.accounts.features import Evidence
from beancount_rag.history.accounts.lives import Lives
from beancount_rag.history.accounts.prediction import AccountPredictor, logits_of
from beancount_rag.history.accounts.prices import Prices
from beancount_rag.history.bank_wording import bare_name
from beancount_rag.history.merchants import FIRST_WORD
from beancount_rag.history.precedents.similarity import PartialEntry, Weights
from beancount_rag.models.meanings import Meanings
from beancount_rag.models.scorer import Scorer
from beancount_rag.text.name_words import name_key

#: Of the scorer's own features, those that owners differ in most.
_REWEIGHED = (
    *("merchant share", "same side share", "latest share", "same amount for", "like amount"),
    *("usual", "newcomers", "size fits", "with this side", "flow"),
)
#: Each feature's weight in a ledger that has too little history to say otherwise.
PRIOR = {
    "opened that day": 3.0,
    "opened that week": 2.0,
    "opened that season": 1.0,
    "never used": 0.0,
    "just begun": 0.0,
    "over": -1.0,
    "idle": -1.0,
    "steady": 0.0,
    "ending": 1.0,
    "size": 1.0,
    "recurs": 1.5,
    **dict.fromkeys(["logit", "listed", "new", "if few", "if new", "if stale", "if mixed"], 0.0),
    **dict.fromkeys(_REWEIGHED, 0.0),
}
#: Against an account in which the payment would pay off more than is owed.
_OVERPAID = -2.5
_STEADIEST, _BY_AMOUNT = 5, 3

Charge = tuple[str, Decimal | None]


def _charge(query: PartialEntry) -> Charge:
    return name_key(bare_name(query.payee or query.narration)), query.number


def recurring(statement: Iterable[PartialEntry]) -> set[Charge]:
    """The merchants and amounts that come again after weeks."""
    days = defaultdict(list)
    for query in statement:
        days[_charge(query)].append(query.day.toordinal())
    return {charge for charge, own in days.items() if max(own) - min(own) > 20}


class Choice(NamedTuple):
    """One row's shortlist, with the scorer's logit and the values of `PRIOR` for each account."""

    evidence: Evidence
    logits: Weights
    values: Weights
    is_overpaid: Weights


class Circumstances:
    """Describes the accounts for an imported row by their lives, amounts and debts."""

    def __init__(self, predictor: AccountPredictor, scorer: Scorer) -> None:
        chart, precedents = predictor.chart, predictor.precedents
        self._predictor, self._scorer = predictor, scorer
        self._lives, self._prices = Lives(chart, precedents), Prices(chart, precedents)
        self._is_debt = chart.is_debt("receivable") | chart.is_debt("payable")
        self._held: dict[str | None, Weights] = defaultdict(lambda: np.zeros(len(chart.accounts)))
        for precedent in precedents.all:
            for (account, currency), number in precedent.legs.items():
                self._held[currency][chart.ids[account]] += float(number)

    def choice(
        self,
        query: PartialEntry,
        meanings: Meanings,
        but: Collection[str],
        charges: Collection[Charge],
    ) -> Choice:
        """The row's shortlist. `charges` are those that recur on its statement."""
        assert query.number is not None
        predictor, day, number = self._predictor, query.day.toordinal(), float(query.number)
        roots, usable = predictor.chart.roots, predictor.usable(query, but)
        lives = self._lives.features(day)
        prices = self._prices.features(query.number, recurs=_charge(query) in charges)
        its_way = np.flatnonzero(usable & (roots == ("expenses" if number < 0 else "income")))
        by_amount = np.sum([*prices.values(), -lives["idle"]], 0)
        wanted = [
            *self._lives.newest(day, usable),
            *its_way[np.argsort(-lives["steady"][its_way], kind="stable")[:_STEADIEST]],
            *its_way[np.argsort(-by_amount[its_way], kind="stable")[:_BY_AMOUNT]],
        ]
        evidence = predictor.evidence(query, meanings, but, wanted)
        accounts, given = evidence.accounts, evidence.features
        if not len(accounts):
            return Choice(evidence, np.zeros(0), np.zeros((0, len(PRIOR))), np.zeros(0))
        logits = logits_of(evidence, self._scorer).astype(float)
        seen = int((evidence.likeness.merchant > FIRST_WORD).sum())
        sureness = (logits - np.logaddexp.reduce([*logits, 0])) / 4
        days = predictor.precedents.days
        stale = np.log1p(max(day - days[-1], 0) / 30) / 2 if len(days) else 0
        values = {name: np.asarray(given[name], float) for name in _REWEIGHED}
        values |= {name: own[accounts] for name, own in lives.items()}
        for name in "opened that day", "opened that week", "opened that season":
            values[name] *= ~np.asarray(given["runs against its root"], bool)
        values |= {name: own[accounts] * (not seen) for name, own in prices.items()}
        values |= {
            "logit": logits / 4,
            "listed": np.ones(len(accounts)),
            "new": np.full(len(accounts), not seen),
            "if few": sureness * bool(seen) / np.sqrt(max(seen, 1)),
            "if new": sureness * (not seen),
            "if stale": sureness * stale,
            "if mixed": sureness * bool(seen) * (1 - values["merchant share"].max()),
        }
        pays_off = self._is_debt & (roots == ("liabilities" if number < 0 else "assets"))
        is_overpaid = (pays_off & (self._held[query.currency] / number < 0.999))[accounts]
        table = np.stack([values[name] for name in PRIOR], 1)
        return Choice(evidence, logits + _OVERPAID * is_overpaid, table, is_overpaid)
