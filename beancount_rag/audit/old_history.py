"""One summary in place of a wall of guesses about entries of long ago."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from datetime import date

from beancount_rag.audit.case import Case
from beancount_rag.audit.habits import is_guess
from beancount_rag.audit.suspicion import Suspicion
from beancount_rag.review import kinds
from beancount_rag.text.phrasing import listed

#: So many of the likeliest old guesses stand alone, if they have these odds.
_ALONE, _LIKELY = 20, 3
#: Fewer than this are no wall.
_FEWEST = 3


def _summary(rest: Sequence[Suspicion]) -> Suspicion:
    days = [day for one in rest for day in one.days]
    counts = Counter(one.kind.replace("-", " ") for one in rest).most_common()
    message = (
        f"{len(rest):,} entries from {date.fromordinal(min(days))} to {date.fromordinal(max(days))}"
        " are somewhat unusual, but old and less likely to be wrong:"
        f" {listed([f'{kind} ({count:,})' for kind, count in counts], 12)}."
        " An audit with --min-use 5 lists each. For this one: "
    ) + rest[0].message
    related = [one.entry for one in rest[1:] if one.entry]
    odds = min(rest[0].odds, 1)
    return Suspicion(kinds.OLD, rest[0].entry, odds, message, related=related, is_shared=True)


def summarised(case: Case, suspicions: Sequence[Suspicion]) -> list[Suspicion]:
    """A dismissed guess keeps its place among the likeliest, so dismissing brings up no more."""
    last = case.books.last_day(case.today).toordinal()
    old = [
        one
        for one in suspicions
        if is_guess(one) and (limits := case.tuning.of(one.accounts)).min_use < 5
        if last - max(one.days) > limits.old_days
    ]
    ranked = sorted(old, key=lambda one: (-one.odds, -max(one.days)))
    faint = (one for at, one in enumerate(ranked) if at >= _ALONE or one.odds < _LIKELY)
    rest = [one for one in faint if case.is_shown(one)]
    if len(rest) < _FEWEST or kinds.OLD in case.tuning.general.off:
        return list(suspicions)
    folded = set(rest)
    return [*(one for one in suspicions if one not in folded), _summary(rest)]
