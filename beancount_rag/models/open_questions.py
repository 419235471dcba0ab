"""Whether a question wants prose rather than a figure, and what about."""

from __future__ import annotations

from dataclasses import replace

import torch
from torch import Tensor, nn

from beancount_rag.models.familiar import Familiar
from beancount_rag.models.labels import FOCUSES, HEADS, ROLES
from beancount_rag.models.reader import STATE_WIDTH, Reading, word_roles
from beancount_rag.text.cues import cues

_HIDDEN = 96
#: Prose where a figure was wanted is the worse mistake.
OPEN = 0.7


def _labels(reading: Reading) -> dict[str, dict[str, float]]:
    """An open question is a lookup, which leans on the one before unless it names something."""
    labels = {head: dict.fromkeys(values, 0.0) | {values[0]: 1.0} for head, values in HEADS.items()}
    labels["kind"] |= {"total": 0.0, "find": 1.0}
    named = reading.spans("topic") or reading.spans("from") or reading.amounts()
    if not named and not reading.dates():
        follows = 0.95 if "refers back" in cues(reading.question.text) else 0.6
        labels["follow"] = {"no": 1 - follows, "yes": follows}
    return labels


class OpenQuestionClassifier(nn.Module):
    """Tells an open question from the reader's token vectors, and tags its words anew."""

    def __init__(self, familiar: Familiar) -> None:
        super().__init__()
        self.familiar = familiar
        self.narrow = nn.Linear(STATE_WIDTH, _HIDDEN)
        self.context = nn.GRU(_HIDDEN, _HIDDEN, batch_first=True, bidirectional=True)
        self.focus = nn.Linear(2 * _HIDDEN, len(FOCUSES))
        self.tagger = nn.Linear(2 * _HIDDEN, len(ROLES))

    def forward(self, states: Tensor) -> tuple[Tensor, Tensor]:
        """The focus and tag logits. Padding would reach the GRU, so lengths must be equal."""
        tokens = self.context(nn.functional.silu(self.narrow(states)))[0]
        return self.focus(tokens.amax(1)), self.tagger(tokens)

    @torch.no_grad()
    def reread(self, reading: Reading, states: Tensor) -> Reading:
        """The reading with a focus and new roles if the question is open, or else as it is."""
        logits, tags = self(states[None])
        chances = logits[0].softmax(0)
        if 1 - chances[0] < OPEN:
            return reading
        roles, role_probability = word_roles(reading.question, tags[0])
        focus = FOCUSES[1 + int(chances[1:].argmax())]
        opened = replace(reading, roles=roles, role_probability=role_probability, focus=focus)
        return replace(opened, labels=_labels(opened))
