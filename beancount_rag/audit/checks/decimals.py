"""An amount that its precedents would support if the decimal point stood elsewhere."""

from __future__ import annotations

import math
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from decimal import Decimal
from typing import NamedTuple

from beancount_rag.audit.amounts import Evidence, Expectation, Sample, Sizes
from beancount_rag.audit.case import Case
from beancount_rag.audit.fixes import rescale, times
from beancount_rag.audit.suspicion import FAINT, Suspicion, amount
from beancount_rag.history.bookings import Booking
from beancount_rag.review import kinds
from beancount_rag.text.name_words import Words

#: The prior odds that an amount is this many places too large. Too small is the rarer slip.
PRIORS = {1: 0.015, 2: 0.012, 3: 0.0005, -1: 0.008, -2: 0.005, -3: 0.0001}
#: So many parties with honest outliers for each entry halve the odds.
_TAME = 0.0005
#: Without any, a known party's stray amount counts so many times more.
_TIDY = 2.5
#: The amounts it takes to make a range, and the most that are weighed on each side in time.
_RANGE, _MOST, _SIMILAR = 5, 60, 12


def _precision(case: Case) -> dict[str, int]:
    """The decimals that each currency is usually written with."""
    written = Counter((b.currency, b.number.as_tuple().exponent) for b in case.originals)
    return {currency: -int(exponent) for (currency, exponent), _ in written.most_common()[::-1]}


def _samples(case: Case) -> dict[Booking, list[Sample]]:
    places, found = _precision(case), {}
    for booking in case.originals:
        keys = [key for key in booking.sums if key[0] in booking.flows or key[0] == booking.account]
        found[booking] = [
            Sample.of(booking, *key, places.get(key[1], 2))
            for key in keys
            if booking.sums[key] and (key[0] in booking.flows or key[1] == booking.currency)
        ]
    return found


def _levels(sample: Sample) -> list[Hashable]:
    """From the whole ledger down to the same wording."""
    booking = sample.booking
    account = sample.currency, sample.account, "" if booking.flows else booking.source
    party = account, booking.party
    return [sample.currency, account, party, (party, booking.narration)]


def _is_within_range(sample: Sample, sizes: list[float], spare: int) -> bool:
    """The `spare` most extreme other amounts are passed over: they may be slips too."""
    below = bisect_right(sizes, sample.size + 0.2) - 1
    above = len(sizes) - bisect_left(sizes, sample.size - 0.2) - 1
    return min(below, above) > spare and sample.zeros >= 0


def _is_fixed_price_shifted(sample: Sample, wording: list[Sample]) -> bool:
    prices = [other.cents for other in _around(sample, wording)]
    shifted = max(prices.count(sample.cents * factor) for factor in (0.01, 0.1, 10, 100))
    return shifted >= max(2, len(prices) / 2)


def _is_ordinary(
    sample: Sample, levels: list[Hashable], groups: dict[Hashable, list[Sample]], sizes: Sizes
) -> bool:
    """Within the range of the narrowest level that has one. A slip that lands there is lost."""
    _, account, party, wording = levels
    if len(groups[party]) == 1:
        return _is_within_range(sample, sizes[account], len(groups[account]) // 8)
    level = wording if len(groups[wording]) >= _RANGE else party
    is_within = _is_within_range(sample, sizes[level], int(len(groups[level]) >= 3 * _RANGE))
    return is_within and (level is wording or not _is_fixed_price_shifted(sample, groups[wording]))


def _is_borne_out(case: Case, sample: Sample) -> bool:
    """By the bank, unless a posting that Beancount works out has made up for the slip."""
    proved = case.proved_in(sample.booking)
    rest = (leg for leg in sample.booking.legs if leg.account not in {*proved, sample.account})
    return bool(proved) and not any("__automatic__" in (leg.posting.meta or ()) for leg in rest)


def _around(sample: Sample, samples: list[Sample]) -> list[Sample]:
    at = bisect_left(samples, sample.booking.day, key=lambda other: other.booking.day)
    return samples[max(at - _MOST, 0) : at + _MOST]


def _evidence(
    case: Case,
    sample: Sample,
    groups: list[list[Sample]],
) -> Evidence:
    booking = sample.booking
    ledger, account, party, wording = (_around(sample, group) for group in groups)
    others = {other.booking: other for other in account if other.booking.party != booking.party}
    similar = [(others[other], is_rel) for other, is_rel in case.like(booking, [*others]) if is_rel]
    return Evidence(
        [other for other in ledger if other is not sample],
        [*others.values()],
        similar[:_SIMILAR],
        [other for other in party if other.booking.narration != booking.narration],
        [other for other in wording if other is not sample],
    )


def _suspicion(case: Case, sample: Sample, shift: int, odds: float, seen: Evidence) -> Suspicion:
    booking, factor = sample.booking, Decimal(10) ** -shift
    number = booking.sums[sample.account, sample.currency]
    own = seen.wording or seen.party
    peers = own or [other for other, _ in seen.similar] or seen.account
    sizes = sorted(abs(o.booking.sums[o.account, o.currency]) for o in peers)
    low, high = sizes[len(sizes) // 10], sizes[-1 - len(sizes) // 10]
    usual = amount(high, sample.currency)
    usual = usual if low == high else f"{low:,f} to {usual}"
    whose = f"{booking.name} is" if own else f"similar entries in {sample.account} are"
    better = amount(times(number, factor), sample.currency)
    where = f" to {sample.account}" if len(booking.flows) > 1 else ""
    message = (
        f"{amount(number, sample.currency)}{where} may be {better} with a slipped decimal point:"
        f" {whose} usually {usual}."
    )
    fix = rescale(booking, sample.account, factor, f"Change the amount to {better}")
    if booking in case.receipted and abs(number * factor) not in sizes:
        message, fix = f"{message} Its receipt will tell.", None
    elif case.proved_in(booking):
        fix = None
    cited = case.cite(booking, (other.booking for other in peers)) if odds >= 0.25 else []
    key, way = (booking.party, sample.account, shift), "party" if own else "account"
    return Suspicion(kinds.DECIMAL, booking.entry, odds, message, fix, cited, like=key, way=way)


class _Verdict(NamedTuple):
    odds: float
    shift: int
    sample: Sample
    seen: Evidence
    #: Far from its party's other amounts, with last digits that no slip would leave.
    is_outlier: bool


def _is_round(sample: Sample) -> bool:
    return len(f"{sample.cents:.0f}".strip("0")) == 1


def _verdict(sample: Sample, seen: Evidence) -> _Verdict:
    expected, booking = Expectation(seen), sample.booking
    honest = expected.chance(sample, 0)
    odds = {
        shift: prior * expected.chance(sample, shift) / honest for shift, prior in PRIORS.items()
    }
    # Only a shift that brings it back among the party's own amounts is a likely slip.
    own = [other.size for other in seen.party + seen.wording]
    for shift in odds if len(own) >= 3 else ():
        odds[shift] *= 1 if min(own) - 0.2 <= sample.size - shift <= max(own) + 0.2 else 0.3
    is_main, known = sample.account == booking.account, len(seen.party + seen.wording)
    weight = 1 if is_main and booking.flows else 0.3
    # A trade is as large as there is money for, and its units and price check each other.
    weight *= 0.02 if any(leg.posting.cost for leg in booking.legs) else 1
    # A sum such as 2,000 was chosen: the more so if the party's are never so round, or if others
    # are paid as much for the same thing.
    if _is_round(sample) and known:
        weight *= min(0.03 + 3 * sum(map(_is_round, seen.party + seen.wording)) / known, 1)
        is_varied = len({other.cents for other in seen.party + seen.wording}) > known / 2
        as_much = sum(abs(other.size - sample.size) < 0.5 for other in seen.account)
        weight *= 0.02 if is_varied and as_much >= 2 else 1
    smaller = max(expected.density(sample, shift) for shift in (1, 2))
    is_outlier = known >= 3 and not sample.zeros and smaller > 10 * expected.density(sample, 0)
    shift = max(odds, key=lambda shift: odds[shift])
    return _Verdict(weight * math.fsum(odds.values()), shift, sample, seen, is_outlier)


def _verdicts(case: Case) -> Iterator[_Verdict]:
    of_booking = _samples(case)
    groups: dict[Hashable, list[Sample]] = defaultdict(list)
    levels_of = {sample: _levels(sample) for samples in of_booking.values() for sample in samples}
    for sample, levels in levels_of.items():
        for level in levels:
            groups[level].append(sample)
    sizes, equity = Sizes(groups), case.books.under("equity")
    for sample, levels in levels_of.items():
        booking = sample.booking
        if _is_ordinary(sample, levels, groups, sizes) or _is_borne_out(case, sample):
            continue
        is_main = sample.account == booking.account and booking.flows
        if (is_main or len(groups[levels[2]]) >= 4) and equity.isdisjoint(booking.accounts):
            seen = _evidence(case, sample, [groups[level] for level in levels])
            if len(seen.account) + 2 * len(seen.party + seen.wording) >= 2:
                yield _verdict(sample, seen)


def check(case: Case) -> Iterator[Suspicion]:
    """Suspects at most one amount of each entry: that with the highest odds."""
    outliers, best = set[Words](), dict[Booking, _Verdict]()
    for verdict in _verdicts(case):
        booking = verdict.sample.booking
        if verdict.is_outlier:
            outliers.add(booking.party)
        if verdict.odds >= (best[booking].odds if booking in best else FAINT):
            best[booking] = verdict
    # Where amounts often stray for honest reasons, one more proves less.
    wild = 1 + max(len(outliers) - 1, 0) / len(case.originals) / _TAME
    for verdict in best.values():
        known = len(verdict.seen.party + verdict.seen.wording)
        # Ten times a poorly known amount is the easiest to come by honestly.
        is_known = known >= 4 and verdict.sample.booking.party
        odds = verdict.odds / wild ** (0.4 if is_known or verdict.shift >= 2 else 2)
        if is_known and verdict.sample.booking.flows:
            odds *= max(_TIDY / wild**2, 1)
        odds *= 0.1 if case.conduits.is_anyone(verdict.sample.booking) else 1
        if odds >= FAINT:
            yield _suspicion(case, verdict.sample, verdict.shift, odds, verdict.seen)
