"""IsSup and IsUse: does the query fit the question, and how likely is the answer to be right."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from beancount_rag.ask.judge.attempts import Attempt
from beancount_rag.ask.judge.doubts import doubts
from beancount_rag.ask.judge.features import features
from beancount_rag.ask.parse.parse import Parse
from beancount_rag.ledger.errors import lost_entries
from beancount_rag.models.loading import Models
from beancount_rag.models.scorer import Scorer
from beancount_rag.settings import Settings

SUPPORT = ("none", "partial", "full")
#: The chance of being right from which an answer gets IsUse 2, 3, 4 and 5.
#: See docs/contributing/accuracy.md.
USE_LEVELS = (0.2, 0.5, 0.78, 0.92)
#: The doubts about a reading that is so many times as likely hold for its answer, however reached.
_FAR_LIKELIER = 20
#: The critic's odds are averaged with those of the parser and the linker, which hold up better on
#: unfamiliar books. Theirs are this much too low, as a logarithm.
_HEAD_START = 0.6
_FOUND_IS_ENOUGH = ("exists", "find", "field")


@dataclass(frozen=True)
class Verdict:
    """An attempt with its IsSup and IsUse."""

    attempt: Attempt
    is_sup: str
    is_use: int
    #: The calibrated chance that the answer is right.
    chance: float
    #: The weighted sum by which candidates are ranked.
    score: float = 0.0


def checked(verdict: Verdict, *, by_words: bool) -> Verdict:
    """What code can check is not left to a model's opinion. `by_words`: the index is unfinished."""
    one, is_sup = verdict.attempt, verdict.is_sup
    candidate, log = one.candidate, one.result.log
    if not log.agreed:
        return replace(verdict, is_sup="none", is_use=1)
    is_sup = "partial" if candidate.unused and is_sup == "full" else is_sup
    # What a search by words alone finds is there, but it may not be all that there is.
    may_miss = by_words and (
        one.absent or (log.relevance and candidate.kind not in _FOUND_IS_ENOUGH)
    )
    is_doubted = (
        is_sup != "full" or candidate.caveats or log.doubts or may_miss or lost_entries(one.books)
    )
    return replace(verdict, is_sup=is_sup, is_use=min(verdict.is_use, 3 if is_doubted else 5))


def _is_rel(one: Attempt) -> float:
    """That of its least relevant search. What needs no search is wholly relevant."""
    return min((link.likeness for link in one.candidate.links if link.way == "text"), default=1.0)


def _plainest(verdicts: Sequence[Verdict]) -> Verdict:
    """An odd reading can owe its rank to a likelier one with the same answer, which is shown."""
    best = verdicts[0]
    alike = [own for own in verdicts if own is best or own.attempt.is_answered_by(best.attempt)]
    least = max(own.attempt.candidate.prior for own in alike) / _FAR_LIKELIER
    plain = (own for own in alike if own.attempt.candidate.prior >= least)
    return max(plain, key=lambda own: (own.is_use > 3, own.attempt.candidate.prior))


def chances_of(rows: Sequence[Mapping[str, float]], is_use: Scorer) -> list[float]:
    """The chance that each attempt is right, by its features."""
    learnt = np.diff(np.log(is_use.of_each(rows).clip(1e-3)))[:, 0]
    backing = np.array([row["backing"] for row in rows]) + _HEAD_START
    chances: list[float] = (1 / (1 + np.exp(-(learnt + backing) / 2))).tolist()
    return chances


def judge(
    attempts: Sequence[Attempt],
    parse: Parse,
    models: Models,
    settings: Settings,
    *,
    by_words: bool = False,
) -> list[Verdict]:
    """A verdict on each attempt, the best first."""
    rows = [features(one, attempts, parse) for one in attempts]
    supports = models.scorer("is_sup").of_each(rows)
    chances = chances_of(rows, models.scorer("is_use"))
    verdicts = []
    for one, support, chance in zip(attempts, supports, chances, strict=True):
        caveats = (*one.candidate.caveats, *doubts(one, attempts, parse))
        doubted = replace(one, candidate=replace(one.candidate, caveats=caveats))
        is_use = 1 + sum(chance >= level for level in USE_LEVELS)
        verdict = Verdict(doubted, SUPPORT[support.argmax()], is_use, chance)
        score = (
            settings.weight_rel * _is_rel(one)
            + settings.weight_sup * float(support[2] + support[1] / 2) * one.result.log.agreed
            + settings.weight_use * (2 * chance - 1)
        )
        verdicts.append(replace(checked(verdict, by_words=by_words), score=score))
    verdicts.sort(key=lambda verdict: -verdict.score)
    first = _plainest(verdicts)
    return [first, *(verdict for verdict in verdicts if verdict is not first)]
