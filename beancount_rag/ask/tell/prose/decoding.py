"""Self-RAG's decoding: segment by segment, the best candidate that the evidence bears out."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Protocol

from beancount_rag.ask.answer import MAX_ENTRIES, Sentence
from beancount_rag.ask.brief import Brief, Fact
from beancount_rag.ask.judge.critic import SUPPORT
from beancount_rag.ask.tell.prose.phrasebook import filled
from beancount_rag.ask.tell.prose.tokens import Segment, likeliest
from beancount_rag.reflection import Citation
from beancount_rag.settings import Settings

MAX_SENTENCES = 7


class Writer(Protocol):
    """The rules or the generator."""

    def segments(self, brief: Brief) -> dict[Fact, Segment]:
        """A candidate for each fact that it would tell, in the brief's order."""

    def retrieve(self, brief: Brief, lefts: Sequence[Sequence[Fact]]) -> list[float]:
        """P(Retrieve) at each step of the answer, given the facts that are untold by then."""


def _sentence(text: str, fact: Fact, segment: Segment, settings: Settings) -> Sentence | None:
    is_sup = SUPPORT[likeliest(segment.is_sup)]
    least = (settings.weight_rel + settings.weight_sup + settings.weight_use) / 2
    if segment.score(settings) < least:
        return None
    if settings.full_support_only and is_sup != "full":
        return None
    return Sentence(
        text,
        [Citation(entry) for entry in fact.entries[-MAX_ENTRIES:]],
        len(fact.entries),
        round(segment.is_rel[1], 3),
        is_sup,
        1 + likeliest(segment.is_use),
    )


def decode(brief: Brief, writer: Writer, settings: Settings) -> list[Sentence]:
    """The best supported sentences, taken one by one while Retrieve says yes."""
    written = writer.segments(brief)
    # Only for the facts that bear out what was written of them.
    sentences = {
        fact: _sentence(text, fact, segment, settings)
        for fact, segment in written.items()
        if (text := filled(segment.words, fact))
    }
    ranked = sorted(
        (fact for fact, sentence in sentences.items() if sentence),
        key=lambda fact: -written[fact].score(settings),
    )[:MAX_SENTENCES]
    if not ranked or settings.gate_threshold == 1:
        return []
    lefts = [[f for f in sentences if f not in ranked[:told]] for told in range(len(ranked))]
    chances = writer.retrieve(brief, lefts)
    # No sentence stands without evidence, so the answer ends where no more is retrieved.
    ends = (told for told, chance in enumerate(chances) if chance < settings.gate_threshold)
    kept = ranked[: next(ends, None)]
    return [sentence for fact, sentence in sentences.items() if sentence and fact in kept]
