"""The reflection tokens, and a segment as it was written."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from beancount_rag.ask.tell.prose.phrasebook import Words
from beancount_rag.settings import Settings

RETRIEVE = ("[No Retrieval]", "[Retrieval]")
IS_REL = ("[Irrelevant]", "[Relevant]")
IS_SUP = ("[No support]", "[Partially supported]", "[Fully supported]")
IS_USE = tuple(f"[Utility:{level}]" for level in range(1, 6))
REFLECTIONS = (*RETRIEVE, *IS_REL, *IS_SUP, *IS_USE)


def likeliest(chances: Sequence[float]) -> int:
    """The index of the highest probability."""
    return max(range(len(chances)), key=chances.__getitem__)


@dataclass(frozen=True)
class Segment:
    """A sentence, with the probabilities of its reflection tokens."""

    words: Words
    #: The probabilities within each group of tokens.
    is_rel: Sequence[float]
    is_sup: Sequence[float]
    is_use: Sequence[float]

    def score(self, settings: Settings) -> float:
        """The weighted sum by which segments are ranked."""
        usefulness = sum(chance * (level / 2 - 1) for level, chance in enumerate(self.is_use))
        return (
            settings.weight_rel * self.is_rel[1]
            + settings.weight_sup * (self.is_sup[2] + self.is_sup[1] / 2)
            + settings.weight_use * usefulness
        )
