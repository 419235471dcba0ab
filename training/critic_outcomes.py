"""How the product does on whole questions, from its recorded attempts at them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from beancount_rag.ask.judge.critic import USE_LEVELS
from beancount_rag.models.scorer import Scorer
from training.critic_labels import Trial


def outcome(trial: Trial, is_use: Scorer) -> str:
    """Right, wrong or withheld, as `benchmarks.accuracy` has them."""
    chances = is_use.of_each([one.features for one in trial.tried])[:, 1] if trial.tried else None
    best = None if chances is None else trial.tried[int(chances.argmax())]
    if (
        best is None
        or chances is None
        or best.is_doubted
        or chances.max() < USE_LEVELS[2]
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
