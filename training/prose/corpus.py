"""The generator's corpus: open questions about generated ledgers, annotated by the critic."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from random import Random

from beancount_rag.ask.brief import Brief, Fact
from beancount_rag.ask.judge.critic import SUPPORT, Verdict
from beancount_rag.ask.link.relevance import RELEVANT
from beancount_rag.ask.pipeline import Pipeline
from beancount_rag.ask.request import DeclinedError, Request
from beancount_rag.ask.tell.prose.briefing import EACH, brief_of
from beancount_rag.ask.tell.prose.phrasebook import (
    OPTIONAL,
    Words,
    filled,
    lines,
    openings,
    pointers,
    words,
)
from beancount_rag.ask.tell.prose.prompts import retrieve_prompt, sentence_prompt
from beancount_rag.ask.tell.prose.tokens import IS_REL, IS_SUP, IS_USE, RETRIEVE
from beancount_rag.ask.verdicts import parse_of, question_verdicts

#: How often a sentence that the fact does not bear out is added, for IsSup to learn from.
PLANTED = 0.06
_OVERVIEWS = ("spending", "earning", "both", "holding", "entries")
#: For each focus, the facts worth telling where there are too many entries to tell each.
_OUTLINES = {
    "purpose": {"reasons": 5, "categories": 4, "sources": 4, "latest": 4, "open": 4},
    "story": {"open": 5, "settled": 5, "latest": 5, "first": 4, "largest": 4, "refund": 4},
    "summary": {"categories": 5, "sources": 5, "payees": 4, "payers": 4, "largest": 4}
    | {"refund": 4, "open": 4},
}
#: What each focus does without.
_LEFT_OUT = {"purpose": set(), "story": {"tag"}, "summary": {"tag", "account", "due"}}


@dataclass(frozen=True)
class Example:
    prompt: str
    tokens: Words
    #: Of a planted sentence, only the judgement is learnt.
    is_planted: bool = False


def _is_entry(kind: str) -> bool:
    return "^" in lines()[kind][-1].text


def recast(fact: Fact, random: Random) -> Fact:
    """Another kind of fact in its place, with any of its parts. Refunds and sales are too rare."""
    if _is_entry(fact.kind):
        kind = random.choice([*filter(_is_entry, lines())])
        names = {"amount", "category", *["account"] * (kind != "part")}
        unsaid = ("party", "text", "tag", "due", "extra")
        names |= {name for name in unsaid if random.random() < 0.2}
        names |= {"costs"} if "extra" in names else set()
    elif fact.kind in _OVERVIEWS:
        kind, names = random.choice(_OVERVIEWS), set()
    else:
        return fact
    line = random.choice(lines()[kind]).text.replace("^", "<date>")
    names |= pointers(OPTIONAL.sub(lambda part: part[1] * (random.random() < 0.55), line))
    return replace(fact, kind=kind, values=dict.fromkeys(names, ""))


def worth(brief: Brief, fact: Fact) -> int:
    """From 1 to 5: how much a fact adds to an answer, if the question was read rightly."""
    outline, is_entry = _OUTLINES[brief.focus], _is_entry(fact.kind)
    tells_each = brief.entry_count <= (4 if brief.focus == "summary" else EACH)
    if fact.kind in _OVERVIEWS:
        return 5 if not tells_each else 4 if brief.focus == "summary" else 1
    if tells_each:
        return 5 if is_entry or fact.kind in ("open", "settled") else 1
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


def reflections(brief: Brief, fact: Fact, verdict: Verdict) -> tuple[str, str, str]:
    """The critic's IsRel, IsSup and IsUse for the reading, brought down to one fact of it."""
    relevance, books = verdict.attempt.result.log.relevance, verdict.attempt.books
    found = [relevance.get(books.position(entry)) for entry in fact.entries[:50]]
    is_rel = min(verdict.attempt.candidate.linked, max(filter(None, found), default=1)) >= RELEVANT
    is_use = min(worth(brief, fact), max(verdict.is_use, 2))
    return IS_REL[is_rel], IS_SUP[SUPPORT.index(verdict.is_sup)], IS_USE[is_use - 1]


def annotated(brief: Brief, verdict: Verdict) -> tuple[list[Example], list[Example]]:
    """A segment for each fact, and a Retrieve token for each step of the answer."""
    facts = [fact for fact in brief.facts if wording(brief, fact)]
    judged = {fact: reflections(brief, fact, verdict) for fact in facts}
    segments = [
        Example(sentence_prompt(brief, fact), (is_rel, *wording(brief, fact), *judgement))
        for fact, (is_rel, *judgement) in judged.items()
    ]
    ranked = sorted(facts, key=lambda fact: -worth(brief, fact))
    needed = sum(worth(brief, fact) >= 4 and judged[fact][0] == IS_REL[1] for fact in facts)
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
    def kind(example: Example) -> str:
        return example.prompt.rpartition(";")[2].partition(":")[0].split()[0]

    segments = [example for example in examples if example.tokens[1:]]
    pairs = ((one, random.choice(segments)) for one in segments if random.random() < PLANTED)
    return [*examples, *(_planted(a, b) for a, b in pairs if kind(a) != kind(b))]


def briefs(pipeline: Pipeline, request: Request) -> Iterator[tuple[Brief, Verdict]]:
    """Of each reading that has entries, the best first."""
    linker, context = pipeline.tools(request.today)
    try:
        parse = parse_of(request, pipeline.snapshot)
        verdicts = question_verdicts(request, parse, linker, context)
    except DeclinedError:
        return
    masked, loans = parse.question.masked, pipeline.snapshot.accounts.loans
    for verdict in verdicts:
        if brief := brief_of(verdict, verdicts, masked, context, loans):
            yield brief, verdict
