"""Which words are known to frame a question, and which to name a thing."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

import torch
from torch import Tensor

from beancount_rag.models.question import Question, Word
from beancount_rag.text.thesaurus import slots_of
from beancount_rag.text.words import fold, is_filler

FAMILIAR_HINTS = 2


class Familiar:
    """The words that questions in training have without a role, such as "spend"."""

    def __init__(self, framing: Iterable[str] = ()) -> None:
        self._framing = frozenset(framing)

    @classmethod
    def load(cls, *paths: Path) -> Familiar:
        return cls(word for path in paths for word in path.read_text(encoding="utf-8").split())

    def without(self, other: Familiar) -> Familiar:
        """The words that `other` lacks."""
        return Familiar(self._framing - other._framing)

    def save(self, path: Path) -> None:
        path.write_text("\n".join(sorted(self._framing)) + "\n", encoding="utf-8")

    def is_strange(self, word: Word) -> bool:
        """Whether a word is no date, amount, filler or known framing word."""
        return not (word.mention or is_filler(word.text) or fold(word.text) in self._framing)

    def hints(self, question: Question) -> Tensor:
        """The question's own hints, and for each token: is it strange, is it in the thesaurus?"""
        known = [
            [self.is_strange(w), not w.mention and any(s.senses for s in slots_of(w.text))]
            for w in question.words
        ]
        rows = [[False, False] if owner is None else known[owner] for owner in question.owners]
        return torch.cat([question.hints, torch.tensor(rows, dtype=torch.float32)], dim=1)
