"""The router's questions: the corpus's own, in a set mix, on patterns that no tower has seen."""

from __future__ import annotations

import zlib
from collections.abc import Sequence

from beancount_rag.ask.link.link import source_of
from beancount_rag.text.spellings import TYPO
from beancount_rag.text.words import content_terms, terms
from router.query import Condition
from training.corpus.patterns import MARK, Pattern
from training.data.ledgers import Ledger, World
from training.data.questions import Sample, samples, split_patterns
from training.data.vocabulary import Vocabulary

AMBIGUOUS = 0.4
#: The share of questions without a Via that is kept, which makes about a third two-hop.
ONE_HOP_KEPT = 0.6
#: How the patterns that the towers never saw are divided.
PARTS = ("train",) * 10 + ("tune",) * 3 + ("test",) * 7


def is_routed(pattern: Pattern) -> bool:
    return pattern.labels["kind"] not in ("off", "same")


def _has_known_route(pattern: Pattern) -> bool:
    """Not so for a follow-up, nor where a topic is spelt out without its category."""
    marks = MARK.finditer(pattern.text)
    loose = any(m["words"] and not m["concept"] and m["role"] in (None, "from") for m in marks)
    return not loose and pattern.labels["follow"] == "no"


def patterns_of(part: str) -> list[Pattern]:
    return [
        pattern
        for pattern in split_patterns(held_out=True)
        if is_routed(pattern)
        and _has_known_route(pattern)
        and PARTS[zlib.adler32(pattern.text.encode()) % len(PARTS)] == part
    ]


def given(sample: Sample) -> tuple[Condition, ...]:
    """What the question gives, with the condition that its route starts from first."""
    truths = sample.truths("topic") or sample.truths("from")
    return tuple(sorted(truths, key=lambda truth: truth.source != source_of(truths)))


def spelt_in(words: str, world: Ledger) -> dict[str, list[str]]:
    """By collection, the names that have these words."""
    found = {}
    for source, catalogue in ({"accounts": world.names.accounts} | world.names.catalogues).items():
        cover = catalogue.index.cover(content_terms(words) or terms(words)).phrase
        if names := [n for n, share in zip(catalogue.names, cover, strict=True) if share >= TYPO]:
            found[source] = names
    return found


def is_ambiguous(sample: Sample) -> bool:
    """A question is plain if it has no topic, or one that is a name in just one collection."""
    return any(len(spelt_in(truth.words, sample.world)) != 1 for truth in given(sample)[:1])


def mixed(
    patterns: Sequence[Pattern], world: World, count: int, vocabulary: Vocabulary
) -> list[Sample]:
    wanted = {True: round(AMBIGUOUS * count)}
    wanted[False] = count - wanted[True]
    chosen = []
    for sample in samples(patterns, [world], 50 * count, vocabulary):
        if sample.route.via or vocabulary.random.random() < ONE_HOP_KEPT:
            ambiguous = is_ambiguous(sample)
            if wanted[ambiguous]:
                wanted[ambiguous] -= 1
                chosen.append(sample)
        if len(chosen) == count:
            break
    return chosen
