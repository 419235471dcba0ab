"""The ways in which a number is mistyped."""

from __future__ import annotations

from decimal import Decimal
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

_SHIFTS = {1: 0.04, 2: 0.04, 3: 0.005, -1: 0.02, -2: 0.015, -3: 0.002}


class Slip(NamedTuple):
    """One way to mistype a number."""

    #: As in "should be 61.14, with two digits swapped".
    words: str
    #: Of just this slip, given that an entry has some mistake.
    chance: float


def slip_of(typed: Decimal, true: Decimal) -> Slip | None:
    """The one slip of the finger that makes `typed` of `true`, if there is one."""
    if not typed or not true or typed == true:
        return None
    if typed == -true:
        return Slip("the sign reversed", 0.12)
    if typed * true < 0:
        return None
    for shift, chance in _SHIFTS.items():
        if typed == true.scaleb(shift):
            return Slip("the decimal point moved", chance)
    places = -min(int(number.as_tuple().exponent) for number in (typed, true))
    one, other = (f"{abs(number):.{max(places, 0)}f}".replace(".", "") for number in (typed, true))
    digits = len(other)
    if len(one) != digits:
        if Levenshtein.distance(one, other) > 1:
            return None
        if len(one) < digits:
            return Slip("a digit left out", 0.06 / digits)
        return Slip("a digit too many", 0.01 / digits)
    differing = [at for at in range(digits) if one[at] != other[at]]
    if len(differing) == 1:
        is_next_key = abs(int(one[differing[0]]) - int(other[differing[0]])) in (1, 3)
        return Slip("one digit mistyped", (0.03 if is_next_key else 0.015) / digits)
    apart = differing[-1] - differing[0]
    if len(differing) == 2 and apart <= 2 and sorted(one) == sorted(other):
        return Slip("two digits swapped", (0.15 if apart == 1 else 0.02) / (digits - 1))
    return None
