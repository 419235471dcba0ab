"""How the product does on whole questions, from its recorded attempts at them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from beancount_rag.ask.judge.critic import USE_LEVELS, chances_of
from beancount_rag.models.scorer import Scorer
from training.critic_labels import Trial


def outcome(trial: Trial, is_use: Scorer) -> str:
    """Right, wrong or withheld, as `benchmarks.accuracy` has them."""
    chances = chances_of([one.features for one in trial.tried], is_use) if trial.tried else []
    best = trial.tried[chances.index(max(chances))] if chances else None
    if (
        best is None
        or best.doubts
        or max(chances) < USE_LEVELS[2]
        or best.features["absent"] > best.features["asks whether"]
    ):
        return "right" if trial.is_unanswerable else "withheld"
    return "right" if best.support == "full" else "wrong"


def outcomes(made: Sequence[Trial], is_use: Scorer) -> dict[str, float]:
    """The share of each outcome, and of the questions for which some attempt was right."""
    counts = Counter(outcome(trial, is_use) for trial in made)
    counts["a right one among the attempts"] = sum(
        trial.is_unanswerable or any(one.support == "full" for one in trial.tried) for trial in made
    )
    return {name: round(count / len(made), 3) for name, count in sorted(counts.items())}
