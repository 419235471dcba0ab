"""From words to outlines, and which words each outline leaves out."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from beancount_rag.ask.parse.actions import WHOLE, Slot
from beancount_rag.ask.parse.earlier import Earlier
from beancount_rag.ask.parse.mending import has_an_amount_for_a_name, has_twins, mended
from beancount_rag.ask.parse.question import Question
from beancount_rag.ask.parse.search import Outline, outlines
from beancount_rag.models.encoder import Encoder
from beancount_rag.models.parser import ASIDE, FOCUSES, FRAME, ParserModel, Reading
from beancount_rag.models.pieces import START
from beancount_rag.models.runtime import Floats
from beancount_rag.text.thesaurus import senses_of, slots_of
from beancount_rag.text.words import fold, is_filler

#: Prose where a figure was wanted is the worse mistake.
_OPEN = 0.7
#: The tagger's say in an outline's probability, beside the writer's, which is 1.
_TAGGER = 0.5
#: Words that call for one action of a group are as well served by another.
_ALIKE = [
    {*group.split()}
    for group in (
        "from:spending from:paid from:outflows from:buys from:transactions from:postings",
        "from:income from:received from:inflows from:sales from:transactions from:postings",
        "from:balances from:debts from:invoices from:lots",
        "step:any step:all",
        "step:top step:max",
        "step:bottom step:min",
        "node:compare/2 arithmetic:-/2",
    )
]


@dataclass(frozen=True)
class Parse:
    """All that the parser makes of a question, before any of it meets the ledger."""

    question: Question
    earlier: Earlier
    model: ParserModel
    reading: Reading
    outlines: list[Outline]

    @property
    def follows(self) -> float:
        """The chance that it leans on a question before it."""
        return float(self.reading.follows[0])

    @property
    def focus(self) -> str | None:
        """What it is after, if it is an open question."""
        none, *others = self.reading.focuses.tolist()
        return FOCUSES[1 + int(np.argmax(others))] if 1 - none >= _OPEN else None

    @property
    def unsayable(self) -> float:
        """The chance that the language cannot say it."""
        return sum(math.exp(own.score) for own in self.outlines if own.is_unsayable)

    def tagged(self, tag: str) -> Floats:
        """For each word, the chance that it has this tag."""
        return self.reading.tags[:, self.model.numbers[tag]]

    def in_slots(self, outline: Outline) -> np.ndarray:
        """For each word, whether a slot of the outline has it."""
        inside = np.zeros(len(self.question.words), bool)
        for slot in outline.slots:
            if not slot.is_kept and slot.first != WHOLE:
                inside[slot.first : slot.last + 1] = True
        return inside

    def _unserved(self, outline: Outline, *others: str) -> Floats:
        names = {name for name, slot in outline.actions if not slot} | {FRAME, ASIDE, *others}
        names = names.union(*(group for group in _ALIKE if not group.isdisjoint(names)))
        served = [number for name, number in self.model.numbers.items() if name in names]
        chances: Floats = 1 - self.reading.tags[:, served].sum(1)
        return chances

    def swallowed(self, outline: Outline) -> Floats:
        """For each word of a slot, the chance that it calls for an operator which is missing."""
        slots = (name for name in self.model.actions if name.startswith("slot:"))
        chances: Floats = self._unserved(outline, *slots) * self.in_slots(outline)
        return chances

    def left_out(self, outline: Outline) -> Floats:
        """For each word, the chance that it calls for something which the outline lacks."""
        chances = self._unserved(outline)
        has_meaning = [
            not is_filler(word.text) or chance > 0.9
            for word, chance in zip(self.question.words, chances, strict=True)
        ]
        left: Floats = np.where(self.in_slots(outline), 0, chances * has_meaning).astype(np.float32)
        return left

    @cached_property
    def strange(self) -> np.ndarray:
        """For each word, whether training showed it mostly in slots, or never."""
        known = self.model.familiar
        return np.array(
            [
                not is_filler(word.text) and fold(word.text) not in known
                for word in self.question.words
            ]
        )

    def speaks_of(self, thing: str) -> bool:
        """Whether a word outside the asides means this, in any language."""
        senses, pairs = (
            slots_of(thing)[0].senses,
            zip(self.question.words, self.tagged(ASIDE), strict=True),
        )
        return any(aside < 0.5 and senses & {*senses_of(word.text)[0]} for word, aside in pairs)

    def said(self, slot: Slot) -> str:
        """The words of a slot."""
        return (
            self.question.text if slot.first == WHOLE else self.question.said(slot.first, slot.last)
        )


def _covering(parse: Parse) -> Parse:
    """With the probability moved to the outlines that account for more of the words."""
    kept = [
        own
        for own in parse.outlines
        if not has_twins(own) and not has_an_amount_for_a_name(own, parse.question)
    ] or parse.outlines
    if not kept:
        return parse
    written = np.array([own.score for own in kept])
    scores = written + [_TAGGER * np.log(1.02 - parse.left_out(own)).sum() for own in kept]
    scores += np.logaddexp.reduce(written) - np.logaddexp.reduce(scores)
    moved = (replace(own, score=score) for own, score in zip(kept, scores.tolist(), strict=True))
    return replace(parse, outlines=sorted(moved, key=lambda outline: -outline.score))


def parsed(question: Question, earlier: Earlier, model: ParserModel, encoder: Encoder) -> Parse:
    """Reads a question, every word of which has a token."""
    tokens = [(START,), *(word.tokens for word in question.words)]
    vectors = encoder.word_vectors([token for own in tokens for token in own])
    hints = np.concatenate([question.hints, earlier.hints])
    reading = model.read(vectors, [*map(len, tokens)], hints, earlier.actions)
    written = [mended(own, question) for own in outlines(model, reading, earlier.actions)]
    return _covering(Parse(question, earlier, model, reading, written))
