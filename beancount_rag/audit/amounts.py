"""What amounts an entry's precedents lead one to expect: their size, roundness and fixed prices."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from beancount_rag.history.bookings import Booking

#: Of amounts that end in no zero, in one, two, three and more, where nothing else is known.
_ROUNDNESS = np.array([0.5, 0.12, 0.17, 0.12, 0.09])
_MOST_ZEROS = len(_ROUNDNESS) - 1
#: The chance of more decimals than the currency usually has.
_TOO_FINE = 0.001
#: The least chance of an amount of one significant digit, and of two.
_ROUND_SUMS = {0: 0.3, 1: 0.3, 2: 0.15}
_SHIFTS = np.arange(-3, 4)


@dataclass(slots=True, eq=False)
class Sample:
    """What one entry posted to one account, by its size and its roundness."""

    booking: Booking
    account: str
    currency: str
    #: In the currency's usual smallest unit, and the decimal logarithm of that.
    cents: float
    size: float
    #: At the end of `cents`, or -1 if that is not whole.
    zeros: int

    @classmethod
    def of(cls, booking: Booking, account: str, currency: str, places: int) -> Sample:
        """The sample of a posting. `places` are the decimals that its currency usually has."""
        cents = abs(booking.sums[account, currency]).scaleb(places)
        zeros = max(min(int(cents.normalize().as_tuple().exponent), _MOST_ZEROS), -1)
        return cls(booking, account, currency, float(cents), math.log10(cents), zeros)


class Sizes(dict[Hashable, list[float]]):
    """Each group's sizes in order, sorted when first asked for."""

    def __init__(self, groups: Mapping[Hashable, Sequence[Sample]]) -> None:
        self._groups = groups

    def __missing__(self, key: Hashable) -> list[float]:
        self[key] = sorted(sample.size for sample in self._groups[key])
        return self[key]


class Evidence(NamedTuple):
    """Other amounts, from the least relevant to the most."""

    ledger: list[Sample]
    account: list[Sample]
    similar: list[tuple[Sample, float]]
    party: list[Sample]
    wording: list[Sample]


def _density(
    at: NDArray[np.float64], sizes: list[float], weights: list[float]
) -> NDArray[np.float64]:
    """A sum of heavy-tailed bumps, the wider the fewer and the more scattered the sizes are."""
    points, count = np.array(sizes), sum(weights)
    ordered = sorted(sizes)
    spread = (ordered[-1 - len(sizes) // 4] - ordered[len(sizes) // 4]) / 1.35
    width = math.sqrt((0.06 + count**0.6 * spread**2) / (count + 0.5) + 0.004)
    bumps = 0.38 / width * (1 + ((at[:, None] - points) / width) ** 2 / 5) ** -3
    summed: NDArray[np.float64] = bumps @ np.array(weights)
    return summed


def _by_voice(samples: list[Sample], voices: Sequence[Hashable]) -> list[tuple[Sample, float]]:
    """Fifty rents say little more about another landlord than one does."""
    counts = Counter(voices)
    return [(s, counts[voice] ** -0.7) for s, voice in zip(samples, voices, strict=True)]


class Expectation:
    """The amounts to expect. Each level of the evidence refines the one before."""

    def __init__(self, seen: Evidence) -> None:
        self._levels = [
            (_by_voice(seen.ledger, [s.booking.party for s in seen.ledger]), 3.0),
            (_by_voice(seen.account, [s.booking.party for s in seen.account]), 1.5),
            ([(sample, is_rel**2 / 2) for sample, is_rel in seen.similar], 1.5),
            (_by_voice(seen.party, [s.booking.narration for s in seen.party]), 0.7),
            ([(sample, 1.0) for sample in seen.wording], 0.25),
        ]
        self._own = [sample.cents for sample in seen.wording or seen.party]
        repeated = len(self._own) - len(set(self._own))
        #: The chance that the next amount is one that was seen before.
        self._repeats = (repeated + 0.3) / (len(self._own) + 1) if self._own else 0.0
        self._densities: dict[int, float] = {}
        # The last place holds the amounts that are too fine, which index -1 finds.
        self._roundness = np.append(_ROUNDNESS, _TOO_FINE)
        for samples, doubt in self._levels:
            counts = np.zeros_like(self._roundness)
            for sample, weight in samples:
                counts[sample.zeros] += weight
            self._roundness = (counts + 3 * doubt * self._roundness) / (counts.sum() + 3 * doubt)

    def density(self, sample: Sample, shift: int) -> float:
        """How usual the sample's size would be, were it `shift` places smaller."""
        if not self._densities:
            at = sample.size - _SHIFTS.astype(np.float64)
            density = np.full(len(at), 0.15)
            for samples, doubt in self._levels:
                if samples:
                    weights = [weight for _, weight in samples]
                    bumps = _density(at, [other.size for other, _ in samples], weights)
                    density = (bumps + doubt * density) / (sum(weights) + doubt)
            self._densities = dict(zip(_SHIFTS.tolist(), density.tolist(), strict=True))
        return self._densities[shift]

    def _shifted_roundness(self, zeros: int, shift: int) -> float:
        """The chance of ending in so many zeros once the point has moved."""
        # A few precedents say little of how round the true amount was.
        shares = 0.75 * self._roundness + 0.25 * np.append(_ROUNDNESS, _TOO_FINE)
        ends = [min(before + shift, _MOST_ZEROS) for before in (*range(_MOST_ZEROS + 1), -1)]
        # What became too fine is as often rounded as not.
        chance = sum(
            share * ((end == zeros) if end >= 0 else 0.5 * (zeros <= 0))
            for share, end in zip(shares.tolist(), ends, strict=True)
        )
        return float(chance + 0.02 * shares[zeros])

    def chance(self, sample: Sample, shift: int) -> float:
        """The chance of this very amount, if it was written `shift` places too large."""
        if shift:
            roundness = self._shifted_roundness(sample.zeros, shift)
        else:
            # Whatever the habit, an unusual sum is often a round one.
            digits = int(sample.size + 1e-9) + 1 - sample.zeros
            roundness = max(
                self._roundness[sample.zeros], _ROUND_SUMS.get(digits, 0) * (sample.zeros > 1)
            )
        grain = min(10.0**sample.zeros / (sample.cents * math.log(10)), 1)
        fresh = self.density(sample, shift) * float(roundness) * grain
        slack = 0.51 if shift < 0 else 1e-6
        same: float = sum(abs(cents * 10.0**shift - sample.cents) <= slack for cents in self._own)
        # Among many equal prices, one other amount like this one may be the same slip.
        if not shift and same == 1 and len(self._own) >= 8:
            same = 0.02
        return self._repeats * same / max(len(self._own), 1) + (1 - self._repeats) * fresh
