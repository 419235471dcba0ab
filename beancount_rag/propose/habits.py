"""What the owner usually does besides choosing a category: the account paid from, tags, wording."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from datetime import date

import numpy as np
from numpy.typing import NDArray

from beancount_rag.history.accounts.prediction import AccountPredictor, Guess
from beancount_rag.history.merchants import FIRST_WORD, Match
from beancount_rag.history.parties import numbers_of
from beancount_rag.history.precedents.similarity import Weights
from beancount_rag.history.precedents.table import Precedent
from beancount_rag.history.rhythms import rhythm_of
from beancount_rag.ledger.books import BALANCE_ROOTS
from beancount_rag.text.dates import find_dates
from beancount_rag.text.name_words import is_bank_text, name_key, split_words

#: A tag that has been in use for longer than this many days is a standing one, not a trip's.
_STANDING_DAYS, _ONGOING_DAYS = 90, 2


def usual_payee(predictor: AccountPredictor, match: Match, name: str) -> str | None:
    """The ledger's spelling of the payee that `name` matched, if there is just one such payee."""
    if match.score <= FIRST_WORD:
        return None

    def fits(payee: str) -> bool:
        # A bank's "7-ELEVEN 22810" has a number that is part of the name, among others.
        is_within = is_bank_text(name) and {*numbers_of(payee)} <= {*split_words(name)}
        return numbers_of(payee) == numbers_of(name) or (is_within and not numbers_of(name))

    spellings = [
        Counter({payee: n for payee, n in predictor.precedents.payees[key].items() if fits(payee)})
        for key in match.keys
    ]
    uses = sorted((counter.total() for counter in spellings), reverse=True)
    if not uses[0] or uses[0] < 4 * sum(uses[1:]):
        return None
    return max(spellings, key=Counter.total).most_common(1)[0][0] or None


def sole_payee(some: Sequence[Precedent]) -> str:
    """The payee of the latest precedents, or an empty string if they have several."""
    payees = {precedent.entry.payee or "" for precedent in some[:6]}
    return payees.pop() if len(payees) == 1 else ""


def is_regular(some: Sequence[Precedent]) -> bool:
    """Whether the latest are one payee's, and keep to a rhythm."""
    latest = some[:5]
    is_one_payee = len({name_key(p.entry.payee or "") for p in latest}) == 1
    return is_one_payee and rhythm_of(p.entry.date for p in latest) is not None


def capitalises(some: Sequence[Precedent]) -> bool:
    """Whether these precedents' narrations mostly begin with a capital."""
    initials = [(precedent.entry.narration or " ")[0] for precedent in some]
    return sum(map(str.isupper, initials)) >= sum(map(str.islower, initials))


def usual_narration(own: Sequence[Precedent], day: date) -> str:
    """What most of the latest say, unless that names a date or a number of its own."""
    latest = [precedent.entry.narration or "" for precedent in own[:8]]
    for narration, count in Counter(latest).most_common(1):
        dated = any(map(str.isdigit, narration)) or find_dates(narration, day)
        # Three rides with one narration are a coincidence, and three rents are not.
        is_habit = count >= (3 if is_regular(own) else 6) and count >= 0.75 * len(latest)
        if is_habit and not dated:
            return narration
    return ""


def usual_tags(predictor: AccountPredictor, own: Sequence[Precedent], day: date) -> frozenset[str]:
    """The tags that the latest precedents all have, unless they mark something that is over."""
    if len(own) < 2:
        return frozenset()
    books, kept = predictor.chart.books, set()
    for tag in frozenset.intersection(*(frozenset(p.entry.tags or ()) for p in own[:4])):
        legs = books.index("tags").having[tag]
        first, last = books.legs[legs[0]].date, books.legs[legs[-1]].date
        lasting = (last - first).days > _STANDING_DAYS and not any(map(str.isdigit, tag))
        if lasting or (first <= day and (day - last).days <= _ONGOING_DAYS):
            kept.add(tag)
    return frozenset(kept)


def _shares(weights: Weights, fallback: Weights, doubt: float) -> Weights:
    shares: Weights = (weights + doubt * fallback) / (weights.sum() + doubt)
    return shares


def usual_wallets(
    predictor: AccountPredictor, guess: Guess, day: date, allowed: NDArray[np.bool_]
) -> list[tuple[str, float]]:
    """The `allowed` accounts that pay for such things or receive them, best first."""
    chart, precedents = predictor.chart, predictor.precedents
    allowed = allowed & np.isin(chart.roots, BALANCE_ROOTS)
    if not allowed.any():
        return []
    sides, fading = precedents.sides(day.year), 0.5 ** (precedents.ages(day.toordinal()) / 90)
    everyday = fading * np.where(chart.is_flow[sides].any(1), 1, 0.1)
    in_use = sum(np.bincount(column, everyday, len(allowed)) for column in sides.T) * allowed
    # An account that has lain idle for months is no longer how these things are paid.
    last_use = np.zeros(len(allowed))
    np.maximum.at(last_use, sides, fading[:, None])
    alive = allowed * np.minimum(1.5 * last_use, 1) ** 3
    shares = _shares(in_use * (alive + 0.01), allowed / allowed.sum(), 0.02)
    for some, doubt in ((guess.others, 0.5), (guess.own, 0.4)):
        weights = np.zeros(len(allowed))
        for place, precedent in enumerate(some[:20]):
            for account in {precedent.debit, precedent.credit} - {guess.account}:
                weights[chart.ids[account]] += 0.8**place
        shares = _shares(weights * alive, shares, doubt)
    best = np.argsort(-shares, kind="stable")[:4]
    return [(chart.accounts[row], float(shares[row])) for row in best if allowed[row]]
