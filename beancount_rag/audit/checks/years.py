"""A date in the wrong year, which its neighbours in the file or its series betray."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from datetime import date
from itertools import pairwise
from statistics import median

from beancount.core import data
from dateutil.relativedelta import relativedelta

from beancount_rag.audit.case import Case
from beancount_rag.audit.fixes import redate
from beancount_rag.audit.series import Series, series_of
from beancount_rag.audit.suspicion import Suspicion
from beancount_rag.history.bookings import Booking, grouped
from beancount_rag.ledger.legs import user_metadata
from beancount_rag.review import kinds

#: Neighbours on each side in the file, and the days by which they may honestly be out of order.
_SIDE, _DISORDER = 5, 20
_FAR, _NEAR = 150, 45
#: The most entries in a row that are taken to have one wrong year.
_RUN = 12
#: No honest entry lies this many days outside the rest of the books.
_ABSURD = 5 * 365


def _in_year(booking: Booking, year: int) -> date:
    return booking.entry.date + relativedelta(year=year)


def _suspicion(booking: Booking, day: date, odds: float, reason: str) -> Suspicion:
    message = f"It is dated {booking.entry.date}, but {reason}: the year is probably {day.year}."
    fix = redate(day)
    return Suspicion(kinds.YEAR, booking.entry, odds, message, fix)


def _out_of_order(day: int, earlier: Sequence[int], later: Sequence[int]) -> int:
    return sum(d > day + _DISORDER for d in earlier) + sum(d < day - _DISORDER for d in later)


def _is_alone(day: int, days: Sequence[int]) -> bool:
    """Whether it stands far from all but a stray or two of the ledger's entries."""
    return bisect_left(days, day + _FAR // 2) - bisect_left(days, day - _FAR // 2) <= 2


def _likelier_date(
    booking: Booking, earlier: list[int], later: list[int], days: list[int]
) -> date | None:
    """The same day of the year that its neighbours in the file are of, if it fits in there."""
    day, around, next_to = booking.day, earlier + later, earlier[-2:] + later[:2]
    years = {date.fromordinal(other).year + step for other in next_to for step in (-1, 0, 1)}
    off, distance, better = min(
        (
            _out_of_order(d.toordinal(), earlier, later),
            min(abs(d.toordinal() - n) for n in next_to),
            d,
        )
        for d in (_in_year(booking, year) for year in years if 1 <= year <= date.max.year)
        if d != booking.entry.date
    )
    pace = median(b - a for a, b in pairwise(sorted(around)))
    gain, reach = _out_of_order(day, earlier, later) - off, max(_NEAR, min(pace + 10, 100))
    sides = [any(abs(better.toordinal() - d) <= reach for d in side) for side in (earlier, later)]
    is_stray = min(abs(day - other) for other in earlier[-1:] + later[:1]) > _FAR
    if gain >= 2 and all(sides) and distance <= reach and (is_stray or not off):
        return better
    # At either end of a file or a section, an entry booked late is out of order too.
    has_company = (
        sum(abs(better.toordinal() - d) <= 2 * reach for d in earlier[-3:] + later[:3]) > 1
    )
    fits_closely = has_company and pace <= 35 and distance <= max(2 * pace, 7)
    if fits_closely and gain >= 0 and _is_alone(day, days):
        return better
    return better if fits_closely and gain >= 2 and is_stray else None


def _by_file(case: Case, row: list[Booking], days: list[int]) -> Iterator[tuple[Booking, date]]:
    own = [booking.day for booking in row]
    for at, booking in enumerate(row):
        earlier, later = own[max(at - _SIDE, 0) : at], own[at + 1 : at + 1 + _SIDE]
        around = earlier + later
        if len(around) < 3 or (max(around) - _FAR <= booking.day <= min(around) + _FAR):
            continue
        if sum(abs(booking.day - other) > _FAR for other in around) >= 0.6 * len(around):
            better = _likelier_date(booking, earlier, later, days)
            is_ahead = better and better.toordinal() > max(case.today.toordinal(), *around) + _NEAR
            if (
                better
                and not is_ahead
                and not (booking.day == days[0] and _opens_books(case, booking))
            ):
                # A copy added at the end of a file is out of order as well, but by chance only.
                beside = [abs(better.toordinal() - day) for day in earlier[-1:] + later[:1]]
                if (beside[1:] and max(beside) <= _NEAR) or not _has_twin(case, booking):
                    yield booking, better


def _runs(case: Case, row: list[Booking]) -> Iterator[tuple[Booking, date]]:
    """Several entries in a row, as typed in January, that fit in exactly with another year."""
    jumps = [at for at in range(1, len(row)) if abs(row[at].day - row[at - 1].day) > 2 * _FAR]
    for start, end in pairwise([*jumps, len(row)]):
        run, before, after = row[start:end], row[start - 1], row[end : end + 1]
        years = round((before.day - run[0].day) / 365.25)
        if not 2 <= len(run) <= _RUN or abs(years) != 1 or start < _SIDE:
            continue
        days = [booking.entry.date + relativedelta(years=years) for booking in run]
        order = [before.day, *(day.toordinal() for day in days), *(one.day for one in after)]
        fits = all(-7 <= b - a <= (_NEAR if after else 14) for a, b in pairwise(order))
        # At the end of a file, an old statement may have been added late.
        is_new = after or (years > 0 and days[-1] <= case.today and not _has_twin(case, run[0]))
        if fits and is_new and start - _RUN > max(jumps[: jumps.index(start)], default=-_RUN):
            yield from zip(run, days, strict=True)


def _has_twin(case: Case, booking: Booking) -> bool:
    start = bisect_left(case.bookings, booking.day - 7, key=lambda b: b.entry.date.toordinal())
    end = bisect_left(case.bookings, booking.day + 8, key=lambda b: b.entry.date.toordinal())
    others = (other for other in case.bookings[start:end] if other is not booking)
    return any(other.sums.items() & booking.sums.items() for other in others)


def _opens_books(case: Case, booking: Booking) -> bool:
    return any(case.books.root(account) == "equity" for account in booking.accounts)


def _in_file_order(case: Case) -> Iterator[list[Booking]]:
    for row in grouped(case.bookings, lambda booking: booking.position[0]).values():
        row.sort(key=lambda booking: booking.position)
        rising = sum((b.day > a.day) - (b.day < a.day) for a, b in pairwise(row))
        # In a file that keeps no order, a neighbour tells nothing.
        if sum(abs(b.day - a.day) > _FAR for a, b in pairwise(row)) <= max(0.3 * len(row), 2):
            yield row if rising >= 0 else row[::-1]


def _outside(case: Case, days: list[int]) -> Iterator[tuple[Booking, date, str]]:
    """For entries whose place in the file tells nothing."""
    spare, today = 1 + len(days) // 100, case.today.toordinal()
    first, last = days[spare], days[-1 - spare]
    for booking in case.bookings:
        ahead = booking.day > max(today, last) + _FAR + 30
        if ahead or (booking.day < first - _ABSURD and not _opens_books(case, booking)):
            span = range(date.fromordinal(first).year, date.fromordinal(last).year + 1)
            typed = f"{booking.entry.date.year:04}"
            year = max(span, key=lambda y: (sum(map(str.__eq__, f"{y:04}", typed)), y))
            if _is_alone(booking.day, days):
                where = "in the future" if ahead else "years before the rest of the books"
                yield booking, _in_year(booking, year), f"that is {where}"


def _by_rhythm(series: Series) -> Iterator[tuple[Booking, date]]:
    """A payment too many, a year from one too few."""
    slack, period = series.rhythm.slack, series.period
    due = [day for hole in series.holes() for day in hole.due]
    if not due or period > 100:
        return
    members = sorted(series.members, key=lambda booking: booking.day)
    crowded = [pair for pair in pairwise(members) if pair[1].day - pair[0].day < period / 2]
    strays = [
        (booking,)
        for booking, other in ((members[0], members[1]), (members[-1], members[-2]))
        if abs(booking.day - other.day) > 1.5 * period
    ]
    # Two with one receipt are a duplicate, whatever is missing elsewhere.
    marks = [[user_metadata(booking.entry.meta) for booking in pair] for pair in crowded]
    crowded = [pair for pair, (a, b) in zip(crowded, marks, strict=True) if not a or a != b]
    if len(crowded) > 1 + len(members) // 10:
        return
    for day in due:
        fits = [
            (abs(better.toordinal() - day), index, booking, better)
            for index, booking in enumerate(b for group in crowded + strays for b in group[::-1])
            for year in {date.fromordinal(day + step).year for step in (-9, 9)}
            if abs(year - booking.entry.date.year) == 1
            and abs((better := _in_year(booking, year)).toordinal() - day) <= slack
        ]
        if fits:
            yield min(fits)[2:]


def _is_borne_out(case: Case, booking: Booking, other: date) -> bool:
    """Whether the bank has it where it is booked. One balance for both days cannot tell."""
    first, last = sorted((booking.entry.date, other))
    asserted = (e for e in case.books.of_type(data.Balance) if first < e.date <= last)
    proved = case.proved_in(booking)
    is_noted = any(key in case.proof.running for key in booking.sums if key[0] in proved)
    return is_noted or bool(proved and any(entry.account in proved for entry in asserted))


def check(case: Case) -> Iterator[Suspicion]:
    """Suspects wrong years, and gives those bookings their likely day for later checks."""
    days, moved = sorted(booking.day for booking in case.bookings), set()

    def move(booking: Booking, day: date, suspicion: Suspicion) -> Iterator[Suspicion]:
        if booking not in moved and not _is_borne_out(case, booking, day):
            moved.add(booking)
            booking.day = day.toordinal()
            yield suspicion

    for row in _in_file_order(case):
        place = {booking: at for at, booking in enumerate(row)}
        for booking, day in [*_runs(case, row), *_by_file(case, row, days)]:
            suspicion = _suspicion(booking, day, 50, "it stands among entries of another year")
            suspicion.like = (day.replace(day=1),)
            beside = row[max(place[booking] - 1, 0) : place[booking] + 2]
            suspicion.precedents = case.cite(booking, beside)
            yield from move(booking, day, suspicion)
    for booking, day, reason in list(_outside(case, days)):
        yield from move(booking, day, _suspicion(booking, day, 4, reason))
    for series in series_of(case.bookings, case.conduits):
        for booking, day in list(_by_rhythm(series)):
            reason = f"that is one payment too many, and the one due about {day} is missing"
            suspicion = _suspicion(booking, day, 10, reason)
            suspicion.precedents = case.cite(booking, series.members)
            twins = (b for b in series.members if abs(b.day - booking.day) < series.period / 2)
            suspicion.related = [twin.entry for twin in twins if twin is not booking]
            yield from move(booking, day, suspicion)
