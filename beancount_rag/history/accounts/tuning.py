"""Tunes the choice of an imported row's account to one ledger, by importing its own past again.

The trained scorer has seen only generated ledgers. Here the latest entries are each predicted from
the ones before them, and a small logistic model learns where the scorer errs with this owner.
Nothing is stored.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from beancount_rag.history.accounts.circumstances import (
    PRIOR,
    Charge,
    Choice,
    Circumstances,
    recurring,
)
from beancount_rag.history.accounts.prediction import AccountPredictor, Ranking
from beancount_rag.history.bank_wording import bare_name
from beancount_rag.history.precedents.similarity import PartialEntry, Weights
from beancount_rag.models.meanings import Meanings
from beancount_rag.models.scorer import Scorer

#: With fewer precedents the prior weights stand.
LEAST_HISTORY = 250
#: The past is imported in so many statements, of at most so many entries.
_STATEMENTS, _LONGEST = 4, 500
#: The rows of a statement that are predicted, and of those the most for one merchant and account.
_ROWS, _ALIKE = 170, 6
#: A row is compared with every precedent, so a large ledger gets fewer rows and a shorter past.
_COMPARISONS, _PAST = 1_500_000, 5000
#: The precision of the prior, in rows' worth.
_STIFFNESS = 6.0
#: The highest chance that tuning can give an account by itself. It is too low to be accepted.
_UNPROVEN = 0.85
_ABSENT = -1e4


def _shares(logits: Weights) -> Weights:
    """Along the last axis."""
    raised = np.exp(logits - logits.max(-1, keepdims=True))
    shares: Weights = raised / raised.sum(-1, keepdims=True)
    return shares


def _fitted(cases: Sequence[tuple[Choice, int]]) -> Weights:
    """By Newton's method. The last choice is "none of these", whose logit is 0."""
    prior = np.array([*PRIOR.values()])
    width = 1 + max((len(choice.logits) for choice, _ in cases), default=0)
    values, logits = (
        np.zeros((len(cases), width, len(prior))),
        np.full((len(cases), width), _ABSENT),
    )
    for row, (choice, _) in enumerate(cases):
        count = len(choice.logits)
        values[row, :count], logits[row, :count], logits[row, -1] = choice.values, choice.logits, 0
    right = values[np.arange(len(cases)), np.array([answer for _, answer in cases], int)].sum(0)
    flat, weights = values.reshape(-1, len(prior)), prior.copy()
    for _ in range(25 if cases else 0):
        shares = _shares(logits + values @ weights)
        expected = np.einsum("rc,rcf->rf", shares, values)
        slope = expected.sum(0) - right + _STIFFNESS * (weights - prior)
        curve = (flat * shares.reshape(-1, 1)).T @ flat - expected.T @ expected
        step = np.linalg.solve(curve + _STIFFNESS * np.eye(len(prior)), slope)
        weights -= step / max(1, np.abs(step).max())
        if np.abs(step).max() < 0.01:
            break
    return weights


class TunedPredictor:
    """Ranks accounts for imported rows."""

    def __init__(self, predictor: AccountPredictor, scorer: Scorer) -> None:
        self._predictor, self._scorer = predictor, scorer

    @cached_property
    def _circumstances(self) -> Circumstances:
        return Circumstances(self._predictor, self._scorer)

    def _rows(self, rows: range) -> Iterator[tuple[PartialEntry, str]]:
        """Precedents as their bank would give them, each with its other account."""
        chart = self._predictor.chart
        for precedent in self._predictor.precedents.all[rows.start : rows.stop]:
            own, other, entry = precedent.credit, precedent.debit, precedent.entry
            if chart.is_flow[chart.ids[own]]:
                own, other = other, own
            if number := precedent.legs.get((own, precedent.currency)):
                texts = entry.payee or "", entry.narration or ""
                query = PartialEntry(entry.date, *texts, own, number, precedent.currency)
                yield replace(query, outgoing=number < 0), other

    def _replayed(self, rows: range, most: int) -> Iterator[tuple[Choice, int]]:
        """Each row's choice as of the statement's start, and the place of the right account."""
        predictor, statement = self._predictor, list(self._rows(rows))
        then = Circumstances(
            predictor.part(range(max(rows.start - _PAST, 0), rows.start)), self._scorer
        )
        charges, alike, picked = recurring(query for query, _ in statement), Counter[object](), []
        for query, account in statement:
            key = query.account, account, bare_name(query.payee or query.narration)
            alike[key] += 1
            picked += [(query, account)] if alike[key] <= _ALIKE else []
        picked = (
            [picked[at * len(picked) // most] for at in range(most)] if picked[most:] else picked
        )
        meanings = predictor.meanings([query for query, _ in picked])
        for (query, account), meaning in zip(picked, meanings, strict=True):
            choice = then.choice(query, meaning, (), charges)
            [places] = np.nonzero(choice.evidence.accounts == predictor.chart.ids[account])
            # What it paid off was booked after the statement's start.
            if not choice.is_overpaid[places].any():
                yield choice, int(places[0]) if len(places) else -1

    @cached_property
    def _weights(self) -> Weights:
        count = len(self._predictor.precedents.all)
        if count < LEAST_HISTORY:
            return _fitted([])
        size, most = (
            min(count // (_STATEMENTS + 2), _LONGEST),
            min(_ROWS, _COMPARISONS // count + 1),
        )
        starts = range(count - _STATEMENTS * size, count, size)
        return _fitted(
            [case for at in starts for case in self._replayed(range(at, at + size), most)]
        )

    def rank(
        self,
        query: PartialEntry,
        meanings: Meanings,
        but: Collection[str],
        charges: Collection[Charge],
    ) -> Ranking:
        """The likeliest accounts. Tuning may reorder and doubt, but makes no row sure."""
        choice = self._circumstances.choice(query, meanings, but, charges)
        trained = _shares(np.append(choice.logits, 0))
        tuned = _shares(np.append(choice.logits + choice.values @ self._weights, 0))
        shares = np.minimum(tuned, np.maximum(trained, _UNPROVEN))
        return self._predictor.ranking(query, choice.evidence, shares.astype(np.float32))
