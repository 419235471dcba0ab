"""The user's own say on how a question is to be read."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from beancount_rag.ask.judge.attempts import attempt
from beancount_rag.ask.judge.critic import Verdict
from beancount_rag.ask.judge.reading_keys import number_of
from beancount_rag.errors import CorrectionError
from beancount_rag.planning.candidates import Planner
from beancount_rag.text.periods import Period
from router.query import Condition, Key


@dataclass(frozen=True)
class Correction:
    #: A key of `Answer.readings`, or one of `Answer.reading_keys`.
    choice: int | str = 0
    #: Accounts, with their children, to use in place of the reading's.
    accounts: Sequence[str] = ()
    period: Period | None = None


def choice_of(correction: Correction, keys: Sequence[str]) -> int | None:
    """The number of the chosen reading, or None if it is no longer on offer."""
    if isinstance(correction.choice, str):
        return number_of(correction.choice, keys, any_topic=bool(correction.accounts))
    if not 0 <= correction.choice < len(keys):
        raise CorrectionError(f"This question has no reading number {correction.choice}.")
    return correction.choice


def corrected(correction: Correction, verdict: Verdict, planner: Planner) -> Verdict:
    """The chosen reading with the user's changes. What it means is then no longer in doubt."""
    chosen, books = verdict.attempt.candidate, verdict.attempt.run.books
    intent = chosen.intent
    if unknown := [name for name in correction.accounts if not books.with_children([name])]:
        raise CorrectionError(f"The ledger has no account {unknown[0]}.")
    if correction.accounts:
        # They stand for the words that named accounts, or else for a topic that was searched for.
        replaced = [c for c in intent.topic if c.source == "accounts"]
        replaced = replaced or [c for c in intent.topic if c.source in ("transactions", "postings")]
        keys = frozenset[Key](books.with_children(correction.accounts))
        accounts = Condition("accounts", keys, words=" ".join(c.words for c in replaced))
        intent = replace(intent, topic=(accounts, *(c for c in intent.topic if c not in replaced)))
    if period := correction.period:
        if period.first and period.last and period.first > period.last:
            raise CorrectionError(f"The period ends on {period.last}, before it begins.")
        intent = replace(intent, periods=(period, *intent.periods[1:]))
    standalone = replace(planner, previous=None).candidate(replace(intent, follow="no"))
    redone = attempt(replace(standalone, links=chosen.links, unused=chosen.unused), planner)
    is_sup = "none" if not redone.run.agreed else "partial" if chosen.unused else "full"
    return replace(
        verdict, attempt=redone, is_sup=is_sup, is_use={"none": 1, "partial": 3, "full": 5}[is_sup]
    )
