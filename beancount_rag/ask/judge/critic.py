"""IsSup and IsUse: does the evidence fit the question, and how likely is the answer to be right."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from beancount_rag.ask.judge.attempts import Attempt
from beancount_rag.ask.link.link import NO_TOPIC
from beancount_rag.ask.parse.question import NAMED_HINTS
from beancount_rag.models.labels import COMPARE_KINDS, HELD_KINDS, PICK_KINDS
from beancount_rag.models.scorer import matrix
from beancount_rag.planning.candidates import Planner
from beancount_rag.planning.intent import Conditions
from beancount_rag.settings import Settings

SUPPORT = ("none", "partial", "full")
#: The chance of being right from which an answer gets IsUse 2, 3, 4 and 5.
#: It is calibrated on the sketches, which are harder than the question sets: see docs/accuracy.md.
USE_LEVELS = (0.2, 0.4, 0.6, 0.9)
_DOUBTS = ("off scope", "two sides", "one side assumed", "no anchor")
_FOUND_IS_ENOUGH = ("exists", "find", "field")


@dataclass(frozen=True)
class Verdict:
    attempt: Attempt
    is_rel: float | None
    is_sup: str
    is_use: int
    #: The calibrated chance that the answer is right.
    chance: float
    #: The weighted sum by which candidates are ranked.
    score: float


def _logit(probability: float) -> float:
    bounded = min(max(probability, 0.002), 0.998)
    return math.log(bounded / (1 - bounded))


def _name_left_over(planner: Planner) -> float:
    """Whether a word that was given no role is one of the ledger's names."""
    reading = planner.understanding.reading
    question = reading.question
    roleless = [
        t for t, o in enumerate(question.owners) if o is not None and reading.roles[o][0] == "none"
    ]
    return float(question.hints[roleless][:, NAMED_HINTS].max()) if roleless else 0.0


def _strange_words(planner: Planner) -> int:
    """How many words were passed over that no question in training passes over."""
    reading = planner.understanding.reading
    models = planner.understanding.linker.snapshot.models
    familiar = (models.opener if reading.focus else models.reader).familiar
    pairs = zip(reading.question.words, reading.roles, strict=True)
    return sum(role == "none" and familiar.is_strange(word) for word, (role, _) in pairs)


def _share_of_topic(topic: Conditions, planner: Planner) -> float:
    """How much of the belief in the topic's readings goes to this one."""
    links = planner.understanding.links["topic"]
    own = sum(link.score for link in links if link.conditions == topic)
    return own / (sum(link.score for link in links) + 0.05)


def features(attempt: Attempt, rivals: Sequence[Attempt], planner: Planner) -> dict[str, float]:
    candidate, reading = attempt.candidate, planner.understanding.reading
    kind = candidate.intent.kind
    weakest = min(candidate.links, key=lambda link: link.score, default=NO_TOPIC)
    others = [rival for rival in rivals if rival is not attempt]
    agreeing = [rival.candidate for rival in others if rival.is_answered_by(attempt)]
    against = [rival.candidate for rival in others if not rival.is_answered_by(attempt)]
    backing = candidate.prior + sum(rival.prior for rival in agreeing)
    same_links = sum(rival.labels for rival in agreeing if rival.links == candidate.links)
    linked = {tuple(k.conditions for k in c.links): c.linked for c in (*agreeing, candidate)}
    named = {
        "other labels": sum(rival.prior for rival in against if rival.links == candidate.links),
        "other links": sum(rival.prior for rival in against if rival.links != candidate.links),
    }
    return (
        {name: prior / (prior + backing + 1e-6) for name, prior in named.items()}
        | {
            "labels": _logit(candidate.labels + same_links),
            "kind": _logit(planner.labelling.kinds.get(candidate.said.kind, 0)),
            "off topic": _logit(planner.labelling.chances("kind")["off"]),
            "leans on history": reading.labels["follow"]["yes"] * (planner.previous is None),
            "linked": _logit(max(linked.values()) if candidate.linked else 0),
            "linked together": min(sum(linked.values()), 1.5) if candidate.linked else 0,
            "own link": _logit(candidate.linked),
            "dates": candidate.dates,
            "route": _logit(candidate.routed),
            "share": _logit(backing / (backing + sum(rival.prior for rival in against) + 1e-6)),
            "tagged": _logit(reading.sureness(tagged=True)),
            "untagged": _logit(reading.sureness(tagged=False)),
            "name left over": _name_left_over(planner),
            "strange words": min(_strange_words(planner), 2),
            "follows up": candidate.said.follow == "yes",
            "likeness": weakest.likeness,
            "name cover": weakest.name_cover,
            "literal": weakest.way == "text" and weakest.name_cover == 1,
            "sure of the topic": _share_of_topic(candidate.said.topic, planner),
            "by payee": weakest.way == "payees",
            "exists": kind == "exists",
            "finds": kind == "find",
            "ranks": kind == "rank",
            "total": kind == "total",
            "entries": math.log1p(len(attempt.result.evidence)),
            "unused": bool(candidate.unused),
            "links": len(candidate.links),
            "conditions": sum(len(link.conditions) for link in candidate.links),
            "cover": weakest.cover,
            "doubt": min(weakest.doubt, 2),
            "by meaning": weakest.way == "meaning",
            "by text": weakest.way == "text",
            "absent": bool(attempt.absent),
            "partly absent": any(link.absent for link in candidate.links),
            "passed over": any(link.passed_over for link in candidate.links),
            "empty": not attempt.result.evidence,
            "one entry": len(attempt.result.evidence) == 1,
            "dated": bool(candidate.intent.periods),
            "two steps": candidate.intent.bind != "none",
            "picks": kind in PICK_KINDS,
            "held": kind in HELD_KINDS,
            "compares": kind in COMPARE_KINDS,
            "words": math.log(len(reading.question.words) + 1),
        }
        | {doubt: doubt in candidate.doubts for doubt in _DOUBTS}
    )


def judge(attempts: Sequence[Attempt], planner: Planner, settings: Settings) -> list[Verdict]:
    """A verdict on each attempt, the best first."""
    linker = planner.understanding.linker
    models, by_words = linker.snapshot.models, linker.searched_by_words
    rows = np.concatenate([matrix(features(one, attempts, planner)) for one in attempts])
    supports = models.scorer("is_sup").probabilities(rows)
    chances = models.scorer("is_use").probabilities(rows)[:, 1].tolist()
    verdicts = []
    for one, support, chance in zip(attempts, supports, chances, strict=True):
        candidate, kind = one.candidate, one.candidate.intent.kind
        is_sup, supported = SUPPORT[support.argmax()], float(support[2] + support[1] / 2)
        is_use = 1 + sum(chance >= level for level in USE_LEVELS)
        # What code can check is not left to a model's opinion.
        toss_up = any(
            other.candidate.dates == 1
            and other.candidate.links == candidate.links
            and other.candidate.said.kind == candidate.said.kind
            and other.candidate.said.periods != candidate.said.periods
            and other.candidate.labels >= candidate.labels / 2
            and not other.is_answered_by(one)
            for other in attempts
        )
        if not one.run.agreed:
            is_sup, is_use, supported = "none", 1, 0.0
        elif candidate.unused and is_sup == "full":
            is_sup, supported = "partial", 0.5
        # What a search by words alone finds is there, but it may not be all that there is.
        may_miss = by_words and bool(
            one.absent or (one.run.relevance and kind not in _FOUND_IS_ENOUGH)
        )
        if is_sup != "full" or toss_up or candidate.caveats or may_miss:
            is_use = min(is_use, 3)
        is_rel = (
            max(one.run.relevance.values(), default=0.0)
            if planner.understanding.linker.retrieved
            else None
        )
        score = (
            settings.weight_rel * candidate.linked
            + settings.weight_sup * supported
            + settings.weight_use * (2 * chance - 1)
        )
        verdicts.append(Verdict(one, is_rel, is_sup, is_use, chance, score))
    return sorted(verdicts, key=lambda verdict: -verdict.score)
