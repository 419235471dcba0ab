"""A text whose every word a tagger has given a job, and the spans that these make up."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from beancount_rag.ask.parse.question import Question, Word
from beancount_rag.models.parser import FRAME
from beancount_rag.models.tagger import MOST_TOKENS, Chances, Tagger
from beancount_rag.text.words import fold, is_grammar


@dataclass(frozen=True)
class Span:
    """A run of words with one tag."""

    tag: str
    text: str
    #: Its first and last word, and where it begins and ends in the text.
    first: int
    last: int
    start: int
    end: int


@dataclass(frozen=True)
class Tagged:
    """A text, with the tagger's chances for its class and for each word's tag."""

    question: Question
    tagger: Tagger
    chances: Chances

    @cached_property
    def classes(self) -> dict[str, float]:
        """The chance of each class, the likeliest first."""
        pairs = zip(self.tagger.classes, self.chances.classes.tolist(), strict=True)
        return dict(sorted(pairs, key=lambda pair: -pair[1]))

    @cached_property
    def tags(self) -> list[str]:
        """Each word's likeliest tag."""
        return [self.tagger.tags[number] for number in self.chances.tags.argmax(1)]

    @cached_property
    def spans(self) -> list[Span]:
        """The runs of words with one tag, in their order, without the frame."""
        runs: list[list[int]] = []
        for place, tag in enumerate(self.tags):
            if place and tag == self.tags[place - 1] and self.chances.begins[place] < 0.5:
                runs[-1][1] = place
            else:
                runs.append([place, place])
        said, extent = self.question.said, self.question.extent
        return [
            Span(self.tags[first], said(first, last), first, last, *extent(first, last))
            for first, last in runs
            if self.tags[first] != FRAME
        ]

    def chance(self, place: int, tags: Collection[str]) -> float:
        """The chance that the word at this place has one of these tags."""
        return float(self.chances.tags[place, np.isin(self.tagger.tags, [*tags])].sum())

    @cached_property
    def unfamiliar(self) -> list[Word]:
        """The words taken for frame that training never showed as frame."""
        return [
            word
            for word, tag in zip(self.question.words, self.tags, strict=True)
            if tag == FRAME
            and not is_grammar(word.text)
            and fold(word.text) not in self.tagger.familiar
        ]


def is_taggable(words: Collection[Word]) -> bool:
    """Whether there are words, and the encoder reaches all of them."""
    sizes = [len(word.tokens) for word in words]
    return bool(sizes) and all(sizes) and sum(sizes) <= MOST_TOKENS


def tagged(question: Question, tagger: Tagger) -> Tagged:
    """Reads a text whose words are taggable."""
    tokens = [word.tokens for word in question.words]
    return Tagged(question, tagger, tagger.read(tokens, question.hints))
