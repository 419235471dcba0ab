"""The default sentences, written by rule. The generator is trained to imitate them."""

from __future__ import annotations

from collections.abc import Sequence

from beancount_rag.ask.brief import Brief, Fact
from beancount_rag.ask.judge.critic import SUPPORT
from beancount_rag.ask.link.relevance import RELEVANT
from beancount_rag.ask.tell.prose.briefing import EACH
from beancount_rag.ask.tell.prose.phrasebook import (
    OPTIONAL,
    Words,
    filled,
    is_entry,
    lines,
    openings,
    pointers,
    words,
)
from beancount_rag.ask.tell.prose.tokens import Segment

WORTH_TELLING = 4
OVERVIEWS = ("spending", "earning", "both", "holding", "entries")
#: For each focus, the facts worth telling where there are too many entries to tell each.
_OUTLINES = {
    "purpose": {"reasons": 5, "categories": 4, "sources": 4, "latest": 4, "open": 4},
    "story": {"open": 5, "settled": 5, "latest": 5, "first": 4, "largest": 4, "refund": 4},
    "summary": {"categories": 5, "sources": 5, "payees": 4, "payers": 4, "largest": 4}
    | {"refund": 4, "open": 4},
}
#: What each focus does without.
_LEFT_OUT = {"purpose": set(), "story": {"tag"}, "summary": {"tag", "account", "due"}}


def worth(brief: Brief, fact: Fact) -> int:
    """From 1 to 5: how much a fact adds to an answer, if the question was read rightly."""
    outline = _OUTLINES[brief.focus]
    tells_each = brief.entry_count <= (4 if brief.focus == "summary" else EACH)
    if fact.kind in OVERVIEWS:
        return 5 if not tells_each else 4 if brief.focus == "summary" else 1
    if tells_each:
        return 5 if is_entry(fact.kind) or fact.kind in ("open", "settled") else 1
    names = (fact.kind, *(mark.replace("main", "largest") for mark in fact.marks))
    return max(outline.get(name, 1) for name in names)


def wording(brief: Brief, fact: Fact) -> Words:
    """The first line of the phrasebook that suits, with all the parts that the focus wants."""
    wanted = fact.values.keys() - _LEFT_OUT[brief.focus]
    marks = fact.marks if brief.entry_count > 4 else ()
    for line in lines()[fact.kind]:
        text = OPTIONAL.sub(lambda part: part[1] * (pointers(part[1]) <= wanted), line.text)
        said = words(text.replace("^", openings(marks)[0]))
        if line.label in ("", "" if marks else brief.focus) and filled(said, fact):
            return said
    return ()


def segment_of(brief: Brief, fact: Fact) -> Segment:
    """A fact's sentence, with the critic's judgement of the reading brought down to that fact."""
    is_rel, is_sup, is_use = fact.is_rel, brief.is_sup, max(brief.is_use, 2)
    if brief.is_confirmed:
        is_rel, is_sup, is_use = 1, "full", 5
    return Segment(
        wording(brief, fact),
        (1 - is_rel, is_rel),
        [float(level == is_sup) for level in SUPPORT],
        [float(level == min(worth(brief, fact), is_use)) for level in range(1, 6)],
    )


class DirectWriter:
    """Writes the sentences by rule, without a model."""

    def segments(self, brief: Brief) -> dict[Fact, Segment]:
        """A sentence for each fact that is worth telling."""
        told = (fact for fact in brief.facts if worth(brief, fact) >= WORTH_TELLING)
        return {fact: segment_of(brief, fact) for fact in told}

    def retrieve(self, brief: Brief, lefts: Sequence[Sequence[Fact]]) -> list[float]:
        """Yes while a relevant fact is untold."""
        return [
            float(brief.is_confirmed or any(fact.is_rel >= RELEVANT for fact in left))
            for left in lefts
        ]
