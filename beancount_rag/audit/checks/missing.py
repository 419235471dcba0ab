"""A recurring payment that was left out, or is overdue."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from datetime import date

from beancount_rag.audit.case import Case
from beancount_rag.audit.series import MOST_MISSED, Hole, Series
from beancount_rag.audit.suspicion import Suspicion, amount
from beancount_rag.history.bookings import Booking, between, day_of, grouped
from beancount_rag.review import kinds
from beancount_rag.review.finding import Booked
from beancount_rag.text.name_words import name_alike
from beancount_rag.text.phrasing import listed

PRIOR = 0.09


class _Surroundings:
    def __init__(self, case: Case) -> None:
        self.case = case
        self._parties = grouped(case.originals, lambda booking: booking.party)
        self._accounts = grouped(case.originals, lambda booking: booking.account)
        self._amounts = grouped(case.originals, lambda b: (b.source, abs(b.number)))
        self._sources = grouped(case.originals, lambda booking: booking.source)
        self._series_of = {booking: series for series in case.series for booking in series.members}

    def has_stand_in(self, series: Series, hole: Hole, day: int) -> bool:
        """Whether it was paid after all: under another name, account, sign or price."""
        model, reach = hole.before, min(series.period / 2, 2 * series.rhythm.slack)
        account = self._accounts[model.account]
        is_own_account = 2 * len(series.members) > len(account) and bool(model.flows)
        pools = [account, self._amounts[model.source, abs(model.number)]]
        for pool in [*pools, self._parties[model.party] if model.party else []]:
            for other in between(pool, day - reach, day + reach):
                theirs = self._series_of.get(other)
                if theirs and theirs.payments[0].day <= model.day:
                    continue
                if self._stands_in(other, model, series, is_own_account):
                    return True
        return False

    def _stands_in(self, other: Booking, model: Booking, series: Series, is_alone: bool) -> bool:
        equal, entries = abs(other.number) == abs(model.number), len(self._parties[other.party])
        named = other.party == model.party or name_alike(model.party, other.party, model.party)
        if other.account != model.account:
            close = 0.5 <= abs(other.number / (model.number or 1)) <= 2
            return (named and close) or (equal and other.account in self.case.placeholders)
        # Where a party has many other entries, one nearby means nothing.
        is_busy = entries > 3 * len(series.members)
        is_renamed = entries <= 2 or self._parties[other.party][0].day > model.day
        return is_alone or (equal and (named or is_renamed)) or (named and not is_busy)

    def turned_round(self, series: Series, hole: Hole) -> list[Booking]:
        """Entries of the party, on a day that was due, that move its amount the other way."""
        model, reach = hole.before, series.rhythm.slack
        key, own = (model.source, model.currency), self._parties[model.party]
        near = (o for day in hole.due for o in between(own, day - reach, day + reach))
        return [o for o in near if key in model.sums and o.sums.get(key) == -model.sums[key]][:1]

    def overdue(self, series: Series, until: int) -> Hole | None:
        last = series.payments[-1]
        late = max(series.on_time) - series.period + max(series.rhythm.slack / 2, 2)
        missed = int((until - last.day - late) / series.period)
        if not 1 <= missed <= (MOST_MISSED if series.period < 45 else 1):
            return None
        due = [last.day + round(beat * series.period) for beat in range(1, missed + 1)]
        is_open = all(self.case.is_open(a, date.fromordinal(due[0])) for a in last.accounts)
        return Hole(last, due, None) if is_open else None

    def kept_until(self, series: Series) -> int:
        """How far the account that pays has been booked. Beyond that nothing can be missed."""
        today = self.case.today.toordinal()
        paid_from = self._sources[series.payments[-1].source]
        so_far = bisect_right(paid_from, today, key=day_of)
        if so_far >= 2 * len(series.members):
            return paid_from[so_far - 1].day
        return self.case.books.last_day(self.case.today).toordinal()


def _is_made_up(series: Series, hole: Hole) -> bool:
    """By a double payment, or by two in quick succession."""
    before, after = hole.before, hole.after
    if after is None:
        return False
    first, last = before.day - 0.4 * series.period, after.day + 0.4 * series.period
    around = [b for b in between(series.members, first, last) if first < b.day < last]
    per_beat = max(round(len(series.members) / len(series.payments)), 1)
    doubled = after.number == before.number * (len(hole.due) + 1)
    return doubled or len(around) >= per_beat * (2 + len(hole.due))


def _is_seasonal(series: Series, hole: Hole) -> bool:
    """Whether every other year that the series covers lacks this payment too."""
    first, last = series.payments[0].day, series.payments[-1].day
    steps = range(-int((last - first) / 365) - 1, int((last - first) / 365) + 2)
    days = [hole.due[0] + step * 365.25 for step in steps if step]
    covered = [day for day in days if first <= day <= last]
    reach = series.period / 2
    return bool(covered) and not any(
        between(series.payments, d - reach, d + reach) for d in covered
    )


def _was_not_paid(case: Case, series: Series, hole: Hole, day: int) -> bool:
    """Whether the bank had no such payment either. Of a recent one, that is worth knowing."""
    reach = int(series.rhythm.slack)
    days = range(max(day - reach, 1), day + reach + 1)
    return day < case.recent and any(
        all(case.proof.is_complete(*key, date.fromordinal(near)) for near in days)
        for key in hole.before.sums
    )


def _awaited(case: Case, booked: Booked) -> Booked | None:
    """None if some other entry would pass for the payment: then only an audit can tell."""
    legs = case.books.legs_in[booked.account]
    start = bisect_left(legs, booked.first, key=lambda leg: leg.date)
    within = legs[start : bisect_right(legs, booked.last, key=lambda leg: leg.date)]
    return None if any(booked.payee in (None, leg.transaction.payee) for leg in within) else booked


def _suspicion(case: Case, series: Series, hole: Hole, odds: float) -> Suspicion:
    before, days = hole.before, [date.fromordinal(day) for day in hole.due]
    name = before.name if before.entry.payee or series.has_one_party else before.account
    message = (
        f"{name} comes every {series.rhythm.name}, last before the gap for"
        f" {amount(before.number, before.currency)}, but nothing is booked around"
        f" {listed([str(day) for day in days])}."
    )
    reach = int(series.period / 2)
    span = date.fromordinal(hole.due[0] - reach), date.fromordinal(hole.due[-1] + reach)
    return Suspicion(
        kinds.MISSING,
        before.entry,
        odds,
        message,
        precedents=case.cite_dated(before, series.members),
        related=[hole.after.entry] if hole.after else [],
        until=_awaited(case, Booked(before.account, *span, before.entry.payee or None)),
        restores=[(day, before.sums) for day in hole.due],
        like=((before.party, before.account),),
    )


def _odds(series: Series, hole: Hole, holes: int, explained: int) -> float:
    """Set against how often the series strays or skips elsewhere."""
    strays = len(series.gaps) - len(series.on_time) - holes - explained
    others = holes - (hole.after is not None)
    honest = (0.22 + 0.45 * others + 0.7 * max(strays, 0)) / (len(series.on_time) + 1)
    habit = 1 if series.is_steady else 0.4 if series.period < 10 else 0.8
    # A contract keeps to its day of the month. A habit drifts, and is more easily skipped.
    if series.rhythm.name == "month" and series.drifts:
        habit *= 0.2
    # A series that stops may have been cancelled, and a card may have nothing on it to pay.
    stopped = 1 if hole.after else 0.7 if series.is_steady or hole.before.flows else 0.05
    return PRIOR * habit * stopped * 0.45 ** (len(hole.due) - 1) / honest


def awaiting_import(case: Case) -> list[Hole]:
    """Payments that fell due after the last entry on the account that pays them."""
    around, today, holes = _Surroundings(case), case.today.toordinal(), []
    for series in case.series:
        last, due = series.payments[-1], series.payments[-1].day + round(series.period)
        was_running = around.kept_until(series) <= due + series.rhythm.slack
        is_open = all(case.is_open(account, case.today) for account in last.accounts)
        if was_running and is_open and last.source and today > due + 2 * series.rhythm.slack:
            holes.append(Hole(last, [due], None))
    return holes


def check(case: Case) -> Iterator[Suspicion]:
    """Suspects each hole in a series that no other entry accounts for."""
    around = _Surroundings(case)
    for series in case.series:
        found = list(series.holes())
        overdue = around.overdue(series, around.kept_until(series))
        holes = []
        for hole in [*found, *filter(None, [overdue])]:
            due = [day for day in hole.due if not around.has_stand_in(series, hole, day)]
            due = [day for day in due if not _was_not_paid(case, series, hole, day)]
            is_explained = _is_made_up(series, hole) or _is_seasonal(series, hole)
            # At the end, one payment under another name shows that the series goes on so.
            if due and not is_explained and (hole.after or due == hole.due):
                holes.append(hole._replace(due=due))
        inner = sum(hole.after is not None for hole in holes)
        for hole in holes:
            if hole.due[0] <= case.today.toordinal():
                one = _suspicion(case, series, hole, _odds(series, hole, inner, len(found) - inner))
                for other in around.turned_round(series, hole):
                    one.message += f" The entry of {other.entry.date} may be it, turned round."
                    one.related.insert(0, other.entry)
                yield one
