"""The generator's corpus: open questions about generated ledgers, annotated by the critic."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from random import Random

from beancount_rag.ask.brief import Brief, Fact
from beancount_rag.ask.link.relevance import RELEVANT
from beancount_rag.ask.pipeline import Pipeline
from beancount_rag.ask.request import DeclinedError, Request
from beancount_rag.ask.tell.prose.briefing import brief_of
from beancount_rag.ask.tell.prose.direct import OVERVIEWS, WORTH_TELLING, segment_of, wording, worth
from beancount_rag.ask.tell.prose.phrasebook import (
    OPTIONAL,
    Words,
    is_entry,
    lines,
    pointers,
)
from beancount_rag.ask.tell.prose.prompts import retrieve_prompt, sentence_prompt
from beancount_rag.ask.tell.prose.tokens import IS_REL, IS_SUP, IS_USE, RETRIEVE, likeliest
from beancount_rag.ask.verdicts import parse_of, question_verdicts

#: How often a sentence that the fact does not bear out is added, for IsSup to learn from.
PLANTED = 0.06


@dataclass(frozen=True)
class Example:
    """A prompt, and the tokens to write after it."""

    prompt: str
    tokens: Words
    #: Of a planted sentence, only the judgement is learnt.
    is_planted: bool = False


def recast(fact: Fact, random: Random) -> Fact:
    """Another kind of fact in its place, with any of its parts. Refunds and sales are too rare."""
    if is_entry(fact.kind):
        kind = random.choice([*filter(is_entry, lines())])
        names = {"amount", "category", *["account"] * (kind != "part")}
        unsaid = ("party", "text", "tag", "due", "extra")
        names |= {name for name in unsaid if random.random() < 0.2}
        names |= {"costs"} if "extra" in names else set()
    elif fact.kind in OVERVIEWS:
        kind, names = random.choice(OVERVIEWS), set()
    else:
        return fact
    line = random.choice(lines()[kind]).text.replace("^", "<date>")
    names |= pointers(OPTIONAL.sub(lambda part: part[1] * (random.random() < 0.55), line))
    return replace(fact, kind=kind, values=dict.fromkeys(names, ""))


def reflections(brief: Brief, fact: Fact) -> tuple[str, str, str]:
    """IsRel, IsSup and IsUse as tokens."""
    segment = segment_of(brief, fact)
    return (
        IS_REL[fact.is_rel >= RELEVANT],
        IS_SUP[likeliest(segment.is_sup)],
        IS_USE[likeliest(segment.is_use)],
    )


def annotated(brief: Brief) -> tuple[list[Example], list[Example]]:
    """A segment for each fact, and a Retrieve token for each step of the answer."""
    facts = [fact for fact in brief.facts if wording(brief, fact)]
    judged = {fact: reflections(brief, fact) for fact in facts}
    segments = [
        Example(sentence_prompt(brief, fact), (is_rel, *wording(brief, fact), *judgement))
        for fact, (is_rel, *judgement) in judged.items()
    ]
    ranked = sorted(facts, key=lambda fact: -worth(brief, fact))
    needed = sum(
        worth(brief, fact) >= WORTH_TELLING and judged[fact][0] == IS_REL[1] for fact in facts
    )
    steps = [
        Example(
            retrieve_prompt(brief, [fact for fact in brief.facts if fact not in ranked[:told]]),
            (RETRIEVE[told < needed],),
        )
        for told in range(min(needed + 1, len(facts)))
    ]
    return segments, steps


def _planted(example: Example, other: Example) -> Example:
    tokens = (example.tokens[0], *other.tokens[1:-2], IS_SUP[0], IS_USE[0])
    return replace(example, tokens=tokens, is_planted=True)


def with_plants(examples: Sequence[Example], random: Random) -> list[Example]:
    """The examples, and a few more whose sentence is that of another kind of fact."""

    def kind(example: Example) -> str:
        return example.prompt.rpartition(";")[2].partition(":")[0].split()[0]

    segments = [example for example in examples if example.tokens[1:]]
    pairs = ((one, random.choice(segments)) for one in segments if random.random() < PLANTED)
    return [*examples, *(_planted(a, b) for a, b in pairs if kind(a) != kind(b))]


def briefs(pipeline: Pipeline, request: Request) -> Iterator[Brief]:
    """The brief of each reading that has entries, the best first."""
    linker, context = pipeline.tools(request.today)
    try:
        parse = parse_of(request, pipeline.snapshot)
        verdicts = question_verdicts(request, parse, linker, context)
    except DeclinedError:
        return
    masked, loans = parse.question.masked, pipeline.snapshot.accounts.loans
    for verdict in verdicts:
        if brief := brief_of(verdict, verdicts, masked, context, loans):
            yield brief
