"""The reader: heads for what is asked, and a tagger for the part each word plays."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import groupby

import numpy as np
import torch
from torch import Tensor, nn

from beancount_rag.models.encoder import WIDTH, States
from beancount_rag.models.familiar import FAMILIAR_HINTS, Familiar
from beancount_rag.models.labels import HEADS, ROLES
from beancount_rag.models.question import FLOW_HINTS, HINTS, Question
from beancount_rag.models.tower import Tower
from beancount_rag.text.amounts import AmountMention
from beancount_rag.text.dates import DateMention
from beancount_rag.text.words import is_cjk, is_filler, is_grammar

#: How sure the tagger must be that a word has no role. Passing over one that matters is worse than
#: trying to link one that does not, the more so if an income or expense account bears it.
_PASSED_OVER, _ACCOUNT_PASSED_OVER = 0.6, 0.975
_INSIDE, _DIRECTIONS = 0.8, ("to", "into", "from")
_PARTICLES = ("out", "up", "in", "off", "away")
STATE_WIDTH = 2 * WIDTH + HINTS + FAMILIAR_HINTS


@dataclass(frozen=True)
class Span:
    """An unbroken run of words with one role."""

    role: str
    text: str
    start: int
    end: int
    #: The chance that its words have a role at all.
    sureness: float


@dataclass(frozen=True)
class Reading:
    """The reader's output for a question: its labels, and each word's role."""

    question: Question
    #: The probability of each value of each head.
    labels: dict[str, dict[str, float]]
    #: Each word's role, and the probability of that.
    roles: list[tuple[str, float]]
    #: For each word, the chance that it has any role.
    role_probability: list[float]
    #: What an open question is after.
    focus: str | None = None

    @property
    def is_off_topic(self) -> bool:
        return self.labels["kind"]["off"] > 0.6

    def spans(self, role: str) -> list[Span]:
        """The unbroken runs of words with this role. Dates and amounts are never part of one."""
        spans, words = [], self.question.words

        def has_role(index: int) -> bool:
            mention = words[index].mention
            maskless = mention is None or (isinstance(mention, AmountMention) and mention.bare)
            own, chance = self.roles[index]
            # A doubtful "to" stands between two names rather than inside one.
            parts = chance < _INSIDE and words[index].text.lower() in _DIRECTIONS
            return maskless and own == role and not parts

        for wanted, run in groupby(range(len(words)), has_role):
            indices = list(run)
            # A lone Chinese character may be half of the word beside it.
            kept = [
                i
                for i in indices
                if not is_grammar(words[i].text) or (is_cjk(words[i].text) and indices[1:])
            ]
            if wanted and kept:
                # "Eating out" is not "eating".
                last = kept[-1] + (
                    kept[-1] + 1 in indices and words[kept[-1] + 1].text.lower() in _PARTICLES
                )
                start, end = words[kept[0]].start, words[last].end
                sureness = max(self.role_probability[index] for index in kept)
                spans.append(Span(role, self.question.text[start:end], start, end, sureness))
        return spans

    def words(self, role: str) -> str:
        """The words with this role, joined by spaces."""
        return " ".join(span.text for span in self.spans(role))

    def dates(self, *, excluded: bool = False) -> list[DateMention]:
        """The dates that the question asks for, or those that it leaves out."""
        return [
            word.mention
            for word, (role, _) in zip(self.question.words, self.roles, strict=True)
            if isinstance(word.mention, DateMention) and (role == "not") == excluded
        ]

    def amounts(self) -> list[AmountMention]:
        """The amounts, without bare numbers that are a row count or part of a name."""
        return [
            word.mention
            for word, (role, _) in zip(self.question.words, self.roles, strict=True)
            if isinstance(word.mention, AmountMention) and (role == "none" or not word.mention.bare)
        ]

    def sureness(self, *, tagged: bool) -> float:
        """The least sure role among the meaningful words that have one, or that have none."""
        return min(
            (
                probability
                for word, (role, probability) in zip(self.question.words, self.roles, strict=True)
                if (role != "none") == tagged and not word.mention and not is_filler(word.text)
            ),
            default=1.0,
        )


def word_roles(question: Question, tags: Tensor) -> tuple[list[tuple[str, float]], list[float]]:
    """`Reading.roles` and `Reading.role_probability`, from a tagger's logits."""
    by_token, hints = tags.softmax(1).numpy(), question.hints.numpy()
    roles, role_probability = [], []
    for tokens in question.tokens:
        # A word past the encoder's reach was not read, so nothing is sure about it.
        chances = by_token[tokens].mean(0) if tokens else np.zeros(len(ROLES))
        is_account = bool(tokens) and float(hints[tokens[-1], FLOW_HINTS].max()) == 1
        has_role = 0 < chances[0] < (_ACCOUNT_PASSED_OVER if is_account else _PASSED_OVER)
        best = int(chances[1:].argmax()) + 1 if has_role else 0
        roles.append((ROLES[best], float(chances[best])))
        role_probability.append(max(1 - float(chances[0]), 0.6 * is_account))
    return roles, role_probability


class Reader(Tower):
    """Labels a question and tags its words, from the encoder's lower layers."""

    def __init__(self, familiar: Familiar) -> None:
        heads = {head: len(values) for head, values in HEADS.items()}
        super().__init__(heads, HINTS + FAMILIAR_HINTS, depth=3)
        self.familiar = familiar
        self.tagger = nn.Linear(WIDTH, len(ROLES))
        # Each head attends to its own words: one "cheapest" must outweigh a long sentence.
        self.attention = nn.Linear(WIDTH, len(HEADS))

    def forward(self, states: States, hints: Tensor) -> tuple[dict[str, Tensor], Tensor, Tensor]:
        """Each head's logits, each token's tag logits, and its vector."""
        vectors = self.encode(states, hints).vectors
        weights = self.attention(vectors).masked_fill(states.padding[..., None], -1e4)
        pooled = weights.softmax(1).transpose(1, 2) @ vectors
        logits = {name: head(pooled[:, i]) for i, (name, head) in enumerate(self.heads.items())}
        return logits, self.tagger(vectors), vectors

    @torch.no_grad()
    def read(self, question: Question, states: States) -> tuple[Reading, Tensor]:
        """The reading, and all that is known of each token."""
        hints = self.familiar.hints(question)
        logits, tags, vectors = self(states, hints[None])
        labels = {
            head: dict(zip(values, logits[head][0].softmax(0).tolist(), strict=True))
            for head, values in HEADS.items()
        }
        known = torch.cat([states.vectors[0], vectors[0], hints], dim=1)
        return Reading(question, labels, *word_roles(question, tags[0])), known
