"""What the critic knows of an attempt: how it fits the words, the ledger and its rivals."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np

from beancount_rag.ask.judge.attempts import Attempt
from beancount_rag.ask.link.link import Link
from beancount_rag.ask.link.place import FAMILIES, Place
from beancount_rag.ask.parse.actions import WHOLE
from beancount_rag.ask.parse.parse import Parse
from beancount_rag.ask.parse.search import Outline
from beancount_rag.models.parser import ASIDE, FRAME, HINTS
from beancount_rag.query import tree
from beancount_rag.query.parts import has_twin_sides, selections

_KINDS = {
    "totals": ("total", "balance"),
    "lists": ("find", "unpaid", "recurring"),
    "picks": ("first", "last", "field"),
    "asks whether": ("exists", "exceeds"),
    "ranks": ("rank",),
    "breaks down": ("breakdown", "why"),
    "counts": ("count",),
    "averages": ("average",),
    "compares": ("compare", "share"),
}
_NAMED = [HINTS.index(name) for name in HINTS[: HINTS.index("payers")]]
#: The beginnings of the actions that some word usually calls for.
_ASKED_FOR = (
    *("call:", "text:", "node:not", "node:has", "comparison:<", "comparison:>", "clause:within"),
    *("step:top", "step:bottom", "step:count", "step:mean", "step:first", "step:last", "column:"),
)
_CERTAIN = Link((), "name", 1.0, 1.0, 1.0)


def _logit(probability: float) -> float:
    bounded = min(max(probability, 0.001), 0.999)
    return math.log(bounded / (1 - bounded))


def _of_words(outline: Outline, left: Sequence[float], parse: Parse) -> dict[str, float]:
    hints, free = parse.question.hints[1:], ~parse.in_slots(outline)
    aside, frame = (parse.tagged(tag) * free for tag in (ASIDE, FRAME))
    named, dated = hints[:, _NAMED].max(1) * parse.strange, hints[:, HINTS.index("date")]
    idle = (parse.tagged(ASIDE) + parse.tagged(FRAME)) * ~free
    return {
        "left out": _logit(max(left)),
        "all left out": min(sum(left), 3),
        "idle words in a slot": float(idle.max()),
        "strange words": min(float((parse.strange * (1 - aside) * free).sum()), 3),
        "name in the frame": float((named * frame).max()),
        "name in an aside": float((named * aside).max()),
        "date in the frame": float((dated * frame * parse.strange).max()),
        "date in an aside": float((dated * aside).max()),
        "unsure of an aside": float(np.minimum(aside, 1 - aside).max()),
        "asides": math.log1p(aside.sum()),
        "words": math.log(len(free) - aside.sum() + 1),
        "other script": not parse.question.text.isascii(),
        "unsayable": _logit(parse.unsayable),
        "leans on history": parse.follows * (not parse.earlier.actions[1:]),
        "unsure if it follows": min(parse.follows, 1 - parse.follows)
        * bool(parse.earlier.actions[1:]),
        "weakest action": max(outline.weakest, -8),
        "behind the best outline": min(parse.outlines[0].score - outline.score, 8),
        "best outline": _logit(math.exp(parse.outlines[0].score)),
        "actions": math.log(len(outline.actions)),
    }


def _of_its_parts(outline: Outline, parse: Parse) -> dict[str, float]:
    """How far the tagger finds words for the outline's slots and operators."""
    slots = [slot for slot in outline.slots if not slot.is_kept and slot.first != WHOLE]
    topics = [slot for slot in slots if slot.kind == "topic"]
    is_topic = [parse.tagged("slot:topic")[slot.first : slot.last + 1] for slot in topics]
    names = {name for name, slot in outline.actions if not slot} - {*parse.earlier.actions}
    asked = [float(parse.tagged(name).max()) for name in names if name.startswith(_ASKED_FOR)]
    sources = [float(parse.tagged(name).max()) for name in names if name.startswith("from:")]
    return {
        "topic words": _logit(min((float(own.mean()) for own in is_topic), default=1)),
        "longest topic": math.log1p(max(map(len, is_topic), default=0)),
        "topics": min(len(topics), 3),
        "operator asked for": min(asked, default=1),
        "operators not asked for": min(sum(chance < 0.3 for chance in asked), 3),
        "source asked for": min(sources, default=1),
    }


def _of_earlier(outline: Outline, parse: Parse) -> dict[str, float]:
    """How much of the query before a follow-up it drops, and how much it adds."""
    before = Counter(parse.earlier.actions[1:] if parse.follows > 0.5 else ())
    after = Counter(action.name for action in outline.actions) if before else before
    dropped = before - after
    return {
        "slots dropped": sum(count for name, count in dropped.items() if name.startswith("slot:")),
        "actions dropped": math.log1p(dropped.total()),
        "actions added": math.log1p((after - before).total()),
    }


def _of_links(links: Sequence[Link]) -> dict[str, float]:
    weakest = min(links, key=lambda link: link.score, default=_CERTAIN)
    return (
        weakest.match.features()
        | {
            "links": len(links),
            "likeness": weakest.likeness,
            "cover": weakest.cover,
            "name cover": weakest.name_cover,
            "doubt": min(weakest.doubt, 2),
            "route": _logit(weakest.routed),
            "literal": weakest.way == "text" and weakest.name_cover == 1,
        }
        | {
            f"by {way}": weakest.way == way
            for way in ("meaning", "payees", "text", "listed", "cut")
        }
    )


def _of_rivals(one: Attempt, attempts: Sequence[Attempt]) -> dict[str, float]:
    own, others = one.candidate, [rival for rival in attempts if rival is not one]
    agrees = [rival.is_answered_by(one) for rival in others]
    agreeing = [own, *(rival.candidate for rival, yes in zip(others, agrees, strict=True) if yes)]
    against = [rival for rival, yes in zip(others, agrees, strict=True) if not yes]
    backing = sum(rival.prior for rival in agreeing)

    def beside(rivals: Sequence[Attempt]) -> float:
        prior = sum(rival.candidate.prior for rival in rivals)
        return _logit(prior / (prior + backing + 1e-9))

    same_links = (rival.parsed for rival in agreeing if rival.links == own.links)
    linked = {tuple(link.conditions for link in c.links): c.linked for c in reversed(agreeing)}
    return {
        "parsed": _logit(sum(same_links)),
        "own link": _logit(own.linked),
        "linked together": _logit(sum(linked.values())),
        "backing": _logit(backing),
        "against": beside(against),
        "against, with entries": beside([rival for rival in against if rival.result.evidence]),
        "other outlines": beside([r for r in against if r.candidate.outline is not own.outline]),
        "other links": beside([r for r in against if r.candidate.outline is own.outline]),
    }


def features(one: Attempt, attempts: Sequence[Attempt], parse: Parse) -> dict[str, float]:
    """The critic's inputs for one attempt. `attempts` are all that were made at the question."""
    candidate, result, kind = one.candidate, one.result, one.candidate.kind
    assert candidate.outline is not None
    sides, entries = [*selections(candidate.query)], result.evidence.count(one.books)
    family = Place(str(sides[0].source), kind).family
    selected = [len(own.every_leg) for own in result.log.selected.values()]
    # "No" is as likely an answer as "yes", so there an empty result says nothing against a reading.
    if kind == "exists":
        entries, selected = 1, []
    return (
        _of_words(candidate.outline, candidate.left_out, parse)
        | _of_its_parts(candidate.outline, parse)
        | _of_earlier(candidate.outline, parse)
        | _of_links(candidate.links)
        | _of_rivals(one, attempts)
        | {name: kind in kinds for name, kinds in _KINDS.items()}
        | {f"of {name}": name == family for name in FAMILIES}
        | {
            "dates": candidate.dates,
            "dated": any(isinstance(part, tree.When) for part in tree.walk(candidate.query)),
            "unused": bool(candidate.unused),
            "off side": candidate.is_off_side,
            "follows up": candidate.follows,
            "sides": min(len(sides), 3),
            "twin sides": has_twin_sides(candidate.query),
            "absent": bool(one.absent),
            "empty": not entries,
            "an empty side": 0 in selected,
            "one entry": entries == 1,
            "entries": min(math.log1p(entries), 5),
            "zero": result.amounts is not None and not any(result.amounts.values()),
            "negative": any(number < 0 for number in (result.amounts or {}).values()),
        }
    )
