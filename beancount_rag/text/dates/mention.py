"""What the date reader returns."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from beancount_rag.text.periods import Grain, Period


@dataclass(frozen=True)
class DateMention:
    """A period and where the text states it, prepositions included."""

    start: int
    end: int
    # None for an impossible date, and for one that only `earlier` or `later` can place.
    period: Period | None
    # The two ends of a range such as "from 2016 to 2017".
    parts: tuple[Period, ...] = ()
    # Other honest readings, as of 03/04/2025.
    alternatives: tuple[Period, ...] = ()
    # The step from another period in view: "the year before", "the following month".
    earlier: Grain | Literal["period"] | None = None
    later: Grain | None = None
    # False when the year was inferred, as for "March".
    year_given: bool = True
    # An alternative comes of swapping day and month, and so is as likely as `period`.
    swappable: bool = False
