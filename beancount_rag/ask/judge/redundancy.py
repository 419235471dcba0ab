"""Words that a query lacks, and that could not change its answer."""

from __future__ import annotations

from dataclasses import replace

from beancount_rag.ask.judge.attempts import Attempt
from beancount_rag.ask.link.link import legs_of
from beancount_rag.ask.link.linker import Linker
from beancount_rag.ask.link.place import Place
from beancount_rag.ask.parse.parse import Parse
from beancount_rag.query.parts import selections

#: A link of a left-over word counts from this chance.
_LIKELY = 0.3


def _holds_for_all(words: str, one: Attempt, linker: Linker) -> bool:
    """Whether every entry that was counted is also one that these words stand for."""
    counted = one.result.evidence.legs(one.books).transaction_mask
    place = Place(str(next(selections(one.query)).source), one.candidate.kind, has_company=True)
    links = (link for link in linker.links(words, place) if link.score >= _LIKELY)
    return bool(counted.any()) and any(
        link.cover > 0 and legs_of(link, one.books).transaction_mask[counted].all()
        for link in links
        if not link.is_nothing
    )


def without_redundant_words(one: Attempt, parse: Parse, linker: Linker) -> Attempt:
    """Counts as used the words that narrow nothing, as "CRM" in "Streak, the CRM"."""
    candidate, is_topic = one.candidate, parse.tagged("slot:topic") > 0.5
    left, unused = [*candidate.left_out], [*candidate.unused]
    for run in candidate.unused_runs:
        words = parse.question.said(run[0], run[-1])
        if is_topic[run].all() and words in unused and _holds_for_all(words, one, linker):
            left[run[0] : run[-1] + 1] = [0] * len(run)
            unused.remove(words)
    return replace(one, candidate=replace(candidate, left_out=tuple(left), unused=tuple(unused)))
