"""Books each likely reading, and prefers the one that suits both the tagger and the ledger."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from beancount_rag.errors import DraftError
from beancount_rag.propose.draft import MissingError
from beancount_rag.propose.judging import Case
from beancount_rag.propose.sentences.linking import Booked
from beancount_rag.propose.sentences.reading import Reading
from beancount_rag.propose.sentences.statement import Statement

#: What is left of a reading's odds by each oddity, and by a question that a true one may raise.
_ODD = 0.08
_ASKED = {"paid-from": 0.5, "owed-on": 0.4, "account": 0.4, "date": 0.3, "amount": 0.15}
#: A reading that gives another entry is a doubt from these odds: of another class, or tag.
_OTHER_CLASS, _OTHER_TAG = 0.18, 0.3
_STEPS = 3
_MEANS = {
    "noted": "a payment",
    "spent": "a payment",
    "received": "money that came in",
    "refund": "a refund",
    "moved": "a transfer",
    "withdrew": "a withdrawal",
    "deposited": "a deposit",
    "invoiced": "an invoice that you sent",
    "billed": "a bill that is unpaid",
    "lent": "a loan that you gave",
    "borrowed": "a debt of yours",
    "collected": "a loan that was paid back",
    "repaid": "a debt that you paid back",
    "bought": "a trade",
    "sold": "a trade",
}


@dataclass
class Attempt:
    """What comes of booking one reading: a statement and its postings, or an error."""

    reading: Reading
    case: Case = field(default_factory=Case)
    #: Doubts that make the reading no less likely, such as words that no entry can express.
    limits: Case = field(default_factory=Case)
    result: tuple[Statement, Booked] | DraftError = field(default_factory=DraftError)

    @property
    def weight(self) -> float:
        """Its odds, less for all that is odd about its entry or missing from it."""
        fits = [_ODD] * len(self.case.doubts[:2])
        fits += {_ASKED[need.what] for need in self.case.needs}
        if isinstance(self.result, MissingError):
            what = self.result.need.what
            fits.append(_ASKED[what] if what in ("paid-from", "owed-on") else _ASKED[what] / 3)
        elif isinstance(self.result, DraftError):
            fits.append(_ODD)
        return self.reading.odds * min(fits, default=1.0) * (0.5 if fits[1:] else 1)

    @property
    def outcome(self) -> object:
        """What two attempts must share to agree."""
        if isinstance(self.result, DraftError):
            return None
        (said, booked), is_limited = self.result, bool(self.limits.doubts or self.limits.needs)
        return said.day, {(p.account, p.units) for p in booked.postings}, is_limited


def _doubt(best: Attempt, rival: Attempt) -> str | None:
    is_class = rival.reading.kind != best.reading.kind
    least = _OTHER_CLASS if is_class else _OTHER_TAG
    if rival.outcome == best.outcome or rival.weight < least * best.weight:
        return None
    if is_class:
        return f"It may also mean {_MEANS[rival.reading.kind]}."
    return f"It is not clear what “{rival.reading.differing or best.reading.differing}” means here."


def weighed(
    first: Reading,
    rivals_of: Callable[[Reading], Iterable[Reading]],
    attempt: Callable[[Reading], Attempt],
) -> tuple[Attempt, list[str]]:
    """The weightiest attempt within a few changes of `first`, and the doubts that others raise."""
    best = attempt(first)
    tried = {(first.kind, *first.tagged.tags): best}
    for _ in range(_STEPS):
        for rival in rivals_of(best.reading):
            key = rival.kind, *rival.tagged.tags
            if key not in tried and rival.odds >= _OTHER_CLASS * best.weight:
                tried[key] = attempt(rival)
        # Leaving out the words that do not fit would make any sentence fit.
        fair = (
            one for one in tried.values() if one is best or not (one.reading.drops and best.outcome)
        )
        if (top := max(fair, key=lambda one: one.weight)) is best:
            break
        best = top
    doubts = (_doubt(best, rival) for rival in tried.values())
    return best, [*filter(None, doubts)] if best.outcome else []
