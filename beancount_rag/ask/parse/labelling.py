"""The reader's heads taken together: which combinations of labels a question may have."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any

from beancount_rag.ask.parse.parse import Parse, heads_for
from beancount_rag.models.labels import HEADS
from beancount_rag.models.reader import Reading
from beancount_rag.text.cues import cues
from beancount_rag.text.words import is_grammar


@dataclass(frozen=True)
class Labelling:
    """The chances of a question's labels."""

    reading: Reading
    in_conversation: bool
    #: Whether its topic is likeliest a commodity.
    is_about_a_holding: bool

    @cached_property
    def cues(self) -> frozenset[str]:
        return cues(self.reading.question.text)

    @cached_property
    def _is_only_a_value(self) -> bool:
        """Whether it is a date or a threshold alone, such as "in 2024", which asks nothing new."""
        words = self.reading.question.words
        rest = [word for word in words if not word.mention and any(map(str.isalnum, word.text))]
        is_led_in = all(word is words[0] and is_grammar(word.text) for word in rest)
        has_value = bool(self.reading.dates() or self.reading.amounts())
        return self.in_conversation and is_led_in and has_value

    def _follows(self) -> float:
        """Most questions in training stood alone. In a conversation, far more lean on the last."""
        reading = self.reading
        if not self.in_conversation:
            return 0.0
        if self._is_only_a_value:
            return 1.0
        bare = not reading.spans("topic")
        odds = reading.labels["follow"]["yes"] / (reading.labels["follow"]["no"] + 1e-6)
        odds *= (3 if bare else 1) * (40 if bare and "refers back" in self.cues else 1)
        return odds / (1 + odds)

    def chances(self, head: str) -> dict[str, float]:
        """The probability of each value of a head, given the conversation."""
        if head == "follow":
            return {"yes": self._follows(), "no": 1 - self._follows()}
        chances = dict(self.reading.labels[head])
        if self._is_only_a_value:
            sure = "same" if head == "kind" else HEADS[head][0]
            return {value: float(value == sure) for value in chances}
        if not self.in_conversation and head == "kind":
            # With nothing before it, "and petrol?" can only ask for a total.
            chances["total"] += chances.pop("same")
        return chances

    def _fit(self, kind: str) -> float:
        """How well the other heads agree with a kind: a total has no grouping, a ranking has."""
        ungrouped = self.chances("group")["none"]
        fit = 1 - ungrouped if kind in ("rank", "breakdown", "average") else 1.0
        for head in ("group", "order", "by", "whole"):
            if head not in heads_for(kind):
                fit *= self.chances(head)[HEADS[head][0]]
        holding = self.is_about_a_holding
        if kind == "price":
            # Only a commodity has a price directive. The price of a bicycle is a total.
            cued = self.cues & {"price", "worth"} == {"price"}
            return 0.05 if not holding else 60 if cued else self.chances("scope")["any"]
        cue = {"compare": "versus", "balance": "worth" if holding else None}.get(kind)
        return float(fit**0.7) * (10 if cue in self.cues else 1)

    @cached_property
    def kinds(self) -> dict[str, float]:
        """The probability of each kind, weighed by how well the other heads fit it."""
        weighed = {kind: chance * self._fit(kind) for kind, chance in self.chances("kind").items()}
        return {kind: weight / sum(weighed.values()) for kind, weight in weighed.items()}

    def label_chances(self, kind: str, head: str) -> dict[str, float]:
        """The probability of each value of a head, in a question of this kind."""
        chances = self.chances(head)
        if head == "group" and kind in ("rank", "breakdown", "average"):
            rest = 1 - chances.pop("none") + 1e-6
            return {value: chance / rest for value, chance in chances.items()}
        return chances

    def likeliest(self) -> Iterator[tuple[Parse, float]]:
        """The likely combinations of labels, each with its probability."""

        def likely(chances: dict[str, float], least: float) -> list[tuple[str, float]]:
            ranked = sorted(chances.items(), key=lambda pair: -pair[1])
            return [ranked[0], *(pair for pair in ranked[1:3] if pair[1] >= least)]

        kinds = [pair for pair in likely(self.kinds, 0.04) if pair[0] != "off"] or [("total", 0.01)]
        for kind, chance in kinds:
            heads = heads_for(kind) + ["follow"] * (kind != "same")
            for values in product(
                *(likely(self.label_chances(kind, head), 0.06) for head in heads)
            ):
                labels: dict[str, Any] = {"follow": "yes"}
                labels |= {head: value for head, (value, _) in zip(heads, values, strict=True)}
                yield Parse(kind, **labels), chance * math.prod(p for _, p in values)

    def chance_of(self, said: Parse) -> float:
        """The probability of a parse's labels."""
        heads = heads_for(said.kind) + ["follow"] * (said.kind != "same")
        rest = (self.label_chances(said.kind, head).get(getattr(said, head), 0) for head in heads)
        return self.kinds.get(said.kind, 0.0) * math.prod(rest)
