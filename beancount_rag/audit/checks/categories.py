"""An account that neither the party's other entries nor the entries like it support."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from beancount.core.account import leaf

from beancount_rag.audit.case import Case
from beancount_rag.audit.fixes import move
from beancount_rag.audit.suspicion import FAINT, Suspicion
from beancount_rag.history.accounts.prediction import load_scorer
from beancount_rag.history.bookings import Booking
from beancount_rag.history.chart import Chart
from beancount_rag.history.precedents.similarity import partial_entry
from beancount_rag.index.term_index import Floats
from beancount_rag.review import kinds
from beancount_rag.text.name_words import is_bank_text
from beancount_rag.text.phrasing import counted

#: The prior odds of a wrong account: with entries of the same party to go by, and without.
PRIOR, PRIOR_BY_MEANING = 0.015, 0.025
#: Fewer parties than this are too few to say what a new one is like.
_LEAST_PARTIES = 15
#: A party seen once is compared with every transaction. Past this budget, only the latest are.
_COMPARISONS = 10_000_000
#: An account that is used for no longer than this is for one occasion.
_PROJECT_DAYS = 90
_CATCH_ALLS = ("gifts", "miscellaneous", "other-income")


@dataclass
class _Habit:
    """The entries of one party, or of one wording of it, under one root."""

    bookings: list[Booking] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)

    @cached_property
    def by_account(self) -> dict[str, list[Booking]]:
        return {a: [one for one in self.bookings if a in one.flows] for a in self.counts}


@dataclass
class _Departure:
    """An account that its entry's party, or wording, has hardly ever had."""

    booking: Booking
    account: str
    habit: _Habit
    party: _Habit
    usual: str | None


def _keys(case: Case, booking: Booking, account: str) -> tuple[Hashable, Hashable]:
    # With no text, the same amount from the same account is all that makes a precedent.
    name = case.conduits.party(booking)
    party = name or (booking.source, booking.number), case.books.root(account)
    return party, (party, booking.narration)


def _departures(case: Case, habits: dict[Hashable, _Habit]) -> Iterator[_Departure]:
    for booking in case.originals:
        for account in booking.flows:
            if account in case.placeholders or case.conduits.is_anonymous(booking):
                continue
            party, wording = (habits[key] for key in _keys(case, booking, account))
            for habit in wording, party:
                total, own = len(habit.bookings), habit.counts[account]
                if own > 3 or (own > 1 and own > 0.1 * total):
                    break
                absent = (a for a, _ in habit.counts.most_common() if a not in booking.flows)
                usual = next((a for a in absent if case.is_open(a, booking.entry.date)), None)
                if usual and (habit.counts[usual] > total / 3 or len(booking.flows) == 1):
                    yield _Departure(booking, account, habit, party, usual)
                    break
            else:
                if len(party.bookings) == 1 and account == booking.account and booking.party:
                    yield _Departure(booking, account, party, party, None)


def _is_for_it(case: Case, found: _Departure) -> bool:
    """Whether the account is for one purchase, trip or project, and the entry is of its time."""
    legs, day = case.books.legs_in[found.account], found.booking.entry.date
    own = found.booking.legs[0].transaction_id
    ends = [leg.date for leg in (*legs[:2], *legs[-2:]) if leg.transaction_id != own]
    if not ends:
        return True
    life = (max(*ends, day) - min(*ends, day)).days
    whole = case.originals[-1].day - case.originals[0].day
    return life <= min(_PROJECT_DAYS, whole / 4)


def _chances(case: Case, departures: Sequence[_Departure]) -> list[Floats]:
    """For each, the chance of every account under its root, as if its party were new."""
    predictor, scorer = case.predictor, load_scorer(case.language.models)
    bookings = [found.booking for found in departures]
    partials = [partial_entry(b, b.source, b.currency, -b.number) for b in bookings]
    return [
        predictor.as_if_new(
            partial,
            meanings,
            scorer,
            [booking.legs[0].transaction_id for booking in found.party.bookings],
            predictor.chart.roots == case.books.root(found.account),
            [found.account, *filter(None, [found.usual])],
        )
        for found, partial, meanings in zip(
            departures, partials, predictor.meanings(partials), strict=True
        )
    ]


def _trust(chart: Chart, departures: Sequence[_Departure], rows: Sequence[Floats]) -> float:
    """The better meaning alone predicts this ledger's new parties, the more its verdict counts."""
    pairs = zip(departures, rows, strict=True)
    right = [
        chart.ids[found.account] == chances.argmax() for found, chances in pairs if not found.usual
    ]
    return float(min(((sum(right) + 5) / (len(right) + 10) / 0.5) ** 3.5, 3))


def _odds(
    chart: Chart, found: _Departure, chances: Floats, trust: float, novelty: tuple[float, float]
) -> float:
    """`novelty` is how readily this ledger's parties, and its wordings, take a new account."""
    account = found.account
    own, options = chart.ids[account], max(int((chances > 0).sum()) - 1, 4)
    if found.usual is None:
        # A gift may be any thing, and so may what is booked as "other".
        trust *= (
            0.1 if chart.leaves.concepts[own] @ chart.taxonomy.within(*_CATCH_ALLS) > 0.5 else 1
        )
        return (
            trust
            * PRIOR_BY_MEANING
            * float(1 - chances[own])
            / options
            / max(float(chances[own]), 1e-6)
        )
    usual = chart.ids[found.usual]
    # An honest departure goes to an account that fits the text, or to one like the usual one.
    kin = np.exp(5 * chart.kinship(usual)) * (chances > 0)
    kin[usual] = 0
    fits = float(chances[own] / np.sqrt(max(1 - chances[usual], 0.02)))
    by_meaning = 0.75 * fits + 0.25 * float(kin[own] / max(kin.sum(), 1e-9))
    if found.booking.account != account or not chances[own]:
        by_meaning = 1 / options

    def chance(seen: int, others: int, habit: _Habit, rate: float, prior: float) -> float:
        # An account used once may be another mistake.
        variety = sum(1 if count > 1 else 0.4 for count in habit.counts.values())
        spread = max(variety - len(found.booking.flows) + 0.6, 1)
        return (seen + rate * spread * prior) / (others + rate * spread)

    party, habit = found.party, found.habit
    repeats = habit.counts[account] - 1
    if habit is party:
        honest = chance(0, len(party.bookings) - 1, party, novelty[0], by_meaning)
    else:
        seen, others = (
            party.counts[account] - repeats - 1,
            len(party.bookings) - len(habit.bookings),
        )
        elsewhere = chance(seen, others, party, 1, by_meaning)
        honest = chance(0, len(habit.bookings) - 1, habit, novelty[1], elsewhere)
    support = habit.counts[found.usual] / len(habit.bookings)
    # The same mistake is seldom made twice, but among very many entries it may be.
    again = min(0.001 * len(habit.bookings), 0.3) ** repeats
    # The same thing under another project, or its parent, is a choice more often than a slip.
    is_kin = leaf(account) == leaf(found.usual) or found.usual.startswith(f"{account}:")
    # At the usual price, it is the usual thing.
    same_price = sum(o.number == found.booking.number for o in habit.bookings[-50:]) > 3
    support *= 4 if same_price and found.booking.party else 1
    return PRIOR * support * again * (0.06 if is_kin else 1) / options / max(honest, 1e-9)


def _same_party(case: Case, found: _Departure) -> float:
    """The chance that the precedents are of the same party, which a bank's text leaves open."""
    booking, others = found.booking, found.habit.by_account.get(found.usual or "", [])
    if case.conduits.carries(booking) and len(others) < 4:
        return 0.1
    if booking.entry.payee or not others or not is_bank_text(booking.name):
        return 1
    # Most of them go on with one name after the words that they share, and this one does not.
    size = len(booking.party) + 1
    [(start, count)] = Counter(other.narration[:size] for other in others).most_common(1)
    return 0.1 if count >= 0.8 * len(others) and start != booking.narration[:size] else 1


def _suspicion(case: Case, found: _Departure, odds: float, chances: Floats) -> Suspicion:
    booking, chart = found.booking, case.predictor.chart
    if found.usual:
        better, count = found.usual, found.habit.counts[found.usual]
        others = len(found.habit.bookings) - 1
        which = counted(others, "other transaction")
        share = f"the {which}" if count == others else f"{count} of the {which}"
        like = f"with {booking.name}" if booking.party else "of this amount"
        message = f"It is booked to {found.account}, but {share} {like} went to {better}."
        is_clear = count >= 0.7 * others
        cited = case.cite_dated(booking, found.habit.by_account[better])
    else:
        better, is_clear = chart.accounts[int(chances.argmax())], chances.max() >= 0.5
        message = (
            f"{booking.name} is booked to {found.account}, where nothing is like it."
            f" It looks more like {better}."
        )
        cited = case.cite(booking, (other for other in case.originals if better in other.flows))
    fix = move(case, booking, found.account, better) if is_clear else None
    key = booking.party if found.usual else found.account, found.account
    way = "party" if found.usual else "meaning"
    return Suspicion(kinds.CATEGORY, booking.entry, odds, message, fix, cited, like=key, way=way)


def check(case: Case) -> Iterator[Suspicion]:
    """Suspects the income and expense accounts that depart from their precedents."""
    habits: dict[Hashable, _Habit] = defaultdict(_Habit)
    worded: dict[Hashable, set[Hashable]] = defaultdict(set)
    for booking in case.originals:
        for account in booking.flows:
            if account not in case.placeholders:
                party, wording = _keys(case, booking, account)
                worded[party].add(wording)
                for habit in habits[party], habits[wording]:
                    habit.counts[account] += 1
                    if not habit.bookings or habit.bookings[-1] is not booking:
                        habit.bookings.append(booking)
    enough = len(worded) >= _LEAST_PARTIES
    every = [found for found in _departures(case, habits) if not _is_for_it(case, found)]
    newcomers = [found for found in every if enough and not found.usual]
    departures = [found for found in every if found.usual]
    departures += newcomers[-max(_COMPARISONS // max(len(case.originals), 1), 1) :]
    if not departures:
        return
    chart, rows = case.predictor.chart, _chances(case, departures)
    trust = _trust(chart, departures, rows)
    # How many habits could have had a departure: parties with several wordings, and wordings.
    exposed = (
        sum(len(wordings) > 1 for wordings in worded.values()),
        sum(len(habits[key].bookings) > 1 for wordings in worded.values() for key in wordings),
    )
    novelty, odds = (0.3, 0.1), []
    for _ in range(3):
        odds = [_odds(chart, *pair, trust, novelty) for pair in zip(departures, rows, strict=True)]
        honest = [1.2, 0.4]
        for found, one in zip(departures, odds, strict=True):
            if found.usual and found.habit.counts[found.account] == 1:
                honest[found.habit is not found.party] += 1 / (1 + 3 * one)
        novelty = honest[0] / (exposed[0] + 4), honest[1] / (exposed[1] + 4)
    for found, one, chances in zip(departures, odds, rows, strict=True):
        if one >= 10 * FAINT:
            yield _suspicion(case, found, one * _same_party(case, found), chances)
