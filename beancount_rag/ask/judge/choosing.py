"""Which reading is shown: the user's choice, else the one confirmed in review, else the best."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from beancount_rag.ask.judge.corrections import Correction, choice_of, corrected
from beancount_rag.ask.judge.critic import Verdict
from beancount_rag.ask.judge.reading_keys import reading_keys
from beancount_rag.planning.candidates import Planner

READING_GONE = "The reading that was picked is no longer on offer, so the best one is shown."
AS_REVIEWED = "Read as it was confirmed in the review queue."


@dataclass(frozen=True)
class Chosen:
    verdict: Verdict
    number: int
    keys: Sequence[str]
    #: Of the reading as it was offered: a corrected one has the conversation filled in.
    follows: bool
    is_corrected: bool = False
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()


def _still_applies(remembered: Correction, verdict: Verdict, best: Verdict) -> bool:
    if remembered.accounts:
        return all(best.attempt.run.books.with_children([name]) for name in remembered.accounts)
    # "There is no such thing" was confirmed of the ledger as it was then.
    return not verdict.attempt.absent or bool(best.attempt.absent) or best.is_use <= 3


def choose(
    verdicts: Sequence[Verdict],
    planner: Planner,
    correction: Correction | None,
    remembered: Correction | None,
) -> Chosen:
    keys = reading_keys(verdicts, planner)

    def reading(number: int, changes: Correction | None) -> Chosen:
        verdict = verdicts[number]
        follows = verdict.attempt.candidate.said.follow == "yes"
        verdict = corrected(changes, verdict, planner) if changes else verdict
        return Chosen(verdict, number, keys, follows, is_corrected=bool(changes))

    known = choice_of(remembered, keys) if remembered else None
    if remembered and known is not None:
        known = known if _still_applies(remembered, verdicts[known], verdicts[0]) else None
    if correction:
        edits = correction if correction.accounts or correction.period else None
        if remembered and known is not None and edits and edits.choice == 0:
            # The user edits the reading that they were shown.
            accounts, period = (
                edits.accounts or remembered.accounts,
                edits.period or remembered.period,
            )
            return reading(known, replace(edits, accounts=accounts, period=period))
        if (number := choice_of(correction, keys)) is None:
            return replace(reading(0, edits), warnings=(READING_GONE,))
        return reading(number, correction)
    if known is None:
        return reading(0, None)
    chosen = reading(known, remembered)
    # The reviewer has seen which words it leaves unused. A wrong sum is not theirs to overrule.
    is_use = 5 if chosen.verdict.attempt.run.agreed else chosen.verdict.is_use
    return replace(chosen, verdict=replace(chosen.verdict, is_use=is_use), notes=(AS_REVIEWED,))
